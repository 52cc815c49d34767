"""A whole building's plan: which floors it has, and the plan that each follows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.util.hashing import derive
from vkcity.util.stepwise import Task
from vkcity.world.buildings.records import Use
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.rects import Rect
from vkcity.world.interiors.shell import BuildingFrame, Entrance

FINISH = 0.02  # Floors lie this far above their level, clear of the ground outside.
DOOR_HEIGHT = 2.1
BASEMENT = -1


class Floors(Mapping[int, FloorPlan]):
    """Floor plans by number, lowest first with none left out. Each is drawn up when first asked for.

    From the street, most of a tower is never looked into.
    """

    def __init__(self, tasks: Mapping[int, Task[FloorPlan]]) -> None:
        self._tasks = tasks

    def __getitem__(self, floor: int) -> FloorPlan:
        return self._tasks[floor].result()

    def draw_up(self, floors: Iterable[int]) -> Iterator[None]:
        """Plan those of these floors that exist and are not yet planned. Yields before each step."""
        for floor in floors:
            if (task := self._tasks.get(floor)) and not task.is_done:
                yield from task.steps()

    def __contains__(self, floor: object) -> bool:
        return floor in self._tasks

    def __iter__(self) -> Iterator[int]:
        return iter(self._tasks)

    def __len__(self) -> int:
        return len(self._tasks)


@dataclass(frozen=True, eq=False)
class BuildingPlan:
    """A solid building has no floors and no entrance. Floor -1 is the basement."""

    id: int
    use: Use
    frame: BuildingFrame
    base: float
    floor_height: float
    room_height: float
    floors: Floors
    shapes: list[int]  # Those of `Buildings.shapes` that have rooms. Any others are solid.
    entrance: Entrance | None
    bounds: Rect = (0.0, 0.0, 0.0, 0.0)  # Of all its floors, in its frame.
    elevation: float = 0.0  # The y of the ground that it stands on.

    @property
    def room_count(self) -> int:
        return sum(len(floor.rooms) for floor in self.floors.values())

    def level(self, floor: int) -> float:
        """The world's y of a floor's walking surface, in metres."""
        return self.base + floor * self.floor_height + FINISH

    def floor_seed(self, floor: int) -> int:
        return int(derive(self.id, "floor", floor))

    def locate(self, point: ArrayLike) -> tuple[int, int] | None:
        """The floor and the room that hold a point of the world."""
        x, y, z = np.asarray(point, np.float64).tolist()
        floor = math.floor((y - self.base) / self.floor_height)
        if floor not in self.floors:
            return None
        inside = shapely.intersects_xy(self.floors[floor].polygons, *self.frame.to_local((x, z)))
        return (floor, int(inside.argmax())) if inside.any() else None

"""One building near the camera: its floors on the GPU, the rooms that are drawn, and its outer walls."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vkcity.model.instances import Batch
from vkcity.render.features.interiors.fabric import Fabrics, store_pieces
from vkcity.render.features.interiors.furniture import Furniture
from vkcity.render.features.interiors.listing import Listing, Rooms
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.regions import Packed, pack
from vkcity.scene.camera import Point
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.rects import grown, holds
from vkcity.world.interiors.visibility import STAIR_REACH, visible_rooms

# Metres. Eyes in a grid square of such a side, at least that far from the building, share one set of rooms.
CELLS = (4.0, 1.0)
ROOMS_A_STEP = 8  # Rooms furnished in one step of a frame with a budget.


class DrawOrder(IntEnum):
    """The first number of a key in the page, and so the order of drawing."""

    OUTSIDE = 0
    LISTED = 1
    FABRIC = 2  # This one and the next are stored only, and drawn through LISTED.
    DOORS = 3


@dataclass(eq=False)
class ResidentFloor:
    floor: Floor
    fabric: Listing
    doors: Listing
    seen: Rooms | None = None  # None until it is ready, and meanwhile its windows are faked.


class ResidentBuilding:
    def __init__(
        self,
        interiors: Interiors,
        building: int,
        scene: GpuScene,
        fabrics: Fabrics,
        furniture: Furniture,
        opened: Mapping[int, bool],
    ) -> None:
        assert scene.indoors
        self._interiors, self._scene, self._page = interiors, scene, scene.indoors
        self._fabrics, self._furniture, self._opened = fabrics, furniture, opened
        self.building, self.plan = building, interiors.plan(building)
        self.storeys: dict[int, ResidentFloor] = {}
        self._pierced: dict[int, list[int]] = {}  # For each shape, the floors that its walls were built for.
        self._hidden: list[int] = []
        self._packed: dict[bytes, Packed] = {}  # Outer walls' packed instances, reused as meshes change.
        self._goal: tuple | None = None
        self._seen: dict[int, Rooms] | None = None  # For the goal.
        self._is_ready = False

    def work(self, numbers: list[int], eye: Point, by_room: bool, is_budgeted: bool) -> Iterator[None]:
        """Make these floors ready, nearest first. Yields before each step that takes time."""
        eye, slack = self._viewpoint(eye)
        goal = numbers, by_room and (eye[::2] if slack and eye[1] >= self.plan.base else eye)
        if goal != self._goal:
            self._goal, self._seen, self._is_ready = goal, None, False
            self.keep(numbers)
        if self._is_ready:
            return
        if self._seen is None:
            first, last = numbers[0] - STAIR_REACH, numbers[-1] + STAIR_REACH
            yield from self.plan.floors.draw_up(range(first, last + 1))
            if by_room:
                self._seen = visible_rooms(self.plan, eye, numbers, self._opened, slack, has_life=True)
            else:
                self._seen = {each: np.ones(len(self.plan.floors[each].rooms), bool) for each in numbers}
            for number, storey in self.storeys.items():
                if storey.seen is not None and storey.seen.tobytes() != self._seen[number].tobytes():
                    self._list(storey, self._seen[number])
        for number in sorted(numbers, key=lambda number: abs(self.plan.level(number) - eye[1])):
            yield from self._make_ready(number, self._seen[number], ROOMS_A_STEP if is_budgeted else None)
        self._is_ready = True

    def keep(self, numbers: Collection[int]) -> None:
        """Free all other floors. Their objects stay until the budget needs the room."""
        for number in self.storeys.keys() - numbers:
            for key in (DrawOrder.LISTED, DrawOrder.FABRIC, DrawOrder.DOORS):
                self._page.remove((key, self.building, number))
            del self.storeys[number]

    def pierce(self) -> None:
        """Swap the static walls for ones with real panes on the floors that are ready."""
        ready = sorted(floor for floor, own in self.storeys.items() if own.seen is not None and floor >= 0)
        if ready == [number for floors in self._pierced.values() for number in floors]:
            return
        envelope = self._interiors.envelope(self.building)
        before, self._pierced = self._pierced, envelope.by_shape(ready)
        for shape in before | self._pierced:
            if before.get(shape) != (floors := self._pierced.get(shape)):
                self._page.remove(key := (DrawOrder.OUTSIDE, self.building, shape))
                for batch in envelope.shape(shape, floors) if floors else ():
                    self._add_outside(key, batch)
        if (hidden := envelope.replaced_parts(ready)) != self._hidden:
            self._hidden = hidden
            self._scene.hide(self.plan.id, hidden)

    def take_edits(self, instances: Collection[int], emptied: Collection[tuple[int, int]]) -> None:
        """Rebuild the doors among these instances, and furnish again the floors in `emptied`."""
        self._goal = None
        for storey in self.storeys.values():
            floor = storey.floor
            if rehung := floor.has_door_among(instances):
                self._page.remove((DrawOrder.DOORS, *floor.address))
                storey.doors = self._hang_doors(floor)
            if storey.seen is not None and (rehung or floor.address in emptied):
                self._furniture.make(floor, storey.seen, self._opened)
                self._list(storey, storey.seen)

    def _is_near(self, eye: Point, reach: float) -> bool:
        (x, z), (cos, sin) = self.plan.frame
        local = complex(eye[0] - x, eye[2] - z) * complex(cos, -sin)
        return holds(grown(self.plan.bounds, reach), (local.real, local.imag) * 2)

    def _add_outside(self, key: tuple[int, int, int], batch: Batch) -> None:
        if instances := batch.instances.tobytes():
            if instances not in self._packed:
                self._packed[instances] = pack(batch.instances)
            self._page.add(key, batch, self._packed[instances])

    def _make_ready(self, number: int, rooms: Rooms, most_rooms: int | None) -> Iterator[None]:
        if number not in self.storeys:
            floor = self._interiors.floor(self.building, number)
            yield from (task := self._fabrics.task(floor)).steps()
            yield
            fabric = store_pieces(self._page, (DrawOrder.FABRIC, *floor.address), task.result().fixed)
            self.storeys[number] = ResidentFloor(floor, fabric, self._hang_doors(floor))
        storey = self.storeys[number]
        is_stale = storey.seen is None
        while (missing := self._furniture.missing(storey.floor, rooms)).any():
            yield
            batch = missing & (missing.cumsum() <= (most_rooms or len(rooms)))
            self._furniture.make(storey.floor, batch, self._opened)
            is_stale = True
        if is_stale:
            self._list(storey, rooms)

    def _hang_doors(self, floor: Floor) -> Listing:
        return store_pieces(self._page, (DrawOrder.DOORS, *floor.address), self._fabrics.doors(floor))

    def _list(self, storey: ResidentFloor, rooms: Rooms) -> None:
        storey.seen, parts = rooms, (storey.fabric, storey.doors, self._furniture.listing(storey.floor))
        self._page.relist((DrawOrder.LISTED, *storey.floor.address), Listing.join(parts).seen(rooms))

    def _viewpoint(self, eye: Point) -> tuple[Point, float]:
        """The point from which visibility is computed, and the most metres that the eye is from it."""
        x, y, z = eye
        for side in CELLS:
            middle = (x // side + 0.5) * side, y, (z // side + 0.5) * side
            if not self._is_near(middle, side):
                return middle, side / math.sqrt(2)
        return eye, 0.0

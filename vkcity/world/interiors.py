"""The insides of a world's buildings: made when asked for, kept for a while, and as the user left them."""

import operator
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.scene.settings import Scene
from vkcity.world.batches import Batch
from vkcity.world.buildings import Buildings
from vkcity.world.proximity import Proximity

# Planning and furnishing are slow to import, and a view from the air needs neither.
if TYPE_CHECKING:
    from vkcity.world.furnished import Floor
    from vkcity.world.furnishing import Catalogue
    from vkcity.world.interior import BuildingPlan
    from vkcity.world.interior.envelope import Envelope

KEPT_PLANS, KEPT_FLOORS = 96, 256
TOUCHING = 0.01  # Metres.
LARGEST_ID = 2**32 - 1

T = TypeVar("T")


class Living(Protocol):
    """What the world needs of `vkcity.sim.indoors.life.Life`, which moves people, busy doors and lifts."""

    time: float
    hour: float
    presses: int

    def batches(self, building: int, floor: int) -> list[Batch]: ...

    def is_button(self, instance: int) -> bool: ...

    def press(self, instance: int, time: float | None = None) -> None: ...

    def carried(self, feet: NDArray[np.float64], since: float) -> float: ...


class Interiors:
    """Buildings go by their index in `buildings`, and floors by their number: -1 is a basement."""

    def __init__(self, buildings: Buildings, scene: Scene) -> None:
        self.buildings, self.radius, self._models = buildings, scene.interiors.radius, scene.models
        self.memory = scene.interiors.memory << 20  # Bytes.
        self.opened: dict[int, bool] = {}  # The state that the user left each door or drawer in, by id.
        self.switched: dict[
            tuple[int, int], dict[int, bool]
        ] = {}  # Likewise lights: by building, floor, room.
        self.edits = 0  # Grows whenever either changes.
        self.life: Living | None = None
        self._proximity = Proximity(buildings)
        self._plans: OrderedDict[int, BuildingPlan] = OrderedDict()
        self._envelopes: OrderedDict[int, Envelope] = OrderedDict()
        self._floors: OrderedDict[tuple[int, int], Floor] = OrderedDict()
        if self._models:
            _ = self.catalogue  # A bad file is reported now, and not on reaching the first window.

    @cached_property
    def catalogue(self) -> "Catalogue":
        from vkcity.world.furnishing import Catalogue

        return Catalogue(self._models)

    def plan(self, building: int) -> "BuildingPlan":
        from vkcity.world.interior import plan_building

        return _recall(self._plans, building, lambda: plan_building(self.buildings, building), KEPT_PLANS)

    def is_planned(self, building: int) -> bool:
        return building in self._plans

    def envelope(self, building: int) -> "Envelope":
        from vkcity.world.interior.envelope import Envelope

        def make() -> Envelope:
            return Envelope(self.buildings, building, self.plan(building))

        return _recall(self._envelopes, building, make, KEPT_PLANS)

    def floor(self, building: int, number: int) -> "Floor":
        from vkcity.world.furnished import Floor

        return _recall(self._floors, (building, number), lambda: Floor(self, building, number), KEPT_FLOORS)

    def nearby(self, point: ArrayLike, radius: float | None = None) -> dict[int, list[tuple[int, range]]]:
        """Buildings, nearest first, with their shapes and those shapes' floors within the radius of a point.

        This plans nothing, so it lists solid shapes and missing basements too: `open_among` drops them.
        """
        radius = self.radius if radius is None else radius
        found: dict[int, list[tuple[int, range]]] = {}
        for shape, floors in self._proximity.floors(point, radius) if radius else ():
            found.setdefault(int(self.buildings.shapes["building"][shape]), []).append((shape, floors))
        return found

    def open_among(self, building: int, shapes: list[tuple[int, range]]) -> list[int]:
        plan = self.plan(building)
        return sorted(
            n for shape, floors in shapes if shape in plan.shapes for n in floors if n in plan.floors
        )

    def room_at(self, point: ArrayLike) -> tuple[int, int, int] | None:
        """The building, floor and room that hold a point."""
        for building in self.nearby(point, TOUCHING):
            if found := self.plan(building).locate(point):
                return building, *found
        return None

    def set_open(self, instance: int, state: bool) -> None:
        instance = _checked(instance)
        if self.opened.get(instance) != state:
            self.opened[instance] = state
            self.edits += 1

    def is_open(self, instance: int) -> bool:
        """Some doors stand open from the start. That is known for those lately seen or hit by a ray."""
        instance = _checked(instance)
        if instance in self.opened:
            return self.opened[instance]
        from vkcity.world.interior.openness import starts_open

        return starts_open(instance)


def _recall(kept: OrderedDict[Any, T], key: Hashable, make: Callable[[], T], most: int) -> T:
    if key in kept:
        kept.move_to_end(key)
        return kept[key]
    made = kept[key] = make()
    if len(kept) > most:
        kept.popitem(last=False)
    return made


def _checked(instance: int) -> int:
    try:
        number = operator.index(instance)
    except TypeError:
        number = 0
    if not 0 < number <= LARGEST_ID:
        raise InputError(f"Give an id from frame.instance or from a ray's hit, not {instance!r}.")
    return number

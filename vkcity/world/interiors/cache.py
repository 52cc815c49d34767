"""A world's interiors: plans and floors, made on demand and cached, and the user's edits to them."""

import numbers
import operator
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Container, Hashable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.model.instances import Batch, building_index_of
from vkcity.model.material_table import MaterialTable
from vkcity.scene.settings import Scene
from vkcity.util.lru import lru_get
from vkcity.util.stepwise import Steps, Task
from vkcity.world.buildings.chunks import ChunkIndex
from vkcity.world.buildings.records import Buildings
from vkcity.world.sun.path import TimeOfDay

# Planning and furnishing are slow to import, and a view from the air needs neither.
if TYPE_CHECKING:
    from vkcity.world.furnishing.catalogue import Catalogue
    from vkcity.world.interiors.envelope import Envelope
    from vkcity.world.interiors.furnished import Floor
    from vkcity.world.interiors.plan import BuildingPlan

KEPT_PLANS, KEPT_FLOORS = 96, 256
KEPT_TASKS, KEPT_LARGE_TASKS = 208, 16  # Of each kind, at the usual radius.
USUAL_RADIUS = 40.0
TOUCHING = 0.01  # Metres.
LARGEST_ID = 2**32 - 1

T = TypeVar("T")
Job = tuple[Any, ...]  # The arguments of `Interiors.task`, with a building as the first of the key.

Make = TypeVar("Make", bound=Callable)

_LARGE: set[Callable] = set()


def large_task(make: Make) -> Make:
    """Mark a kind of task whose results are large and needed for few floors at once, so that few are kept."""
    _LARGE.add(make)
    return make


class Living(Protocol):
    """What the world needs of `vkcity.sim.indoors.life.Life`, which moves people, busy doors and lifts."""

    time: float
    time_of_day: TimeOfDay
    presses: int

    def batches(self, building: int, floor: int) -> list[Batch]: ...

    def is_button(self, instance: int) -> bool: ...

    def press(self, instance: int, time: float | None = None) -> None: ...

    def carried(self, feet: NDArray[np.float64], since: float) -> float: ...


class Interiors:
    """A building is given by its number in the world. Floor 0 is the ground floor, and -1 a basement."""

    def __init__(self, chunks: ChunkIndex, scene: Scene, materials: MaterialTable | None = None) -> None:
        """The materials of the scene's models are added to `materials`."""
        self.materials = materials
        self.chunks, self.radius, self._models = chunks, scene.interiors.radius, scene.models
        self.memory = scene.interiors.memory << 20  # Bytes.
        self.opened: dict[int, bool] = {}  # The state that the user left each door or drawer in, by id.
        self.switched: dict[tuple[int, int], dict[int, bool]] = {}  # Lights, by (building, floor) and room.
        self.edits = 0  # Grows whenever either changes.
        self.life: Living | None = None
        self._plans: OrderedDict[int, BuildingPlan] = OrderedDict()
        self._envelopes: OrderedDict[int, Envelope] = OrderedDict()
        self._floors: OrderedDict[tuple[int, int], Floor] = OrderedDict()
        self._tasks: defaultdict[Callable, OrderedDict[tuple, Task]] = defaultdict(OrderedDict)
        self._most_tasks = round(KEPT_TASKS * max(self.radius / USUAL_RADIUS, 1) ** 2)
        if self._models:
            _ = self.catalogue  # A bad file is reported now, and not on reaching the first window.

    @cached_property
    def catalogue(self) -> "Catalogue":
        from vkcity.world.furnishing.catalogue import Catalogue

        return Catalogue(self._models, self.materials)

    def find(self, building: int) -> tuple[Buildings, int]:
        """The `Buildings` that hold a building, and its index in them. Shape indices refer to them too."""
        if not isinstance(building, numbers.Integral) or not (found := self.chunks.find(int(building))):
            raise InputError(f"There is no building {building!r}. Try world.interiors.room_at(point).")
        return found[0].buildings, found[1]

    def record(self, building: int) -> np.void:
        buildings, index = self.find(building)
        return buildings.records[index]

    def plan(self, building: int) -> "BuildingPlan":
        from vkcity.world.interiors.planner import plan_building

        return lru_get(self._plans, building, lambda: plan_building(*self.find(building)), KEPT_PLANS)

    def keep(self, building: int, plan: "BuildingPlan") -> None:
        """Cache a plan that a worker process made, unless there is one."""
        lru_get(self._plans, building, lambda: plan, KEPT_PLANS)

    @property
    def plans(self) -> list["BuildingPlan"]:
        """Those that are cached: of the buildings that frames and rays have lately looked into."""
        return list(self._plans.values())

    def is_planned(self, building: int) -> bool:
        return building in self._plans

    def envelope(self, building: int) -> "Envelope":
        from vkcity.world.interiors.envelope import Envelope

        def make() -> Envelope:
            return Envelope(*self.find(building), self.plan(building), building_index_of(building))

        return lru_get(self._envelopes, building, make, KEPT_PLANS)

    def floor(self, building: int, number: int) -> "Floor":
        from vkcity.world.interiors.furnished import Floor

        return lru_get(self._floors, (building, number), lambda: Floor(self, building, number), KEPT_FLOORS)

    def task(self, make: Callable[..., Steps[T]], *key: Hashable) -> Task[T]:
        """The cached task of `make(interiors, *key)`.

        Its result is for what the user has not edited: it may be made before an edit, or in another process.
        """
        most = KEPT_LARGE_TASKS if make in _LARGE else self._most_tasks
        return lru_get(self._tasks[make], key, lambda: Task(partial(make, self, *key)), most)

    def finished(self, buildings: Container[int]) -> set[Job]:
        """The jobs of these buildings whose results are cached."""
        tasks = ((make, key, task) for make, own in self._tasks.items() for key, task in own.items())
        return {(make, *key) for make, key, task in tasks if key[0] in buildings and task.is_done}

    def nearby(self, point: ArrayLike, radius: float | None = None) -> dict[int, list[tuple[int, range]]]:
        """Buildings, nearest first, with their shapes and those shapes' floors within the radius of a point.

        This plans nothing, so it lists solid shapes and missing basements too: `open_among` drops them.
        """
        radius = self.radius if radius is None else radius
        found: dict[int, list[tuple[int, range]]] = {}
        x, y, z = np.asarray(point, np.float64).tolist()
        near = [
            (gap, int(chunk.numbers[chunk.buildings.shapes["building"][shape]]), shape, floors)
            for chunk in (self.chunks.around(x, y, z, radius) if radius else ())
            for gap, shape, floors in chunk.proximity.floors((x, y, z), radius)
        ]
        for _, building, shape, floors in sorted(near, key=operator.itemgetter(0)):
            found.setdefault(building, []).append((shape, floors))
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
        """A door that the user has not touched is known to start open only while its plan is cached."""
        instance = _checked(instance)
        if instance in self.opened:
            return self.opened[instance]
        from vkcity.world.interiors.openness import doors_of, starts_open

        for floor in list(self._floors.values()):  # A worker process may have hung its doors.
            doors_of(floor.plan, floor.layout)
        return starts_open(instance)


def _checked(instance: int) -> int:
    try:
        number = operator.index(instance)
    except TypeError:
        number = 0
    if not 0 < number <= LARGEST_ID:
        raise InputError(f"Give an id from frame.instance or from a ray's hit, not {instance!r}.")
    return number

"""A worker process that plans, furnishes and peoples the floors ahead of the camera.

It runs the features' forecasts on a copy of the world's interiors that has no edits, and sends back each
plan and each task's result once.
"""

import copyreg
import math
from collections import OrderedDict, deque
from concurrent.futures import Future
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

import msgspec

from vkcity.model.material_table import MaterialTable
from vkcity.model.meshes import Meshes
from vkcity.render.feature import Forecast
from vkcity.scene.camera import Point
from vkcity.scene.settings import Scene
from vkcity.sim.indoors.life import KEPT_BUILDINGS, Life
from vkcity.sim.models import AgentModels
from vkcity.sim.visits import Visit
from vkcity.util.lru import lru_get
from vkcity.util.workers import WorkerPool
from vkcity.world.interiors.cache import Interiors, Job
from vkcity.world.sun.path import TimeOfDay
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.world.interiors.plan import BuildingPlan

MARGIN = 5.0  # Metres past `interiors.radius`, within which a forecast may ask for a building.

_NAMES: WeakKeyDictionary[Meshes, int] = WeakKeyDictionary()  # In the worker.
_RECEIVED: WeakValueDictionary[int, Meshes] = WeakValueDictionary()


class FloorRequest(NamedTuple):
    eye: Point
    time_of_day: TimeOfDay
    forecasts: list[Forecast]
    visits: dict[int, list[Visit]]  # By building near the eye. Only the renderer's world has pedestrians.
    known: set[Job] | None  # What need not be made. With None, the last request's still holds.


class MadeFloors(NamedTuple):
    plans: "dict[int, BuildingPlan]"
    results: dict[Job, object]


class FloorWorker:
    def __init__(self, world: World) -> None:
        assert world.interiors
        self._interiors, self._life = world.interiors, Life.of(world)
        self._pool = WorkerPool(InteriorsCopy(world.interiors, world.scene), most=1)
        self._pending: deque[tuple[float, Future[MadeFloors]]] = deque()
        self._visits: OrderedDict[int, list[Visit]] = OrderedDict()
        self.is_ready = False  # Whether it has answered once. Until then it is importing, and nobody waits.
        self._is_in_step = False  # Whether it has made all that the world has, since it was last told.

    def request(self, distance: float, eye: Point, time_of_day: TimeOfDay, forecasts: list[Forecast]) -> bool:
        """Ask for a place that is `distance` metres along the flight. Returns whether it will be made."""
        if self._pending and not self.is_ready:
            return False
        if near := self._interiors.nearby(eye, self._interiors.radius + MARGIN):
            visits = {
                n: lru_get(self._visits, n, partial(self._life.visits, n), KEPT_BUILDINGS) for n in near
            }
            known = None if self._is_in_step else self._interiors.finished(near)
            request, self._is_in_step = (
                FloorRequest(eye, time_of_day, forecasts, visits, known),
                self.is_ready,
            )
            self._pending.append((distance, self._pool.submit(InteriorsCopy.make, request)))
        return self.is_ready

    def cancel(self, distance: float) -> None:
        """Withdraw the requests for places before this distance. One that is under way still comes back."""
        kept = deque((at, future) for at, future in self._pending if at >= distance or not future.cancel())
        self._is_in_step &= len(kept) == len(self._pending) and math.isfinite(distance)
        self._pending = kept

    def receive(self, distance: float) -> None:
        """Put what is finished in the world's caches, having waited for the places before this distance."""
        while self._pending and (
            self._pending[0][1].done() or (self.is_ready and self._pending[0][0] < distance)
        ):
            made, self.is_ready = self._pending.popleft()[1].result(), True
            for building, plan in made.plans.items():
                self._interiors.keep(building, plan)
            for job, result in made.results.items():
                self._interiors.task(*job).finish(result)

    def close(self) -> None:
        self._pool.close()


class InteriorsCopy:
    """The worker's side."""

    def __init__(self, interiors: Interiors, scene: Scene) -> None:
        """The user's models go as they were read, since their files may have changed."""
        self._chunks, self._scene = interiors.chunks, msgspec.structs.replace(scene, models={})
        self._catalogue = interiors.catalogue if scene.models else None
        self._visits: dict[int, list[Visit]] = {}
        self._known: set[Job] = set()

    @cached_property
    def _state(self) -> tuple[Interiors, WeakSet]:
        """The interiors, and those of their plans and tasks that have been sent."""
        copyreg.pickle(Meshes, _reduce_meshes)
        interiors = Interiors(self._chunks, self._scene)
        models = AgentModels(self._scene.traffic, MaterialTable())  # It makes no meshes of people.
        if self._catalogue:
            interiors.catalogue = self._catalogue
        Life(interiors, self._scene, models, lambda building, _: self._visits[building])
        return interiors, WeakSet()

    def make(self, request: FloorRequest) -> MadeFloors:
        (interiors, sent), made = self._state, MadeFloors({}, {})
        self._visits, self._known = request.visits, self._known if request.known is None else request.known
        for forecast in request.forecasts:
            for job in filter(None, forecast(interiors, request.eye, request.time_of_day)):
                if (plan := interiors.plan(job[1])) not in sent:
                    list(plan.floors.draw_up(plan.floors))
                    sent.add(made.plans.setdefault(job[1], plan))
                if job not in self._known and (task := interiors.task(*job)) not in sent:
                    made.results[job] = task.result()
                    sent.add(task)
        return made


def _reduce_meshes(meshes: Meshes) -> tuple[Any, tuple]:
    """Pickle meshes with a name, so that floors which share them here also share them on the GPU."""
    return _received_meshes, (
        _NAMES.setdefault(meshes, uuid4().int),
        meshes.vertices,
        meshes.indices,
        meshes.table,
    )


def _received_meshes(name: int, *arrays: Any) -> Meshes:
    return _RECEIVED.setdefault(name, Meshes(*arrays))

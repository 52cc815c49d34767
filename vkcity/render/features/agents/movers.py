"""The movers of the agents that a world has from the start, in a fixed order and number."""

import math
from contextlib import closing

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.model.instances import Batch
from vkcity.model.plane import Points, lift
from vkcity.render.context import FrameContext
from vkcity.render.daylight import are_lamps_on
from vkcity.render.features.agents.placing import Placer
from vkcity.render.gpu_scene import GpuScene
from vkcity.scene.camera import Point
from vkcity.sim.fleet import State
from vkcity.sim.layouts import GROUP_SIZE, HEADLIGHTS_UNTIL
from vkcity.sim.network import DrivingTables
from vkcity.sim.timetables import Timetable, cycle_at
from vkcity.sim.traffic import SteppedTraffic, step_at

WIDEST_JUNCTION = 100.0  # Metres by which a turn may stray past the ends of all lanes.
WAKING = 4_000.0  # Within this of the stepped cars, a window keeps them up to date for its return.


class Agents(Placer):
    def __init__(self, kind: str, store: GpuScene, batch: Batch, low: Floats, high: Floats) -> None:
        self.count = len(batch.instances)
        self._squads = -(-self.count // GROUP_SIZE)
        super().__init__(kind, store, batch, self._squads)
        squads, low, high = self._enlist(("agents", kind), batch.instances, low, high)
        transfer.upload(self.squads, squads)
        self.first, self._job["count"] = int(squads["first_instance"][0]), self.count
        self._low, self._high = low.min(axis=0).tolist(), high.max(axis=0).tolist()

    def gap_from(self, point: Point) -> float:
        """None of them ever comes nearer."""
        sides = zip(point, self._low, self._high, strict=True)
        return math.hypot(*(max(low - at, at - high, 0) for at, low, high in sides))

    def positions(self, time: float) -> Floats:
        return self._places(time)[0]

    def around(self, point: Point, radius: float, time: float) -> Floats:
        return self.positions(time) if self.gap_from(point) <= radius else np.zeros((0, 3))

    def batch_at(self, time: float) -> Batch:
        return self.posed(self._models.instances, *self._places(time))

    def _places(self, time: float) -> tuple[Floats, Points, Mask]:
        raise NotImplementedError


class Cars(Agents):
    def __init__(self, store: GpuScene, batch: Batch, network: DrivingTables, start: State) -> None:
        ends = np.concatenate([network.lanes["start"], network.turns["leads_to"]])
        low, high = ends.min(axis=0) - WIDEST_JUNCTION, ends.max(axis=0) + WIDEST_JUNCTION
        super().__init__("car", store, batch, np.insert(low, 1, 0), np.insert(high, 1, 0))
        self.network = network
        self.traffic = store.closing.enter_context(closing(SteppedTraffic(store.device, network, start)))

    def add_passes(self, graph: FrameGraph) -> None:
        self.traffic.add_steps(graph)
        self._add_placing(graph, "agents/place_cars", self.traffic.bindings)

    def update(self, context: FrameContext) -> None:
        (step, since), lighting = step_at(context.time), self._store.lighting
        gap = self.gap_from((context.frozen or context.camera).eye)
        self.close_by = self._squads * (gap < HEADLIGHTS_UNTIL)
        is_seen = gap < self.reach or (gap < self.lights_until and are_lamps_on(context.hour))
        if is_seen:
            self.traffic.aim(step, self._shaders)
        elif gap < WAKING and lighting and lighting.is_budgeted:
            self.traffic.approach(step, self._shaders)
        self._aim(context, step, since, self._squads * is_seen)

    def batch_near(self, time: float, place: complex, radius: float) -> Batch:
        near, points, headings = self.traffic.poses_near(*step_at(time), self._shaders, place, radius)
        return self.posed(self._models.instances[near], lift(points, 0.0), headings, np.ones(len(near), bool))

    def _places(self, time: float) -> tuple[Floats, Points, Mask]:
        points, headings = self.traffic.poses(*step_at(time), self._shaders)
        return lift(points, 0.0), headings, np.ones(self.count, bool)


class Followers(Agents):
    def __init__(self, kind: str, store: GpuScene, batch: Batch, timetable: Timetable) -> None:
        super().__init__(kind, store, batch, *timetable.bounds())
        self.timetable = timetable
        self._tables = {
            "Keys": self._holding(timetable.keys),
            "Followers": self._holding(timetable.followers),
        }

    def add_passes(self, graph: FrameGraph) -> None:
        self._add_placing(graph, "agents/follow", self._tables)

    def update(self, context: FrameContext) -> None:
        is_seen = self.gap_from((context.frozen or context.camera).eye) < self.reach
        self._aim(context, *cycle_at(context.time), self._squads * is_seen)

    def positions(self, time: float) -> Floats:
        return self.timetable.positions(time)

    def _places(self, time: float) -> tuple[Floats, Points, Mask]:
        return self.timetable.places(time)

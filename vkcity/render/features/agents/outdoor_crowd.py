"""Places one kind of commuter. Its tables are pooled by traffic tile, and only squads in sight are placed."""

import math
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask, Records
from vkcity.errors import DeviceError
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pool import Pool
from vkcity.model.instances import Level
from vkcity.render.context import FrameContext
from vkcity.render.daylight import are_lamps_on
from vkcity.render.features.agents.placing import Placer
from vkcity.render.gpu_scene import GpuScene
from vkcity.scene.camera import Camera
from vkcity.sim.commuters.traffic_tiles import TrafficTile
from vkcity.sim.groups import TimetabledGroup
from vkcity.sim.layouts import BEND, FOLLOWER, GROUP_SIZE, HEADLIGHTS_UNTIL, KEY, PACE, RIDER, SQUAD
from vkcity.sim.timetables import cycle_at

LIGHTS_UNTIL = 3_000.0  # In a city that is made by tile, cars' lamps have faded out by this distance.


class AgentTable(NamedTuple):
    binding: str
    dtype: np.dtype
    reserved: int  # Records: more than the densest city needs, so that no buffer grows as the camera moves.
    pointer: str = ""  # The field of the last table that indexes this one.


# Each kind's kernel and tables, in the order of `group.tables`. The last has a record for each agent.
RIDES = (
    AgentTable("Bends", BEND, 1 << 18, "first_bend"),
    AgentTable("Paces", PACE, 1 << 19, "first_pace"),
    AgentTable("Riders", RIDER, 48 << 10),
)
WALKS = AgentTable("Keys", KEY, 1 << 18, "first_key"), AgentTable("Followers", FOLLOWER, 36 << 10)
FLIGHTS = AgentTable("Keys", KEY, 1 << 16, "first_key"), AgentTable("Followers", FOLLOWER, 1 << 10)
KERNELS = {
    "car": ("agents/ride", RIDES),
    "person": ("agents/follow", WALKS),
    "helicopter": ("agents/follow", FLIGHTS),
}
SPILL = 1.2  # The view is taken to be this much wider, for the glow of lamps that are just outside it.
MOST_TRAFFIC_TILES = 128  # Each may end in a squad that is not full.


class ResidentTile(NamedTuple):
    runs: list[tuple[int, int]]  # The first record and the count, in each pool.
    squads: Records
    low: Floats
    high: Floats


class OutdoorCrowd(Placer):
    def __init__(self, kind: str, levels: list[Level], scene: GpuScene, cleanup: ExitStack) -> None:
        self._kernel, self._tables = KERNELS[kind]
        self.reserved = self._tables[-1].reserved
        self.most_squads = self.reserved // GROUP_SIZE + MOST_TRAFFIC_TILES
        super().__init__(kind, levels, scene, cleanup, self.most_squads)
        self.page.hold(self._drawn.meshes)
        self.lights_until = LIGHTS_UNTIL if kind == "car" else 0.0
        self.pools = [cleanup.enter_context(closing(Pool(scene.device, t.dtype))) for t in self._tables]
        for pool, table in zip(self.pools, self._tables, strict=True):
            pool.reserve(table.reserved)
        self.resident: dict[TrafficTile, ResidentTile | None] = {}
        self._all: ResidentTile | None = None
        self._chosen_for: tuple | None = None
        self._chosen = np.zeros(0, SQUAD)

    def sight(self, hour: float) -> float:
        """The distance in metres beyond which neither an agent nor its lamps show."""
        return max(self.reach, self.lights_until * are_lamps_on(hour))

    def add_tile(self, tile: TrafficTile, group: TimetabledGroup | None) -> None:
        self.resident[tile], self._all = None, None
        if not group:
            return
        *arrays, agents = group.tables
        agents, runs = agents.copy(), []
        for pool, table, array in zip(self.pools, self._tables, [*arrays, agents], strict=True):
            runs.append((pool.add(array), len(array)))
            if table.pointer:
                agents[table.pointer] += runs[-1][0]
        squads, *box = self._store_group(("commuters", *tile), group, group.origin)
        squads["first_record"] += runs[-1][0]
        self.resident[tile] = ResidentTile(runs, squads, *box)

    def evict(self, tile: TrafficTile) -> None:
        if resident := self.resident.pop(tile):
            self.page.remove(("commuters", *tile))
            for pool, run in zip(self.pools, resident.runs, strict=True):
                pool.remove(*run)
            self._all = None

    def add_passes(self, graph: FrameGraph) -> None:
        pools = zip(self._tables, self.pools, strict=True)
        self._add_placing(graph, self._kernel, {table.binding: pool.buffer for table, pool in pools})

    def update(self, context: FrameContext) -> None:
        goal = context.camera, context.frozen, context.hour, self.aspect
        if goal != self._chosen_for or not self._all:
            self._chosen_for = goal
            self._choose(context)
        self._aim(context, *cycle_at(context.time), len(self._chosen))

    def _choose(self, context: FrameContext) -> None:
        """Upload the squads to place: close ones first, then by tile, so that lamps blend in one order."""
        eye, sight, is_new = context.culled_for.eye, self.sight(context.hour), not self._all
        if not self._all:
            parts = [resident[1:] for _, resident in sorted(self.resident.items()) if resident]
            nothing = self._chosen[:0], np.zeros((0, 3)), np.zeros((0, 3))
            self._all = ResidentTile([], *map(np.concatenate, zip(nothing, *parts, strict=True)))
        _, squads, low, high = self._all
        gaps = np.linalg.norm(np.maximum(np.maximum(low - eye, eye - high), 0), axis=1)
        is_close, is_seen = gaps < HEADLIGHTS_UNTIL, gaps < sight
        if not context.frozen:  # Past their reach only lamps show, and only to the camera.
            is_seen &= (gaps < self.reach) | _in_view(context.camera, self.aspect, low, high)
        chosen = np.concatenate([squads.compress(is_close), squads.compress(is_seen & ~is_close)])
        self.close_by = int(is_close.sum())
        if is_new or chosen.tobytes() != self._chosen.tobytes():
            if len(chosen) > self.most_squads:
                raise DeviceError(f"Over {self.reserved:,} agents of the kind {self.kind!r} are in sight.")
            self._chosen, self._placed_for = chosen, None
            transfer.upload(self.squads, chosen)


def _in_view(camera: Camera, aspect: float, low: Floats, high: Floats) -> Mask:
    """Whether each box may meet the camera's frustum, widened by SPILL."""
    (right, up, forward), tangent = camera.basis(), SPILL * math.tan(math.radians(camera.fov / 2))
    sides = (right, aspect * tangent), (up, tangent)
    planes = np.transpose([way * axis + slope * forward for axis, slope in sides for way in (-1, 1)])
    return (((low + high) / 2 - camera.eye) @ planes + (high - low) / 2 @ np.abs(planes) > 0).all(axis=1)

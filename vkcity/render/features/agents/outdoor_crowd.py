"""Places one kind of commuter. Its tables are pooled by traffic tile, and only squads in sight are placed."""

from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pool import Pool
from vkcity.render.context import FrameContext
from vkcity.render.features.agents.placing import NO_SQUADS, Placer, Squads
from vkcity.render.gpu_scene import GpuScene
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.commuters.traffic_tiles import TrafficTile
from vkcity.sim.groups import AgentGroup
from vkcity.sim.layouts import BEND, FOLLOWER, GROUP_SIZE, KEY, PACE, RIDER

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
LONGEST_ZOOM = 8.0  # A longer lens shows commuters no farther, since all in its sight must be planned.
MOST_TRAFFIC_TILES = 2048  # Each may end in a squad that is not full.


class ResidentTile(NamedTuple):
    runs: list[tuple[int, int]]  # The first record and the count, in each pool.
    squads: Squads


class OutdoorCrowd(Placer):
    def __init__(self, kind: str, model: AgentModel, scene: GpuScene, cleanup: ExitStack) -> None:
        self._kernel, self._tables = KERNELS[kind]
        self.reserved = self._tables[-1].reserved
        self.most_squads = self.reserved // GROUP_SIZE + MOST_TRAFFIC_TILES
        super().__init__(kind, model, scene, cleanup, self.most_squads)
        self.page.hold(self._drawn.meshes)
        self.lights_until = min(self.lights_until, LIGHTS_UNTIL)
        self.farthest = LONGEST_ZOOM * float(self.until[-1])
        self.pools = [cleanup.enter_context(closing(Pool(scene.device, t.dtype))) for t in self._tables]
        for pool, table in zip(self.pools, self._tables, strict=True):
            pool.reserve(table.reserved)
        self.resident: dict[TrafficTile, ResidentTile | None] = {}
        self._has_changed = False

    def add_tile(self, tile: TrafficTile, group: AgentGroup | None) -> None:
        self.resident[tile] = None
        if not group:
            return
        *arrays, agents = group.tables
        agents, runs = agents.copy(), []
        for pool, table, array in zip(self.pools, self._tables, [*arrays, agents], strict=True):
            runs.append((pool.add(array), len(array)))
            if table.pointer:
                agents[table.pointer] += runs[-1][0]
        squads = self._store_group(("commuters", *tile), group, group.origin)
        squads.records["first_record"] += runs[-1][0]
        self.resident[tile], self._has_changed = ResidentTile(runs, squads), True

    def evict(self, tile: TrafficTile) -> None:
        if resident := self.resident.pop(tile):
            self.page.remove(("commuters", *tile))
            for pool, run in zip(self.pools, resident.runs, strict=True):
                pool.remove(*run)
            self._has_changed = True

    def add_passes(self, graph: FrameGraph) -> None:
        pools = zip(self._tables, self.pools, strict=True)
        self._add_placing(graph, self._kernel, {table.binding: pool.buffer for table, pool in pools})

    def choose(self, context: FrameContext) -> None:
        if self._has_changed:  # They go by tile, so that lamps blend in one order.
            parts = [resident.squads for _, resident in sorted(self.resident.items()) if resident]
            self._choose_among(Squads(*map(np.concatenate, zip(NO_SQUADS, *parts, strict=True))))
            self._has_changed = False
        super().choose(context)

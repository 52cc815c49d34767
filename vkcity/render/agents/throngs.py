"""The mover of one kind of commuter. Wards come and go in pools, and only squads in sight are placed."""

import math
from contextlib import closing
from typing import NamedTuple

import numpy as np

from vkcity.errors import DeviceError
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pool import Pool
from vkcity.render.agents.placing import Placer, gaps
from vkcity.render.daylight import are_lamps_on
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.scene.camera import Point
from vkcity.sim.commuters.wards import Commuters, Throng, Ward
from vkcity.sim.layouts import BEND, FOLLOWER, GROUP_SIZE, KEY, PACE, RIDER, SQUAD
from vkcity.sim.timetables import cycle_at
from vkcity.world.batches import Batch
from vkcity.world.city.plane import Floats, Records

LIGHTS_UNTIL = 3_000.0  # In a city that is made by tile, cars' lamps have faded out by this distance.


class Table(NamedTuple):
    binding: str
    dtype: np.dtype
    reserved: int  # Records: over what the densest city needs, so that no buffer grows in flight.
    pointer: str = ""  # The field of the last table that indexes this one.


# The kernel of each kind, and its tables in the order of `Throng.tables`. The last has a record an agent.
RIDES = (
    Table("Bends", BEND, 1 << 18, "first_bend"),
    Table("Paces", PACE, 1 << 19, "first_pace"),
    Table("Riders", RIDER, 48 << 10),
)
WALKS = Table("Keys", KEY, 1 << 18, "first_key"), Table("Followers", FOLLOWER, 36 << 10)
FLIGHTS = Table("Keys", KEY, 1 << 16, "first_key"), Table("Followers", FOLLOWER, 1 << 10)
KERNELS = {"car": ("sim/ride", RIDES), "person": ("sim/follow", WALKS), "helicopter": ("sim/follow", FLIGHTS)}
MOST_WARDS = 128  # Each may end in a squad that is not full.


class Lodged(NamedTuple):
    runs: list[tuple[int, int]]  # The first record and the count, in each pool.
    squads: Records
    low: Floats
    high: Floats


class Throngs(Placer):
    def __init__(self, kind: str, store: Store, models: Batch, commuters: Commuters) -> None:
        self.commuters, (self._kernel, self._tables) = commuters, KERNELS[kind]
        self.reserved = self._tables[-1].reserved
        self.most_squads = self.reserved // GROUP_SIZE + MOST_WARDS
        super().__init__(kind, store, models, self.most_squads)
        self.page.hold(self._drawn.meshes)
        self.lights_until = LIGHTS_UNTIL if kind == "car" else 0.0
        self._pools = [
            store.closing.enter_context(closing(Pool(store.device, t.dtype))) for t in self._tables
        ]
        for pool, table in zip(self._pools, self._tables, strict=True):
            pool.reserve(table.reserved)
        store.tables += self._pools
        self.lodged: dict[Ward, Lodged | None] = {}
        self._all: Lodged | None = None
        self._chosen_for: tuple | None = None
        self._chosen = np.zeros(0, SQUAD)

    def sight(self, hour: float) -> float:
        """Farther from the eye, none shows."""
        return max(self.reach, self.lights_until * are_lamps_on(hour))

    def lodge(self, ward: Ward, throng: Throng | None) -> None:
        self.lodged[ward], self._all = None, None
        if not throng:
            return
        *arrays, agents = throng.tables
        agents, runs = agents.copy(), []
        for pool, table, array in zip(self._pools, self._tables, [*arrays, agents], strict=True):
            runs.append((pool.add(array), len(array)))
            if table.pointer:
                agents[table.pointer] += runs[-1][0]
        squads, *box = self._enlist(
            ("commuters", *ward), throng.things, throng.low, throng.high, throng.origin
        )
        squads["first_record"] += runs[-1][0]
        self.lodged[ward] = Lodged(runs, squads, *box)

    def evict(self, ward: Ward) -> None:
        if lodged := self.lodged.pop(ward):
            self.page.remove(("commuters", *ward))
            for pool, run in zip(self._pools, lodged.runs, strict=True):
                pool.remove(*run)
            self._all = None

    def add_passes(self, graph: FrameGraph) -> None:
        pools = zip(self._tables, self._pools, strict=True)
        self._add_placing(graph, self._kernel, {table.binding: pool.buffer for table, pool in pools})

    def update(self, shot: Shot) -> None:
        goal = (shot.frozen or shot.camera).eye, self.sight(shot.hour)
        if not self._all or goal != self._chosen_for:
            self._chosen_for = goal
            self._choose(*goal)
        self._aim(shot, *cycle_at(shot.time), len(self._chosen))

    def positions(self, time: float) -> Floats:
        """None, for they have no end."""
        return np.zeros((0, 3))

    def around(self, point: Point, radius: float, time: float) -> Floats:
        return self.commuters.positions(self.kind, point, radius, time)

    def batch_at(self, ward: Ward, time: float) -> Batch | None:
        throng = self.commuters.throng(ward)
        return self.posed(throng.things, *throng.places(time)) if throng else None

    def _choose(self, eye: Point, sight: float) -> None:
        """In the order of their wards, so that lamps add up alike whichever came first."""
        is_new = not self._all
        if not self._all:
            parts = [lodged[1:] for _, lodged in sorted(self.lodged.items()) if lodged]
            nothing = self._chosen[:0], np.zeros((0, 3)), np.zeros((0, 3))
            self._all = Lodged([], *map(np.concatenate, zip(nothing, *parts, strict=True)))
        distances = gaps(eye, self._all.low, self._all.high)
        chosen, self.gap = self._all.squads.compress(distances < sight), distances.min(initial=math.inf)
        if is_new or chosen.tobytes() != self._chosen.tobytes():
            if len(chosen) > self.most_squads:
                raise DeviceError(f"Over {self.reserved:,} agents of the kind {self.kind!r} are in sight.")
            self._chosen, self._placed_for = chosen, None
            transfer.upload(self.squads, chosen)

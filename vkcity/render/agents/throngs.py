"""The mover of one kind of commuter. Wards come and go in pools, and only squads in sight are placed."""

import math
from contextlib import closing
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask, Records
from vkcity.errors import DeviceError
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pool import Pool
from vkcity.render.agents.placing import Placer
from vkcity.render.daylight import are_lamps_on
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.scene.camera import Camera, Point
from vkcity.sim.commuters.wards import Commuters, Throng, Ward
from vkcity.sim.layouts import BEND, FOLLOWER, GROUP_SIZE, HEADLIGHTS_UNTIL, KEY, PACE, RIDER, SQUAD
from vkcity.sim.timetables import cycle_at
from vkcity.world.batches import Batch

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
SPILL = 1.2  # The view is taken to be this much wider, for the glow of lamps that are just outside it.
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
        if (goal := (shot.camera, shot.frozen, shot.hour, self.aspect)) != self._chosen_for or not self._all:
            self._chosen_for = goal
            self._choose(shot)
        self._aim(shot, *cycle_at(shot.time), len(self._chosen))

    def positions(self, time: float) -> Floats:
        """None, for they have no end."""
        return np.zeros((0, 3))

    def around(self, point: Point, radius: float, time: float) -> Floats:
        return self.commuters.positions(self.kind, point, radius, time)

    def batch_at(self, ward: Ward, time: float) -> Batch | None:
        throng = self.commuters.throng(ward)
        return self.posed(throng.things, *throng.places(time)) if throng else None

    def _choose(self, shot: Shot) -> None:
        """Those close by come first. Else they go by ward, so lamps add up alike whichever came first."""
        eye, sight, is_new = (shot.frozen or shot.camera).eye, self.sight(shot.hour), not self._all
        if not self._all:
            parts = [lodged[1:] for _, lodged in sorted(self.lodged.items()) if lodged]
            nothing = self._chosen[:0], np.zeros((0, 3)), np.zeros((0, 3))
            self._all = Lodged([], *map(np.concatenate, zip(nothing, *parts, strict=True)))
        _, squads, low, high = self._all
        gaps = np.linalg.norm(np.maximum(np.maximum(low - eye, eye - high), 0), axis=1)
        is_close, is_seen = gaps < HEADLIGHTS_UNTIL, gaps < sight
        if not shot.frozen:  # Past their reach only lamps show, and only to the camera.
            is_seen &= (gaps < self.reach) | _in_view(shot.camera, self.aspect, low, high)
        chosen = np.concatenate([squads.compress(is_close), squads.compress(is_seen & ~is_close)])
        self.close_by = int(is_close.sum())
        if is_new or chosen.tobytes() != self._chosen.tobytes():
            if len(chosen) > self.most_squads:
                raise DeviceError(f"Over {self.reserved:,} agents of the kind {self.kind!r} are in sight.")
            self._chosen, self._placed_for = chosen, None
            transfer.upload(self.squads, chosen)


def _in_view(camera: Camera, aspect: float, low: Floats, high: Floats) -> Mask:
    """Whether each box may meet what a camera sees."""
    (right, up, forward), tangent = camera.basis(), SPILL * math.tan(math.radians(camera.fov / 2))
    sides = [
        way * axis + slope * forward
        for axis, slope in ((right, aspect * tangent), (up, tangent))
        for way in (-1, 1)
    ]
    planes = np.transpose(sides)
    return (((low + high) / 2 - camera.eye) @ planes + (high - low) / 2 @ np.abs(planes) > 0).all(axis=1)

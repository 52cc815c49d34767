"""The movers that put each kind of agent into the page of moving things."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Buffer
from vkcity.gpu.shaders import Shaders
from vkcity.render.moving import add_moving
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.sim.fleet import State
from vkcity.sim.layouts import DETAIL_LEVELS, GROUP_SIZE, PLACE_JOB
from vkcity.sim.models import as_one_level
from vkcity.sim.network import Network
from vkcity.sim.timetables import Timetable, cycle_at
from vkcity.sim.traffic import Traffic, step_at
from vkcity.world.batches import Batch, Layer
from vkcity.world.city.plane import Floats, Mask, Points, lift

LAYERS = Layer.SOLID | Layer.PASSER
WIDEST_JUNCTION = 100.0  # Metres by which a turn may stray past the ends of all lanes.
SHADOW_EYES = 60.0  # Shadows are drawn from eyes up to this far from the camera.
TEXEL_BITS = 128


class Agents:
    """Instances of one kind, and what the kernel that places them is told."""

    _shaders: Shaders

    def __init__(self, kind: str, store: Store, batch: Batch, low: Floats, high: Floats) -> None:
        self.kind, self._store, self.page = kind, store, store.moving_page()
        self._batch = batch
        batch, until = as_one_level(batch)
        size = batch.things["size"].max(axis=0)
        reach = math.hypot(size[0], size[2]) / 2
        low, high = low - np.array([reach, 0, reach]), high + np.array([reach, size[1], reach])
        self.first = add_moving(self.page, ("agents", kind), replace(batch, layers=LAYERS), low, high)
        self.count, self.until = len(batch.things), until
        self._job = np.array([((0, 0, 0), self.first, until, self.count, 0, 0)], PLACE_JOB)
        self._ceiling = float(np.max(high[..., 1]) + until[-1] + SHADOW_EYES)
        self._placed_for: tuple | None = None
        self._is_stale = True

    def batch_at(self, time: float) -> Batch:
        """Those that are out, with each level of detail by itself. Their limbs are at rest."""
        things, (positions, headings, shown) = self._batch.things.copy(), self._places(time)
        things["position"] = things["anchor"] = positions
        things["axis"], things["mesh"] = (
            np.column_stack([headings.real, headings.imag]),
            things["mesh"] // DETAIL_LEVELS,
        )
        return replace(self._batch, things=things.compress(shown))

    def _places(self, time: float) -> tuple[Floats, Points, Mask]:
        raise NotImplementedError

    def _add_placing(self, graph: FrameGraph, shader: str, reads: dict[str, Buffer], **marks: Buffer) -> None:
        """`marks` are buffers in which the kernel sets bits."""
        self._shaders, self._placed_for = graph.shaders, None
        graph.owned_bytes += sum(buffer.size for buffer in reads.values())
        with graph.section("place agents", lambda: self._is_stale):
            for buffer in marks.values():
                graph.zero(buffer)
            writes, groups = (
                {"Moving": self.page.instances.buffer, **marks},
                groups_for([self.count], GROUP_SIZE),
            )
            graph.compute(shader, reads=reads, writes=writes, groups=groups, push=self._job)

    def _aim(self, shot: Shot, tick: int, since: float) -> None:
        eye = (shot.frozen or shot.camera).eye
        self._job["eye"], self._job["tick"], self._job["since"] = eye, tick, since
        self._is_stale = (eye, tick, since) != self._placed_for and self._is_needed(eye[1])
        if self._is_stale:
            self._placed_for = eye, tick, since
            if self._store.lighting:
                self._store.lighting.traffic_moved()

    def _is_needed(self, height: float) -> bool:
        return height < self._ceiling

    def _holding(self, array: NDArray) -> Buffer:
        buffer = self._store.closing.enter_context(closing(Buffer(self._store.device, array.nbytes)))
        transfer.upload(buffer, array)
        return buffer


class Cars(Agents):
    def __init__(self, store: Store, batch: Batch, network: Network, start: State) -> None:
        ends = np.concatenate([network.lanes["start"], network.turns["leads_to"]])
        low, high = ends.min(axis=0) - WIDEST_JUNCTION, ends.max(axis=0) + WIDEST_JUNCTION
        super().__init__("car", store, batch, np.insert(low, 1, 0), np.insert(high, 1, 0))
        self.network = network
        self.near = self._holding(np.zeros((-(-self.count // TEXEL_BITS), 4), np.uint32))
        self.traffic = store.closing.enter_context(closing(Traffic(store.device, network, start)))

    def add_passes(self, graph: FrameGraph) -> None:
        self.traffic.add_steps(graph)
        self._add_placing(graph, "sim/place_cars", self.traffic.bindings, NearCars=self.near)

    def update(self, shot: Shot) -> None:
        step, since = step_at(shot.time)
        self.traffic.aim(step, self._shaders)
        self._aim(shot, step, since)

    def positions(self, time: float) -> Floats:
        return lift(self.traffic.poses(*step_at(time), self._shaders)[0], 0.0)

    def _places(self, time: float) -> tuple[Floats, Points, Mask]:
        points, headings = self.traffic.poses(*step_at(time), self._shaders)
        return lift(points, 0.0), headings, np.ones(self.count, bool)

    def _is_needed(self, height: float) -> bool:
        """Their lights show from any height."""
        return True


class Followers(Agents):
    def __init__(self, kind: str, store: Store, batch: Batch, timetable: Timetable) -> None:
        super().__init__(kind, store, batch, *timetable.bounds())
        self.timetable = timetable
        self._tables = {
            "Keys": self._holding(timetable.keys),
            "Followers": self._holding(timetable.followers),
        }

    def add_passes(self, graph: FrameGraph) -> None:
        self._add_placing(graph, "sim/follow", self._tables)

    def update(self, shot: Shot) -> None:
        self._aim(shot, *cycle_at(shot.time))

    def positions(self, time: float) -> Floats:
        return self.timetable.positions(time)

    def _places(self, time: float) -> tuple[Floats, Points, Mask]:
        keys = self.timetable.keys.take(self.timetable.legs(time)[0])
        return self.positions(time), np.exp(1j * keys["heading"]), keys["pose"][:, 3] > 0

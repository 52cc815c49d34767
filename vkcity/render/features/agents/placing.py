"""What all that place agents share: a kernel with a workgroup for each squad, and what it is told."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Mask, Records
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.gpu.shaders import Shaders
from vkcity.model.instances import Batch, Layer
from vkcity.model.plane import Points, pairs
from vkcity.render.context import FrameContext
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import TILE
from vkcity.render.moving import add_moving
from vkcity.sim.layouts import DETAIL_LEVELS, GROUP_SIZE, PLACE_JOB, SQUAD
from vkcity.sim.models import as_one_level

LAYERS = Layer.SOLID | Layer.DYNAMIC_CASTER
SHADOW_EYES = 60.0  # Shadows are drawn from eyes up to this far from the camera.
TEXEL_BITS = 128


class Placer:
    """For one kind of agent, drawn at the levels of a batch."""

    _shaders: Shaders

    def __init__(self, kind: str, store: GpuScene, models: Batch, most_squads: int) -> None:
        self.kind, self._store, self.page = kind, store, store.moving_page()
        self._models = models
        self._drawn, self.until = as_one_level(models.levels)
        self.reach = float(self.until[-1]) + SHADOW_EYES  # Farther from the eye, no view draws one.
        self.lights_until = math.inf  # For cars,
        self.aspect = 1.0  # as is the width over the height of the picture that shows their lamps.
        self.squads = self._holding(np.zeros(most_squads, SQUAD))
        self.near = self._holding(np.zeros((-(-most_squads * GROUP_SIZE // TEXEL_BITS), 4), np.uint32))
        self.placed = 0  # How many squads are in their places in this frame,
        self.close_by = 0  # and how many, from the first, may have a car whose headlights are real.
        self._job, self._groups = np.zeros(1, PLACE_JOB), np.ones(3, np.uint32)
        self._job["until"] = self.until
        self._placed_for: tuple | None = None
        self._is_stale = False

    def posed(self, instances: Records, positions: Floats, headings: Points, shown: Mask) -> Batch:
        """Those that are out, with each level of detail by itself. Their limbs are at rest."""
        instances = instances.copy()
        instances["position"] = instances["anchor"] = positions
        instances["axis"] = pairs(headings)
        return replace(self._models, instances=instances.compress(shown))

    def _enlist(
        self, key: tuple, instances: Records, low: Floats, high: Floats, origin: complex = 0j
    ) -> tuple[Records, Floats, Floats]:
        """Store instances whose undersides keep to boxes. Returns their squads, and a box round each."""
        size, instances = instances["size"].max(axis=0), instances.copy()
        reach, starts = math.hypot(size[0], size[2]) / 2, np.arange(0, len(instances), GROUP_SIZE)
        low = np.broadcast_to(low - np.array([reach, 0, reach]), (len(instances), 3))
        high = np.broadcast_to(high + np.array([reach, size[1], reach]), (len(instances), 3))
        instances["mesh"] *= DETAIL_LEVELS
        first = add_moving(self.page, key, Batch(instances, [self._drawn], layers=LAYERS), low, high)
        squads = np.zeros(len(starts), SQUAD)
        squads["first_instance"], squads["first_record"] = first + starts, starts
        squads["count"], squads["tile"] = (
            np.minimum(len(instances) - starts, GROUP_SIZE),
            pairs(origin) / TILE,
        )
        return squads, np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)

    def _add_placing(self, graph: FrameGraph, shader: str, reads: dict[str, Buffer]) -> None:
        self._shaders, self._placed_for = graph.shaders, None
        graph.owned_bytes += sum(buffer.size for buffer in reads.values())
        writes = {"Moving": self.page.instances.buffer}
        with graph.section("place agents", lambda: self._is_stale):
            if self.kind == "car":
                graph.zero(writes.setdefault("NearCars", self.near))
            reads = reads | {"Squads": self.squads}
            graph.compute(shader, reads=reads, writes=writes, groups=self._groups, push=self._job)

    def _aim(self, context: FrameContext, tick: int, since: float, squads: int) -> None:
        """Have the first so many squads placed."""
        x, y, z = eye = (context.frozen or context.camera).eye
        self.placed = self._groups[0] = squads
        self._is_stale = bool(squads) and (eye, tick, since) != self._placed_for
        if self._is_stale:
            job, (column, x), (row, z) = self._job, divmod(x, TILE), divmod(z, TILE)
            job["eye"], job["tile"], job["tick"], job["since"] = (x, y, z), (column, row), tick, since
            self._placed_for = eye, tick, since
            if self._store.lighting:
                self._store.lighting.traffic_moved()

    def _holding(self, array: NDArray) -> Buffer:
        buffer = self._store.closing.enter_context(closing(Buffer(self._store.device, array.nbytes)))
        transfer.upload(buffer, array)
        return buffer

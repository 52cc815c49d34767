"""The base of all that place agents. A kernel has a workgroup for each squad: up to GROUP_SIZE agents."""

import math
from contextlib import ExitStack, closing

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.plane import pairs
from vkcity.render.context import FrameContext
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import TILE
from vkcity.render.moving import add_moving
from vkcity.sim.groups import AgentGroup
from vkcity.sim.layouts import DETAIL_LEVELS, GROUP_SIZE, PLACE_JOB, SQUAD
from vkcity.sim.models import as_one_level

LAYERS = Layer.SOLID | Layer.DYNAMIC_CASTER
SHADOW_EYES = 60.0  # Metres. The eyes of shadow views lie up to this far from the camera.
TEXEL_BITS = 128


class Placer:
    """Places one kind of agent, drawn at these levels of detail. What it allocates goes on `cleanup`."""

    def __init__(
        self, kind: str, levels: list[Level], scene: GpuScene, cleanup: ExitStack, most_squads: int
    ) -> None:
        self.kind, self._scene, self._cleanup, self.page = kind, scene, cleanup, scene.moving_page()
        self._drawn, self.until = as_one_level(levels)
        self.reach = float(self.until[-1]) + SHADOW_EYES  # Farther from the eye, no view draws one.
        self.lights_until = math.inf  # For cars: the metres up to which their lamps show,
        self.aspect = 1.0  # and the picture's width over its height.
        self.squads = self._upload(np.zeros(most_squads, SQUAD))
        self.near = self._upload(np.zeros((-(-most_squads * GROUP_SIZE // TEXEL_BITS), 4), np.uint32))
        self.placed = 0  # How many squads are placed in this frame,
        self.close_by = 0  # and how many, from the first, may have a car whose headlights are real.
        self._job, self._groups = np.zeros(1, PLACE_JOB), np.ones(3, np.uint32)
        self._job["until"] = self.until
        self._placed_for: tuple | None = None
        self._is_stale = False

    def add_passes(self, graph: FrameGraph) -> None:
        """Add the kernels that write the page's instances, through `agents/moving.glsl`."""
        raise NotImplementedError

    def update(self, context: FrameContext) -> None:
        """Set the kernels' inputs for a frame. What they write must depend on the context alone."""
        raise NotImplementedError

    def _store_group(
        self, key: tuple, group: AgentGroup, origin: complex = 0j
    ) -> tuple[Records, Floats, Floats]:
        """Store a group's instances. Returns their squads, and the corners of a box round each."""
        instances, low, high = group.instances.copy(), group.low, group.high
        starts = np.arange(0, len(instances), GROUP_SIZE)
        instances["mesh"] *= DETAIL_LEVELS
        first = add_moving(self.page, key, Batch(instances, [self._drawn], layers=LAYERS), low, high)
        squads = np.zeros(len(starts), SQUAD)
        squads["first_instance"], squads["first_record"] = first + starts, starts
        squads["count"] = np.minimum(len(instances) - starts, GROUP_SIZE)
        squads["tile"] = pairs(origin) / TILE
        return squads, np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)

    def _add_placing(self, graph: FrameGraph, shader: str, reads: dict[str, Buffer]) -> None:
        self._placed_for = None
        graph.owned_bytes += sum(buffer.size for buffer in reads.values())
        writes = {"Moving": self.page.instances.buffer}
        with graph.section("place agents", lambda: self._is_stale):
            if self.kind == "car":
                graph.zero(writes.setdefault("NearCars", self.near))
            reads = reads | {"Squads": self.squads}
            graph.compute(shader, reads=reads, writes=writes, groups=self._groups, push=self._job)

    def _aim(self, context: FrameContext, tick: int, since: float, squads: int) -> None:
        """Have the coming frame place the first `squads` squads, unless they are in place already."""
        x, y, z = eye = context.culled_for.eye
        self.placed = self._groups[0] = squads
        self._is_stale = bool(squads) and (eye, tick, since) != self._placed_for
        if self._is_stale:
            job, (column, x), (row, z) = self._job, divmod(x, TILE), divmod(z, TILE)
            job["eye"], job["tile"], job["tick"], job["since"] = (x, y, z), (column, row), tick, since
            self._placed_for = eye, tick, since
            self._scene.dirty.traffic_moved = True

    def _upload(self, array: NDArray) -> Buffer:
        buffer = self._cleanup.enter_context(closing(Buffer(self._scene.device, array.nbytes)))
        transfer.upload(buffer, array)
        return buffer

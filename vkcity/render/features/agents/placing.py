"""The base of all that place agents. A kernel has a workgroup for each squad: up to GROUP_SIZE agents."""

import math
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.errors import DeviceError
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.model.instances import Batch, Layer
from vkcity.model.plane import pairs
from vkcity.render.context import FrameContext
from vkcity.render.features.agents.sight import EYE_STEP, FLYING, ROUNDING, Sight
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import REGION, TILE
from vkcity.render.moving import pack_moving
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.groups import AgentGroup
from vkcity.sim.layouts import DETAIL_LEVELS, GROUP_SIZE, HEADLIGHTS_UNTIL, PLACE_JOB, SPACING, SQUAD
from vkcity.sim.models import as_one_level
from vkcity.sim.timetables import cycle_at

LAYERS = Layer.SOLID | Layer.DYNAMIC_CASTER
FAR_AWAY = 1e12  # Metres. It stands for infinity in a shader.
TEXEL_BITS = 128


class Squads(NamedTuple):
    """Squads, each with the region that draws it and the box that it never leaves."""

    records: Records
    regions: Records
    centres: Floats
    halves: Floats


NO_SQUADS = Squads(np.zeros(0, SQUAD), np.zeros(0, REGION), np.zeros((0, 3)), np.zeros((0, 3)))


class Placer:
    """Places one kind of agent, drawn with this model. What it allocates goes on `cleanup`.

    Only squads that reach into the frame's `Sight` are placed and drawn. The kernel hides those of their
    agents that are outside it.
    """

    def __init__(
        self, kind: str, model: AgentModel, scene: GpuScene, cleanup: ExitStack, most_squads: int
    ) -> None:
        self.kind, self._scene, self._cleanup, self.page = kind, scene, cleanup, scene.moving_page()
        self._model, (self._drawn, self.until) = model, as_one_level(model.levels)
        self.lights_until = FAR_AWAY * (kind == "car")  # The metres up to which their lamps show.
        self.farthest = math.inf  # The metres beyond which no lens shows one.
        self.squads = self._upload(np.zeros(most_squads, SQUAD))
        self.near = self._upload(np.zeros((-(-most_squads * GROUP_SIZE // TEXEL_BITS), 4), np.uint32))
        self.placed = 0  # How many squads are placed in this frame,
        self.close_by = 0  # and how many, from the first, may have a car whose headlights are real.
        self._all, self._heights, self._most_squads = NO_SQUADS, (0.0, 0.0), most_squads
        self._job, self._groups = np.zeros(1, PLACE_JOB), np.ones(3, np.uint32)
        self._aimed_for: tuple[Sight, float] | None = None
        self._chosen_for: Sight | None = None
        self._chosen: bytes | None = None
        self._placed_for: tuple | None = None
        self._is_stale = False

    def add_passes(self, graph: FrameGraph) -> None:
        """Add the kernels that write the page's instances, through `agents/moving.glsl`."""
        raise NotImplementedError

    def update(self, context: FrameContext) -> None:
        """Have the coming frame place the squads of `choose`, unless they are in place already."""
        moment = cycle_at(context.time)
        self._groups[0], self._is_stale = self.placed, bool(self.placed) and moment != self._placed_for
        if self._is_stale:
            self._job["cycle"], self._job["since"] = self._placed_for = moment
            self._scene.dirty.traffic_moved = True

    def reach(self, context: FrameContext) -> float:
        """The metres beyond which neither an agent nor its lamps show."""
        lamps = (HEADLIGHTS_UNTIL + SPACING) * bool(self.lights_until), self.lights_until * context.lamps_on
        return max(min(float(self.until[-1]) / context.lod_scale, self.farthest), *lamps)

    def choose(self, context: FrameContext) -> None:
        """List the squads that can show, and tell the kernel which of their agents do."""
        sight, scale = Sight.of(context, self.reach(context), self._heights, self.kind), context.lod_scale
        if (sight, scale) == self._aimed_for:
            return
        (x, y, z), sides, margin, distance = sight
        (column, x), (row, z), until = divmod(x, TILE), divmod(z, TILE), self.until / scale
        self._job[0] = (x, y, z), self._model.cadence, until, sides, margin, distance, (column, row), 0, 0
        self._aimed_for, self._placed_for = (sight, scale), None
        if (rounded := sight.rounded()) != self._chosen_for:
            self._chosen_for = rounded
            self._list(rounded)

    def _list(self, sight: Sight) -> None:
        """Close squads are placed first. All are drawn in their own order."""
        squads, regions, centres, halves = self._all
        gaps = sight.gaps(centres, halves)
        is_seen = (gaps < sight.distance) & sight.faces(centres, halves, ROUNDING)
        is_close = is_seen & (gaps < (HEADLIGHTS_UNTIL + EYE_STEP) * bool(self.lights_until))
        if (chosen := is_seen.tobytes() + is_close.tobytes()) == self._chosen:
            return
        if (count := int(is_seen.sum())) > self._most_squads:
            raise DeviceError(
                f"Over {self._most_squads * GROUP_SIZE:,} agents of the kind {self.kind!r} are in sight."
            )
        transfer.upload(self.squads, squads.take(np.lexsort((~is_close, ~is_seen))[:count]))
        self.page.relist(("agents", self.kind), regions.compress(is_seen))
        self._chosen, self.placed, self.close_by = chosen, count, int(is_close.sum())
        self._scene.dirty.traffic_moved = True

    def _store_group(self, key: tuple, group: AgentGroup, origin: complex = 0j) -> Squads:
        instances, spill = self._model.stretched(group.instances), self._model.spill
        starts, low, high = np.arange(0, len(instances), GROUP_SIZE), group.low - spill, group.high + spill
        instances["mesh"] *= DETAIL_LEVELS
        batch = Batch(
            instances, [self._drawn], layers=LAYERS | Layer.AIRBORNE if self.kind == FLYING else LAYERS
        )
        regions = self.page.store(key, batch, pack_moving(instances, low, high))
        squads = np.zeros(len(starts), SQUAD)
        squads["first_instance"], squads["count"] = regions["first_instance"], regions["count"]
        squads["first_record"], squads["tile"] = starts, pairs(origin) / TILE
        low, high = np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
        return Squads(squads, regions, (low + high) / 2, (high - low) / 2)

    def _choose_among(self, squads: Squads) -> None:
        self._all, self._aimed_for, self._chosen_for, self._chosen = squads, None, None, None
        if len(middles := squads.centres[:, 1]):
            self._heights = (middles - squads.halves[:, 1]).min(), (middles + squads.halves[:, 1]).max()

    def _add_placing(self, graph: FrameGraph, shader: str, reads: dict[str, Buffer]) -> None:
        self._placed_for = None
        graph.owned_bytes += sum(buffer.size for buffer in reads.values())
        writes = {"Moving": self.page.instances.buffer}
        with graph.section("place agents", lambda: self._is_stale):
            if self.kind == "car":
                graph.zero(writes.setdefault("NearCars", self.near))
            reads = reads | {"Squads": self.squads}
            graph.compute(shader, reads=reads, writes=writes, groups=self._groups, push=self._job)

    def _upload(self, array: NDArray) -> Buffer:
        buffer = self._cleanup.enter_context(closing(Buffer(self._scene.device, array.nbytes)))
        transfer.upload(buffer, array)
        return buffer

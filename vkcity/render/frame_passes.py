"""What the passes of every kind of scene have: targets, a way to run, and statistics."""

from abc import ABC, abstractmethod

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer, Image
from vkcity.gpu.schedule import Run
from vkcity.render.context import FrameContext
from vkcity.render.layouts import TALLY
from vkcity.render.targets import RenderTargets
from vkcity.render.views import Size

# Every frame has these statistics, though only some kinds of scene count them.
OPTIONAL_COUNTS = ("lights", "shadow_maps", "shadow_maps_redrawn", "particles", "particle_fragments")


class FramePasses(ABC):
    """Draws into `color`, `depth` and the slots of `targets`."""

    color: Image
    depth: Image
    targets: RenderTargets
    buffers: list[Buffer]  # The store's, as they were when these passes were built.
    _tallies: list[slice]  # The reports of what culling counted.

    def __init__(self, graph: FrameGraph, size: Size) -> None:
        self.graph, self.size = graph, size
        self._culling_live = True
        self.is_budgeted = self.is_behind = False  # Whether a frame may leave cached maps for later, and did.

    @abstractmethod
    def run(self, context: FrameContext, timed: bool, frozen: bool = False) -> Run:
        """A frozen frame draws what the last frame that was not frozen listed."""

    def stats(self, run: Run) -> dict[str, int]:
        """Waits for the run."""
        tallies = [run.read(report, TALLY)[0] for report in self._tallies]
        totals = {name: sum(int(tally[name]) for tally in tallies) for name in TALLY.names or ()}
        commands = totals.pop("commands")
        is_merged = not self.graph.device.traits.counted_draws
        return {
            "indirect_draws": sum(bool(tally["commands"]) for tally in tallies) if is_merged else commands,
            **totals,
            **dict.fromkeys(OPTIONAL_COUNTS, 0),
            **run.counts,
            "gpu_bytes": self.graph.owned_bytes + sum(buffer.size for buffer in self.buffers),
        }

    def is_outgrown(self) -> bool:
        """Whether the scene now needs passes that these lack."""
        return False

    def _is_culling_live(self) -> bool:
        return self._culling_live

"""A frame's targets copied to the host in the frame's own submission, so that the next can start at once."""

from collections.abc import Collection
from functools import partial
from typing import Literal

from vkcity.gpu.binding import Handle
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.transfer import Download
from vkcity.render.targets import Outputs

Output = Literal["color", "depth", "slots"]
TEXEL_BYTES: dict[Output, int] = {"color": 4, "depth": 4, "slots": 8}


class Readback:
    """The last passes of a frame. `downloads` are those of the latest drawing."""

    def __init__(self, graph: FrameGraph, outputs: Outputs) -> None:
        targets = outputs.targets
        self._images = {"color": outputs.color, "depth": targets.depth, "slots": targets.slots}
        self.downloads: dict[Output, Download] = {}
        for output in TEXEL_BYTES:
            with graph.section("read back", partial(self._is_wanted, output)):
                graph.read_back(self._images[output], partial(self._record, output))

    def expect(self, outputs: Collection[Output]) -> None:
        """Have the coming run of the graph copy these."""
        self.downloads = {output: Download(self._images[output], TEXEL_BYTES[output]) for output in outputs}

    def start(self, output: Output) -> Download:
        """A new download of the target as it is now."""
        return Download(self._images[output], TEXEL_BYTES[output]).start()

    def _is_wanted(self, output: Output) -> bool:
        return output in self.downloads

    def _record(self, output: Output, commands: Handle) -> None:
        self.downloads[output].record(commands)

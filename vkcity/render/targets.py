"""The targets that the camera's geometry is drawn into."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Image
from vkcity.render.legend import Legend

HDR, SCREEN = "R16G16B16A16_SFLOAT", "R8G8B8A8_UNORM"  # The second holds sRGB values.


class Outputs(NamedTuple):
    """A frame's final images."""

    color: Image
    targets: "RenderTargets"
    legend: Callable[[], Legend]  # What the slots mean now. That changes as geometry comes and goes.


class RenderTargets:
    """Colour or G-buffer, depth, and slots. Slots are written only in frames that are `labelled`.

    Each fragment shader that draws here has a twin, NAME_labelled.frag, which also writes the slot.
    """

    def __init__(self, graph: FrameGraph, first: Target, depth: Image) -> None:
        self._graph, self._first = graph, first
        self.depth = depth
        self.slots = graph.image(depth.size, "R32G32_UINT")
        self.labelled = False

    def draw(self, draws: Sequence[Draw], clear: bool = False, onto: Image | None = None) -> None:
        """`onto` is an image that takes the colours in place of the first target."""
        first = Target(onto) if onto else self._first._replace(clear=clear and self._first.clear)
        depth = Target(self.depth, clear)
        with self._graph.section(when=lambda: self.labelled):
            twins = [replace(each, fragment=each.fragment and f"{each.fragment}_labelled") for each in draws]
            self._graph.render(twins, [first, Target(self.slots, clear)], depth)
        with self._graph.section(when=lambda: not self.labelled):
            self._graph.render(draws, [first], depth)

"""A wide cascade drawn over several frames, a band in each, while the one that it replaces stays in use."""

from collections.abc import Sequence

from vkcity.arrays import Floats
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Image
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import Program, draws
from vkcity.render.page import Page
from vkcity.render.views import Size, view_record


class Sweep:
    def __init__(
        self, graph: FrameGraph, pages: list[Page], program: Program, maps: Image, size: Size
    ) -> None:
        self.layer: int | None = None  # Of `maps`, which takes the drawing once it is whole.
        self._size, self._band, self._bands, self._is_drawing = size, 0, 0, False
        spare = graph.image(size, maps.format)
        with graph.section(when=lambda: self._is_drawing):
            self._part, self._whole = make_views(graph), make_views(graph)
            casters = draws(cull(graph, pages, self._part), program, {"Views": self._whole.buffer})
            with graph.section(when=lambda: self._band == 1):
                graph.render([], depth=Target(spare, clear=True))
            graph.render(casters, depth=Target(spare))
            with graph.section(when=self._is_whole):
                graph.copy_layer(spare, maps, lambda: self._copied)

    def start(
        self, layer: int, bands: int, matrix: Floats, eye: Sequence[float], layers: int, lod_scale: float
    ) -> None:
        self.layer, self._copied, self._band, self._bands = layer, layer, 0, bands
        self._view = matrix, eye, layers, lod_scale
        self._whole.records[0] = view_record(matrix, eye, layers, self._size)

    def step(self, may_draw: bool) -> int | None:
        """Draw the next band, if allowed. Call it in each frame. Returns the layer if this completes it."""
        self._is_drawing = may_draw and self.layer is not None
        if not self._is_drawing:
            return None
        matrix, eye, layers, lod_scale = self._view
        narrowed = matrix.copy()
        narrowed[0] = self._bands * matrix[0] + (self._bands - 1 - 2 * self._band) * matrix[3]
        band_size = self._size[0] // self._bands, self._size[1]
        self._part.records[0] = view_record(narrowed, eye, layers, band_size, lod_scale)
        self._band += 1
        if not self._is_whole():
            return None
        self.layer = None
        return self._copied

    def _is_whole(self) -> bool:
        return self._band == self._bands

"""The sky and its clouds, painted once for each hour into a texture that pixels and reflections look up."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Sampled
from vkcity.render.context import FrameContext
from vkcity.render.features.shading.feature import WITH_FRAME

SIZE = 1024


class Sky:
    def __init__(self, graph: FrameGraph, context: Bindings) -> None:
        self._hour: float | None = None
        self._stale = True
        dome = graph.image((SIZE, SIZE), "R16G16B16A16_SFLOAT")
        with graph.section("sky", lambda: self._stale):
            graph.fullscreen("sky/dome", reads=context, target=dome, vertex=WITH_FRAME)
        self.bindings = {"dome": Sampled(dome)}

    def update(self, context: FrameContext) -> None:
        self._stale, self._hour = context.hour != self._hour, context.hour

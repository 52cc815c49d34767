"""The sky and its clouds, painted once for each hour into a texture that pixels and reflections look up."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Sampled
from vkcity.render.shading import WITH_SHOT
from vkcity.render.shot import Shot

SIZE = 1024


class Sky:
    def __init__(self, graph: FrameGraph, shot: Bindings) -> None:
        self._hour: float | None = None
        self._stale = True
        dome = graph.image((SIZE, SIZE), "R16G16B16A16_SFLOAT")
        with graph.section("sky", lambda: self._stale):
            graph.fullscreen("sky/dome", reads=shot, target=dome, vertex=WITH_SHOT)
        self.bindings = {"dome": Sampled(dome)}

    def update(self, shot: Shot) -> None:
        self._stale, self._hour = shot.hour != self._hour, shot.hour

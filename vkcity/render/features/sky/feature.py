"""The sky and its clouds, painted once for each sun into a texture that pixels and reflections look up."""

from vkcity.gpu.resources import Sampled
from vkcity.render.context import FrameContext
from vkcity.render.drawing import ShaderInputs
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.frame_constants import WITH_FRAME
from vkcity.render.targets import HDR
from vkcity.scene.camera import Point

SIZE = 1024


class Sky(RenderFeature):
    def add_passes(self, setup: FrameSetup) -> ShaderInputs:
        self._sun: Point | None = None
        self._stale, dome = True, setup.graph.image((SIZE, SIZE), HDR)
        with setup.graph.section("sky", lambda: self._stale):
            setup.graph.fullscreen("sky/dome", reads=setup.constants.bindings, target=dome, vertex=WITH_FRAME)
        return ShaderInputs({"dome": Sampled(dome)})

    def update(self, context: FrameContext) -> None:
        self._stale, self._sun = context.sun != self._sun, context.sun

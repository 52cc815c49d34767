"""Points of light: lamps, beacons and traffic lights, as soft dots that never shrink below a pixel."""

from vkcity.gpu.drawing import Target
from vkcity.gpu.pipelines import Raster
from vkcity.model.instances import Layer
from vkcity.render.context import FrameContext
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import Program, draws
from vkcity.render.feature import FrameSetup
from vkcity.render.features.glows.layouts import SMALLEST_GLOW
from vkcity.render.features.shading.effect import Effect, ShadedPicture

GLOWS = Program("glows/glow", "glows/glow", Raster(depth_test="GREATER", blend="add"))


class Glows(Effect):
    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        graph = setup.graph
        self._views, self._camera = make_views(graph), setup.camera
        with graph.section("glows"):
            with graph.section(when=setup.culling_live):
                listed = cull(graph, self.scene.outdoors, self._views, pyramid=picture.gbuffer.pyramid)
            glows = draws(listed, GLOWS, setup.constants.bindings)
            graph.render(glows, [Target(picture.hdr)], Target(picture.depth))

    def update(self, context: FrameContext) -> None:
        view = self._views.records
        view[:] = self._camera.records
        view["layers"], view["margin"] = Layer.GLOW, SMALLEST_GLOW
        view["lod_scale"] = min(context.lod_scale, 1)  # A light shows however small it is.

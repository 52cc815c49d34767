"""The glass in near windows, blended over the shaded picture. It leaves no mark on depth or labels."""

from dataclasses import replace

from vkcity.gpu.drawing import Target
from vkcity.gpu.pipelines import Raster
from vkcity.model.instances import Layer
from vkcity.render.drawing import Program, draws
from vkcity.render.feature import FrameSetup
from vkcity.render.features.geometry.walls import LAYERS
from vkcity.render.features.shading.effect import Effect, ShadedPicture

BLENDED = Raster(cull="BACK", depth_test="GREATER", blend="premultiplied")
GLASS = Program("interiors/glass", "interiors/glass", BLENDED)


class Glass(Effect):
    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        if walls := picture.gbuffer.walls:
            panes = draws(walls.lists, GLASS, picture.bindings, view=LAYERS.index(Layer.GLASS))
            with setup.graph.section("glass", lambda: bool(walls.page.region_count[0])):
                constants = {"HIGH_QUALITY": setup.is_high, **picture.gbuffer.constants, **picture.constants}
                panes = [replace(draw, constants=constants) for draw in panes]
                setup.graph.render(panes, [Target(picture.hdr)], Target(picture.depth))

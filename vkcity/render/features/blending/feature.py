"""Blends a model's glass over the shaded picture. It writes depth and labels, as rays meet it too."""

from dataclasses import replace

from vkcity.model.material_table import Needs
from vkcity.render.drawing import OPAQUE, Program, ShaderInputs, draws
from vkcity.render.feature import FrameSetup
from vkcity.render.features.shading.effect import Effect, ShadedPicture

BLENDED = Program("blending/surface", "blending/surface", replace(OPAQUE, blend="premultiplied"))


class Blending(Effect):
    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        gbuffer = picture.gbuffer
        if lists := [listed for listed in gbuffer.lists if Needs.BLENDING in listed.page.needs]:
            constants = {"HIGH_QUALITY": setup.is_high, **gbuffer.constants, **picture.constants}
            program = BLENDED._replace(inputs=ShaderInputs(picture.bindings, constants))
            with setup.graph.section("blended materials"):
                gbuffer.targets.draw(draws(lists, program), onto=picture.hdr)

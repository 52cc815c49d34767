"""Effects: features that draw over the shaded picture."""

from typing import NamedTuple

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.pipelines import Constants
from vkcity.gpu.resources import Image
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.geometry.feature import GBuffer


class ShadedPicture(NamedTuple):
    hdr: Image
    gbuffer: GBuffer
    bindings: Bindings  # All that shading read: the G-buffer, the cached maps and the lights.
    constants: Constants  # Those that `shading/surroundings.glsl` needs.

    @property
    def depth(self) -> Image:
        return self.gbuffer.targets.depth


class Effect(RenderFeature):
    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        raise NotImplementedError

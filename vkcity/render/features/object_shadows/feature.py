"""The sun's shadows of what moves out of doors, as a mask for shading."""

from vkcity.render.context import FrameContext
from vkcity.render.drawing import ShaderInputs
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.geometry.feature import GBuffer
from vkcity.render.features.object_shadows.volumes import MASK, ShadowVolumes


class ObjectShadows(RenderFeature):
    volumes: ShadowVolumes | None = None

    def add_passes(self, setup: FrameSetup, gbuffer: GBuffer, maps: ShaderInputs) -> ShaderInputs:
        graph, reads, self.volumes = setup.graph, {**gbuffer.bindings, **maps.bindings}, None
        if not (self.scene.moving and setup.is_sunlit):  # Then it is never read, but something must be bound.
            return ShaderInputs({"shade_of_moving": graph.image((1, 1), MASK)})
        page, quality = self.scene.moving[0], setup.settings.quality
        self.volumes = ShadowVolumes(
            graph, page, setup.camera, reads, setup.size, quality, setup.sample_width
        )
        mask = self.volumes.add_mask(gbuffer.pyramid, setup.culling_live)
        return ShaderInputs({"shade_of_moving": mask}, {"MOVING_SHADOWS": True})

    def update(self, context: FrameContext) -> None:
        if self.volumes:
            self.volumes.update()

"""Real lights near the eye, and the mirrors that show the rooms they light."""

from contextlib import closing

from vkcity.render.context import FrameContext
from vkcity.render.drawing import ShaderInputs
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.geometry.feature import GBuffer
from vkcity.render.features.lights.passes import LightPasses
from vkcity.render.features.lights.resident import ResidentLights
from vkcity.render.features.shading.effect import Effect, ShadedPicture
from vkcity.render.targets import HDR


class Lights(RenderFeature):
    passes: LightPasses | None = None

    def open(self) -> None:
        self.resident = self.closing.enter_context(closing(ResidentLights(self.world, self.scene)))

    def stream(self, context: FrameContext) -> bool:
        if context.settings.shading != "flat":
            is_done, rooms = self.resident.stream(context), self.resident.rooms
            self.forecast = rooms.forecast if rooms else None
            return is_done
        self.forecast = None
        self.resident.follow_moved(context.dirty)  # The maps are kept for when shading comes back.
        return True

    @property
    def variant(self) -> tuple:
        return self.resident.variant

    def add_shadow_maps(self, setup: FrameSetup) -> None:
        self.passes = LightPasses(setup, self.scene, self.resident) if self.resident.tables else None
        if self.passes:
            self.stats["shadow_maps_redrawn"] = self.passes.count_redrawn
            self.stats["gpu_bytes"] = self.resident.gpu_bytes

    def add_passes(self, setup: FrameSetup, gbuffer: GBuffer, maps: ShaderInputs) -> ShaderInputs:
        # With no real street lamps this is never read, but something must be bound.
        unlit = ShaderInputs({"street_light": setup.graph.image((1, 1), HDR, storage=True)})
        if not self.passes:
            return unlit
        street = self.passes.add_street({**gbuffer.bindings, **maps.bindings})
        return unlit | ShaderInputs(street, self.passes.for_shading)

    def update(self, context: FrameContext) -> None:
        self.resident.follow_moved(context.dirty)
        if passes := self.passes:
            passes.update(context)
            self.stats["lights"], self.stats["shadow_maps"] = self.resident.light_count, len(passes.slots)
            self.is_behind = passes.has_stale_maps


class Mirrors(Effect):
    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        if passes := self.features[Lights].passes:
            passes.add_mirrors(picture.bindings, picture.gbuffer.constants, picture.hdr)

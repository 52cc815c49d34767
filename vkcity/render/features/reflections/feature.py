"""Screen-space reflections in water, and on high in roads, traced at a half or a quarter of the size."""

from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import groups_for
from vkcity.gpu.resources import Sampled
from vkcity.render.families import Shader, over_families, run_families
from vkcity.render.feature import FrameSetup
from vkcity.render.features.shading.effect import Effect, ShadedPicture
from vkcity.render.targets import HDR

WATER_STREAK, ROAD_STREAK = 0.01, 0.05  # How far each reaches from its pixel, as a share of the picture.


class Reflections(Effect):
    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        graph, families, stride = setup.graph, picture.gbuffer.families, 2 if setup.is_high else 4
        width, height = groups_for(setup.size, stride)
        traced = graph.image((width, height), HDR)
        constants = {
            "HIGH_QUALITY": setup.is_high,
            "STRIDE": stride,
            **families.constants,
            **picture.constants,
        }
        mirrors, margin = [Shader.WATER], WATER_STREAK
        if setup.is_high and (setup.lamps_on or self.world.scene.weather.kind == "rain"):
            mirrors, margin = [Shader.WATER, Shader.GROUND, Shader.DISTANT], ROAD_STREAK
        with graph.section("reflections"):
            reads = {**picture.bindings, "picture": Sampled(picture.hdr), "traced": Sampled(traced)}
            trace = over_families("reflections/trace", mirrors, reads, constants, margin)
            graph.render([trace], [Target(traced)])
            lays = dict.fromkeys(mirrors, "reflections/lay")
            run_families(graph, families, lays, reads, constants, picture.hdr)

"""The city mirrored in water, and on high in its roads, traced through the depth buffer at a smaller size."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.features.shading.families import Families, Shader, over_families
from vkcity.render.features.shading.feature import HDR

WATER_STREAK, ROAD_STREAK = 0.01, 0.05  # How far each reaches from its pixel, in pictures.
OVER = Raster(depth_test="EQUAL", blend="premultiplied")


def add_reflections(
    graph: FrameGraph, reads: Bindings, families: Families, picture: Image, high: bool, roads_shine: bool
) -> None:
    stride = 2 if high else 4
    width, height = groups_for(picture.size, stride)
    traced, constants = graph.image((width, height), HDR), {"HIGH_QUALITY": high, "STRIDE": stride}
    mirrors, margin = [Shader.WATER], WATER_STREAK
    if high and roads_shine:
        mirrors, margin = [Shader.WATER, Shader.GROUND, Shader.DISTANT], ROAD_STREAK
    with graph.section("reflections"):
        reads = {**reads, "picture": Sampled(picture), "traced": Sampled(traced), "Extents": families.extents}
        trace = over_families("reflections/trace", mirrors, Raster(), reads, constants, margin)
        graph.render([trace], [Target(traced)])
        lays = [over_families("reflections/lay", [family], OVER, reads, constants) for family in mirrors]
        graph.render(lays, [Target(picture)], Target(families.depths))

"""The city mirrored in its river, and at night in its roads, traced through the depth buffer at half size."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.families import Families, Shader, over_families
from vkcity.render.shading import HDR

LONGEST_STREAK = 0.05  # Each way from its pixel, as a share of the picture.
OVER = Raster(depth_test="EQUAL", blend="premultiplied")


def add_reflections(
    graph: FrameGraph, reads: Bindings, families: Families, picture: Image, roads: bool
) -> None:
    """`roads` says whether they can shine: by lamplight or in the rain."""
    width, height = groups_for(picture.size, 2)
    traced = graph.image((width, height), HDR)
    mirrors = [Shader.COUNTRY, *([Shader.GROUND, Shader.DISTANT] if roads else [])]
    with graph.section("reflections"):
        reads = {**reads, "picture": Sampled(picture), "traced": Sampled(traced), "Extents": families.extents}
        trace = over_families("reflections/trace", mirrors, Raster(), reads, margin=LONGEST_STREAK)
        graph.render([trace], [Target(traced)])
        lays = [over_families("reflections/lay", [family], OVER, reads) for family in mirrors]
        graph.render(lays, [Target(picture)], Target(families.depths))

"""The city mirrored in its river, and at night in its roads, traced through the depth buffer at half size."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.shading import HDR, WITH_SHOT


def add_reflections(graph: FrameGraph, reads: Bindings, picture: Image) -> None:
    width, height = groups_for(picture.size, 2)
    traced = graph.image((width, height), HDR)
    with graph.section("reflections"):
        reads = {**reads, "picture": Sampled(picture), "traced": Sampled(traced)}
        graph.fullscreen("reflections/trace", reads=reads, target=traced, vertex=WITH_SHOT)
        over = Raster(blend="premultiplied")
        graph.fullscreen("reflections/lay", reads=reads, target=picture, vertex=WITH_SHOT, raster=over)

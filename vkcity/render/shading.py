"""Shades each pixel once, from the G-buffer."""

from enum import IntEnum

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image

HDR = "R16G16B16A16_SFLOAT"


class Shader(IntEnum):
    """Families of materials, each shaded by its own file in shaders/shade."""

    SKY = 0
    FACADE = 1
    GROUND = 2
    OBJECT = 3


def ambient_occlusion(graph: FrameGraph, reads: Bindings, depth: Image) -> Image:
    """How much of the sky nearby things leave, and the distance at which that was found, at half size."""
    width, height = groups_for(depth.size, 2)
    noisy, smooth = (graph.image((width, height), "R16G16_SFLOAT") for _ in range(2))
    with graph.section("ambient occlusion"):
        graph.fullscreen("shade/occlusion", reads=reads, target=noisy)
        graph.fullscreen("shade/occlusion_blur", reads={"noisy": noisy}, target=smooth)
    return smooth


def shade(graph: FrameGraph, reads: Bindings, depth: Image, high: bool) -> Image:
    """First the light that reaches each pixel, then a draw for each family of materials.

    The first pass writes each pixel's family as a depth, and the early depth test hands each later draw its
    own pixels. One shader with branches would run every branch for every pixel on lavapipe.
    """
    reads = {**reads, "occlusion": ambient_occlusion(graph, reads, depth) if high else depth}
    incoming = graph.image(depth.size, "R8G8B8A8_UNORM")
    families = graph.image(depth.size, "D16_UNORM")
    picture = graph.image(depth.size, HDR)
    constants = {"HIGH_QUALITY": high}
    with graph.section("light"):
        classify = Raster(depth_test="ALWAYS", depth_write=True)
        draw = Draw("common/fullscreen", "shade/incoming", 3, classify, reads, constants)
        graph.render([draw], [Target(incoming)], Target(families))
    with graph.section("materials"):
        reads, matching = {**reads, "incoming": incoming}, Raster(depth_test="EQUAL")
        draws = [
            Draw(
                "shade/family",
                f"shade/{family.name.lower()}",
                3,
                matching,
                reads,
                constants,
                np.array([family], "u4"),
            )
            for family in Shader
        ]
        graph.render(draws, [Target(picture)], Target(families))
    return picture

"""Shades each pixel once, from the G-buffer."""

from enum import IntEnum

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Constants, Raster
from vkcity.gpu.resources import Buffer, Image
from vkcity.render.views import Size

HDR = "R16G16B16A16_SFLOAT"
WITH_SHOT = "shade/screen"  # The vertex shader for full-screen passes that read `lens` or `daylight`.
LAST_FAMILY = 15  # Divides 65,535, so that every family is a whole number of a 16-bit depth's steps.
EXTENT_BLOCK = 16  # Pixels a side.
EXTENT_GROUP_SIZE = 16


class Shader(IntEnum):
    """Families of materials, each shaded by its own file in shaders/shade."""

    SKY = 0
    FACADE = 1
    GROUND = 2
    OBJECT = 3
    DISTANT = 4  # All three, without fine detail. Far off they mingle too closely to gain by being apart.
    INTERIOR = 5
    COUNTRY = 6  # Fields and water, at any distance.
    TERRAIN = 7
    SPRAWL = 8  # Far buildings, painted on the ground.
    CEILING = 9


def ambient_occlusion(graph: FrameGraph, reads: Bindings, size: Size) -> Image:
    """How much of the sky nearby things leave, and the distance at which that was found, at half size."""
    width, height = groups_for(size, 2)
    noisy, smooth = (graph.image((width, height), "R16G16_SFLOAT") for _ in range(2))
    with graph.section("ambient occlusion"):
        graph.fullscreen("shade/occlusion", reads=reads, target=noisy, vertex=WITH_SHOT)
        graph.fullscreen("shade/occlusion_blur", reads={"noisy": noisy}, target=smooth)
    return smooth


def find_extents(graph: FrameGraph, families: Image) -> Buffer:
    """Where each family lies, so that its draw need not test the whole picture's depths."""
    columns, rows = groups_for(families.size, EXTENT_BLOCK)
    extents = graph.buffer((columns + rows) * 4)
    graph.zero(extents)
    groups = (*groups_for([columns], EXTENT_GROUP_SIZE), rows)
    graph.compute("shade/extents", reads={"families": families}, writes={"Extents": extents}, groups=groups)
    return extents


def family_draw(family: Shader, reads: Bindings, constants: Constants) -> Draw:
    constants = {**constants, "DISTANT": family in (Shader.DISTANT, Shader.SPRAWL)}
    matching, number = Raster(depth_test="EQUAL"), np.array([family], np.uint32)
    return Draw("shade/family", f"shade/{family.name.lower()}", 6, matching, reads, constants, number)


def classify(graph: FrameGraph, reads: Bindings, size: Size) -> tuple[Image, Image]:
    """Each pixel's family, as a depth, and its distance, which unlike a depth can be a storage image."""
    families, distances = graph.image(size, "D16_UNORM"), graph.image(size, "R32_SFLOAT", storage=True)
    with graph.section("shading"):
        marking = Draw(WITH_SHOT, "shade/classify", 3, Raster(depth_test="ALWAYS", depth_write=True), reads)
        graph.render([marking], [Target(distances)], Target(families))
    return families, distances


def shade(
    graph: FrameGraph,
    reads: Bindings,
    families: Image,
    high: bool,
    lights: Constants,
    terrain: bool,
    sprawl: bool,
) -> Image:
    """Let the early depth test hand each family its own pixels.

    One shader with branches would run every branch for every pixel on lavapipe.
    """
    reads = {**reads, "occlusion": ambient_occlusion(graph, reads, families.size) if high else reads["depth"]}
    picture = graph.image(families.size, HDR, storage=True)
    with graph.section("shading"):
        reads = {**reads, "Extents": find_extents(graph, families)}
        optional = {
            Shader.INTERIOR: lights.get("INTERIOR_RADIUS"),
            Shader.CEILING: lights.get("INTERIOR_RADIUS"),
            Shader.TERRAIN: terrain,
            Shader.SPRAWL: sprawl,
        }
        wanted = [family for family in Shader if optional.get(family, True)]
        draws = [family_draw(family, reads, {"HIGH_QUALITY": high, **lights}) for family in wanted]
        graph.render(draws, [Target(picture)], Target(families))
    return picture

"""Sorts pixels into families of materials, so that the early depth test can hand each shader its own.

One shader with branches would run every branch for every pixel on lavapipe.
"""

from collections.abc import Sequence
from enum import IntEnum, unique
from typing import NamedTuple

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Constants, Raster
from vkcity.gpu.resources import Buffer, Image
from vkcity.render.views import Size

# A family's depth is a multiple of this. In a float's depth it is stored as it is, whether a shader writes it
# or a flat rectangle has it. Vulkan does not promise that those two round alike to a fixed-point depth.
FAMILY_STEP, FAMILY_FORMAT = 1 / 16, "D32_SFLOAT"
EXTENT_BLOCK = 16  # Pixels a side.
EXTENT_GROUP, NARROW_EXTENT_GROUP = 64, 16  # Threads.
RECTANGLE = np.dtype([("wanted", "u4"), ("family", "u4"), ("margin", "f4")])


@unique
class Shader(IntEnum):
    """Families of materials, each shaded by its own file in shaders/shading."""

    SKY = 0
    FACADE = 1
    GROUND = 2
    OBJECT = 3
    DISTANT = 4  # All three, without fine detail. Far off they mingle too closely to gain by being apart.
    INTERIOR = 5
    COUNTRY = 6  # Fields, at any distance.
    TERRAIN = 7
    IMPOSTOR = 8  # Far buildings, painted on the ground.
    CEILING = 9
    WATER = 10


class Families(NamedTuple):
    depths: Image  # Each pixel's family.
    extents: Buffer
    distances: Image  # Unlike the depth buffer, these can be a storage image.


def classify(graph: FrameGraph, reads: Bindings, size: Size) -> Families:
    depths, distances = graph.image(size, FAMILY_FORMAT), graph.image(size, "R32_SFLOAT", storage=True)
    with graph.section("shading"):
        always = Raster(depth_test="ALWAYS", depth_write=True)
        graph.render(
            [Draw("shading/screen", "shading/classify", 3, always, reads)],
            [Target(distances)],
            Target(depths),
        )
        return Families(depths, find_extents(graph, depths), distances)


def find_extents(graph: FrameGraph, families: Image) -> Buffer:
    """Where each family lies, so that its draw need not test the whole picture's depths."""
    columns, rows = groups_for(families.size, EXTENT_BLOCK)
    extents = graph.buffer((columns + rows) * 4)
    graph.zero(extents)
    group_size = NARROW_EXTENT_GROUP if graph.device.traits.narrow_workgroups else EXTENT_GROUP
    graph.compute(
        "shading/extents",
        reads={"families": families},
        writes={"Extents": extents},
        groups=(*groups_for([columns], group_size), rows),
    )
    return extents


def over_families(
    shader: str,
    families: Sequence[Shader],
    raster: Raster,
    reads: Bindings,
    constants: Constants | None = None,
    margin: float = 0.0,
) -> Draw:
    """The rectangle round these families, at the first one's depth. `margin` is a share of the picture."""
    push = np.array((sum(1 << family for family in families), families[0], margin), RECTANGLE)
    return Draw("shading/family", shader, 6, raster, reads, constants or {}, push)

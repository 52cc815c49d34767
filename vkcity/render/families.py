"""Classifies pixels by family of materials and stores that as a depth, so early-Z picks each one's shader.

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
from vkcity.render.drawing import WRITE_DEPTH
from vkcity.render.views import Size

# A family's depth is a multiple of this. A float depth buffer stores it exactly, whether a shader writes it
# or a flat rectangle has it. Vulkan does not promise that those two round alike in fixed point.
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
    DISTANT = 4  # The three above, without fine detail. Far off they are too mixed to gain by being split.
    INTERIOR = 5
    COUNTRY = 6  # Fields, at any distance.
    TERRAIN = 7
    IMPOSTOR = 8  # Far buildings, painted on the ground.
    CEILING = 9
    WATER = 10


class Families(NamedTuple):
    depths: Image  # Each pixel's family.
    extents: Buffer
    distances: Image  # Linear depth in metres. Unlike the depth buffer, it can be a storage image.


def classify(graph: FrameGraph, reads: Bindings, size: Size) -> Families:
    depths, distances = graph.image(size, FAMILY_FORMAT), graph.image(size, "R32_SFLOAT", storage=True)
    with graph.section("shading"):
        draw = Draw("shading/screen", "shading/classify", 3, WRITE_DEPTH, reads)
        graph.render([draw], [Target(distances)], Target(depths))
        return Families(depths, find_extents(graph, depths), distances)


def find_extents(graph: FrameGraph, families: Image) -> Buffer:
    """Bit masks of the families in each column and row of blocks, which bound each family's draw."""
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
    """A draw of these families' bounding rectangle at the first one's depth, grown by `margin` in uv."""
    push = np.array((sum(1 << family for family in families), families[0], margin), RECTANGLE)
    return Draw("shading/family", shader, 6, raster, reads, constants or {}, push)

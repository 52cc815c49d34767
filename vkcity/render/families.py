"""Sorts pixels by family of materials, so that each family's compute shader runs on its own pixels alone.

One shader with branches would run every branch for every pixel on lavapipe, and need the registers of its
largest branch on a GPU. Like pixels of a 2 x 2 quad are also joined into a coarse pixel, which shares light.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum, unique
from typing import NamedTuple

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw
from vkcity.gpu.graph import FrameGraph, GroupsIn, groups_for
from vkcity.gpu.pipelines import PLAIN, Constants
from vkcity.gpu.resources import Buffer, Image
from vkcity.render.views import Size

STRIP_PIXELS = 1024  # What one workgroup sorts, or shades of one family.
STRIP_GROUP, NARROW_STRIP_GROUP = 32, 8  # Threads. None may have more than 32 quads.
CODE_BITS = 6  # Four for a pixel's family, of which the last value means none, and two for a corner.
DISPATCH = np.dtype([(name, "u4") for name in ("columns", "rows", "layers", "strips")])  # Workgroups first.
RECTANGLE = np.dtype([("wanted", "u4"), ("margin", "f4")])


@unique
class Shader(IntEnum):
    """Families of materials. In those from FACADE to CEILING, a coarse pixel keeps to one face."""

    SKY = 0
    FACADE = 1
    DISTANT_FACADE = 2  # Without fine detail.
    GROUND = 3
    ROOF = 4
    WATER = 5
    INTERIOR = 6
    CEILING = 7
    MATTE = 8
    GLOSSY = 9
    FOLIAGE = 10
    DISTANT = 11  # Ground, roofs and the three above, without fine detail.
    COUNTRY = 12  # Fields, at any distance.
    TERRAIN = 13
    IMPOSTOR = 14  # Far buildings, painted on the ground.


class Families(NamedTuple):
    """What `shading/classify.comp` writes."""

    distances: Image  # Linear depth in metres. Unlike the depth buffer, it can be a storage image.
    planes: Image  # Each pixel's family and coarse pixel, as `shading/strips.glsl` lays them out.
    dispatches: Buffer  # A DISPATCH for each family.
    strips: Buffer  # For each family, the strips that hold any of it.
    extents: Buffer  # A bit for each family in each column, and then in each row, of strips.

    @property
    def bindings(self) -> Bindings:
        return dict(zip(("distances", "planes", "Dispatches", "Strips", "Extents"), self, strict=True))

    @property
    def constants(self) -> Constants:
        return {"STRIP_WIDTH": strip_width(self.distances.size)}


def strip_width(size: Size) -> int:
    """Long rows let a CPU's caches fetch ahead. In a small picture, squarer strips hold fewer families."""
    return 256 if size[0] > 640 else 64


def classify(graph: FrameGraph, reads: Bindings, size: Size, constants: Constants | None = None) -> Families:
    width = strip_width(size)
    (columns,), (rows,) = groups_for(size[:1], width), groups_for(size[1:], STRIP_PIXELS // width)
    threads = NARROW_STRIP_GROUP if graph.device.traits.narrow_workgroups else STRIP_GROUP
    families = Families(
        graph.image(size, "R32_SFLOAT", storage=True),
        graph.image((columns * threads, rows * CODE_BITS), "R32G32B32A32_UINT", storage=True),
        graph.buffer(len(Shader) * DISPATCH.itemsize),
        graph.buffer(len(Shader) * columns * rows * 4),
        graph.buffer((columns + rows) * 4),
    )
    with graph.section("shading"):
        graph.zero(families.dispatches)
        graph.zero(families.extents)
        writes, groups = families.bindings, (columns, rows)
        constants = {**families.constants, **(constants or {})}
        graph.compute("shading/classify", reads=reads, writes=writes, groups=groups, constants=constants)
    return families


def run_families(
    graph: FrameGraph,
    families: Families,
    shaders: Mapping[Shader, str],
    reads: Bindings,
    constants: Constants,
    picture: Image,
    more: Mapping[str, Constants] = {},
) -> None:
    """Run each family's shader, built on `shading/coarse_pixels.glsl`, over its pixels of the picture.

    `more` has further constants for some of the shaders, by name.
    """
    with graph.together():  # No two write the same pixel.
        for family, shader in shaders.items():
            groups = GroupsIn(families.dispatches, family * DISPATCH.itemsize)
            own = {**constants, **families.constants, **more.get(shader, {}), "FAMILY": family}
            graph.compute(shader, reads=reads, writes={"picture": picture}, groups=groups, constants=own)


def over_families(
    shader: str, families: Sequence[Shader], reads: Bindings, constants: Constants, margin: float
) -> Draw:
    """A draw of these families' bounding rectangle, grown by `margin` in uv."""
    push = np.array((sum(1 << family for family in families), margin), RECTANGLE)
    return Draw("shading/family", shader, 6, PLAIN, reads, constants, push)

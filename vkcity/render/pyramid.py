"""The depth pyramid (Hi-Z) for occlusion culling: for each square of pixels, the farthest depth in it."""

from typing import NamedTuple

import numpy as np

from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Buffer, Image

BASE_SHIFT = 2  # The first level's texels are 4 x 4 pixels.
PIXEL_SPAN = 16  # A box within this many pixels a side is tested against each of them.
TEST_SPAN = 8  # A box is tested against at most this many texels a side.
LEVELS_AT_ONCE = 3  # Levels that one dispatch makes from the same finer level, where barriers are costly.
GROUP_SIZE = 64  # In a row: lavapipe is twice as fast as with 8 x 8.


class Pyramid(NamedTuple):
    """Levels lie one after another. Texel t of level l covers exactly the pixels p with p >> (l + 2) == t.

    Sizes round up, so no row or column is dropped, and no texel has more than 2 x 2 children.
    """

    texels: Buffer
    depth: Image  # Small boxes are tested against its own pixels.


def pyramid_bindings(
    graph: FrameGraph, pyramid: Pyramid | None, stand_in: Buffer
) -> dict[str, Buffer | Image]:
    """What `cull/visibility.glsl` reads. With no pyramid it reads neither, but something must be bound."""
    texels, depth = pyramid or (stand_in, graph.image((1, 1), "D32_SFLOAT"))
    return {"Pyramid": texels, "depth": depth}


def level_sizes(size: tuple[int, int]) -> list[tuple[int, ...]]:
    sizes = [groups_for(size, 1 << BASE_SHIFT)]
    while max(sizes[-1]) > TEST_SPAN:
        sizes.append(groups_for(sizes[-1], 2))
    return sizes


def rows_of(size: tuple[int, ...]) -> tuple[int, ...]:
    return *groups_for(size[:1], GROUP_SIZE), size[1]


def build_pyramid(graph: FrameGraph, depth: Image) -> Pyramid:
    sizes = level_sizes(depth.size)
    starts = np.cumsum([0] + [width * height for width, height in sizes])
    texels = graph.buffer(int(starts[-1]) * 4)
    writes = {"Pyramid": texels}
    graph.compute("cull/pyramid_base", reads={"depth": depth}, writes=writes, groups=rows_of(sizes[0]))
    at_once = 1 if graph.device.traits.cheap_barriers else LEVELS_AT_ONCE
    for level in range(1, len(sizes), at_once):
        step = np.array([*sizes[level - 1], *starts[level - 1 : level + 1]], np.uint32)
        groups = *rows_of(sizes[level]), min(at_once, len(sizes) - level)
        graph.compute("cull/pyramid_level", reads={}, writes=writes, groups=groups, push=step)
    return Pyramid(texels, depth)

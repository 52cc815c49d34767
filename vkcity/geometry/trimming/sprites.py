"""From a sprite or an atlas to its polygons."""

import numbers
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.sprites import BYTE, Sprite, SpriteSource, read_sprite
from vkcity.geometry.trimming.enclosing import enclose
from vkcity.geometry.trimming.hulls import Polygon, Span, convex_hull, reachable_hull

FEWEST_VERTICES, MOST_VERTICES = 3, 16
MOST_FRAMES = 1024
DEEPEST_MIP = 13  # One texel of the largest sprite.

Grid = tuple[int, int]  # Columns and rows.


class SpriteOutlines(NamedTuple):
    """The convex hulls of a sprite's visible texels, widened by the reach of the texture filter."""

    frames: list[Polygon]  # Left to right, then top to bottom.
    shared: Polygon  # Of all the frames, laid on one tile.


def trim_sprite(
    sprite: SpriteSource, vertices: int = 8, threshold: float = 0, *, grid: Grid = (1, 1), mip: int = 0
) -> Polygon:
    """The smallest polygon of at most `vertices` corners round what shows: u right, v down, in 0..1.

    A texel shows if its alpha, or without one its brightness, is above `threshold`: a level from 0 to 255,
    or below 1 a share of opaque. The polygon is safe under bilinear filtering down to the level `mip`. For an
    atlas of `grid` columns and rows, it fits every frame. An empty sprite gives no corners.
    """
    vertices = checked_vertices(vertices)
    return enclose(find_outlines(read_sprite(sprite), threshold, grid, mip).shared, vertices)


def trim_frames(
    sprite: SpriteSource, vertices: int = 8, threshold: float = 0, *, grid: Grid = (1, 1), mip: int = 0
) -> list[Polygon]:
    """As `trim_sprite`, with a polygon for each frame, in its own tile's 0..1."""
    vertices = checked_vertices(vertices)
    outlines = find_outlines(read_sprite(sprite), threshold, grid, mip)
    return [enclose(hull, vertices) for hull in outlines.frames]


def find_outlines(sprite: Sprite, threshold: float, grid: Grid, mip: int) -> SpriteOutlines:
    if not isinstance(threshold, numbers.Real) or not 0 <= float(threshold) <= BYTE:
        raise InputError(f"The threshold must be from 0 to {BYTE}, or a share below 1, not {threshold!r}.")
    mip = _whole("The mip level", mip, 0, DEEPEST_MIP)
    level = float(threshold) * sprite.full / (1 if float(threshold) < 1 else BYTE)
    visible = sprite.opacity > level
    frames = [reachable_hull(visible, *tile, mip) for tile in tiles(sprite.size, grid)]
    return SpriteOutlines(frames, frames[0] if len(frames) == 1 else convex_hull(np.concatenate(frames)))


def tiles(size: tuple[int, int], grid: Any) -> list[tuple[Span, Span]]:
    """Each frame's edges in texels. Frames are equal, as a shader cuts them, and may split a texel."""
    if not isinstance(grid, tuple | list) or len(grid) != 2:
        raise InputError(f"A grid is a number of columns and of rows, such as (4, 2), not {grid!r}.")
    columns = _whole(f"The columns of a picture {size[0]} wide", grid[0], 1, size[0])
    rows = _whole(f"The rows of a picture {size[1]} high", grid[1], 1, size[1])
    if columns * rows > MOST_FRAMES:
        raise InputError(
            f"A grid of {columns}x{rows} has more than {MOST_FRAMES:,} frames. "
            "Give the number of columns and rows, not a frame's size."
        )
    across, down = (
        list(pairwise(length * cut / count for cut in range(count + 1)))
        for length, count in zip(size, (columns, rows), strict=True)
    )
    return [(column, row) for row in down for column in across]


def checked_vertices(vertices: int) -> int:
    return _whole("The number of vertices", vertices, FEWEST_VERTICES, MOST_VERTICES)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)

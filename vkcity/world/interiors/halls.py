"""A floor too large to divide into rooms is one hall, with a block of ordinary rooms by the street door."""

import shapely

from vkcity.world.interiors.rects import Point, Rect, grown, span
from vkcity.world.interiors.shell import Shell

BLOCK_LENGTHS, BLOCK_DEPTH = (100.0, 50.0, 25.0), 16.0  # Metres. The longest that fits is taken.
OVERHANG = 3.0  # How far a bent facade may cut into the block's front rooms.
CLEAR = 2.5  # Left between the block's back and ends and any outer wall.


def divided_wings(shell: Shell, door: Point) -> list[Rect]:
    """The rectangles that get corridors and rooms. The wall with the door runs along the frame's +X."""
    if not shell.is_vast:
        return shell.wings
    x, z = door
    for length in BLOCK_LENGTHS:
        low, high = (shell.snap(0, x + way * length / 2, z + BLOCK_DEPTH, -1) for way in (-1, 1))
        if shell.covers((low - CLEAR, z + OVERHANG, high + CLEAR, z + BLOCK_DEPTH + CLEAR)):
            return [(low, z, high, z + BLOCK_DEPTH)]
    x, z = shapely.maximum_inscribed_circle(shell.polygon, 1.0).coords[0]
    for length in BLOCK_LENGTHS:
        for axis, (along, across) in enumerate(((x, z), (z, x))):
            ends = along - length / 2, along + length / 2
            block = span(axis, *ends, across - BLOCK_DEPTH / 2, across + BLOCK_DEPTH / 2)
            if shell.covers(grown(block, CLEAR)):
                return [block]
    return []

"""Tiles, and which of them are shown from where. Those shown cover the ground exactly once."""

import math
from enum import IntEnum
from typing import NamedTuple

from vkcity.world.city.lattice import Lattice, Patch

EYE_CELL = 256.0  # Metres. All eyes in one such cube are shown the same tiles.
TALLEST = 450.0  # Metres above the ground. No mast reaches higher.
OVERHANG = 90.0  # Nor does a junction, a bridge or a crown reach farther out of its tile.

Cell = tuple[int, int, int]


class Detail(IntEnum):
    """What a tile holds. The first three look alike: each lacks only what is not drawn from so far."""

    WHOLE = 0
    SHAPES = 1
    STAND_INS = 2
    ROWS = 3  # A box for each few neighbours, on painted ground.
    TOWERS = 4  # A box for each tower, on painted blocks.
    SKYLINE = 5  # In an endless city: the tallest towers, on painted boroughs. Coarser tiles have no towers.


NEAREST = (0.0, 480.0, 900.0, 3_000.0, 7_000.0, 14_000.0)


def nearest(detail: int) -> float:
    """The least distance, in metres, at which a tile of this detail is shown."""
    return NEAREST[min(detail, Detail.SKYLINE)] * 2 ** max(detail - Detail.SKYLINE, 0)


def side(detail: int) -> int:
    """The side of a tile of this detail, in cells of the lattice."""
    return 1 << max(detail, 1)


class Tile(NamedTuple):
    detail: int
    column: int  # In tiles of its own size.
    row: int

    @staticmethod
    def over(patch: Patch, detail: int) -> "list[Tile]":
        """The tiles of this detail that cover a patch, row by row."""
        west, north = patch.west // side(detail), patch.north // side(detail)
        east, south = -(-patch.east // side(detail)), -(-patch.south // side(detail))
        return [Tile(int(detail), column, row) for row in range(north, south) for column in range(west, east)]

    @property
    def patch(self) -> Patch:
        cells = side(self.detail)
        return Patch(self.column * cells, self.row * cells, (self.column + 1) * cells, (self.row + 1) * cells)

    def bounds(self, lattice: Lattice) -> tuple[float, float, float, float]:
        """West, north, east and south, round the anchors of all that it holds."""
        return lattice.bounds(self.patch)


def distance(cell: Cell, bounds: tuple[float, float, float, float]) -> float:
    """A lower bound on the metres from any eye in a cell to anything over a rectangle."""
    (x, y, z), (west, north, east, south) = (EYE_CELL * number for number in cell), bounds
    return math.hypot(max(west - x - EYE_CELL, x - east, 0), y, max(north - z - EYE_CELL, z - south, 0))


def refine(roots: list[Tile], cell: Cell, lattice: Lattice, extent: Patch | None) -> list[Tile]:
    """Split each tile until it is no nearer than its detail allows. The nearest come first."""
    found, waiting = [], list(roots)
    while waiting:
        tile = waiting.pop()
        if extent and not extent.meets(tile.patch):
            continue
        if (gap := distance(cell, tile.bounds(lattice))) < nearest(tile.detail):
            waiting += Tile.over(tile.patch, tile.detail - 1)
        else:
            found.append((gap, tile))
    return [tile for _, tile in sorted(found)]

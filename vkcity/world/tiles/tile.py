"""Tiles, and which of them are shown from where. Those shown cover the ground exactly once."""

import heapq
import math
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from vkcity.world.city.lattice import Lattice, Patch

EYE_CELL = 256.0  # Metres. All eyes in one such cube are shown the same tiles.
TALLEST = 450.0  # Metres above the ground. No mast reaches higher.
OVERHANG = 90.0  # Nor does a junction, a bridge or a crown reach farther out of its tile.
MOST_SHARPENED = 64  # Tiles that a long lens may add.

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
    """The least distance, in metres for the standard lens, at which a tile of this detail is shown."""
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


def refine(roots: list[Tile], cell: Cell, lattice: Lattice, extent: Patch | None, scale: float) -> list[Tile]:
    """Split each tile until it is no nearer than its detail allows. The nearest come first.

    Distances count `scale` times, but rooms and street lamps need whole tiles about the eye at any scale.
    """
    found, waiting = [], list(roots)
    while waiting:
        tile = waiting.pop()
        if extent and not extent.meets(tile.patch):
            continue
        gap = distance(cell, tile.bounds(lattice))
        if tile.detail and gap < max(nearest(tile.detail) / scale, nearest(Detail.SHAPES)):
            waiting += Tile.over(tile.patch, tile.detail - 1)
        else:
            found.append((gap, tile))
    return [tile for _, tile in sorted(found)]


def sharpen(tiles: list[Tile], gap_of: Callable[[Tile], float], extent: Patch | None) -> list[Tile]:
    """Split the tiles that are nearer than their detail allows, the worst first, into at most MOST_SHARPENED.

    The others keep their order, and come first.
    """
    added: dict[Tile, None] = {}
    waiting = sorted((gap_of(tile) / nearest(tile.detail), tile) for tile in tiles if tile.detail)
    kept = dict.fromkeys(tiles)
    while waiting and waiting[0][0] < 1:
        _, tile = heapq.heappop(waiting)
        parts = [
            part for part in Tile.over(tile.patch, tile.detail - 1) if not extent or extent.meets(part.patch)
        ]
        if len(added) + len(parts) - (tile in added) > MOST_SHARPENED:
            break
        del (added if tile in added else kept)[tile]
        for part in parts:
            added[part] = None
            if part.detail:
                heapq.heappush(waiting, (gap_of(part) / nearest(part.detail), part))
    return [*kept, *added]

"""The buildings of a city that is made by tile: an estate for each whole tile, kept for a while."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache

from vkcity.world.city.lattice import Patch
from vkcity.world.estates import Estate
from vkcity.world.proximity import CELL
from vkcity.world.recall import recall
from vkcity.world.tiles.tile import TALLEST, Detail, Tile
from vkcity.world.tiles.tiling import Tiling

KEPT = 64


class TiledEstates:
    def __init__(self, tiling: Tiling) -> None:
        self._tiling = tiling
        self._kept: OrderedDict[Tile, Estate | None] = OrderedDict()
        self._tiles_around = lru_cache(KEPT)(self._list_tiles)

    def of(self, tile: Tile) -> Estate | None:
        return recall(self._kept, tile, lambda: self._tiling.estate(self._tiling.city(tile.patch)), KEPT)

    def keep(self, tile: Tile, estate: Estate | None) -> None:
        """One that was made elsewhere."""
        recall(self._kept, tile, lambda: estate, KEPT)

    def around(self, x: float, y: float, z: float, radius: float) -> Sequence[Estate]:
        if y - radius > TALLEST:
            return ()
        tiles = self._tiles_around(x // CELL, z // CELL, radius)
        return [estate for tile in tiles if (estate := self.of(tile))]

    def find(self, building: int) -> tuple[Estate, int] | None:
        if not (cell := self._tiling.master.cell_of(building)):
            return None
        column, row = cell
        estate = self.of(Tile.over(Patch(column, row, column + 1, row + 1), Detail.WHOLE)[0])
        return estate.find(building) if estate else None

    def _list_tiles(self, column: float, row: float, radius: float) -> list[Tile]:
        west, north, side = column * CELL - radius, row * CELL - radius, CELL + 2 * radius
        patch = self._tiling.master.lattice.patch_over(west, north, west + side, north + side)
        return Tile.over(patch, Detail.WHOLE)

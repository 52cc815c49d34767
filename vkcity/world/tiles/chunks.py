"""The buildings of a city that is made by tile: a chunk for each whole tile, in an LRU cache."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache

from vkcity.util.lru import lru_get
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.proximity import CELL
from vkcity.world.city.lattice import Patch
from vkcity.world.tiles.tile import Detail, Tile
from vkcity.world.tiles.tiling import Tiling

KEPT = 64


class TiledChunks:
    def __init__(self, tiling: Tiling) -> None:
        self._tiling = tiling
        self._kept: OrderedDict[Tile, BuildingChunk | None] = OrderedDict()
        self._tiles_around = lru_cache(KEPT)(self._list_tiles)

    def __reduce__(self) -> tuple:
        return TiledChunks, (self._tiling,)

    def of(self, tile: Tile) -> BuildingChunk | None:
        return lru_get(self._kept, tile, lambda: self._tiling.chunk(self._tiling.city(tile.patch)), KEPT)

    def keep(self, tile: Tile, chunk: BuildingChunk | None) -> None:
        """Cache a chunk that a worker process made."""
        lru_get(self._kept, tile, lambda: chunk, KEPT)

    def around(self, x: float, y: float, z: float, radius: float) -> Sequence[BuildingChunk]:
        if y - radius > self._tiling.span[1]:
            return ()
        tiles = self._tiles_around(x // CELL, z // CELL, radius)
        return [chunk for tile in tiles if (chunk := self.of(tile))]

    def find(self, building: int) -> tuple[BuildingChunk, int] | None:
        if not (cell := self._tiling.master.cell_of(building)):
            return None
        column, row = cell
        chunk = self.of(Tile.over(Patch(column, row, column + 1, row + 1), Detail.WHOLE)[0])
        return chunk.find(building) if chunk else None

    def _list_tiles(self, column: float, row: float, radius: float) -> list[Tile]:
        west, north, side = column * CELL - radius, row * CELL - radius, CELL + 2 * radius
        patch = self._tiling.master.lattice.patch_over(west, north, west + side, north + side)
        return Tile.over(patch, Detail.WHOLE)

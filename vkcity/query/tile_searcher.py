"""Queries in a city that is made by tile. A probe meets the tiles that a camera at its origin is shown."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vkcity.model.instances import STAND_IN_BITS, Batch
from vkcity.query.locator import Locator
from vkcity.query.searcher import Searcher
from vkcity.util.lru import lru_get
from vkcity.world.interiors.cache import Interiors
from vkcity.world.tiles.impostors import FLAT_LAP
from vkcity.world.tiles.tile import EYE_CELL, OVERHANG, Cell, Detail, Tile
from vkcity.world.tiles.tiling import Tiling

KEPT = 96  # Indexes of tiles. Each is built when a probe first reaches its box.
SLOWEST = 1e-30  # Stands for zero in a direction.


class TiledSearcher(Searcher):
    """It has an index for each recent tile, and one of its own for the geometry that is in no tile."""

    def __init__(
        self, lasting: Iterable[list[Batch]], tiling: Tiling, interiors: Interiors, locator: Locator
    ) -> None:
        super().__init__(lasting, None)
        self._tiling, self._interiors, self._locator = tiling, interiors, locator
        self._indexes: OrderedDict[Tile, Searcher] = OrderedDict()
        self._boxes_from = lru_cache(KEPT)(self._list_boxes)

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum(index.nbytes for index in self._indexes.values())

    def movable(self, instance: int) -> str | None:
        return next(filter(None, (index.movable(instance) for index in self._indexes.values())), None)

    def search(self, probes: NDArray[np.void], glass: bool, are_rays: bool = True) -> NDArray[np.void]:
        found = [super().search(probes, glass, are_rays)]
        with self._lock:
            for cell, chosen in _by_cell(probes["origin"], self._tiling):
                if are_rays:
                    self._cast(cell, probes, chosen, glass, found[0])
                else:
                    found += self._touch(cell, probes, chosen, glass)
        hits = found[0] if are_rays else np.concatenate(found)
        if hits["label"].max(initial=0) & STAND_IN_BITS:
            self._locator.name_hits(hits, probes["origin"][slice(None) if are_rays else hits["probe"]])
        return hits

    def _cast(self, cell: Cell, rays: NDArray, chosen: NDArray[np.intp], glass: bool, found: NDArray) -> None:
        """Update `found` with nearer hits. Tiles are tried nearest first, so those behind are never made."""
        tiles, low, high = self._boxes_from(cell)
        entries = _entries(rays["origin"][chosen], rays["direction"][chosen], low, high)
        soonest = entries.min(axis=0)
        for number in np.argsort(soonest, kind="stable").tolist():
            reach = np.minimum(found["distance"][chosen], rays["reach"][chosen])
            if soonest[number] > reach.max():
                break
            if len(some := chosen[entries[:, number] <= reach]):
                more = self._index_of(tiles[number]).search(rays.take(some), glass)
                nearer = more["distance"] < found["distance"][some]
                found[some[nearer]] = more[nearer]

    def _touch(self, cell: Cell, spheres: NDArray, chosen: NDArray[np.intp], glass: bool) -> list[NDArray]:
        tiles, low, high = self._boxes_from(cell)
        centres, found = spheres["origin"][chosen, None], []
        gaps = np.linalg.norm(centres - centres.clip(low, high), axis=2)
        touches = gaps <= spheres["reach"][chosen, None]
        for number in np.flatnonzero(touches.any(axis=0)).tolist():
            some = chosen[touches[:, number]]
            found.append(self._index_of(tiles[number]).search(spheres.take(some), glass, are_rays=False))
            found[-1]["probe"] = some[found[-1]["probe"]]
        return found

    def _list_boxes(self, cell: Cell) -> tuple[list[Tile], NDArray[np.float64], NDArray[np.float64]]:
        tiles = self._tiling.shown_from(cell)
        bounds = np.array([tile.bounds(self._tiling.master.lattice) for tile in tiles])
        margin = np.array([[FLAT_LAP if tile.detail >= Detail.SKYLINE else OVERHANG] for tile in tiles])
        low, high, (bottom, top) = bounds[:, :2] - margin, bounds[:, 2:] + margin, self._tiling.span
        return tiles, np.insert(low, 1, bottom, axis=1), np.insert(high, 1, top, axis=1)

    def _index_of(self, tile: Tile) -> Searcher:
        def build() -> Searcher:
            contents, interiors = self._tiling.contents(tile), self._interiors
            return Searcher(
                [contents.batches], interiors, chunk=contents.chunk, materials=interiors.materials
            )

        return lru_get(self._indexes, tile, build, KEPT)


def _by_cell(origins: NDArray[np.float64], tiling: Tiling) -> Iterable[tuple[Cell, NDArray[np.intp]]]:
    if len(origins) == 1:
        return [(tiling.eye_cell(origins[0].tolist()), np.zeros(1, np.intp))]
    cells = np.maximum(origins - (0, tiling.span[1], 0), (-np.inf, 0, -np.inf)) // EYE_CELL
    order = np.lexsort(cells.T)
    groups = np.split(order, np.flatnonzero(np.diff(cells[order], axis=0).any(axis=1)) + 1)
    return [(tiling.eye_cell(origins[group[0]].tolist()), group) for group in groups if len(group)]


def _entries(origins: NDArray, directions: NDArray, low: NDArray, high: NDArray) -> NDArray[np.float64]:
    """For each ray and box, how far it goes before it is inside; inf if it never is."""
    enter, leave = np.zeros((len(origins), len(low))), np.inf
    for start, step, least, most in zip(origins.T, directions.T, low.T, high.T, strict=True):
        start, pace = start[:, None], 1 / np.where(np.abs(step) < SLOWEST, SLOWEST, step)[:, None]
        first, second = (least - start) * pace, (most - start) * pace
        enter = np.maximum(enter, np.minimum(first, second))
        leave = np.minimum(leave, np.maximum(first, second))
    return np.where(enter <= leave, enter, np.inf)

"""Natural ground with a map's water set into it, and its meshes from the town's edge to the horizon."""

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask, Seeds
from vkcity.model.instances import Batch
from vkcity.model.plane import Points, pairs
from vkcity.world.city import river
from vkcity.world.ground import covers
from vkcity.world.ground.country import land_batch, water_batch
from vkcity.world.ground.nested import NestedGround, blurred
from vkcity.world.maps.features import MapFeatures
from vkcity.world.maps.ground.land import PLOT
from vkcity.world.maps.ground.topography import Topography
from vkcity.world.maps.ground.water_levels import WaterLevels
from vkcity.world.maps.ground.waters import Waters

FREEBOARD = 1.5  # Metres by which land beside deep water is at least above it, and half the depth of its bed.
SHALLOWEST = 0.3
TIDE = 1.0  # Past the town, ground higher than this is no sea, wherever the map's coast was extended.
DEEPEST_POLDER = -12.0  # Near a coast, lower ground is the sea's bed.
EXACT = 1e-3  # SRTM and its like give the sea exactly 0.


class Landscape:
    """`banks` is the ground that a town is laid on, raised over deep water. `country` is drawn round it."""

    def __init__(
        self, topography: Topography, squares: Geometries, wet: tuple[MapFeatures, Waters] | None = None
    ) -> None:
        """`squares` are the town's plots. `wet` is the map's water, if it has scenery."""
        self._plots = _plot_keys(shapely.bounds(squares)[:, :2])
        grids = topography.ground.grids
        self.cell = grids[0].cell  # Metres between heights in the town.
        self._water = [np.full(grid.heights.shape, np.nan) for grid in grids]
        self.levels = WaterLevels(wet[0], wet[1].seas, topography.ground) if wet else None
        if wet and len(wet[1].deep.shapes):
            self._flood(topography, wet[1])
        banks, beds = [], []
        for grid, water in zip(grids, self._water, strict=True):
            level, is_wet = np.where(np.isnan(water), _grown(water), water), np.isfinite(water)
            bank = np.where(is_wet, level + FREEBOARD, np.fmax(grid.heights, _grown(water) + FREEBOARD))
            # Depths that follow the share of water near by keep a coast from showing the grid's steps.
            depth = 2 * FREEBOARD * (2 * blurred(is_wet * 1.0) - 1)
            bed = np.where(
                is_wet,
                level - depth.clip(SHALLOWEST),
                np.fmax(grid.heights, level - depth.clip(max=-SHALLOWEST)),
            )
            banks.append(grid._replace(heights=bank))
            beds.append(grid._replace(heights=bed))
        self.banks, self.country = NestedGround(banks), NestedGround(beds)

    def is_plotted(self, points: Points) -> Mask:
        return np.isin(_plot_keys(pairs(points)), self._plots)

    def batches(self, seed: Seeds) -> list[Batch]:
        """Land and water everywhere but on the plots."""
        batches, is_taken = [], self.is_plotted
        for grid, water in zip(self.country.grids, self._water, strict=True):
            free, wet = ~is_taken(grid.points[:-1, :-1] + grid.cell * (0.5 + 0.5j)), np.isfinite(water) * 1
            wet_corners = wet[:-1, :-1] + wet[:-1, 1:] + wet[1:, :-1] + wet[1:, 1:]
            sheet = grid._replace(heights=grid.heights + covers.SHEET_HEIGHT)
            batches.append(land_batch(sheet, free & (wet_corners < 4), covers.FIELDS, seed))
            if (flooded := free & (wet_corners > 0)).any():
                surface = grid._replace(heights=np.nan_to_num(np.where(wet, water, _grown(water))))
                batches.append(water_batch(surface, flooded, river.WATER, seed))
            is_taken = grid.covers
        return [batch for batch in batches if len(batch.instances)]

    def _flood(self, topography: Topography, waters: Waters) -> None:
        assert self.levels
        deep, seas = (shapely.MultiPolygon(list(each)) for each in (waters.deep.shapes, waters.seas))
        shapely.prepare([deep, seas])
        for grid, known, water in zip(topography.ground.grids, topography.known, self._water, strict=True):
            points, heights = grid.points, grid.heights - self.levels.sea
            is_mapped, is_sea = (shapely.contains_xy(each, points.real, points.imag) for each in (deep, seas))
            water[is_mapped & ~is_sea] = self.levels.at(points[is_mapped & ~is_sea])
            if len(waters.seas):
                is_low = known & ((np.abs(heights) < EXACT) | (heights < DEEPEST_POLDER))
                is_open = is_low | (is_sea & (~known | (heights < TIDE)))
                water[np.where(self.is_plotted(points), is_sea & is_mapped, is_open)] = self.levels.sea


def _plot_keys(places: Floats) -> Indices:
    """A number for the plot that holds each (x, z)."""
    return np.floor(places / PLOT).astype(np.int64) @ (1, 1 << 32)


def _grown(water: Floats) -> Floats:
    """The highest level of water at each sample and its eight neighbours, or NaN."""
    padded = np.pad(water, 1, "edge")
    rows = np.fmax(np.fmax(padded[:-2], padded[1:-1]), padded[2:])
    return np.fmax(np.fmax(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])

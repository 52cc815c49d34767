"""The natural ground round a town, from the user's elevation files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.errors import InputError
from vkcity.formats.projection import Georeference
from vkcity.model.plane import from_pairs, pairs
from vkcity.world.ground.nested import NestedGround, empty_grids, without_voids
from vkcity.world.maps.features import COUNTRY, TOWN_MARGIN
from vkcity.world.maps.ground.land import PLOT

# Metres between heights in the town, each of which divides a plot, and the most cells that it may then have.
# Fine cells give a small town its detail, and coarse ones bound the memory of a town that sprawls.
CELLS = {6.25: 80_000, 12.5: 250_000, 25.0: 1_000_000, 50.0: 1_000_000, 100.0: np.inf}
COARSEST_USUAL = 25.0  # Roads' banks need cells this fine, whatever the files have.
SURVEYED = 100.0  # Metres. A square this wide with no height in it is missed, and not just a void.
MOST_MISSED = 0.02  # The share of the buildings' corners that may lie in those with no warning.


class Topography(NamedTuple):
    ground: NestedGround
    known: list[Mask]  # For each of its grids, the heights that a file gave.
    notice: str | None = None  # A warning, if the files cover only part of the town.


def read_topography(
    paths: Sequence[Path], unit: str | None, georeference: Georeference, corners: Floats
) -> Topography:
    """`corners` are the (x, z) of the town's buildings. Where files overlap, the finest counts."""
    try:
        from vkcity.formats.elevation import HIGHEST, LOWEST, open_mosaics
    except ImportError as error:
        raise InputError("Reading elevation needs rasterio: pip install 'vkcity[gis]'.") from error

    mosaics = open_mosaics(paths, unit, georeference)
    town = np.array([corners.min(axis=0), corners.max(axis=0)])
    margin = COUNTRY + 4 * TOWN_MARGIN
    plotted = PLOT * np.array([(town[0] - margin) // PLOT, (town[1] + margin) // PLOT + 1])
    finest, area = min(0.9 * mosaics[-1].resolution, COARSEST_USUAL), np.diff(plotted, axis=0).prod()
    cell = next(cell for cell, most in CELLS.items() if cell >= finest and area / cell**2 <= most)
    grids = empty_grids(plotted, cell)
    for mosaic in mosaics:
        mosaic.read_into(grids)

    known, places = [np.isfinite(grid.heights) for grid in grids], pairs(grids[0].points)
    (west, east), (north, south) = georeference.to_lonlat(*town.T)
    extent = np.concatenate([mosaic.corners for mosaic in mosaics])
    low, high = extent.min(axis=0), extent.max(axis=0)
    names = paths[0].name if len(paths) == 1 else f"The set of {len(paths)} elevation files"
    extents = (
        f"It covers {_in_words(*low, *high)}, and the town covers {_in_words(west, south, east, north)}."
    )
    if not known[0][((places > town[0] - cell) & (places < town[1] + cell)).all(axis=-1)].any():
        overlaps = (low < (east, north)).all() and (high > (west, south)).all()
        why = (
            f" Its values there are voids, or not from {LOWEST:,.0f} to {HIGHEST:,.0f} m." if overlaps else ""
        )
        raise InputError(f"{names} has no heights in the town. {extents}{why}")
    squares, surveyed = (from_pairs(each // SURVEYED) for each in (corners, places[known[0]]))
    missed = 1 - np.isin(squares, np.unique(surveyed)).mean()
    notice = f"{names} misses {missed:.0%} of the town, whose ground is made up there. {extents}"
    return Topography(NestedGround(without_voids(grids)), known, notice if missed > MOST_MISSED else None)


def _in_words(west: float, south: float, east: float, north: float) -> str:
    return f"longitudes {west:.3f} to {east:.3f} and latitudes {south:.3f} to {north:.3f}"

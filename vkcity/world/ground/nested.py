"""Ground from nested grids of heights, each with cells twice as wide as the last, as in a clipmap."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.formats.grids import HeightGrid
from vkcity.model.plane import from_pairs, lerp
from vkcity.util.hashing import derive, uniform
from vkcity.world.ground.ground import Ground

HORIZON = 150_000.0  # Metres from the middle that the last grid reaches at least.
MARGIN = 40  # Cells that each grid reaches past the town at least.
ALIGNMENT = 16  # A grid starts and ends on multiples of this many cells.
BLEND = 6  # Cells over which a grid gives way to the next.
RELAXATIONS = 8  # Of Jacobi's method, for each grid of a void.
# Far from known heights, grids with cells between these sizes add hills, in proportion to the known slopes.
INVENTED_CELLS, INVENTED_SLOPE = (70.0, 3000.0), 2.0


class NestedGround(Ground):
    def __init__(self, grids: Sequence[HeightGrid]) -> None:
        """The grids have no voids, and the finest is first. Their borders are made to meet, in place."""
        self.grids = grids
        for fine, coarse in zip(grids[-2::-1], grids[:0:-1], strict=True):
            border = _cells_from_border(fine) == 0
            fine.heights[border] = coarse.under(fine.points[border])

    @cached_property
    def span(self) -> tuple[float, float]:
        extremes = [(grid.heights.min(), grid.heights.max()) for grid in self.grids]
        return float(np.min(extremes)), float(np.max(extremes))

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        heights, left = np.empty(points.size), np.arange(points.size)
        for grid in self.grids:
            own = points.ravel()[left]
            inside = grid.covers(own) | (grid is self.grids[-1])
            heights[left[inside]], left = grid.under(own[inside]), left[~inside]
            if not len(left):
                break
        return heights.reshape(points.shape)


def empty_grids(bounds: ArrayLike, cell: float) -> list[HeightGrid]:
    """Grids of NaN, from one with this cell over the bounds (west, north, east, south) to the horizon."""
    grids: list[HeightGrid] = []
    low, high = np.reshape(bounds, (2, 2))
    while not grids or MARGIN * grids[-1].cell < HORIZON:
        first = np.floor((low / cell - MARGIN) / ALIGNMENT) * ALIGNMENT
        last = np.ceil((high / cell + MARGIN) / ALIGNMENT) * ALIGNMENT
        shape = (last - first + 1).astype(int)[::-1]
        grids.append(HeightGrid(complex(from_pairs(first)) * cell, cell, np.full(shape, np.nan)))
        cell *= 2
    return grids


def without_voids(grids: Sequence[HeightGrid]) -> list[HeightGrid]:
    """The grids with every NaN filled, by pull-push interpolation (Gortler et al. 1996).

    Past the last known height, the ground goes on as hills about as steep as the known ones.
    """
    pulled = [grids[0]]
    for grid in grids[1:]:
        pulled.append(_pulled(pulled[-1], grid))
    slope, spread = _roughness(grids)
    filled = [grids[-1]._replace(heights=np.full_like(grids[-1].heights, np.nanmean(pulled[-1].heights)))]
    for grid in reversed(pulled):
        coarse, is_known = filled[-1].under(grid.points), np.isfinite(grid.heights)
        heights = grid.heights
        if not is_known.all():
            smooth = blurred(coarse)
            heights = smooth + _spread(grid.heights - smooth)
            if INVENTED_CELLS[0] < grid.cell < INVENTED_CELLS[1]:
                remoteness = (1 - 8 * _spread(np.where(is_known, 1.0, np.nan))).clip(0)
                heights += remoteness * min(INVENTED_SLOPE * slope * grid.cell, 2 * spread) * _noise(grid)
        share = (_cells_from_border(grid) / BLEND).clip(0, 1) if grid is not pulled[-1] else 1
        filled.append(grid._replace(heights=lerp(coarse, heights, share)))
    return filled[:0:-1]


def _pulled(fine: HeightGrid, coarse: HeightGrid) -> HeightGrid:
    """The coarse grid, with means of the fine one's heights in its voids."""
    with np.errstate(invalid="ignore"):
        means = (blurred(np.nan_to_num(fine.heights)) / blurred(np.isfinite(fine.heights) * 1.0))[::2, ::2]
    heights, start = coarse.heights.copy(), (fine.corner - coarse.corner) / coarse.cell
    shared = heights[round(start.imag) :, round(start.real) :][: len(means), : means.shape[1]]
    np.copyto(shared, means, where=np.isnan(shared))
    return coarse._replace(heights=heights)


def _roughness(grids: Sequence[HeightGrid]) -> tuple[float, float]:
    """The mean slope of the known ground near the town, and the standard deviation of its height."""
    heights = np.concatenate([grid.heights.ravel() for grid in grids[:3]])
    slopes = np.concatenate([np.abs(np.diff(grid.heights)).ravel() / grid.cell for grid in grids[:3]])
    return float(np.nansum(slopes) / max(np.isfinite(slopes).sum(), 1)), float(np.nanstd(heights))


def _noise(grid: HeightGrid) -> Floats:
    at = grid.points / grid.cell
    seeds = derive("hills", round(grid.cell), *np.round([at.real, at.imag]).astype(np.int64))
    return 2 * blurred(uniform(seeds, "height", -1, 1))


def _spread(values: Floats) -> Floats:
    """The values with each NaN replaced by one that falls to 0 within a few cells of the known ones."""
    is_known, spread = np.isfinite(values), np.nan_to_num(values)
    for _ in range(RELAXATIONS):
        spread = np.where(is_known, spread, blurred(spread))
    return spread


def blurred(values: Floats) -> Floats:
    padded = np.pad(values, 1, "edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16


def _cells_from_border(grid: HeightGrid) -> Floats:
    rows, columns = (np.minimum(np.arange(count), np.arange(count)[::-1]) for count in grid.heights.shape)
    return np.minimum(rows[:, None], columns)

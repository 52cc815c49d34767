"""The land and the water of a grid of heights, as tiles with levels of detail.

A coarser level moves a tile's inner vertices onto fewer, and keeps every one on its border. So tiles meet
each other, and whatever fills a hole in the grid, at any levels.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Seeds
from vkcity.formats.grids import HeightGrid
from vkcity.model.faces import grid_quads
from vkcity.model.instances import STANDARD_PIXEL, Batch
from vkcity.model.materials import Label
from vkcity.model.plane import lift, seeds_at
from vkcity.util.hashing import derive
from vkcity.world.ground.smooth import SmoothMesh, boxes_round, smooth_batch

TILE_CELLS = 32
STEPS = (1, 2, 4)  # Cells between the inner vertices of each level.
WATER_STEP = 8
MOST_ERROR = 2.5  # Pixels by which a level may err where it starts,
ERROR_QUANTILE = 0.98  # at this share of its samples.


def land_batch(grid: HeightGrid, cells: Mask, material: Seeds, seed: Seeds) -> Batch:
    """The chosen cells of the grid."""
    sheets, ids = [_sheet(grid, cells, material, Label.GROUND, step) for step in STEPS], _tile_ids(grid, seed)
    reach = TILE_CELLS * grid.cell  # From a tile's middle to well past its corner.
    starts = [step * reach / 2 + _error(grid, step) / (MOST_ERROR * STANDARD_PIXEL) for step in STEPS[1:]]
    levels = list(zip(sheets, [*np.maximum.accumulate(starts).tolist(), np.inf], strict=True))
    return smooth_batch(levels, ids, Label.GROUND, boxes_round(sheets, len(ids)))


def water_batch(grid: HeightGrid, cells: Mask, material: Seeds, seed: Seeds) -> Batch:
    """The chosen cells of a grid of water levels."""
    sheet = _sheet(grid, cells, material, Label.WATER, WATER_STEP)
    ids = _tile_ids(grid, derive(seed, "water"))
    sheet.normals[:] = (0, 1, 0)
    return smooth_batch([(sheet, np.inf)], ids, Label.WATER, boxes_round([sheet], len(ids)))


def _tile_ids(grid: HeightGrid, seed: Seeds) -> Seeds:
    corners = grid.points[:-1:TILE_CELLS, :-1:TILE_CELLS].ravel()
    return seeds_at(corners, seed, round(grid.cell))


def _error(grid: HeightGrid, step: int) -> float:
    """Metres by which the grid changes when only every `step`th sample is kept."""
    thinned = HeightGrid(grid.corner, grid.cell * step, grid.heights[::step, ::step])
    return float(np.quantile(np.abs(thinned.under(grid.points) - grid.heights), ERROR_QUANTILE))


def _sheet(grid: HeightGrid, cells: Mask, material: Seeds, label: Label, step: int) -> SmoothMesh:
    row, column = np.indices(cells.shape) // TILE_CELLS
    tiles = np.tile((row * (column.max() + 1) + column)[cells], 2)
    quads = grid_quads(_collapsed(cells, step))[cells.ravel()]
    corners = np.concatenate([quads[:, [0, 2, 1]], quads[:, [0, 3, 2]]])
    kept = (corners != np.roll(corners, 1, axis=1)).all(axis=1)
    keys, triangles = np.unique(tiles[kept, None] * grid.heights.size + corners[kept], return_inverse=True)
    tile, sample = np.divmod(keys, grid.heights.size)
    points = lift(grid.points.ravel()[sample], grid.heights.ravel()[sample])
    return SmoothMesh.plain(points, _normals(grid)[sample], material, label, tile, triangles.reshape(-1, 3))


def _collapsed(cells: Mask, step: int) -> Indices:
    """For each sample, the flat index of the one that stands for it."""
    padded = np.pad(cells, 1)
    is_inner = padded[:-1, :-1] & padded[:-1, 1:] & padded[1:, :-1] & padded[1:, 1:]
    is_inner[::TILE_CELLS] = is_inner[:, ::TILE_CELLS] = False
    own = np.indices(is_inner.shape)
    row, column = (own + step // 2) // step * step
    row, column = np.where(is_inner, (row, column), own)
    return row * is_inner.shape[1] + column


def _normals(grid: HeightGrid) -> Floats:
    south, east = np.gradient(grid.heights, grid.cell)
    return np.stack([-east, np.ones_like(east), -south], axis=-1).reshape(-1, 3)

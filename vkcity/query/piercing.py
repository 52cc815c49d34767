"""Sheets with real holes. The renderer cuts its panes with the stencil, which a ray does not have."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import spread
from vkcity.world.interiors.sheets import BACK, Rects, sheet_meshes

PITCH = 4.0  # Sheets, each 1 wide, are laid side by side this far apart, so that one grid cuts them all.

_CUT: WeakKeyDictionary[Meshes, Meshes] = WeakKeyDictionary()


def solid(batch: Batch, bottom: float, top: float) -> Batch:
    """A batch with the panes really cut out of its sheets, between two heights. Others are unchanged."""
    meshes = batch.levels[0].meshes
    if batch.layers & Layer.GLASS:
        panes, _ = _rects(meshes)
        return replace(batch, levels=[Level(sheet_meshes(len(meshes.table), panes, panes))])  # Both sides.
    if not batch.layers & Layer.PIERCED:
        return batch
    if meshes not in _CUT:
        band = (np.array([bottom, top]) - batch.instances["position"][0, 1]) / batch.instances["size"][0, 1]
        _CUT[meshes] = sheet_meshes(len(meshes.table), _subtract(*_rects(meshes), band))
    return replace(batch, levels=[Level(_CUT[meshes])], layers=Layer.SOLID)


def _rects(meshes: Meshes) -> tuple[Rects, Mask]:
    """Every quad of some sheets, and which are panes."""
    corners = meshes.vertices["uv"].reshape(-1, 4, 2).astype(np.float64)
    sheets, _ = spread(meshes.table["index_count"] // len(BACK))
    return Rects(sheets, corners[:, ::2].reshape(-1, 4)), meshes.indices[1 :: len(BACK)] % 4 == BACK[1]


def _subtract(rects: Rects, is_pane: Mask, band: Floats) -> Rects:
    """The cells, of the grid through all the rectangles' sides, that lie in a wall and in no pane."""
    xs, columns = np.unique(
        (rects.bounds[:, ::2] + PITCH * rects.sheets[:, None]).ravel(), return_inverse=True
    )
    ys, rows = np.unique(rects.bounds[:, 1::2].clip(*band).ravel(), return_inverse=True)
    # Summing marks at their corners counts the rectangles over each cell. A pane outweighs any walls.
    marks, weights = np.zeros((len(xs), len(ys)), np.int64), np.where(is_pane, -len(is_pane), 1)
    for side, end in np.ndindex(2, 2):
        np.add.at(marks, (columns[side::2], rows[end::2]), weights * (-1) ** (side + end))
    column, row = np.nonzero(marks.cumsum(axis=0).cumsum(axis=1) > 0)
    sheets = np.rint(xs[column] / PITCH).astype(np.int64)
    left, right = xs[column] - PITCH * sheets, xs[column + 1] - PITCH * sheets
    return Rects(sheets, np.column_stack([left, ys[row], right, ys[row + 1]]))

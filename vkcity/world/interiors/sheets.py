"""Sheets: flat, one-sided instances whose holes are cut when they are drawn.

A sheet lies across its instance's X and Y and faces +Z. Its mesh starts with its panes, wound as back faces,
which mark the stencil. The wall's own quads follow, which skip those marks and clear them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.model.builder import PRIMARY, flat_faces
from vkcity.model.instances import place
from vkcity.model.meshes import Meshes

PROUD = 0.002  # Metres that outer walls stand out from the outline, clear of the floors that reach it.
THICKNESS = 0.01  # Of a sheet's box.
CORNERS = np.array([(0, 1), (2, 1), (2, 3), (0, 3)])  # Each corner's x and y, as indices into `bounds`.
BACK = (0, 2, 1, 0, 3, 2)  # A pane's two triangles.


class Rects(NamedTuple):
    sheets: NDArray[np.integer]  # The index of the sheet that each lies on.
    bounds: NDArray[np.float64]  # Left, bottom, right and top, from 0 to 1, as seen from the front.
    materials: ArrayLike = PRIMARY


NO_RECTS = Rects(np.zeros(0, int), np.zeros((0, 4)))


def whole(count: int) -> Rects:
    return Rects(np.arange(count), np.tile((0.0, 0, 1, 1), (count, 1)))


def sheet_meshes(count: int, walls: Rects, panes: Rects = NO_RECTS) -> Meshes:
    sheets = np.concatenate([panes.sheets, walls.sheets])
    order = np.argsort(sheets, kind="stable")
    bounds = np.concatenate([panes.bounds, walls.bounds], dtype=np.float32)[order]
    materials = np.concatenate([np.full(len(rects.sheets), rects.materials) for rects in (panes, walls)])
    uv, corners = bounds[:, CORNERS], np.zeros((len(order), 4, 3))
    corners[..., :2] = uv - (0.5, 0)
    vertices, triangles = flat_faces(corners, (0, 0, 1), materials[order], uv)
    indices, is_pane = triangles.reshape(-1, len(BACK)), order < len(panes.sheets)
    indices[is_pane] = indices[is_pane, :1] + BACK
    return Meshes.grouped(vertices, indices.reshape(-1, 3), sheets[order].repeat(2), count)


def sheet_instances(
    left: NDArray[np.float64], right: NDArray[np.float64], bottom: float, height: float, **fields: ArrayLike
) -> NDArray[np.void]:
    """Upright sheets between N x 2 points of the world, with a mesh each."""
    widths = np.hypot(*(right - left).T)
    size = np.column_stack([widths, np.broadcast_to((height, THICKNESS), (len(left), 2))])
    position = np.insert((left + right) / 2, 1, bottom, axis=1)
    heading = (right - left) / widths[:, None]
    return place(position, size=size, heading=heading, mesh=np.arange(len(left)), **fields)

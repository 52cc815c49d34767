"""Sheets: flat, one-sided instances whose holes are cut when they are drawn.

A sheet lies across its instance's X and Y and faces +Z. Its mesh starts with its panes, wound as back faces,
which mark the stencil. The wall's own quads follow, which skip those marks and clear them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.model.builder import PRIMARY
from vkcity.model.instances import place
from vkcity.model.meshes import MESH, VERTEX, Meshes
from vkcity.model.polygons import starts_of

PROUD = 0.002  # Metres that outer walls stand out from the outline, clear of the floors that reach it.
THICKNESS = 0.01  # Of a sheet's box.
ACROSS, UP = [0, 2, 2, 0], [1, 1, 3, 3]  # Where a rectangle's corners are among its four numbers.
FRONT, BACK = (0, 1, 2, 0, 2, 3), (0, 2, 1, 0, 3, 2)


class Rects(NamedTuple):
    sheets: NDArray[np.integer]  # Which each lies on.
    bounds: NDArray[np.float64]  # Left, bottom, right and top, from 0 to 1, as seen from the front.
    materials: ArrayLike = PRIMARY


NO_RECTS = Rects(np.zeros(0, int), np.zeros((0, 4)))


def whole(count: int) -> Rects:
    return Rects(np.arange(count), np.tile((0.0, 0, 1, 1), (count, 1)))


def sheet_meshes(count: int, walls: Rects, panes: Rects = NO_RECTS) -> Meshes:
    sheets = np.concatenate([panes.sheets, walls.sheets])
    order = np.argsort(sheets, kind="stable")
    bounds = np.concatenate([panes.bounds, walls.bounds])[order]
    materials = np.concatenate(
        [np.broadcast_to(rects.materials, len(rects.sheets)) for rects in (panes, walls)]
    )
    vertices = np.zeros((len(order), 4), VERTEX)
    vertices["uv"][..., 0], vertices["uv"][..., 1] = bounds[:, ACROSS], bounds[:, UP]
    vertices["position"][..., :2] = vertices["uv"] - (0.5, 0)
    vertices["normal"][..., 2], vertices["material"] = 1, materials[order, None]

    counts = np.bincount(sheets, minlength=count)
    firsts = starts_of(counts)[:-1]
    table = np.zeros(count, MESH)
    table["first_index"], table["index_count"], table["first_vertex"] = 6 * firsts, 6 * counts, 4 * firsts
    winding = np.where(order[:, None] < len(panes.sheets), BACK, FRONT)
    indices = winding + 4 * (np.arange(len(order)) - firsts[sheets[order]])[:, None]
    return Meshes(vertices.ravel(), indices.astype(np.uint32).ravel(), table)


def sheet_instances(
    left: NDArray[np.float64], right: NDArray[np.float64], bottom: float, height: float, **fields: ArrayLike
) -> NDArray[np.void]:
    """Upright sheets between N x 2 points of the world, with a mesh each."""
    widths = np.hypot(*(right - left).T)
    size = np.column_stack([widths, np.broadcast_to((height, THICKNESS), (len(left), 2))])
    position = np.insert((left + right) / 2, 1, bottom, axis=1)
    return place(
        position, size=size, axis=(right - left) / widths[:, None], mesh=np.arange(len(left)), **fields
    )

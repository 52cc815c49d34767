"""Flat faces in a floor's own metres, turned into meshes that fill a thing's box."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mapbox_earcut
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from vkcity.world.interior.rects import Rect
from vkcity.world.meshes import VERTEX, Meshes


class Faces(NamedTuple):
    """Convex quads, N x 4 x 3, counter-clockwise from the front, and a paint for each.

    A triangle is a quad whose last corner repeats its first.
    """

    corners: NDArray[np.float64]
    paints: NDArray[np.uint32]


class Model(NamedTuple):
    """Meshes, nearest level of detail first, and the box that they fill: x, y, z at its two corners."""

    levels: list[Meshes]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def quads(*corners: tuple[ArrayLike, ArrayLike, ArrayLike]) -> NDArray[np.float64]:
    """N x 4 x 3 from four corners whose coordinates broadcast."""
    values = [value for corner in corners for value in corner]
    result = np.empty((np.broadcast(*values).size, 12))
    for column, value in enumerate(values):
        result[:, column] = value
    return result.reshape(-1, 4, 3)


def painted(corners: NDArray[np.float64], paints: ArrayLike) -> Faces:
    return Faces(corners, np.broadcast_to(np.asarray(paints, np.uint32), len(corners)))


def oriented(corners: NDArray, axis: ArrayLike, at: ArrayLike, way: ArrayLike) -> NDArray[np.float64]:
    """Quads given as (along, y, out) from a line along an axis, `out` going one way across it, as (x, y, z)."""
    axis, at, way = (np.reshape(value, (-1, 1)) for value in (axis, at, way))
    along, y, across = corners[..., 0], corners[..., 1], at + way * corners[..., 2]
    turned = np.stack([np.where(axis, across, along), y, np.where(axis, along, across)], axis=2)
    return np.where(((way < 0) != axis)[..., None], turned[:, ::-1], turned)


def covering(polygons: Sequence[shapely.Polygon], paints: NDArray, y: float, facing_up: bool) -> Faces:
    """Level faces over some polygons, with a paint for each polygon."""
    rings, owner = shapely.get_rings(polygons, return_index=True)
    points, ends = shapely.get_coordinates(rings), np.cumsum(shapely.get_num_coordinates(rings))
    pieces, start = [], 0
    for own_ends in np.split(ends, np.flatnonzero(np.diff(owner)) + 1):
        own = points[start : own_ends[-1]]
        pieces.append(own[mapbox_earcut.triangulate_float64(own, (own_ends - start).astype(np.uint32))])
        start = own_ends[-1]
    flat = np.concatenate(pieces).reshape(-1, 3, 2)
    (ax, az), (bx, bz) = (flat[:, 1] - flat[:, 0]).T, (flat[:, 2] - flat[:, 0]).T
    flat = np.where(((ax * bz < az * bx) != facing_up)[:, None, None], flat[:, ::-1], flat)
    corners = np.insert(flat[:, [0, 1, 2, 0]], 1, y, axis=2)
    return Faces(corners, np.repeat(paints, [len(piece) // 3 for piece in pieces]))


def model(levels: Sequence[Sequence[Faces]], bounds: Rect, bottom: float, top: float) -> Model:
    low, high = np.array([bounds[0], bottom, bounds[1]]), np.array([bounds[2], top, bounds[3]])
    return Model([_mesh(parts, low, high) for parts in levels], low, high)


def _mesh(parts: Sequence[Faces], low: NDArray, high: NDArray) -> Meshes:
    corners = np.concatenate([part.corners for part in parts])
    normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    kept = np.abs(normals).max(axis=1) > 1e-9
    corners, normals, size = corners[kept] - low, normals[kept], high - low
    vertices = np.zeros((len(corners), 4), VERTEX)
    vertices["position"] = corners / size - (0.5, 0, 0.5)
    stretched = normals * size
    vertices["normal"][..., :3] = (stretched / np.linalg.norm(stretched, axis=1, keepdims=True))[:, None]
    # A whole number of metres is exact in half precision, so patterns line up from face to face.
    cell = math.ceil(size.max())
    facing = np.abs(normals).argmax(axis=1)[:, None]
    vertices["uv"][..., 0] = np.where(facing == 0, corners[..., 2], corners[..., 0]) / cell
    vertices["uv"][..., 1] = np.where(facing == 1, corners[..., 2], corners[..., 1]) / cell
    vertices["cell"] = cell
    vertices["paint"] = np.concatenate([part.paints for part in parts])[kept, None]
    triangles = np.arange(len(corners))[:, None, None] * 4 + np.array([(0, 1, 2), (0, 2, 3)])
    is_quad = (corners[:, 3] != corners[:, 0]).any(axis=1)
    return Meshes.single(vertices.ravel(), np.concatenate([triangles[:, 0], triangles[is_quad, 1]]))

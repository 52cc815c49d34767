"""Flat faces in a floor's own metres, turned into meshes that fill an instance's box."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import mapbox_earcut
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from vkcity.model.meshes import MESH, VERTEX, Meshes
from vkcity.model.polygons import starts_of
from vkcity.world.interiors.rects import Point, Rect
from vkcity.world.interiors.regions import Region


class Faces(NamedTuple):
    """Convex quads, N x 4 x 3, counter-clockwise from the front, and a paint for each.

    A triangle is a quad whose last corner repeats its first.
    """

    corners: NDArray[np.float64]
    materials: NDArray[np.uint32]
    rooms: ArrayLike = 0  # That each is seen from, where that is of use.


class FloorModel(NamedTuple):
    """Meshes, nearest level of detail first, and the box that they fill: x, y, z at its two corners."""

    levels: list[Meshes]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    by_room: list[Meshes]  # The same triangles, as a mesh for each room.


def quads(*corners: tuple[ArrayLike, ArrayLike, ArrayLike]) -> NDArray[np.float64]:
    """N x 4 x 3 from four corners whose coordinates broadcast."""
    values = [value for corner in corners for value in corner]
    result = np.empty((np.broadcast(*values).size, 12))
    for column, value in enumerate(values):
        result[:, column] = value
    return result.reshape(-1, 4, 3)


def painted(corners: NDArray[np.float64], materials: ArrayLike, rooms: ArrayLike = 0) -> Faces:
    return Faces(corners, np.full(len(corners), materials, np.uint32), rooms)


def oriented(corners: NDArray, axis: ArrayLike, at: ArrayLike, way: ArrayLike) -> NDArray[np.float64]:
    """As (x, y, z), quads given as (along, y, out) from a line along an axis, `out` going one way."""
    axis, at, way = (np.reshape(value, (-1, 1)) for value in (axis, at, way))
    along, y, across = corners[..., 0], corners[..., 1], at + way * corners[..., 2]
    turned = np.stack([np.where(axis, across, along), y, np.where(axis, along, across)], axis=-1)
    return np.where(((way < 0) != axis)[..., None], turned[..., ::-1, :], turned)


def covering(regions: Sequence[Region], materials: NDArray, holes: Mapping[int, Rect]) -> Faces:
    """Faces at y = 0 that look up, over regions with a paint each. `holes` has one for some of them."""
    rings: list = []
    owners: list[int] = []
    for number, region in enumerate(regions):
        if region.is_rect and number not in holes:
            rings.append(_corners(region.bounds))
        else:
            outlines = [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(region.polygon)]
            rings += _triangles([*outlines, _corners(holes[number])] if number in holes else outlines)
        owners += [number] * (len(rings) - len(owners))
    corners = np.zeros((len(rings), 4, 3))
    corners[..., ::2] = rings
    return Faces(corners, materials[owners])


def _corners(rect: Rect) -> list[Point]:
    x0, z0, x1, z1 = rect
    return [(x0, z0), (x0, z1), (x1, z1), (x1, z0)]


def _triangles(rings: Sequence[Sequence[Point]]) -> list[tuple[Point, ...]]:
    points = [point for ring in rings for point in ring]
    ends = np.array(list(accumulate(map(len, rings))), np.uint32)
    triangles: list[tuple[Point, ...]] = []
    for corners in mapbox_earcut.triangulate_float64(np.array(points), ends).reshape(-1, 3).tolist():
        a, b, c = (points[corner] for corner in corners)
        looks_up = (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0])
        triangles.append((a, b, c, a) if looks_up else (a, c, b, a))
    return triangles


def model(
    levels: Sequence[Sequence[Faces]], bounds: Rect, bottom: float, top: float, rooms: int = 1
) -> FloorModel:
    low, high = np.array([bounds[0], bottom, bounds[1]]), np.array([bounds[2], top, bounds[3]])
    by_room = [_meshes(parts, low, high, rooms) for parts in levels]
    return FloorModel([Meshes.single(each.vertices, each.indices) for each in by_room], low, high, by_room)


def _meshes(parts: Sequence[Faces], low: NDArray, high: NDArray, room_count: int) -> Meshes:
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
    vertices["material"] = np.concatenate([part.materials for part in parts])[kept, None]
    triangles = np.arange(len(corners))[:, None, None] * 4 + np.array([(0, 1, 2), (0, 2, 3)])
    is_quad = (corners[:, 3] != corners[:, 0]).any(axis=1)
    rooms = np.concatenate([np.broadcast_to(part.rooms, len(part.materials)) for part in parts])[kept]
    rooms, triangles = (
        np.append(rooms, rooms[is_quad]),
        np.concatenate([triangles[:, 0], triangles[is_quad, 1]]),
    )
    table = np.zeros(room_count, MESH)
    table["index_count"] = 3 * np.bincount(rooms, minlength=room_count)
    table["first_index"] = starts_of(table["index_count"])[:-1]
    return Meshes(
        vertices.ravel(), triangles[np.argsort(rooms, kind="stable")].astype(np.uint32).ravel(), table
    )


def front_quads(
    a: ArrayLike, b: ArrayLike, bottom: ArrayLike, top: ArrayLike, z: ArrayLike
) -> NDArray[np.float64]:
    """Upright, from x = a to x = b. They face +Z if a < b."""
    return quads((a, bottom, z), (b, bottom, z), (b, top, z), (a, top, z))

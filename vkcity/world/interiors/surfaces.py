"""Flat faces in a floor's own metres, turned into meshes that fill an instance's box."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import mapbox_earcut
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from vkcity.model.builder import face_normals
from vkcity.model.faces import Faces, fit_faces, join_faces, quads
from vkcity.model.meshes import Meshes
from vkcity.world.interiors.rects import Point, Rect
from vkcity.world.interiors.regions import Region


class FloorModel(NamedTuple):
    """Meshes, nearest level of detail first, and the box that they fill: x, y, z at its two corners."""

    levels: list[Meshes]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    by_room: list[Meshes]  # The same triangles, as a mesh for each room.


def oriented(corners: NDArray, axis: ArrayLike, at: ArrayLike, way: ArrayLike) -> NDArray[np.float64]:
    """Quads from (along, y, out) to (x, y, z), for a line along `axis` at `at`. `way` is out's sign."""
    axis, at, way = (np.reshape(value, (-1, 1)) for value in (axis, at, way))
    along, y, across = corners[..., 0], corners[..., 1], at + way * corners[..., 2]
    turned = np.stack([np.where(axis, across, along), y, np.where(axis, along, across)], axis=-1)
    return np.where(((way < 0) != axis)[..., None], turned[..., ::-1, :], turned)


def covering(regions: Sequence[Region], materials: NDArray, holes: Mapping[int, Rect]) -> Faces:
    """Upward faces at y = 0 over regions, each with its packed material. `holes` is by region index."""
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
    """A model from each level's quads. A quad's group is the room that it is seen from."""
    low, high = np.array([bounds[0], bottom, bounds[1]]), np.array([bounds[2], top, bounds[3]])
    size = high - low
    bases, sizes = np.full((rooms, 3), low + size * (0.5, 0, 0.5)), np.full((rooms, 3), size)
    by_room = [fit_faces([_mapped(join_faces(parts), low, size)], bases, sizes) for parts in levels]
    return FloorModel([Meshes.single(each.vertices, each.indices) for each in by_room], low, high, by_room)


def _mapped(faces: Faces, low: NDArray, size: NDArray) -> Faces:
    """The faces that have an area, with normals, and with uv projected along the axis that they face."""
    normals = face_normals(faces.corners)
    facing = np.abs(normals).argmax(axis=1)
    has_area = np.abs(normals[np.arange(len(facing)), facing]) > 1e-9
    # A whole number of metres is exact in half precision, so patterns line up from face to face.
    cell = math.ceil(size.max())
    x, y, z = ((faces.corners[..., axis] - low[axis]) / cell for axis in range(3))
    uv = np.stack([np.where(facing[:, None] == 0, z, x), np.where(facing[:, None] == 1, z, y)], axis=-1)
    mapped = faces._replace(normals=normals, uv=uv, cell=cell)
    return mapped if has_area.all() else mapped.take(has_area)


def reveal(
    left: ArrayLike, right: ArrayLike, bottom: float, top: float, back: float, front: float
) -> list[NDArray[np.float64]]:
    """Two sides and a top that face into an opening."""
    return [
        quads((left, bottom, front), (left, bottom, back), (left, top, back), (left, top, front)),
        quads((right, bottom, back), (right, bottom, front), (right, top, front), (right, top, back)),
        quads((left, top, back), (right, top, back), (right, top, front), (left, top, front)),
    ]

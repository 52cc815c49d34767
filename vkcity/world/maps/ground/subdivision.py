"""Cuts a square into triangles along some outlines."""

import numpy as np
import shapely

from vkcity.arrays import Geometries, Indices
from vkcity.model.grouping import components
from vkcity.model.plane import Points, cross, from_pairs, pairs
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.maps.features import MapLayer, as_points
from vkcity.world.maps.ground.nearby import SegmentIndex

SNAP = 1 / 256  # Metres. Corners are rounded to this, which makes noding exact.
CLEARANCE = 0.15  # In cells. Points of the grid that are nearer to an outline are left out.
SIDES = [0, 1, 1, 2, 2, 0]  # Of a triangle, as pairs of corners.


class Subdivision:
    """A constrained Delaunay triangulation of the outlines and of a grid's points, wound to face up.

    No side of an outline is longer than a cell of the grid. A face is the triangles that no outline parts.
    """

    def __init__(self, box: Shape, cell: float, lines: Geometries) -> None:
        self.points, edges = _noded(box, cell, lines)  # The first is the north-west corner.
        self.triangles, self.twins = _triangulated(self.points - self.points[0], edges)
        self.face = _faces(self.triangles, self.twins, edges)  # Of each triangle.
        a, b, c = self.points[self.triangles.T]
        by_area = np.argsort(cross(c - a, b - a))
        # The middle of each face's largest triangle.
        self.inner_points = np.empty(self.face.max() + 1, complex)
        self.inner_points[self.face[by_area]] = ((a + b + c) / 3)[by_area]
        self._box, self._tree = box, shapely.STRtree(as_points(self.inner_points))

    def first_of(self, shapes: list[Shape]) -> Indices:
        """For each face, the first of the shapes that it is in, or -1."""
        found = np.full(len(self.inner_points), -1)
        for number, shape in enumerate(shapes):
            if not shape.is_empty:
                left = np.flatnonzero(found < 0)
                found[left[shapely.contains_xy(shape, pairs(self.inner_points[left]))]] = number
        return found

    def last_of(self, layer: MapLayer) -> Indices:
        """The same for the last of many small shapes."""
        near, found = layer.near(self._box), np.full(len(self.inner_points), -1)
        shape, face = self._tree.query(layer.shapes[near], "contains")
        found[face] = near[shape]
        return found


def _noded(box: Shape, cell: float, lines: Geometries) -> tuple[Points, Indices]:
    """The sorted corners of the lines, of their crossings and of the grid, and N x 2 edges between them."""
    clipped = np.append(shapely.clip_by_rect(lines, *box.bounds), box.boundary)
    pieces = shapely.geometrycollections(shapely.segmentize(clipped, cell * 1.001))
    noded = shapely.get_parts(shapely.union_all(pieces, grid_size=SNAP))
    coordinates, line = shapely.get_coordinates(noded, return_index=True)
    corners, first = from_pairs(coordinates), np.flatnonzero(np.diff(line) == 0)
    ends = first[:, None] + (0, 1)
    west, north, east, south = box.bounds
    grid = from_pairs(np.mgrid[west + cell : east : cell, north + cell : south : cell].reshape(2, -1).T)
    crowded = SegmentIndex(corners[ends], np.zeros(ends.shape), CLEARANCE * cell).near(grid).point
    points, number = np.unique(np.append(corners, np.delete(grid, crowded)), return_inverse=True)
    return points, number[ends]


def _triangulated(points: Points, edges: Indices) -> tuple[Indices, Indices]:
    """T x 3 corners. And for side s of triangle t, at 3t + s, the side that runs back along it, or -1."""
    import pythoncdt  # Of the `gis` extra.

    order, crossing = pythoncdt.VertexInsertionOrder, pythoncdt.IntersectingConstraintEdges
    mesh = pythoncdt.Triangulation(order.AUTO, crossing.NOT_ALLOWED, 0.0)
    mesh.insert_vertices(pairs(points))  # type: ignore[call-overload]
    mesh.insert_edges(edges.astype(np.uintc))  # type: ignore[call-overload]
    # The first three vertices are those of a triangle round all. The library is slow to erase it.
    triangles = mesh.triangles_array()["vertices"][:, ::-1].astype(np.intp) - 3
    triangles = triangles[np.minimum.reduce(triangles.T) >= 0]
    keys = _keys(triangles[:, SIDES].reshape(-1, 2))
    by_key, twins = np.argsort(keys), np.full(len(keys), -1)
    paired = np.flatnonzero(np.diff(keys[by_key]) == 0)
    twins[by_key[paired]], twins[by_key[paired + 1]] = by_key[paired + 1], by_key[paired]
    return triangles, twins


def _faces(triangles: Indices, twins: Indices, edges: Indices) -> Indices:
    """A number for each triangle, shared with the neighbours that none of the edges parts it from."""
    sides = np.flatnonzero(twins > np.arange(len(twins)))
    keys, fixed = _keys(triangles[:, SIDES].reshape(-1, 2)[sides]), np.sort(_keys(edges))
    inner = sides[fixed.take(np.searchsorted(fixed, keys), mode="clip") != keys]
    roots = components(np.stack([inner, twins[inner]], axis=1) // 3, len(triangles))
    return (np.cumsum(roots == np.arange(len(roots))) - 1)[roots]


def _keys(sides: Indices) -> Indices:
    return np.minimum(*sides.T) << 32 | np.maximum(*sides.T)

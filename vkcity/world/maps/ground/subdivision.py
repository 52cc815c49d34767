"""Cuts a square into triangles along some outlines."""

import numpy as np
import shapely

from vkcity.arrays import Geometries, Indices
from vkcity.model.grouping import components
from vkcity.model.plane import cross, from_pairs, pairs
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.maps.features import MapLayer

SNAP = 1 / 256  # Metres. Corners are rounded to this, which makes noding exact.
CLEARANCE = 0.15  # In cells. Points of the grid that are nearer to an outline are left out.
SIDES = [0, 1, 1, 2, 2, 0]  # Of a triangle, as pairs of corners.


class Subdivision:
    """A constrained Delaunay triangulation of the outlines and of a grid's points, wound to face up.

    No side of an outline is longer than a cell of the grid. A face is the triangles that no outline parts.
    """

    def __init__(self, box: Shape, cell: float, lines: Geometries) -> None:
        import pythoncdt  # Of the `gis` extra.

        pieces = shapely.segmentize(
            np.append(shapely.clip_by_rect(lines, *box.bounds), box.boundary), cell * 1.001
        )
        noded = shapely.union_all(shapely.geometrycollections(pieces), grid_size=SNAP)
        coordinates, line = shapely.get_coordinates(shapely.get_parts(noded), return_index=True)
        west, north, east, south = box.bounds
        grid = np.mgrid[west + cell : east : cell, north + cell : south : cell].reshape(2, -1).T
        crowded = shapely.STRtree(np.asarray(shapely.points(grid))).query(noded, "dwithin", CLEARANCE * cell)
        corners = from_pairs(np.vstack([coordinates, np.delete(grid, crowded, axis=0)]))
        self.points, number = np.unique(corners, return_inverse=True)  # The first is the north-west corner.
        edges = np.stack([number[: len(line) - 1], number[1 : len(line)]], axis=1)[np.diff(line) == 0]

        order, crossing = (
            pythoncdt.VertexInsertionOrder.AUTO,
            pythoncdt.IntersectingConstraintEdges.NOT_ALLOWED,
        )
        mesh = pythoncdt.Triangulation(order, crossing, 0.0)
        mesh.insert_vertices(pairs(self.points - self.points[0]))  # type: ignore[call-overload]
        mesh.insert_edges(edges.astype(np.uintc))
        mesh.erase_super_triangle()
        self.triangles: Indices = mesh.triangles_array()["vertices"][:, ::-1].astype(np.intp)

        keys = _keys(self.triangles[:, SIDES].reshape(-1, 2))
        self.twins = _twins(
            keys
        )  # For side s of triangle t, at 3t + s, the one that runs back along it, or -1.
        fixed = np.sort(_keys(edges))
        is_fixed = fixed[np.searchsorted(fixed, keys).clip(max=len(fixed) - 1)] == keys
        inner = np.flatnonzero((self.twins > np.arange(len(keys))) & ~is_fixed)
        roots = components(np.stack([inner, self.twins[inner]], axis=1) // 3, len(self.triangles))
        self.face = (np.cumsum(roots == np.arange(len(roots))) - 1)[roots]  # Of each triangle.
        a, b, c = self.points[self.triangles.T]
        by_area, self.inner_points = np.argsort(cross(c - a, b - a)), np.empty(self.face.max() + 1, complex)
        self.inner_points[self.face[by_area]] = ((a + b + c) / 3)[
            by_area
        ]  # The middle of each one's largest.
        self._box, self._tree = box, shapely.STRtree(np.asarray(shapely.points(pairs(self.inner_points))))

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


def _keys(sides: Indices) -> Indices:
    return np.minimum(*sides.T) << 32 | np.maximum(*sides.T)


def _twins(keys: Indices) -> Indices:
    order, twin = np.argsort(keys), np.full(len(keys), -1)
    paired = np.flatnonzero(np.diff(keys[order]) == 0)
    twin[order[paired]], twin[order[paired + 1]] = order[paired + 1], order[paired]
    return twin

"""Polygons with holes, cut into triangles."""

import numpy as np
from mapbox_earcut import triangulate_float64

from vkcity.arrays import Floats, Geometries, Indices
from vkcity.model.polygons import Polygons, spread


def triangulate(polygons: Polygons) -> Indices:
    """T x 3 indices into `points`, wound as the outlines are: fans if convex, or else by ear clipping."""
    starts = polygons.point_starts
    turns = _cross(polygons.edges[polygons.preceding], polygons.edges)
    convex = np.minimum.reduceat(turns, starts[:-1]) > 0  # A hole's corners turn the other way.
    fan, step = spread((np.diff(starts) - 2) * convex)
    triangles = [starts[fan, None] + np.stack([0 * step, step + 1, step + 2], axis=1)]
    if not convex.all():
        triangles.append(_cut_ears(polygons, np.flatnonzero(~convex)))
    return np.concatenate(triangles)


def _cut_ears(polygons: Polygons, chosen: Indices) -> Indices:
    starts, rings = polygons.point_starts.tolist(), polygons.polygon_starts.tolist()
    ring_owner = spread(np.diff(rings))[0]
    ring_ends = (polygons.ring_starts[1:] - polygons.point_starts[ring_owner]).astype(np.uint32)
    cut = [
        triangulate_float64(polygons.points[starts[p] : starts[p + 1]], ring_ends[rings[p] : rings[p + 1]])
        for p in chosen.tolist()
    ]
    firsts = np.repeat(polygons.point_starts[chosen], [len(corners) for corners in cut])
    return (np.concatenate(cut) + firsts).reshape(-1, 3)


def delaunay(polygons: Geometries) -> tuple[Indices, Floats]:
    """Each constrained Delaunay triangle's polygon, and its corners: T x 3 x (x, z), wound to face up."""
    import shapely

    pieces, source = shapely.get_parts(shapely.constrained_delaunay_triangles(polygons), return_index=True)
    corners = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]
    down = _cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) > 0
    corners[down] = corners[down, ::-1]
    return source, corners


def _cross(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]

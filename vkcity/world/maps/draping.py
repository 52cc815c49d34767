"""Cuts one plot of hilly ground into triangles, and gives each corner its height.

The outlines of all covers, footprints and roads are noded together with the grid of natural heights. That
makes one planar subdivision, so triangles neither overlap nor leave a gap. A triangle takes its heights from
what covers it, and wherever two disagree along a side, a wall joins them.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask
from vkcity.model.plane import Points, cross, from_pairs
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.maps.grading import Grading
from vkcity.world.maps.land import CoverLayer
from vkcity.world.maps.stretches import as_lines
from vkcity.world.maps.water_levels import WaterLevels

SNAP = 1 / 1024  # Metres. Corners are rounded to this, which makes noding exact.
WELD = 0.02  # Heights at one corner that differ by less become one.
BROOK_DEPTH = 0.05


class Footing(IntEnum):
    """What a triangle takes its heights from."""

    LAND = 0
    PAVEMENT = 1  # The nearest kerb.
    ROAD = 2
    WATER = 3
    POND = 4  # Water that follows the land if it flows.
    BUILDING = 5  # The land, though it is drawn as a level floor.
    HOLE = 6  # The land, though it is not drawn.


class Zone(NamedTuple):
    """Ground of one footing."""

    footing: Footing
    shapes: Geometries


class Drape(NamedTuple):
    """A plot's triangles, wound to face up."""

    points: Points
    triangles: Indices  # T x 3, into `points`.
    heights: Floats  # T x 3: the y of the ground, which covers lie on.
    footing: Indices
    member: Indices  # Which shape of its zone each triangle is in.
    layer: Indices  # What covers it, or -1 for open country.


class Subdivision:
    """The faces into which some outlines cut a square."""

    def __init__(self, box: Shape, cell: float, lines: Sequence[Geometries], border_cell: float) -> None:
        west, north, east, south = box.bounds
        x, z = np.arange(west + cell, east, cell), np.arange(north + cell, south, cell)
        grid = np.vstack([x[:, None] + 1j * np.array([north, south]), 1j * z[:, None] + (west, east)])
        inside = shapely.clip_by_rect(np.concatenate(lines), *box.bounds)
        frame = box.boundary.segmentize(border_cell * 1.001)
        linework = shapely.geometrycollections([frame, *as_lines(grid), *inside])
        self.faces = shapely.get_parts(shapely.polygonize([shapely.union_all(linework, grid_size=SNAP)]))
        self._inner_points = shapely.point_on_surface(self.faces)
        self._tree = shapely.STRtree(self._inner_points)

    def first_of(self, shapes: Sequence[Shape] | Geometries) -> Indices:
        """For each face, the first of the shapes that it is in, or -1."""
        shape, face = self.within(np.asarray(shapes, object))
        found = np.full(len(self.faces), -1)
        found[face[::-1]] = shape[::-1]
        return found

    def within(self, shapes: Geometries) -> tuple[Indices, Indices]:
        """Pairs of a shape, ascending, and a face in it."""
        shape, face = self._tree.query(shapes, "intersects")
        return shape, face

    @property
    def inner_points(self) -> Points:
        return from_pairs(shapely.get_coordinates(self._inner_points))

    def triangulate(self) -> tuple[Points, Indices, Indices]:
        """The corners, the triangles, and the face of each."""
        coordinates, face = shapely.get_coordinates(
            shapely.constrained_delaunay_triangles(self.faces), return_index=True
        )
        corners = from_pairs(coordinates).reshape(-1, 4)[:, :3]
        down = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) > 0
        points, triangles = np.unique(np.where(down[:, None], corners[:, ::-1], corners), return_inverse=True)
        return points, triangles.reshape(-1, 3), face[::4]


def drape(
    parts: Subdivision,
    layers: Sequence[CoverLayer],
    zones: Sequence[Zone],
    grading: Grading,
    levels: WaterLevels | None,
    weld: float = WELD,
) -> tuple[Drape, Indices]:
    """Earlier layers and zones prevail over later ones. Also returns the layer of each face."""
    shape = parts.first_of(np.concatenate([zone.shapes for zone in zones]))
    counts = [len(zone.shapes) for zone in zones]
    footings = np.append(np.repeat([zone.footing for zone in zones], counts), Footing.LAND).astype(np.intp)
    members = np.concatenate([*map(np.arange, counts), [0]])
    layer = parts.first_of([each.shape for each in layers])

    points, triangles, face = parts.triangulate()
    footing, (paved, land, _) = footings[shape][face], grading.levels(points)
    is_wet = np.isin(footing, (Footing.WATER, Footing.POND))
    water = _water(points, triangles[is_wet], footing[is_wet] == Footing.POND, land, levels)
    heights = np.fmax(land, water + BROOK_DEPTH)[triangles]  # So that no water stands above its bank.
    heights[is_wet] = water[triangles[is_wet]]
    is_graded = np.isin(footing, (Footing.PAVEMENT, Footing.ROAD))
    heights[is_graded] = paved[triangles[is_graded]]
    road = _highest_roads(parts, grading)[face]
    on_road = (footing == Footing.ROAD) & (road >= 0)
    heights[on_road] = grading.on_road(road[on_road].repeat(3), points[triangles[on_road].ravel()]).reshape(
        -1, 3
    )
    draped = Drape(
        points, triangles, _welded(triangles, heights, weld), footing, members[shape][face], layer[face]
    )
    return draped, layer


def _water(points: Points, wet: Indices, is_pond: Mask, land: Floats, levels: WaterLevels | None) -> Floats:
    """The level of the water at each corner of the `wet` triangles, and NaN at the other points."""
    water = np.full(len(points), np.nan)
    if levels and len(wet):
        shallow, deep = np.unique(wet[is_pond]), np.unique(wet[~is_pond])
        still = levels.still(points[shallow])
        water[shallow] = np.where(np.isnan(still), land[shallow] - BROOK_DEPTH, still)
        water[deep] = levels.at(points[deep])
    return water


def _highest_roads(parts: Subdivision, grading: Grading) -> Indices:
    """For each face, the highest of the roads' triangles that it is in, or -1."""
    near = grading.roads.near(shapely.box(*shapely.total_bounds(parts.faces)))
    road, face = parts.within(grading.roads.shapes[near])
    order = np.argsort(grading.on_road(near[road], parts.inner_points[face]), kind="stable")
    found = np.full(len(parts.faces), -1)
    found[face[order]] = near[road[order]]
    return found


def _welded(triangles: Indices, heights: Floats, weld: float) -> Floats:
    """The heights, with those that nearly agree at a point made equal to the lowest of them."""
    order = np.lexsort((heights.ravel(), triangles.ravel()))
    point, height = triangles.ravel()[order], heights.ravel()[order]
    starts = (np.diff(point, prepend=-1) > 0) | (np.diff(height, prepend=0) > weld)
    welded = np.empty(len(order))
    welded[order] = height[starts][np.cumsum(starts) - 1]
    return welded.reshape(-1, 3)

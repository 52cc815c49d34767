"""The area that one room covers. Most are rectangles, which are handled without shapely for speed."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
import shapely

from vkcity.world.interiors.rects import TINY, Point, Rect, area, grown, inscribed, narrowness
from vkcity.world.interiors.tiling import FloorTiling

WALKER = 0.31  # How near a walker's middle comes to the centre line of a wall.


class Region:
    """Some faces of a tiling, joined."""

    def __init__(self, tiling: FloorTiling, faces: Sequence[int], size: float) -> None:
        self.area, self._faces, self._tiling = size, faces, tiling
        self.rects = [tiling.bounds[face] for face in faces]  # Its faces that are rectangles.
        self.bounds = self.rects[0]
        if len(faces) > 1:
            x0, z0, x1, z1 = zip(*self.rects, strict=True)
            self.bounds = min(x0), min(z0), max(x1), max(z1)
        self.is_rect = area(self.bounds) - size < 1e-6
        if self.is_rect:
            self.rects = [self.bounds]
        elif tiling.polygons:
            whole = zip(self.rects, faces, strict=True)
            self.rects = [rect for rect, face in whole if area(rect) - tiling.areas[face] < 1e-6]
        self.is_square = self.is_rect or len(self.rects) == len(faces)

    @cached_property
    def polygon(self) -> shapely.Polygon:
        faces = self._tiling.polygons
        if self.is_rect:
            return shapely.box(*self.bounds)
        if faces:
            joined = shapely.coverage_union_all([faces[face] for face in self._faces])
        else:
            joined = shapely.union_all(shapely.box(*np.transpose(self.rects)))
        return cast(shapely.Polygon, joined.simplify(0))

    @cached_property
    def body(self) -> Rect:
        """The largest rectangle in it."""
        if self.is_rect:
            return self.bounds
        rings = (shapely.get_coordinates(ring).round(7).tolist() for ring in shapely.get_rings(self.polygon))
        edges = [start + end for ring in rings for start, end in itertools.pairwise(ring)]
        return next(inscribed(edges, TINY), (*self.bounds[:2], *self.bounds[:2]))

    def is_as_wide_as(self, width: float) -> bool:
        return any(narrowness(rect) >= width for rect in self.rects) or narrowness(self.body) >= width

    def covers(self, rect: Rect) -> bool:
        left, bottom, right, top = rect
        missing = (right - left) * (top - bottom)
        for x0, z0, x1, z1 in self.rects:
            if x0 < right and left < x1 and z0 < top and bottom < z1:
                missing -= (min(x1, right) - max(x0, left)) * (min(z1, top) - max(z0, bottom))
        if missing < TINY or self.is_square:
            return missing < TINY
        return self.polygon.covers(shapely.box(*grown(rect, -TINY)))

    def walkable(self, well: Rect | None = None, landing: Point | None = None) -> shapely.Polygon | None:
        """If a neck or a stairwell splits the room, the part at `landing`, or the largest. Else None."""
        if self.is_square and not well and (self.is_rect or not self._has_close_lines()):
            return None
        if well and self.is_square and not self._has_close_lines() and not self._has_floor_behind(well):
            return None
        floor = self.polygon.difference(shapely.box(*well)) if well else self.polygon
        parts = shapely.get_parts(floor.buffer(-WALKER, join_style="mitre"))
        if len(parts) < 2:
            return None
        costs = shapely.distance(parts, shapely.points(landing)) if landing else -shapely.area(parts)
        return parts[costs.argmin()]

    def _has_close_lines(self) -> bool:
        """Whether a far side of one of its rectangles lies just beyond a near side of another."""
        for axis in (0, 1):
            nears, fars = ({rect[end] for rect in self.rects} for end in (axis, axis + 2))
            if any(0 < far - near < 2 * WALKER for near in nears for far in fars):
                return True
        return False

    def _has_floor_behind(self, well: Rect) -> bool:
        """Whether it has floor on two opposite sides of the well."""
        x0, z0, x1, z1 = grown(well, WALKER)
        x, z = (x0 + x1) / 2, (z0 + z1) / 2
        holds = [
            any(r[0] < a < r[2] and r[1] < b < r[3] for r in self.rects)
            for a, b in ((x0, z), (x1, z), (x, z0), (x, z1))
        ]
        return all(holds[:2]) or all(holds[2:])

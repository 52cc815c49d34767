"""The heights that roads impose on the ground beside them: level pavements, and banks beyond those."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices
from vkcity.model.plane import Points, corner_weights, cross, dot, from_pairs, lerp, pairs, unit
from vkcity.model.polygons import spread
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.network import PAVEMENT
from vkcity.world.maps.stretches import as_lines

BANK_HEIGHT = 1.2  # Metres of a cutting or an embankment that earth takes up. A wall takes the rest.
BANK_WIDTH = 7.0
REACH = PAVEMENT + BANK_WIDTH
KERB_PIECE = 12.0  # Kerbs are cut this short, so that few lie near any point.
# Two kerbs need a wall between them where their heights differ by so many metres, and so many for each metre.
STEP, STEEPEST = 0.8, 0.25
HALF_BATTER = 0.2  # Metres. That wall leans back by twice this.


class KerbPoints(NamedTuple):
    """For some points, the nearest place on each kerb that is within reach. `point` ascends."""

    point: Indices
    place: Points
    distance: Floats
    height: Floats

    def nearest(self) -> "KerbPoints":
        """One row for each point that has any."""
        first = np.flatnonzero(np.diff(self.point, prepend=-1))
        least = np.minimum.reduceat(self.distance, first).repeat(np.diff(first, append=len(self.point)))
        best = np.flatnonzero(self.distance == least)
        return self.take(best[np.diff(self.point[best], prepend=-1) > 0])

    def take(self, which: ArrayLike) -> "KerbPoints":
        return KerbPoints._make(field[np.asarray(which)] for field in self)


class Grading(Ground):
    """Natural ground, graded to the T x 3 x 3 triangles of the roads on it, wound as outlines are."""

    def __init__(self, natural: Ground, roads: Floats) -> None:
        corners = from_pairs(roads[..., ::2])
        has_area = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) > 1e-4
        self.natural, self.corners, self._heights = natural, corners[has_area], roads[has_area, :, 1]
        self._roads = TriangulatedGround(self.corners, self._heights, natural)
        self.top_road(np.empty(0, complex))  # Its index is made once, before threads ask.
        self.kerbs, self.kerb_heights = _outline(self.corners, self._heights)
        self._kerbs, self._kerb_heights = _chopped(self.kerbs, self.kerb_heights)
        low, high = pairs(self._kerbs).min(axis=1) - REACH, pairs(self._kerbs).max(axis=1) + REACH
        self._near_kerbs = shapely.STRtree(np.asarray(shapely.box(*low.T, *high.T)))
        self.breaklines = MapLayer(np.append(as_lines(self.kerbs), self._walls_between_roads()))

    @property
    def span(self) -> tuple[float, float]:
        extremes = np.append(self.natural.span, self._heights)
        return float(extremes.min()), float(extremes.max())

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        paved, land, distance = self.levels(points.ravel())
        road = self.top_road(points.ravel())
        return np.where(np.isnan(road), np.where(distance <= PAVEMENT, paved, land), road).reshape(
            points.shape
        )

    def top_road(self, points: Points) -> Floats:
        """The y of the highest road at each point, or NaN where there is none."""
        heights = np.full(len(points), np.nan)
        if len(self.corners):
            point, _, found = self._roads.locate(points)
            np.fmax.at(heights, point, found)
        return heights

    def levels(self, points: Points) -> tuple[Floats, Floats, Floats]:
        """At each point: the y that a pavement would have, that of the land, and the metres to a kerb."""
        natural, near = self.natural.under(points), self._kerbs_near(points).nearest()
        paved, distance = natural.copy(), np.full(len(points), np.inf)
        paved[near.point], distance[near.point] = near.height, near.distance
        # Outlines of pavements are simplified, so a bank starts a little way past them.
        share = ((REACH - distance) / (BANK_WIDTH - 1)).clip(0, 1)
        return paved, natural + share * (paved - natural).clip(-BANK_HEIGHT, BANK_HEIGHT), distance

    def on_road(self, triangle: Indices, points: Points) -> Floats:
        """The y at each point of the plane of one of the triangles."""
        return (corner_weights(self.corners[triangle], points) * self._heights[triangle].T).sum(axis=0)

    def _kerbs_near(self, points: Points) -> KerbPoints:
        point, kerb = self._near_kerbs.query(shapely.points(pairs(points)))
        start, end = self._kerbs.take(kerb, axis=0).T
        along, offset = end - start, points[point] - start
        share = (dot(offset, along) / dot(along, along)).clip(0, 1)
        heights = lerp(self._kerb_heights[kerb, 0], self._kerb_heights[kerb, 1], share)
        return KerbPoints(point, start + share * along, np.abs(offset - share * along), heights)

    def _walls_between_roads(self) -> Geometries:
        """Where two roads at different heights share a pavement, each kerb's own side of it.

        The strip that is left between the two sides is too steep to walk on, and is drawn as a wall.
        """
        ends, heights = self._kerbs.ravel(), self._kerb_heights.ravel()
        near = self._kerbs_near(ends)
        differs = np.abs(near.height - heights[near.point]) > STEP + STEEPEST * near.distance
        near = near.take(differs & (near.distance > 2 * HALF_BATTER) & (near.distance < 2 * PAVEMENT + 1))
        near, far = near.nearest(), ends + np.nan
        far[near.point] = (ends[near.point] + near.place) / 2 - HALF_BATTER * unit(
            near.place - ends[near.point]
        )
        sides = np.hstack([self._kerbs, far.reshape(-1, 2)[:, ::-1]])
        return np.asarray(shapely.linestrings(pairs(sides[np.isfinite(sides).all(axis=1)][:, [1, 2, 3, 0]])))


def _outline(corners: Points, heights: Floats) -> tuple[Points, Floats]:
    """The sides that no two triangles share: N x 2 ends, and their heights."""
    ends, levels = (each[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2) for each in (corners, heights))
    _, side, counts = np.unique(ends.sum(axis=1).round(3), return_inverse=True, return_counts=True)
    return ends[counts[side] == 1], levels[counts[side] == 1]


def _chopped(ends: Points, levels: Floats) -> tuple[Points, Floats]:
    pieces = np.ceil(np.abs(np.diff(ends))[:, 0] / KERB_PIECE)
    source, number = spread(pieces)
    shares = (number[:, None] + (0, 1)) / pieces[source, None]
    return lerp(ends[source, :1], ends[source, 1:], shares), lerp(
        levels[source, :1], levels[source, 1:], shares
    )

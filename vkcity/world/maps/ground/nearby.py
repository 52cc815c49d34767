"""Finds the nearest places on many line segments, for many points at once."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points, dot, lerp, pairs

SOFTNESS = 0.1  # Metres. In a blend, places that are nearer than this count about alike.


class NearPlaces(NamedTuple):
    """For some points, the nearest place on each segment that is within reach. `point` ascends."""

    point: Indices
    segment: Indices
    place: Points
    distance: Floats
    height: Floats

    def nearest(self) -> "NearPlaces":
        """One row for each point that has any."""
        first = np.flatnonzero(np.diff(self.point, prepend=-1))
        least = np.minimum.reduceat(self.distance, first).repeat(np.diff(first, append=len(self.point)))
        best = np.flatnonzero(self.distance == least)
        return self.take(best[np.diff(self.point[best], prepend=-1) > 0])

    def blend(self, values: Floats, gaps: Floats, count: int) -> Floats:
        """For each of `count` points, the mean of its rows' values by inverse gap (Shepard 1968), or 0."""
        weights = 1 / np.square(np.square(gaps.clip(0) + SOFTNESS))
        return np.bincount(self.point, values * weights, count) / (
            np.bincount(self.point, weights, count) + 1e-30
        )

    def take(self, which: ArrayLike) -> "NearPlaces":
        return NearPlaces._make(field[np.asarray(which)] for field in self)


class SegmentIndex:
    """Segments with N x 2 ends, and a height at each end. Short ones are quicker: fewer lie near a point."""

    def __init__(self, ends: Points, heights: Floats, reach: ArrayLike) -> None:
        self.ends, self.heights, margin = ends, heights, np.reshape(reach, (-1, 1))
        low, high = pairs(ends).min(axis=1) - margin, pairs(ends).max(axis=1) + margin
        self._tree = shapely.STRtree(np.asarray(shapely.box(*low.T, *high.T)))

    def near(self, points: Points) -> NearPlaces:
        """May include segments a little beyond their reach."""
        point, own = self._tree.query(shapely.points(pairs(points)))
        (start, end), (first, last) = self.ends.take(own, axis=0).T, self.heights.take(own, axis=0).T
        along, offset = end - start, points[point] - start
        share = (dot(offset, along) / dot(along, along)).clip(0, 1)
        distance = np.abs(offset - share * along)
        return NearPlaces(point, own, start + share * along, distance, lerp(first, last, share))

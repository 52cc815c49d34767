"""Finds the nearest places on many line segments, for many points at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points, dot, pairs, part_way
from vkcity.world.ground.buckets import BucketGrid

BUCKET_SHARE = 0.25  # A bucket's side, in those of the mean box round a segment and its reach.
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
        self.ends, self.heights, self._reach = ends, heights, np.full(len(ends), reach, float)
        self._starts, self._ways = ends[:, 0].copy(), ends[:, 1] - ends[:, 0]
        first, last = pairs(ends).transpose(1, 2, 0)
        low, high = np.minimum(first, last) - self._reach, np.maximum(first, last) + self._reach
        self._buckets = BucketGrid(low, high, BUCKET_SHARE)

    def near(self, points: Points) -> NearPlaces:
        point, segment = self._buckets.query(points)
        way, offset = self._ways[segment], points[point] - self._starts[segment]
        share = (offset / way).real.clip(0, 1)
        gap = share * way - offset
        near = np.flatnonzero(dot(gap, gap) <= self._reach[segment] ** 2)
        point, segment, gap = point[near], segment[near], gap[near]
        height = part_way(self.heights.take(segment, axis=0), share[near])
        return NearPlaces(point, segment, points[point] + gap, np.sqrt(dot(gap, gap)), height)

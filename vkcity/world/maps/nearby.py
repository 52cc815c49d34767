"""Finds the nearest places on many line segments, for many points at once."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points, dot, lerp, pairs
from vkcity.model.polygons import spread

PIECE = 12.0  # Metres. Segments are cut this short, so that few lie near any point.


class NearPlaces(NamedTuple):
    """For some points, the nearest place on each segment that is within reach. `point` ascends."""

    point: Indices
    place: Points
    distance: Floats
    value: Floats

    def nearest(self) -> "NearPlaces":
        """One row for each point that has any."""
        first = np.flatnonzero(np.diff(self.point, prepend=-1))
        least = np.minimum.reduceat(self.distance, first).repeat(np.diff(first, append=len(self.point)))
        best = np.flatnonzero(self.distance == least)
        return self.take(best[np.diff(self.point[best], prepend=-1) > 0])

    def take(self, which: ArrayLike) -> "NearPlaces":
        return NearPlaces._make(field[np.asarray(which)] for field in self)


class SegmentIndex:
    """Segments with N x 2 ends, and a value at each end. `ends` and `values` are those of their pieces."""

    def __init__(self, ends: Points, values: Floats, reach: float) -> None:
        counts = np.ceil(np.abs(np.diff(ends))[:, 0] / PIECE)
        source, number = spread(counts)
        shares = (number[:, None] + (0, 1)) / counts[source, None]
        self.ends, self.values = (lerp(each[source, :1], each[source, 1:], shares) for each in (ends, values))
        low, high = pairs(self.ends).min(axis=1) - reach, pairs(self.ends).max(axis=1) + reach
        self._tree = shapely.STRtree(np.asarray(shapely.box(*low.T, *high.T)))

    def near(self, points: Points) -> NearPlaces:
        """May include segments a little beyond the reach."""
        point, piece = self._tree.query(shapely.points(pairs(points)))
        (start, end), (first, last) = self.ends.take(piece, axis=0).T, self.values.take(piece, axis=0).T
        along, offset = end - start, points[point] - start
        share = (dot(offset, along) / dot(along, along)).clip(0, 1)
        return NearPlaces(
            point, start + share * along, np.abs(offset - share * along), lerp(first, last, share)
        )

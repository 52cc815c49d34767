"""A uniform grid of buckets, which finds the boxes that may hold each of many points."""

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points
from vkcity.model.polygons import spread

AXIS_BITS, BOX_BITS = 19, 25  # A bucket's row and column and a box's number are sorted as one integer.


class BucketGrid:
    """Quicker than an R-tree for points, which need not become shapely objects."""

    def __init__(self, low: Floats, high: Floats, share: float) -> None:
        """`low` and `high` are 2 x N corners. A bucket's side is this share of the mean box's."""
        self._corner = low.min(axis=1, keepdims=True, initial=0)
        extent = (high - self._corner).max(initial=1)
        mean_side = np.sqrt((high - low).prod(axis=0).sum() / max(low.shape[1], 1))
        self._side = max(share * mean_side, extent / (1 << AXIS_BITS - 1))
        first, last = self._cells(low), self._cells(high)
        columns, rows = last - first + 1
        box, down = spread(rows)
        row, right = spread(columns[box])
        westmost = ((first[1, box] + down) << AXIS_BITS | first[0, box]) << BOX_BITS | box
        entries = np.sort(westmost[row] + (right << BOX_BITS))
        keys, self._boxes = entries >> BOX_BITS, entries & (1 << BOX_BITS) - 1
        starts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
        # A last, empty bucket ends every search.
        self._keys = np.append(keys[starts], 1 << 2 * AXIS_BITS)
        self._starts = np.append(starts, [len(keys)] * 2)

    def query(self, points: Points) -> tuple[Indices, Indices]:
        """Pairs of a point and a box that meets its bucket, in order of the points and then of the boxes."""
        column, row = self._cells(np.stack([points.real, points.imag]))
        wanted = row << AXIS_BITS | column
        bucket = np.searchsorted(self._keys, wanted)
        counts = (self._starts[bucket + 1] - self._starts[bucket]) * (self._keys[bucket] == wanted)
        point = np.arange(len(points)).repeat(counts)
        shifts = (self._starts[bucket] - counts.cumsum() + counts).repeat(counts)
        return point, self._boxes[shifts + np.arange(len(point))]

    def _cells(self, places: Floats) -> Indices:
        return ((places - self._corner) / self._side).clip(0, (1 << AXIS_BITS) - 1).astype(np.int64)

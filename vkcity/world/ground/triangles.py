"""Ground that is a mesh of triangles (a triangulated irregular network, or TIN)."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points, cross
from vkcity.world.ground.buckets import BucketGrid
from vkcity.world.ground.ground import Ground

SLACK = 1e-7  # In barycentric coordinates, so that no point slips between two triangles.
BUCKET_SHARE = 0.8  # A bucket's side, in those of the triangles' mean bounding box.
AT_ONCE = 1 << 11  # Points, so that their candidates stay in the cache.


class TriangulatedGround(Ground):
    """T x 3 corners and their heights. Where no triangle lies, it is as high as `elsewhere`."""

    def __init__(self, corners: Points, heights: Floats, elsewhere: Ground) -> None:
        self._corners, self._heights, self._elsewhere = corners, heights, elsewhere

    @cached_property
    def span(self) -> tuple[float, float]:
        low, high = self._elsewhere.span
        return float(self._heights.min(initial=low)), float(self._heights.max(initial=high))

    @property
    def rough(self) -> Ground:
        return self._elsewhere.rough

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        every, heights = points.ravel(), np.full(points.size, np.nan)
        found, _, their_heights = self.locate(every)
        heights[found] = their_heights
        if (missed := np.isnan(heights)).any():
            heights[missed] = self._elsewhere.under(every[missed])
        return heights.reshape(points.shape)

    def locate(self, points: Points) -> tuple[Indices, Indices, Floats]:
        """Pairs of a point and a triangle that it lies in, and the height there."""
        firsts = range(0, max(len(points), 1), AT_ONCE)
        found = [self._locate(points[first : first + AT_ONCE], first) for first in firsts]
        point, triangle, heights = map(np.concatenate, zip(*found, strict=True))
        return point, triangle, heights

    def _locate(self, points: Points, first: int) -> tuple[Indices, Indices, Floats]:
        point, triangle = self._buckets.query(points)
        origin, to_u, to_v = (column[triangle] for column in self._frames)
        offset = points[point] - origin
        u, v = cross(offset, to_u), cross(offset, to_v)
        inside = np.flatnonzero((u >= -SLACK) & (v >= -SLACK) & (u + v <= 1 + SLACK))
        a, b, c = self._heights[triangle[inside]].T
        return first + point[inside], triangle[inside], a + (b - a) * u[inside] + (c - a) * v[inside]

    @cached_property
    def _frames(self) -> tuple[Points, Points, Points]:
        """Each triangle's first corner, and the vectors whose cross products give barycentric coordinates."""
        a, b, c = self._corners.T
        area = cross(b - a, c - a)
        return a.copy(), (c - a) / area, (a - b) / area

    @cached_property
    def _buckets(self) -> BucketGrid:
        a, b, c = (np.stack([each.real, each.imag]) for each in self._corners.T)
        return BucketGrid(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c), BUCKET_SHARE)

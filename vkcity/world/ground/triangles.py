"""Ground that is a mesh of triangles (a triangulated irregular network, or TIN)."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points, cross
from vkcity.model.polygons import spread
from vkcity.world.ground.ground import Ground

SLACK = 1e-7  # In barycentric coordinates, so that no point slips between two triangles.
BUCKET_SHARE = 0.8  # A bucket's side, in those of the triangles' mean bounding box.
ROW_KEYS = 1 << 32
AT_ONCE = 1 << 15  # Points, so that their candidates stay in the cache.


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
        for first in range(0, len(every) if len(self._corners) else 0, AT_ONCE):
            found, _, their_heights = self.locate(every[first : first + AT_ONCE])
            heights[first + found] = their_heights
        if (missed := np.isnan(heights)).any():
            heights[missed] = self._elsewhere.under(every[missed])
        return heights.reshape(points.shape)

    def locate(self, points: Points) -> tuple[Indices, Indices, Floats]:
        """Pairs of a point and a triangle that it lies in, and the height there."""
        side, keys, starts, triangles = self._buckets
        wanted = _key(np.floor(points.real / side), np.floor(points.imag / side))
        bucket = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        point, number = spread((starts[bucket + 1] - starts[bucket]) * (keys[bucket] == wanted))
        triangle = triangles[starts[bucket[point]] + number]
        origin, to_u, to_v = (column[triangle] for column in self._frames)
        offset = points[point] - origin
        u, v = cross(offset, to_u), cross(offset, to_v)
        inside = np.flatnonzero((u >= -SLACK) & (v >= -SLACK) & (u + v <= 1 + SLACK))
        a, b, c = self._heights[triangle[inside]].T
        return point[inside], triangle[inside], a + (b - a) * u[inside] + (c - a) * v[inside]

    @cached_property
    def _frames(self) -> tuple[Points, Points, Points]:
        """Each triangle's first corner, and the vectors whose cross products give barycentric coordinates."""
        a, b, c = self._corners.T
        area = cross(b - a, c - a)
        return a.copy(), (c - a) / area, (a - b) / area

    @cached_property
    def _buckets(self) -> tuple[float, Indices, Indices, Indices]:
        """A bucket's side, each bucket's key and start, and the triangles whose boxes meet each in turn."""
        places = np.array([(each.real, each.imag) for each in self._corners.T])
        low, high = places.min(axis=0), places.max(axis=0)
        side = BUCKET_SHARE * float(np.sqrt((high - low).prod(axis=0).mean()))
        first, last = np.floor(low / side), np.floor(high / side)
        (west, north), (columns, rows) = first, (last - first + 1).astype(np.intp)
        triangle, number = spread(columns * rows)
        down, right = np.divmod(number, columns[triangle])
        keys = _key(west, north)[triangle] + down * ROW_KEYS + right
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
        return side, keys[starts[:-1]], starts, triangle[order]


def _key(column: Floats, row: Floats) -> Indices:
    limit = ROW_KEYS // 4
    return row.clip(-limit, limit).astype(np.int64) * ROW_KEYS + column.clip(-limit, limit).astype(np.int64)

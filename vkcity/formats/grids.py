"""Heights sampled on a square grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Mask


class HeightGrid(NamedTuple):
    """Rows go south and columns east. Each cell is two triangles, split from north-west to south-east."""

    corner: complex  # The x + iz of the first sample.
    cell: float  # Metres between samples.
    heights: Floats  # NaN where unknown.

    @property
    def points(self) -> NDArray[np.complex128]:
        """The x + iz of each sample."""
        rows, columns = self.heights.shape
        return np.add(self.corner, self.cell * (np.arange(columns) + 1j * np.arange(rows)[:, None]))

    def covers(self, points: NDArray[np.complex128]) -> Mask:
        at, (rows, columns) = (points - self.corner) / self.cell, self.heights.shape
        return (at.real >= 0) & (at.real <= columns - 1) & (at.imag >= 0) & (at.imag <= rows - 1)

    def under(self, points: NDArray[np.complex128]) -> Floats:
        """The height of the triangle under each x + iz. Past an edge it is that of the edge."""
        at, (rows, columns) = (points - self.corner) / self.cell, self.heights.shape
        u, v = at.real.clip(0, columns - 1), at.imag.clip(0, rows - 1)
        column, row = u.astype(np.intp).clip(0, columns - 2), v.astype(np.intp).clip(0, rows - 2)
        u, v, first, flat = u - column, v - row, row * columns + column, self.heights.ravel()
        start, middle, end = flat[first], flat[first + np.where(u > v, 1, columns)], flat[first + columns + 1]
        return start + (middle - start) * np.maximum(u, v) + (end - middle) * np.minimum(u, v)

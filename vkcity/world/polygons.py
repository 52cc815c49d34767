"""Many polygons with holes in a few flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Polygons:
    """Polygons on the ground, in (x, z).

    A polygon's first ring is its outline and the others are holes. Rings do not repeat their first point.
    Outlines have a positive shoelace area in (x, z) and holes a negative one, so the outward normal of an
    edge (dx, dz) is always (dz, -dx). Edge i runs from point i to the next of its ring.
    """

    points: NDArray[np.float64]  # P x 2
    ring_starts: NDArray[np.int64]  # Ring r holds points[ring_starts[r]:ring_starts[r + 1]].
    polygon_starts: NDArray[np.int64]  # Polygon p holds the rings from polygon_starts[p] to the next's.

    def __len__(self) -> int:
        return len(self.polygon_starts) - 1

    @cached_property
    def point_starts(self) -> NDArray[np.int64]:
        """Polygon p holds points[point_starts[p]:point_starts[p + 1]]."""
        return self.ring_starts[self.polygon_starts]

    @cached_property
    def owner(self) -> NDArray[np.int64]:
        """The polygon of each point."""
        return np.repeat(np.arange(len(self)), np.diff(self.point_starts))

    @cached_property
    def following(self) -> NDArray[np.int64]:
        """The next point of each point's ring."""
        following = np.arange(1, len(self.points) + 1)
        following[self.ring_starts[1:] - 1] = self.ring_starts[:-1]
        return following

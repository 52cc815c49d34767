"""Upright boxes around the buildings' shapes: what views and the tour keep clear of."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.model.polygons import quarter_turn
from vkcity.world.buildings.records import Buildings


@dataclass(frozen=True, eq=False)
class Solids:
    """Each box is turned to its shape's longest wall, so it does not jut into a diagonal street."""

    centre: Floats  # N x 2, (x, z)
    axis: Floats  # N x 2, unit
    half: Floats  # N x 2, along the axis and across it
    bottom: Floats
    top: Floats

    @staticmethod
    def around(buildings: Buildings) -> "Solids":
        outlines, shapes = buildings.outlines, buildings.shapes
        points, owner, starts = outlines.points, outlines.owner, outlines.point_starts[:-1]
        edges, lengths = outlines.edges, outlines.lengths
        longest = (lengths == np.maximum.reduceat(lengths, starts)[owner]) & (lengths > 0)
        axis = np.tile((1.0, 0.0), (len(outlines), 1))
        axis[owner[longest]] = edges[longest] / lengths[longest, None]
        local = _in_frame(points, axis[owner])
        low, high = np.minimum.reduceat(local, starts), np.maximum.reduceat(local, starts)
        middle = (low + high) / 2
        centre = middle[:, :1] * axis + middle[:, 1:] * quarter_turn(axis)
        return Solids(centre, axis, (high - low) / 2, shapes["bottom"], shapes["top"] + shapes["roof_rise"])

    def raised(self, metres: Floats) -> "Solids":
        return replace(self, bottom=self.bottom + metres, top=self.top + metres)

    def __len__(self) -> int:
        return len(self.top)

    def __getitem__(self, which: NDArray) -> "Solids":
        return Solids(*(part[which] for part in (self.centre, self.axis, self.half, self.bottom, self.top)))

    @cached_property
    def radius(self) -> Floats:
        return np.hypot(*self.half.T)

    def gaps(self, point: Floats) -> Floats:
        """A lower bound on the metres from an (x, z) point to each box."""
        return np.hypot(*(self.centre - point).T) - self.radius

    def near(self, point: Floats, distance: float) -> "Solids":
        return self[self.gaps(point) <= distance]

    def highest(self, points: Floats, margin: float) -> Floats:
        """The highest top within `margin` of each of P x 2 points; -inf where there is none."""
        local = _in_frame(points[:, None] - self.centre, self.axis)
        inside = (np.abs(local) <= self.half + margin).all(axis=-1)
        return np.where(inside, self.top, -np.inf).max(axis=1, initial=-np.inf)

    def cast(self, origins: Floats, directions: Floats, margin: float = 0.0) -> tuple[Floats, Floats]:
        """For R x 2 horizontal rays, metres to the first box (0 from inside, inf for none), and its top."""
        start = _in_frame(origins[:, None] - self.centre, self.axis)
        step = _in_frame(directions[:, None], self.axis)
        step[step == 0] = np.finfo(np.float32).tiny
        middle, reach = -start / step, (self.half + margin) / np.abs(step)
        before, after = middle - reach, middle + reach
        enter = np.maximum(np.maximum(before[..., 0], before[..., 1]), 0)
        distance = np.where(enter <= np.minimum(after[..., 0], after[..., 1]), enter, np.inf)
        return distance.min(axis=1), self.top[distance.argmin(axis=1)]


def _in_frame(vectors: Floats, axis: Floats) -> Floats:
    """The vectors' components along a unit axis and across it."""
    x, z = vectors[..., 0], vectors[..., 1]
    return np.stack([x * axis[..., 0] + z * axis[..., 1], z * axis[..., 0] - x * axis[..., 1]], axis=-1)

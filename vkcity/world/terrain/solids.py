"""One surface's field, and its values."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Mask
from vkcity.model.materials import Label
from vkcity.world.terrain.terms import Term, Terms, influence


class Solid:
    """The terms of one surface, with its instance id, material and label. An edit makes a new `Solid`."""

    def __init__(self, terms: Terms, instance: int, material: int, label: Label = Label.GROUND) -> None:
        self.terms, self.instance, self.material, self.label = terms, instance, material, label
        self._low, self._high = influence(terms)
        self._noises = np.flatnonzero(terms["kind"] != Term.SHAPE)

    def plus(self, terms: Terms) -> "Solid":
        return Solid(np.concatenate([self.terms, terms]), self.instance, self.material, self.label)

    def within(self, low: Floats, high: Floats, detail: ArrayLike = 0.0) -> Mask:
        """N boxes x terms: which terms can move the surface in a box and are at least `detail` m wide."""
        near = self.terms["detail"] >= np.reshape(detail, (-1, 1))
        for axis in range(3):
            near = near & (low[:, axis, None] <= self._high[:, axis])
            near &= high[:, axis, None] >= self._low[:, axis]
        noises = self.terms[self._noises]
        centres = noises["centre"][:, ::2]
        farthest = np.maximum(high[:, None, ::2] - centres, centres - low[:, None, ::2])
        near[:, self._noises] &= np.hypot(farthest[..., 0], farthest[..., 1]) > noises["extent"][:, 0]
        return near

    def bounds(self, points: Floats, chosen: Mask, slack: ArrayLike = 0.0) -> Floats:
        """The least and the greatest value of the `chosen` terms within `slack` metres of each point.

        Points come in N groups, N x M x 3, and each group has its own terms and slack.
        """
        from vkcity.world.terrain.evaluation import bound_groups

        found, slack = np.empty((2, *points.shape[:2])), np.full(len(points), slack, float)
        points = np.array(points, float, order="C")
        bound_groups(self.terms, np.ascontiguousarray(chosen), points, slack, found)
        return found

    def values(self, points: Floats) -> Floats:
        """The solid's values at N x M x 3 points. Far from the surface only the sign is reliable."""
        return self.bounds(points, self.within(points.min(axis=1), points.max(axis=1)))[0]

"""One surface's field, and its values."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats
from vkcity.model.materials import Label
from vkcity.world.terrain.terms import Term, Terms, influence


class Solid:
    """Never changed: an edit makes another."""

    def __init__(self, terms: Terms, instance: int, material: int, label: Label = Label.GROUND) -> None:
        self.terms, self.instance, self.material, self.label = terms, instance, material, label
        self._low, self._high = influence(terms)
        self._noises = np.flatnonzero(terms["kind"] != Term.SHAPE)

    def plus(self, terms: Terms) -> "Solid":
        return Solid(np.concatenate([self.terms, terms]), self.instance, self.material, self.label)

    def within(self, low: Floats, high: Floats, detail: ArrayLike = 0.0) -> NDArray[np.bool_]:
        """For each of N boxes, which terms can move the surface in it and are at least so wide."""
        near = self.terms["detail"] >= np.reshape(detail, (-1, 1))
        for axis in range(3):
            near = (
                near
                & (low[:, axis, None] <= self._high[:, axis])
                & (high[:, axis, None] >= self._low[:, axis])
            )
        noises = self.terms[self._noises]
        farthest = np.maximum(
            high[:, None, ::2] - noises["centre"][:, ::2], noises["centre"][:, ::2] - low[:, None, ::2]
        )
        near[:, self._noises] &= np.hypot(farthest[..., 0], farthest[..., 1]) > noises["extent"][:, 0]
        return near

    def bounds(self, points: Floats, chosen: NDArray[np.bool_], slack: ArrayLike = 0.0) -> Floats:
        """The least and the greatest value of the `chosen` terms within `slack` metres of each point.

        Points come in N groups, N x M x 3, and each group has its own terms and slack.
        """
        from vkcity.world.terrain.evaluation import bound_groups

        found, slack = np.empty((2, *points.shape[:2])), np.full(len(points), slack, float)
        bound_groups(
            self.terms, np.ascontiguousarray(chosen), np.array(points, float, order="C"), slack, found
        )
        return found

    def values(self, points: Floats) -> Floats:
        """At N x M x 3 points. Far from the surface only the sign is true."""
        return self.bounds(points, self.within(points.min(axis=1), points.max(axis=1)))[0]

"""One surface's field, and its values."""

from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.world.materials import Label
from vkcity.world.terrain import noise
from vkcity.world.terrain.terms import FAR, Kind, Terms, axes, influence

Floats = NDArray[np.float64]


class Solid:
    """Never changed: an edit makes another."""

    def __init__(self, terms: Terms, instance: int, paint: int, label: Label = Label.GROUND) -> None:
        self.terms, self.instance, self.paint, self.label = terms, instance, paint, label
        self._low, self._high = influence(terms)
        self._axes, self._noises = axes(terms), np.flatnonzero(terms["kind"] != Kind.SHAPE)

    def plus(self, terms: Terms) -> "Solid":
        return Solid(np.concatenate([self.terms, terms]), self.instance, self.paint, self.label)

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

    def values(
        self, points: Floats, chosen: NDArray[np.bool_], slack: ArrayLike = 0.0
    ) -> tuple[Floats, Floats]:
        """The field of the `chosen` terms at N groups of points, N x M x 3.

        With it comes the most that it differs, for each group, within `slack` metres of a point.
        """
        values, error = np.full(points.shape[:2], -FAR), np.zeros(len(points))
        slack, kinds = np.broadcast_to(slack, len(points)), self.terms["kind"]
        for kind, run in groupby(np.flatnonzero(chosen.any(axis=0)).tolist(), kinds.__getitem__):
            numbers = list(run)
            if kind == Kind.SHAPE:
                error = np.maximum(error, slack)
                for number in numbers:
                    rows = chosen[:, number]
                    values[rows] = self._combine(number, values[rows], points[rows])
                continue
            terms = self.terms[numbers]
            change = noise.slopes(terms) * slack[:, None]
            # An octave that may swing by its whole amplitude within the slack is bounded better unevaluated.
            resolved = chosen[:, numbers] & (change < terms["weight"])
            error += (np.minimum(change, terms["weight"]) * chosen[:, numbers]).sum(axis=1)
            if (wanted := resolved.any(axis=0)).any():
                values += (noise.displacements(terms[wanted], points) * resolved[:, None, wanted]).sum(axis=2)
        return values, error

    def _combine(self, number: int, values: Floats, points: Floats) -> Floats:
        term = self.terms[number]
        offsets = points - term["centre"]
        if term["variant"]:
            depth = -offsets[..., 1]
        else:
            beyond = np.abs(offsets @ self._axes[number].T) - term["extent"]
            outside = np.maximum(beyond, 0)
            inside = np.minimum(np.maximum(np.maximum(beyond[..., 0], beyond[..., 1]), beyond[..., 2]), 0)
            depth = term["radius"] - np.sqrt(np.einsum("...i,...i", outside, outside)) - inside
        sign, blend = term["weight"], term["blend"]
        overlap = np.maximum(blend - np.abs(sign * values - depth), 0)
        return sign * (np.maximum(sign * values, depth) + overlap * overlap / (4 * blend))

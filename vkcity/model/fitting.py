"""Sparse least squares with soft bounds, by active sets and reweighting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask

RELEASING = 0.6  # Bounds are let go only in this share of the rounds, so that the last ones cannot cycle.
ANCHOR = 1e-9  # Holds a value that no term mentions.


class Terms(NamedTuple):
    """R weighted sums of K values. Each costs its weight times the square of its distance from its bounds.

    Fields after the first two have an entry for each sum, or are one number for all.
    """

    columns: Indices  # R x K: which values,
    factors: Floats  # and how much of each.
    low: ArrayLike
    high: ArrayLike
    weight: ArrayLike
    moves: Mask | bool = True  # R x K: false for a value that the sum follows, but cannot push.
    # Past this distance the cost grows linearly (Huber 1964), so most such sums stay on their bounds.
    linear_from: float = np.inf

    def sums(self, values: Floats) -> Floats:
        return (values[self.columns] * self.factors).sum(axis=1)


def fit(
    terms: Sequence[Terms], start: Floats, rounds: int, free: Mask | None = None, tolerance: float = np.inf
) -> Floats:
    """The values of least cost, as nearly as this many sparse solves come to them from `start`.

    Those that are not `free` stay as they are. Up to as many rounds again follow, for as long as the last
    one broke a bound that it had ignored, at a cost of more than `tolerance`.
    """
    from scipy import sparse  # For start-up: it takes 0.2 s, and most worlds fit nothing.
    from scipy.sparse.linalg import splu

    def matrix(factors: list[Floats]) -> sparse.csr_array:
        sizes = np.concatenate([np.full(len(term.columns), term.columns.shape[1]) for term in terms])
        columns = np.concatenate([term.columns.ravel() for term in terms])
        entries = np.concatenate([each.ravel() for each in factors]), columns, np.append(0, sizes.cumsum())
        return sparse.csr_array(entries, (len(sizes), len(start)))

    def joined(field: str) -> Floats:
        return np.concatenate([np.full(len(term.columns), getattr(term, field), float) for term in terms])

    free = np.ones(len(start), bool) if free is None else free
    sums, pushes = matrix([t.factors for t in terms]), matrix([t.factors * t.moves for t in terms])[:, free]
    used = np.flatnonzero(abs(pushes).sum(axis=1))
    sums, pushes, values, side = sums[used], pushes[used], start.copy(), np.zeros(len(used))
    low, high, weight, linear_from = (
        joined(field)[used] for field in ("low", "high", "weight", "linear_from")
    )
    anchors = ANCHOR * sparse.eye_array(free.sum())
    for number in range(2 * rounds):
        found = sums @ values
        excess = found - found.clip(low, high)
        if number >= rounds and (weight * excess**2)[(side == 0) & (low != high)].max(initial=0) <= tolerance:
            break
        side = np.sign(excess) if number < RELEASING * rounds else np.where(side, side, np.sign(excess))
        rows = np.flatnonzero((low == high) | (side != 0))
        active = pushes[rows]
        pulls = active.T @ sparse.diags_array((weight / np.maximum(np.abs(excess) / linear_from, 1))[rows])
        # The matrix is positive definite, since what a sum only follows is held still for the round.
        normal = (pulls @ active + anchors).tocsc()
        solver = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        values[free] += solver.solve(pulls @ (np.where(side < 0, low, high) - found)[rows])
    return values

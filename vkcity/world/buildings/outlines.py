"""Ground plans, N x K x 2, in a lot's own frame: x along the street and +z towards it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Mask

Outlines = Floats
Metres = float | Floats  # One value for all lots, or one for each.

BACK, RIGHT, FRONT, LEFT = range(4)  # A rectangle's edges.


def through(*points: tuple[ArrayLike, ArrayLike]) -> Outlines:
    """Outlines through these (x, z) points, whose coordinates broadcast."""
    coordinates = np.broadcast_arrays(*(np.asarray(value, np.float64) for point in points for value in point))
    return np.stack(coordinates, axis=1).reshape(-1, len(points), 2)


def between(left: ArrayLike, right: ArrayLike, back: ArrayLike, front: ArrayLike) -> Outlines:
    return through((left, back), (right, back), (right, front), (left, front))


def rectangle(width: Metres, depth: Metres, x: Metres = 0.0, z: Metres = 0.0) -> Outlines:
    return between(x - width / 2, x + width / 2, z - depth / 2, z + depth / 2)


def chamfered(width: NDArray, depth: NDArray, cut: ArrayLike) -> Outlines:
    """A rectangle with its corners cut off."""
    x, z = width / 2, depth / 2
    half = through((cut - x, -z), (x - cut, -z), (x, cut - z), (x, z - cut))
    return np.concatenate([half, -half], axis=1)


def notched(width: NDArray, depth: NDArray, cut: ArrayLike) -> Outlines:
    """A rectangle with a square taken out of each corner."""
    x, z = width / 2, depth / 2
    right, front = x - cut, z - cut
    half = through((-right, -z), (right, -z), (right, -front), (x, -front), (x, front), (right, front))
    return np.concatenate([half, -half], axis=1)


def circle(radius: NDArray, facets: int) -> Outlines:
    """A regular polygon whose first edge is at the back."""
    angle = (np.arange(facets) - 0.5) * 2 * np.pi / facets
    return radius[:, None, None] * np.stack([np.sin(angle), -np.cos(angle)], axis=1)


def ell(width: NDArray, depth: NDArray, wing: NDArray, on_right: Mask) -> Outlines:
    """An L: a block along the street, and a wing that runs back from one of its ends."""
    x, z = width / 2, depth / 2
    right = through((x - wing, -z), (x, -z), (x, z), (-x, z), (-x, z - wing), (x - wing, z - wing))
    left = through((-x, -z), (wing - x, -z), (wing - x, z - wing), (x, z - wing), (x, z), (-x, z))
    return np.where(on_right[:, None, None], right, left)


def horseshoe(width: NDArray, depth: NDArray, wing: NDArray) -> Outlines:
    """A U: a block at the back, and two wings that reach towards the street."""
    x, z = width / 2, depth / 2
    side, back = x - wing, wing - z  # Of the court.
    return through((-x, -z), (x, -z), (x, z), (side, z), (side, back), (-side, back), (-side, z), (-x, z))


def courtyard(width: NDArray, depth: NDArray, wing: NDArray) -> Outlines:
    """Two rings of four points: a rectangle and its hole."""
    hole = rectangle(width - 2 * wing, depth - 2 * wing)[:, ::-1]
    return np.concatenate([rectangle(width, depth), hole], axis=1)

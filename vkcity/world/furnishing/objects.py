"""The record of one piece of furniture, and the frame that it stands in."""

from enum import IntFlag

import numpy as np
from numpy.typing import ArrayLike, NDArray

MILLIMETRE = 0.001
FULL_TURN = 256
QUARTER_TURN = FULL_TURN // 4
HALF_TURN = FULL_TURN // 2

# Eight words; no field straddles two.
OBJECT = np.dtype([
    ("position", "f4", 3),  # The middle of its box's underside: in the building's frame, y from the floor.
    ("id", "u4"),
    ("size", "u2", 3),  # Millimetres. Its front is its own +Z.
    ("room", "u2"),
    ("kind", "u1"),
    ("turn", "u1"),  # Its own +X points to TURNS[turn].
    ("colours", "u1", 2),  # Indices into the palette.
    ("flags", "u2"),
    ("holder", "u2"),  # The kind of the furniture that it is nested in, at whatever depth, or 0.
])  # fmt: skip

_ANGLES = np.arange(FULL_TURN) * 2 * np.pi / FULL_TURN
# Directions in the plan are complex numbers, x + iz, so that turning is multiplying.
TURNS = np.exp(1j * _ANGLES).round(12)


class Flag(IntFlag):
    """The boxes of two objects overlap only where one is NESTED or TUCKED."""

    NESTED = 1  # Inside its parent's box: a drawer, a book on a shelf.
    TUCKED = 2  # A chair whose seat reaches under a table top.
    ON_WALL = 4
    ON_CEILING = 8
    OPEN = 16


def sizes(objects: NDArray[np.void]) -> NDArray[np.float64]:
    """Width, height and depth in metres."""
    return objects["size"] * MILLIMETRE


def millimetres(metres: ArrayLike) -> NDArray[np.uint16]:
    return np.rint(np.divide(metres, MILLIMETRE)).astype(np.uint16)


def carried(points: NDArray[np.floating], origin: ArrayLike, direction: ArrayLike) -> NDArray[np.float64]:
    """N x 3 points from a local frame to its parent. `direction` is the local +X, as a complex number."""
    plan = (points[:, 0] + 1j * points[:, 2]) * np.asarray(direction)
    turned = np.empty(points.shape)
    turned[:, 0], turned[:, 1], turned[:, 2] = plan.real, points[:, 1], plan.imag
    return turned + np.asarray(origin)


def within(objects: NDArray[np.void], points: NDArray[np.floating]) -> NDArray[np.float64]:
    """One point for each object, from that object's own frame to the building's."""
    return carried(points, objects["position"], TURNS[objects["turn"]])


def joined(parts: list[NDArray[np.void]]) -> NDArray[np.void]:
    """Concatenated OBJECTs. Copying bytes is several times faster than NumPy's copying of records."""
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), OBJECT)

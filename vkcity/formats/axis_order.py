"""Detects a map whose coordinates have the latitude first, from its location and its buildings' corners."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.formats.scenery import Ring

# West, south, east and north of places with no towns, where the Americas and India land when swapped.
UNINHABITED = [
    ("in Antarctica or its seas", (-90, -90, 90, -56)),
    ("in the Arctic Ocean", (-90, 83, 90, 90)),
    ("in the Arctic Ocean", (-5, 71.5, 50, 76.5)),
    ("in the Arctic Ocean", (20, 76.5, 50, 83)),
]
POLAR = 80.0  # Degrees. Nearer the poles, shapes are squashed so flat that any corner may pass as square.
SAMPLE, MOST_CORNERS = 500, 64  # Buildings, and corners of each.
SQUARE = np.sin(np.radians(1.5))  # The cosine of a corner that counts as a right angle.
LEAST_CORNERS, LEAST_SHARE, MAJORITY = 12, 0.2, 4  # For right angles to decide.


def check_axis_order(name: str, rings: Sequence[Ring]) -> None:
    """Refuse outlines in degrees that make far more sense with the latitude first.

    Swapping the axes shears a building unless its walls face due north, so right angles show the true order.
    """
    rings = [ring[:MOST_CORNERS] for ring in rings[:: len(rings) // SAMPLE + 1]]
    first, second = np.median(np.concatenate(rings), axis=0)
    if max(abs(first), abs(second)) > 90:
        return
    walls = [np.diff(ring, axis=0) for ring in rings]
    corners = np.concatenate([np.stack([np.roll(each, 1, axis=0), each]) for each in walls], axis=1)
    scales = np.cos(np.radians([(second, 0), (0, first), (0, 0)]))
    written, swapped, unscaled = (_is_square(corners * scale) for scale in scales)
    place = _uninhabited(first, second)
    if place and not _uninhabited(second, first) and not _is_squarer(written, swapped):
        sign = f"as written, it lies {place}"
    # Shapes that were drawn square in degrees say nothing either way.
    elif abs(first) < POLAR and _is_squarer(swapped, written | unscaled):
        sign = "its buildings have right angles only the other way round"
    else:
        return
    raise InputError(
        f"{name} seems to have the latitude first, as in ({first:.8g}, {second:.8g}): {sign}. The "
        'longitude must come first. Swap them or, if they are right, set city.crs to "EPSG:4326".'
    )


def _uninhabited(longitude: float, latitude: float) -> str | None:
    for place, (west, south, east, north) in UNINHABITED:
        if west <= longitude <= east and south <= latitude <= north:
            return place
    return None


def _is_square(corners: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which corners are right angles. `corners` is 2 x N x 2: the wall before each, and the one after."""
    return np.abs((corners[0] * corners[1]).sum(axis=1)) < SQUARE * np.linalg.norm(corners, axis=2).prod(0)


def _is_squarer(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> bool:
    least = max(LEAST_CORNERS, LEAST_SHARE * len(one), MAJORITY * (other & ~one).sum())
    return bool((one & ~other).sum() >= least)

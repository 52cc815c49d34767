"""Turns a path into the line that someone walks: keeping right, and going round those who stand near it."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from vkcity.arrays import Floats, Mask
from vkcity.model.plane import Points
from vkcity.model.polygons import spread
from vkcity.util.compiled import exact_kernel, whole

SHIFT = 0.11  # Metres. A line is moved aside by whole numbers of these,
USUAL, WIDEST = 2, 5  # by so many to the right where it can, and by at most so many.
KEEPING_RIGHT = SHIFT * USUAL
PITCH = 0.4  # Metres between the points that are moved.
BERTH, BERTH_AHEAD = 0.5, 0.85  # Metres kept from someone who stands, and for how far before and after them.
STRAIGHT = 0.035  # Bends smaller than this are left out.
SHIFTS = SHIFT * np.arange(-WIDEST, WIDEST + 1)


def lanes(
    way: Sequence[complex], are_free: Callable[[Points], Mask], standing: Points
) -> tuple[list[complex], list[complex]]:
    """The lines there and back. They separate wherever there is room, and end where the path does."""
    corners = np.array(way)
    legs = np.diff(corners)
    leg, number = spread(counts := np.ceil(np.abs(legs) / PITCH).astype(np.intp))
    if len(leg) < 3:
        return list(way), list(way[::-1])
    points = np.append(corners[leg] + legs[leg] * number / counts[leg], corners[-1])
    ahead = np.exp(1j * np.angle(np.gradient(points)))
    free = are_free(points[:, None] + 1j * ahead[:, None] * SHIFTS)
    free[[0, -1]] = False
    others = standing[np.abs(standing[:, None] - corners[[0, -1]]).min(axis=1) > BERTH / 2]
    _aside(free, (others - points[:, None]) / ahead[:, None], shifts := np.zeros((3, 2, len(points) + 2)))
    there, back = points + 1j * ahead * shifts[2, :, 1:-1] * [[1], [-1]]
    return _straightened(there), _straightened(back[::-1])


@exact_kernel
def _aside(free: Mask, seen: Points, shifts: Floats) -> None:
    """Find how far right to go at each point, there and back. `seen` is where it sees each standing person.

    `shifts` gets the free metres to each side, the best shifts and those smoothed, with a 0 at each end.
    """
    room, best, smooth = shifts[0], shifts[1], shifts[2]
    for way in range(2):
        for point in range(len(free)):
            steps = whole(0)
            while steps < WIDEST and free[point, WIDEST + (1 - 2 * way) * (steps + 1)]:
                steps += 1
            room[way, point + 1] = SHIFT * steps
    for way in range(2):
        for at in range(1, len(free) + 1):
            right = min(room[way, at - 1], room[way, at], room[way, at + 1])
            left = min(room[1 - way, at - 1], room[1 - way, at], room[1 - way, at + 1])
            least = np.inf
            for step in range(-WIDEST, WIDEST + 1):
                option, brushing = min(max(SHIFT * step, -left), right), 0.0
                for other in seen[at - 1]:
                    if abs(other.real) < BERTH_AHEAD:
                        brushing += max(BERTH - abs(option - (1 - 2 * way) * other.imag), 0.0)
                cost = brushing + SHIFT * abs(option - KEEPING_RIGHT)
                if cost < least:
                    least, best[way, at] = cost, option
        for at in range(1, len(free) + 1):
            smooth[way, at] = (best[way, at - 1] + best[way, at] + best[way, at + 1]) / 3


def _straightened(points: Points) -> list[complex]:
    line = shapely.simplify(shapely.linestrings(points.real, points.imag), STRAIGHT, preserve_topology=False)
    return (shapely.get_coordinates(line) @ (1, 1j)).tolist()

"""Turns a path into the line that someone walks: keeping right, and going round those who stand near it."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from vkcity.arrays import Floats, Mask
from vkcity.model.plane import Points
from vkcity.model.polygons import spread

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
    left, right = (_room(side) for side in (free[:, WIDEST - 1 :: -1], free[:, WIDEST + 1 :]))
    others = standing[np.abs(standing[:, None] - corners[[0, -1]]).min(axis=1) > BERTH / 2]
    seen = (others - points[:, None]) / ahead[:, None]
    beside = np.where(np.abs(seen.real) < BERTH_AHEAD, seen.imag, np.inf)
    there = points + 1j * ahead * _aside(left, right, beside)
    back = points - 1j * ahead * _aside(right, left, -beside)
    return _straightened(there), _straightened(back[::-1])


def _room(free: Mask) -> Floats:
    """The free metres to one side of each point: the least of its own and its two neighbours'."""
    own = SHIFT * np.logical_and.accumulate(free, axis=1).sum(axis=1)
    return np.minimum(own, np.minimum(np.roll(own, 1), np.roll(own, -1)))


def _aside(left: Floats, right: Floats, beside: Floats) -> Floats:
    """How far right to go at each point. `beside` is how far right of it each standing person is."""
    options = np.clip(SHIFTS, -left[:, None], right[:, None])
    near = beside[:, (np.abs(beside) < BERTH + SHIFTS[-1]).any(axis=0)]
    brushing = np.maximum(BERTH - np.abs(options[:, :, None] - near[:, None]), 0).sum(axis=2)
    best = (brushing + SHIFT * np.abs(options - KEEPING_RIGHT)).argmin(axis=1)
    return np.convolve(options[np.arange(len(best)), best], np.full(3, 1 / 3), "same")


def _straightened(points: Points) -> list[complex]:
    line = shapely.simplify(shapely.linestrings(points.real, points.imag), STRAIGHT, preserve_topology=False)
    return (shapely.get_coordinates(line) @ (1, 1j)).tolist()

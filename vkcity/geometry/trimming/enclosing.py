"""The smallest polygon of at most N sides round a convex hull and inside the unit square.

Each side lies on a line that touches the hull, and the area is a sum over pairs of neighbouring sides. So the
best choice among given lines is a cheapest cycle, which dynamic programming finds exactly.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.geometry.trimming.hulls import Polygon, convex_hull
from vkcity.geometry.trimming.lines import SAME_ANGLE, Angles, SupportingLines

ALWAYS_FITS = 4  # Vertices: the bounding rectangle always fits.
# Lines at even angles, tried beside the hull's edges. A multiple of four, to be parallel to the tile's sides.
EVEN_LINES = 64
EVEN_LINES_FOR_TRIANGLES = 360  # Few triangles fit, and a coarse search would miss some that do.
NUDGES = np.linspace(-1, 1, 9)  # The changes of angle that refining tries for each side, in steps.
REFINING_STEPS = math.tau / EVEN_LINES / 4.0 ** np.arange(3)
SAME_PLACE = 1e-9  # Corners no farther apart than this differ only by rounding.


class NoFitError(InputError):
    """No polygon with so few vertices covers the sprite and stays inside its tile."""

    def __init__(self, vertices: int) -> None:
        super().__init__(
            f"No polygon of {vertices} vertices covers the sprite and stays inside its tile. "
            f"The fewest that do is {ALWAYS_FITS}."
        )
        self.smallest = ALWAYS_FITS


def enclose(hull: Polygon, vertices: int) -> Polygon:
    if len(hull) <= vertices:
        return hull
    lines = SupportingLines(hull)
    even = np.linspace(0, math.tau, EVEN_LINES if vertices > 3 else EVEN_LINES_FOR_TRIANGLES, endpoint=False)
    angles = np.concatenate([lines.along_edges(), lines.through_tile_corners(), even])
    sides = _refined(lines, best_of(lines, angles, vertices))
    distinct = np.diff(sides, append=sides[0] + math.tau) >= SAME_ANGLE
    return _without_repeated_corners(np.clip(lines.corners(sides[distinct]), 0, 1))


def best_of(lines: SupportingLines, angles: Angles, vertices: int) -> Angles:
    """The sides of the smallest polygon that these lines can make. A side may be repeated.

    The costs obey the quadrangle inequality, so the optimum's sides interleave with those of the best polygon
    that has one given side. So it searches from one starting side, and then only between that result's sides.
    """
    angles = np.unique(angles % math.tau)
    count = len(angles)
    twice = np.concatenate([angles, angles + math.tau])
    costs = lines.costs(angles, twice)
    costs = np.block([[costs], [np.full((count, count), np.inf), costs[:, :count]]])
    root = _feasible_side(costs, vertices)
    lap = costs[root : root + count + 1, root : root + count + 1]
    rooted = cheapest_cycle([lap[:1], *[lap] * (vertices - 2), lap[:, -1:]])
    around = twice[root : root + count + 1]
    return _best_among(lines, [around[first : last + 1] for first, last in pairwise([*rooted, count])])


def _feasible_side(costs: NDArray[np.float64], vertices: int) -> int:
    """The index of a line from which `vertices` greedy steps get all the way round the hull."""
    count = len(costs) // 2
    farthest = len(costs) - 1 - np.isfinite(costs)[:, ::-1].argmax(axis=1)
    reached = starts = np.arange(count)
    for _ in range(vertices):
        reached = farthest[reached]
    closes = reached >= starts + count
    if not closes.any():
        raise NoFitError(vertices)
    return int(closes.argmax())


def _best_among(lines: SupportingLines, choices: Sequence[Angles]) -> Angles:
    """The smallest polygon that takes one side from each of these in turn."""
    steps = [lines.costs(*pair) for pair in pairwise([*choices, choices[0] + math.tau])]
    return np.array([angles[chosen] for angles, chosen in zip(choices, cheapest_cycle(steps), strict=True)])


def cheapest_cycle(steps: Sequence[NDArray[np.float64]]) -> list[int]:
    """The cheapest cycle, as a row of each matrix. Each holds the costs from its rows to the next one's."""
    totals = [steps[0]]  # From each start, to each row of the next matrix.
    for step in steps[1:-1]:
        totals.append((totals[-1][:, :, None] + step).min(axis=1))
    start = int((totals[-1] + steps[-1].T).min(axis=1).argmin())
    path = [start]
    for total, step in zip(totals[::-1], steps[:0:-1], strict=True):
        path.append(int((total[start] + step[:, path[-1]]).argmin()))
    return [start, *path[:0:-1]]


def _refined(lines: SupportingLines, sides: Angles) -> Angles:
    """Refine the sides by ever smaller rotations. Zero is among them, so the area never grows."""
    for step in REFINING_STEPS:
        sides = _best_among(lines, list(sides[:, None] + NUDGES * step))
    return sides


def _without_repeated_corners(polygon: Polygon) -> Polygon:
    """Drop the repeated corners that arise where several sides meet in one corner of the hull."""
    apart = np.abs(polygon - np.roll(polygon, 1, axis=0)).max(axis=1) > SAME_PLACE
    return convex_hull(polygon[apart])

"""Rectangles in a building's frame, and the largest ones that fit in a polygon.

A rectangle is (x0, z0, x1, z1), so `rect[axis]` and `rect[axis + 2]` are its range along an axis, and those
numbers, 0 to 3, also name its sides.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.model.polygons import spread

Point = tuple[float, float]
Rect = tuple[float, float, float, float]

DECIMALS = 6  # Coordinates are rounded to a micrometre, so that lines meant to be one are one.
TINY = 1e-4
SLANT_STEP = 0.5  # How finely a rectangle's side is placed against a slanting wall.
MOST_STEPS = 48
MOST_LINES = 400  # Along an axis, of the grid on which rectangles are sought.


def span(axis: int, a0: float, a1: float, b0: float, b1: float) -> Rect:
    """From a0 to a1 along the axis and from b0 to b1 across it, each pair in either order."""
    if a0 > a1:
        a0, a1 = a1, a0
    if b0 > b1:
        b0, b1 = b1, b0
    return (b0, a0, b1, a1) if axis else (a0, b0, a1, b1)


def grown(rect: Rect, by: float) -> Rect:
    return rect[0] - by, rect[1] - by, rect[2] + by, rect[3] + by


def area(rect: Rect) -> float:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def narrowness(rect: Rect) -> float:
    """The length of the shorter side."""
    return min(rect[2] - rect[0], rect[3] - rect[1])


def overlap(a: Rect, b: Rect) -> bool:
    """Whether they share more than a line."""
    return a[0] + TINY < b[2] and b[0] + TINY < a[2] and a[1] + TINY < b[3] and b[1] + TINY < a[3]


def holds(outer: Rect, inner: Rect) -> bool:
    x0, z0, x1, z1 = grown(outer, TINY)
    return x0 <= inner[0] and z0 <= inner[1] and inner[2] <= x1 and inner[3] <= z1


def middle(rect: Rect) -> Point:
    return (rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2


def key(point: Point) -> tuple[int, int]:
    """A hashable key that is equal for points that differ only by rounding: a cell of 0.1 mm."""
    return int(point[0] * 1e4 + 1e9 + 0.125), int(point[1] * 1e4 + 1e9 + 0.125)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def inscribed(edges: Sequence[Sequence[float]], narrowest: float) -> Iterator[Rect]:
    """Disjoint rectangles, best first, inside the polygon with these (x0, z0, x1, z1) edges in any order.

    The score is the area times the root of the shorter side, so a room's body beats its long thin tail.
    """
    ends = np.array(edges)
    slanting = any(edge[0] != edge[2] and edge[1] != edge[3] for edge in edges)
    xs, zs = (_grid_lines(ends[:, axis::2].ravel().tolist(), slanting) for axis in (0, 1))
    free = cells_inside(ends, xs, zs)
    rows, columns = np.arange(1, len(zs))[:, None], np.arange(1, len(xs))
    while free.any():
        # For each cell, the tallest rectangle that ends in it, made as wide as it can be.
        top = np.maximum.accumulate(~free * rows, axis=0)
        run = top * len(xs)
        left = np.maximum.accumulate(~free * columns, axis=1)
        right = np.maximum.accumulate(~free[:, ::-1] * columns, axis=1)[:, ::-1]
        left = np.maximum.accumulate(left * free + run, axis=0) - run
        right = len(columns) - (np.maximum.accumulate(right * free + run, axis=0) - run)
        width, depth = xs[right] - xs[left], zs[rows] - zs[top]
        shorter = np.minimum(width, depth)
        score = (shorter >= narrowest) * width * depth * np.sqrt(shorter)
        best = divmod(int(score.argmax()), len(columns))
        if not score[best]:
            return
        yield float(xs[left[best]]), float(zs[top[best]]), float(xs[right[best]]), float(zs[best[0] + 1])
        free[top[best] : best[0] + 1, left[best] : right[best]] = False


def _grid_lines(corners: list[float], slanting: bool) -> NDArray[np.float64]:
    lines = set(corners)
    if slanting:
        low, high = min(lines), max(lines)
        steps = min(int((high - low) / SLANT_STEP) + 1, MOST_STEPS)
        lines.update(round(low + (high - low) * step / steps, DECIMALS) for step in range(1, steps))
    ordered = np.array(sorted(lines))
    if len(ordered) > MOST_LINES:
        return np.linspace(ordered[0], ordered[-1], MOST_LINES)
    return ordered


def cells_inside(ends: NDArray, xs: NDArray, zs: NDArray) -> NDArray[np.bool_]:
    """A mask of the grid's cells wholly inside a polygon: no edge enters, and an odd number lie left."""
    x0, z0, x1, z1 = ends.T
    low, high = np.minimum(z0, z1), np.maximum(z0, z1)
    first = zs.searchsorted(low + 1e-9, "right") - 1
    edge, step = spread((zs.searchsorted(high - 1e-9) - first).clip(0))
    row = first[edge] + step
    x0, z0, x1, z1, low, high = (each[edge] for each in (x0, z0, x1, z1, low, high))
    slope = (x1 - x0) / np.where(z0 == z1, 1, z1 - z0)
    near, far = (x0 + slope * (zs[row + side].clip(low, high) - z0) for side in (0, 1))
    far = np.where(z0 == z1, x1, far)
    entered = (xs.searchsorted(np.minimum(near, far) + 1e-9, "right") - 1).clip(0)
    passed = xs.searchsorted(np.maximum(near, far) - 1e-9).clip(None, len(xs) - 1)
    middle = (zs[row] + zs[row + 1]) / 2
    crossing = (z0 < middle) != (z1 < middle)
    size = (len(zs) - 1) * len(xs)
    begun, ended, crossed = (
        np.bincount(cell, minlength=size).reshape(-1, len(xs)).cumsum(1)
        for cell in (row * len(xs) + entered, row * len(xs) + passed, (row * len(xs) + passed)[crossing])
    )
    return ((begun == ended) & (crossed % 2 == 1))[:, :-1]

"""Geometry on the ground. A point is the complex number x + iz, so `1j * heading` points to the right.

Quads are convex and wind as `Polygons` outlines do: their inside is to the right of each side.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Seeds
from vkcity.util.hashing import derive

Points = NDArray[np.complex128]


def unit(vectors: Points) -> Points:
    return vectors / np.abs(vectors)


def dot(a: Points, b: Points) -> Floats:
    return a.real * b.real + a.imag * b.imag


def cross(a: Points, b: Points) -> Floats:
    """How far `b` reaches to the right of a unit `a`."""
    return a.real * b.imag - a.imag * b.real


def lerp(start: NDArray, end: NDArray, fraction: ArrayLike) -> NDArray:
    return start + (end - start) * np.asarray(fraction)


def part_way(ends: NDArray, fraction: ArrayLike) -> NDArray:
    """The value this far from the first to the second of each of N x 2."""
    return lerp(ends[:, 0], ends[:, 1], fraction)


def meet(point: Points, heading: Points, other_point: Points, other_heading: Points) -> Points:
    """Where two lines cross."""
    return point + heading * cross(other_point - point, other_heading) / cross(heading, other_heading)


def sides(quads: Points) -> Points:
    """Side k runs from corner k to the next."""
    return np.roll(quads, -1, axis=-1) - quads


def inset(quads: Points, distances: ArrayLike) -> Points:
    """The quads with each side moved inwards."""
    headings = unit(sides(quads))
    moved = quads + 1j * headings * np.asarray(distances)
    return meet(moved, headings, np.roll(moved, 1, axis=-1), np.roll(headings, 1, axis=-1))


def clearance(quads: Points, points: Points) -> Floats:
    """How far each point is inside each side of its own quad."""
    return cross(unit(sides(quads)), points[:, None] - quads)


def within(quads: Points, u: ArrayLike, v: ArrayLike) -> Points:
    """The point of each quad that is the fraction u along its first side and v away from it."""
    return lerp(lerp(quads[:, 0], quads[:, 1], u), lerp(quads[:, 3], quads[:, 2], u), v)


def corner_weights(triangles: Points, points: Points) -> Floats:
    """The 3 x N barycentric coordinates of each point in its own triangle. Inside, none is negative."""
    a, b, c = (triangles - points[:, None]).T
    weights = np.array([cross(b, c), cross(c, a), cross(a, b)])
    return weights / weights.sum(axis=0)


def pairs(points: ArrayLike) -> Floats:
    """The points as (x, z) along a last axis."""
    points = np.asarray(points)
    return np.stack([points.real, points.imag], axis=-1)


def seeds_at(points: Points, seed: ArrayLike, *keys: ArrayLike | str) -> Seeds:
    """A seed for each point, from its place to the nearest metre, so that no other point changes it."""
    return derive(seed, *keys, *np.round(pairs(points)).astype(np.int64).T)


def from_pairs(coordinates: NDArray) -> Points:
    return coordinates[..., 0] + 1j * coordinates[..., 1]


def lift(points: ArrayLike, height: ArrayLike) -> Floats:
    """The points as (x, y, z) along a last axis, at this height."""
    points = np.asarray(points)
    return np.stack(np.broadcast_arrays(points.real, np.asarray(height), points.imag), axis=-1)

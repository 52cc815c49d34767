"""Checks a caller's rays and spheres, and turns them into PROBE records."""

import math
import reprlib
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.query.records import PROBE

FARTHEST = 1e12  # Metres. It stands for infinity, which the search keeps for misses.


def one_ray(origin: ArrayLike, direction: ArrayLike, reach: float) -> NDArray[np.void]:
    """As `rays`, for a single ray, in a fifth of the time."""
    start, way = _three(origin, "origin"), _three(direction, "direction")
    longest = max(map(abs, way))  # Dividing by this first, no length overflows or underflows.
    if not longest:
        raise InputError("A ray's direction must not be zero.")
    x, y, z = way[0] / longest, way[1] / longest, way[2] / longest
    length = math.hypot(x, y, z)
    return np.array((*start, x / length, y / length, z / length, _length(reach, "reach"))).view(PROBE)


def rays(origins: ArrayLike, directions: ArrayLike, reach: float) -> NDArray[np.void]:
    starts, ways = _many(origins, "origins"), _many(directions, "directions")
    if len(starts) != len(ways) and 1 not in (len(starts), len(ways)):
        raise InputError(f"There are {len(starts)} origins and {len(ways)} directions. Give as many, or one.")
    x, y, z = abs(ways.T)
    longest = np.maximum(np.maximum(x, y), z)
    if not longest.all():
        raise InputError(f"A ray's direction must not be zero, as number {longest.argmin()} is.")
    ways = ways / longest[:, None]
    ways /= np.sqrt(np.einsum("ij,ij->i", ways, ways))[:, None]
    return spread(np.broadcast_arrays(starts, ways)[0], ways, _length(reach, "reach"))


def one_sphere(centre: ArrayLike, radius: float) -> NDArray[np.void]:
    return spread(np.array([_three(centre, "centre")]), 0, _length(radius, "radius"))


def spread(origins: NDArray[np.float64], directions: ArrayLike, reach: float) -> NDArray[np.void]:
    """PROBE records, with no checks. Directions have unit length, or are zero for spheres."""
    probes = np.empty(len(origins), PROBE)
    probes["origin"], probes["direction"], probes["reach"] = origins, directions, reach
    return probes


def places(x: ArrayLike, z: ArrayLike) -> tuple[NDArray[np.float64], ...]:
    """The two as arrays of one shape."""
    with suppress(ValueError):
        both = np.broadcast_arrays(numbers(x), numbers(z))
        if all((np.abs(each) <= FARTHEST).all() for each in both):
            return tuple(both)
    given = f"{reprlib.repr(x)} and {reprlib.repr(z)}"
    raise InputError(f"x and z must be finite numbers, or arrays of them that broadcast, not {given}.")


def numbers(value: ArrayLike) -> NDArray[np.float64]:
    """The value as floats. Anything else becomes one NaN, which then fails the caller's checks."""
    try:
        return np.asarray(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(math.nan)


def _three(value: ArrayLike, name: str) -> list[float]:
    array = numbers(value)
    if array.shape != (3,) or not all(map(math.isfinite, three := array.tolist())):
        raise InputError(f"The {name} must be three finite numbers, not {reprlib.repr(value)}.")
    return three


def _many(value: ArrayLike, name: str) -> NDArray[np.float64]:
    array = numbers(value)
    if array.ndim not in (1, 2) or array.shape[-1] != 3:
        raise InputError(f"The {name} must be N x 3 numbers, or 3 for all rays, not {reprlib.repr(value)}.")
    array = array.reshape(-1, 3)
    if not (finite := np.isfinite(array)).all():
        number = finite.all(axis=1).argmin()
        raise InputError(f"The {name} must be finite, but number {number} is {array[number].tolist()}.")
    return array


def _length(value: float, name: str) -> float:
    array = numbers(value)
    if array.ndim or not (metres := float(array)) >= 0:
        raise InputError(f"The {name} must be zero or more metres, not {reprlib.repr(value)}.")
    return min(metres, FARTHEST)

"""Checks a caller's volume, and turns it into what the kernels read: float32, with the level at zero."""

import math
import numbers
from concurrent.futures import Executor, wait
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.util.threads import cores

SPACING_RANGE = (1e-30, 1e30)  # So that positions neither vanish nor overflow in float32.
SMALLEST_SAMPLE = 2.0**-100  # Of the median, after rescaling. Smaller ones keep their sign.
CACHED_SAMPLES = 1 << 17
COPYING_THREADS = min(cores(), 8)  # One core cannot fill the memory bus, or feed a GPU.


def checked_volume(volume: ArrayLike) -> NDArray:
    try:
        array = np.asanyarray(volume)
    except (ValueError, TypeError) as error:
        raise InputError(f"The volume must be a 3D array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"The volume must hold real numbers or booleans, not {array.dtype}.")
    if array.ndim != 3:
        raise InputError(f"The volume must have 3 axes, not the shape {array.shape}.")
    if (shortest := min(array.shape)) < 2:
        raise InputError(
            f"Axis {array.shape.index(shortest)} of the volume has length {shortest} (its shape is "
            f"{array.shape}), and marching cubes needs at least 2 samples along each axis."
        )
    return array


def checked_level(level: Any) -> float:
    if isinstance(level, np.ndarray | np.generic) and level.ndim == 0:
        level = level.item()
    if not isinstance(level, numbers.Real) or not math.isfinite(level):
        raise InputError(f"The level must be a finite number, not {level!r}.")
    return float(level)


def checked_spacing(spacing: Any) -> NDArray[np.float64]:
    low, high = SPACING_RANGE
    try:
        steps = np.broadcast_to(np.asarray(spacing, np.float64), 3)
    except (ValueError, TypeError):
        steps = np.zeros(3)
    if not ((steps >= low) & (steps <= high)).all():
        raise InputError(f"The spacing must be 3 positive numbers, from {low} to {high}, not {spacing!r}.")
    return steps


def write_samples(block: NDArray, level: float, out: NDArray[np.float32], copiers: Executor) -> None:
    """Write `block - level` as float32, positive exactly where NumPy finds `block > level`.

    It subtracts in the block's own precision, before rounding, so a large offset loses no accuracy.
    """
    values = np.ma.getdata(block)
    # Pieces keep whole rows of both arrays. Those that must be transposed are small enough for the cache.
    fastest, pieces = np.abs(values.strides).argmin(), -(-values.size // CACHED_SAMPLES)
    axis, pieces = int(fastest == 0), min(pieces, COPYING_THREADS) if fastest == 2 else pieces
    parts = zip(*(np.array_split(array, pieces, axis) for array in (values, out)), strict=True)
    jobs = [copiers.submit(_subtract, part, level, to, gather=fastest != 2) for part, to in parts]
    wait(jobs)
    try:
        for job in jobs:
            job.result()
    except FloatingPointError:
        out[:] = _rescaled(values, level)
    if np.ma.is_masked(block):
        out[np.ma.getmaskarray(block)] = np.nan


def _subtract(values: NDArray, level: float, out: NDArray[np.float32], gather: bool) -> None:
    values = values.copy("K") if gather else values
    with np.errstate(over="raise", under="raise", invalid="ignore"):
        is_exact = values.dtype.kind == "f" or (abs(level) < 2**24 and float(np.float32(level)) == level)
        precision = np.promote_types(values.dtype, np.float32 if is_exact else np.float64)
        np.subtract(values, level, out=out, dtype=precision, casting="same_kind")


def _rescaled(values: NDArray, level: float) -> NDArray:
    """`values - level`, scaled into float32's range. The surface does not depend on the scale."""
    with np.errstate(all="ignore"):
        offsets = np.subtract(values, level, dtype=np.promote_types(values.dtype, np.float64))
        sizes = np.abs(offsets)
        _, exponent = np.frexp(np.median(sizes[np.isfinite(sizes) & (sizes > 0)]))
        return np.sign(offsets) * np.clip(np.ldexp(sizes, -exponent), SMALLEST_SAMPLE, 1 / SMALLEST_SAMPLE)

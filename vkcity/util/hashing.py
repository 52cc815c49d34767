"""Integer hashes: every part of the world derives its seed from its parent's.

Nothing depends on the order in which parts are made. `shaders/common/hash.glsl` is the same hash.
"""

import zlib
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats

GOLDEN_RATIO = 0x9E3779B9
MULTIPLIERS = 0x7FEB352D, 0x846CA68B
WORD = 0xFFFFFFFF


def scramble(bits: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """A bijection on 32 bits, with the multipliers of Chris Wellons' lowbias32."""
    bits = np.bitwise_xor(bits, bits >> 16)
    bits *= MULTIPLIERS[0]
    bits ^= bits >> 15
    bits *= MULTIPLIERS[1]
    bits ^= bits >> 16
    return bits.astype(np.uint32, copy=False)


def _scramble_one(bits: int) -> int:
    bits = (bits ^ bits >> 16) * MULTIPLIERS[0] & WORD
    bits = (bits ^ bits >> 15) * MULTIPLIERS[1] & WORD
    return bits ^ bits >> 16


def derive(*keys: ArrayLike | str) -> NDArray[np.uint32]:
    """Hash integers, integer arrays and names together, broadcasting: `derive(block_id, "lot", index)`."""
    state: Any = 0  # A Python integer until the first array, for NumPy is slow with single numbers.
    for key in keys:
        bits = state ^ _bits(key)
        if isinstance(bits, int):
            state = _scramble_one(bits + GOLDEN_RATIO & WORD)
        else:
            bits += GOLDEN_RATIO
            state = scramble(bits)
    return cast("NDArray[np.uint32]", np.uint32(state)) if isinstance(state, int) else state


def _bits(key: ArrayLike | str) -> int | NDArray[np.uint32]:
    if isinstance(key, str):
        return zlib.crc32(key.encode())
    if isinstance(key, int | np.integer):
        return int(key) & WORD
    bits = np.asarray(key).astype(np.uint32, copy=False)
    return bits if bits.ndim else int(bits)


def uniform(seed: ArrayLike, name: str, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> Floats:
    """For each seed, a uniform number in [low, high). Different names give independent numbers."""
    return np.add(low, derive(seed, name) / 2.0**32 * np.subtract(high, low))


def choose(seed: ArrayLike, name: str, options: ArrayLike, weights: ArrayLike | None = None) -> NDArray:
    """For each seed, one of the options."""
    options = np.asarray(options)
    bounds = np.cumsum(np.ones(len(options)) if weights is None else weights)
    return options[np.searchsorted(bounds, uniform(seed, name) * bounds[-1], side="right")]


def hash_cell(x: ArrayLike, y: ArrayLike, seed: ArrayLike) -> NDArray[np.uint32]:
    """A quick hash of a grid cell. This, `random` and `value_noise` match `common/hash.glsl`."""
    x, y = (np.atleast_1d(value).astype(np.int64).astype(np.uint32) for value in (x, y))
    bits = x * np.uint32(0x8DA6B343) + y * np.uint32(0xD8163841) + np.asarray(seed, np.uint32)
    bits = (bits ^ bits >> 15) * np.uint32(MULTIPLIERS[1])
    return (bits ^ bits >> 16).astype(np.uint32)


def random(bits: NDArray[np.uint32], byte: int) -> Floats:
    return (bits >> 8 * byte & 255) / 255


def value_noise(x: Floats, y: Floats, seed: int) -> Floats:
    (column, u), (row, v) = np.divmod(x, 1), np.divmod(y, 1)
    u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
    a, b, c, d = (random(hash_cell(column + i, row + j, seed), 3) for j in (0, 1) for i in (0, 1))
    return (a + (b - a) * u) * (1 - v) + (c + (d - c) * u) * v


def fold_seed(seed: int) -> int:
    """The seed in 32 bits. Others are hashed, not truncated, so that they do not repeat the small ones."""
    return seed if 0 <= seed < 1 << 32 else int(derive("seed", hex(seed)))

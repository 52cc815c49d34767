"""Integer hashes: every part of the world derives its seed from its parent's.

Nothing depends on the order in which parts are made. `shaders/common/hash.glsl` is the same hash.
"""

import zlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

GOLDEN_RATIO = 0x9E3779B9


def scramble(bits: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """A bijection on 32 bits, with the multipliers of Chris Wellons' lowbias32."""
    bits = (bits ^ (bits >> 16)) * np.uint32(0x7FEB352D)
    bits = (bits ^ (bits >> 15)) * np.uint32(0x846CA68B)
    return (bits ^ (bits >> 16)).astype(np.uint32, copy=False)


def derive(*keys: ArrayLike | str) -> NDArray[np.uint32]:
    """Hash integers, integer arrays and names together, broadcasting: `derive(block_id, "lot", index)`."""
    state = np.zeros((), np.uint32)
    with np.errstate(over="ignore"):
        for key in keys:
            bits = np.asarray(zlib.crc32(key.encode()) if isinstance(key, str) else key).astype(np.uint32)
            state = scramble((state ^ bits) + np.uint32(GOLDEN_RATIO))
    return state


def uniform(seed: ArrayLike, name: str, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> NDArray[np.float64]:
    """For each seed, the number in [low, high) that goes by this name."""
    return np.add(low, derive(seed, name) / 2.0**32 * np.subtract(high, low))


def choose(seed: ArrayLike, name: str, options: ArrayLike, weights: ArrayLike | None = None) -> NDArray:
    """For each seed, one of the options."""
    options = np.asarray(options)
    bounds = np.cumsum(np.ones(len(options)) if weights is None else weights)
    return options[np.searchsorted(bounds, uniform(seed, name) * bounds[-1], side="right")]

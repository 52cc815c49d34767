"""The sRGB transfer curve."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


@cache
def srgb_curve() -> NDArray[np.float32]:
    """The linear value of each sRGB byte."""
    srgb = np.arange(256) / 255
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).astype(np.float32)


def srgb_bytes(linear: ArrayLike) -> NDArray[np.uint8]:
    """The sRGB byte of each linear value from 0 to 1."""
    linear = np.clip(linear, 0, 1)
    srgb = np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.rint(srgb * 255).astype(np.uint8)

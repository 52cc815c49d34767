"""The window grid of a wall."""

import numpy as np
from numpy.typing import NDArray

from vkcity.model.materials import Pattern
from vkcity.util.hashing import uniform

MASONRY_BAY = (2.4, 3.8)  # The narrowest and the widest, in metres.
CURTAIN_BAY = (1.6, 3.0)
LEAST_SHARE = 0.75  # Of a width that a style asks for.


def count_bays(lengths: NDArray, facade: NDArray, seed: NDArray, wanted: NDArray) -> NDArray[np.uint16]:
    """How many equal bays fill walls of these lengths in metres. Walls with one seed get similar bays.

    `wanted` is a bay's width in metres, or 0 to leave it to the facade and the seed.
    """
    curtain = facade == Pattern.CURTAIN
    narrowest = np.where(curtain, CURTAIN_BAY[0], MASONRY_BAY[0])
    widest = np.where(curtain, CURTAIN_BAY[1], MASONRY_BAY[1])
    preferred = narrowest + (widest - narrowest) * uniform(seed, "bay", 0.2, 0.7)
    if wanted.any():
        narrowest = np.where(wanted, np.clip(LEAST_SHARE * wanted, CURTAIN_BAY[0], MASONRY_BAY[0]), narrowest)
        preferred, widest = np.where(wanted, wanted, preferred), np.where(wanted, 2 * wanted, widest)
    lengths = np.round(lengths, 6)  # Opposite walls agree whatever the rounding of their ends.
    bays = np.maximum(np.round(lengths / preferred), np.ceil(lengths / widest))
    return np.minimum(bays, np.floor(lengths / narrowest)).astype(np.uint16)

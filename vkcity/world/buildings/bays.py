"""The window grid of a wall."""

import numpy as np
from numpy.typing import NDArray

from vkcity.model.materials import Pattern
from vkcity.util.hashing import uniform

MASONRY_BAY = (2.4, 3.8)  # The narrowest and the widest, in metres.
CURTAIN_BAY = (1.6, 3.0)


def count_bays(lengths: NDArray, facade: NDArray, seed: NDArray) -> NDArray[np.uint16]:
    """How many equal bays fill walls of these lengths in metres. Walls with one seed get similar bays."""
    curtain = facade == Pattern.CURTAIN
    narrowest = np.where(curtain, CURTAIN_BAY[0], MASONRY_BAY[0])
    widest = np.where(curtain, CURTAIN_BAY[1], MASONRY_BAY[1])
    preferred = narrowest + (widest - narrowest) * uniform(seed, "bay", 0.2, 0.7)
    lengths = np.round(lengths, 6)  # Opposite walls agree whatever the rounding of their ends.
    bays = np.maximum(np.round(lengths / preferred), np.ceil(lengths / widest))
    return np.minimum(bays, np.floor(lengths / narrowest)).astype(np.uint16)

"""Names for the kinds of array that every layer passes round, and what many do with them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Records = NDArray[np.void]
Seeds = NDArray[np.uint32]
Geometries = NDArray[np.object_]  # Of shapely's.


def normalised(vectors: ArrayLike) -> Floats:
    """Along the last axis."""
    vectors = np.asarray(vectors, np.float64)
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))

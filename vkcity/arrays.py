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


def unit_or_zero(vectors: NDArray) -> NDArray:
    """As `normalised`, but in their own type, and zero where a vector has no direction."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=(lengths > 0) & (lengths < np.inf))


def normal_matrices(matrices: NDArray) -> NDArray:
    """What turns normals: the inverse transpose up to a positive factor, which a flat scale has too."""
    linear = matrices[..., :3, :3]
    cofactors = np.cross(linear[..., (1, 2, 0), :], linear[..., (2, 0, 1), :])
    is_mirrored = (cofactors[..., 0, :] * linear[..., 0, :]).sum(axis=-1) < 0
    return np.where(is_mirrored[..., None, None], -cofactors, cofactors)

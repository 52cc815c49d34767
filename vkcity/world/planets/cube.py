"""The cube whose six faces are blown out into a sphere."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import normalised

FACE_COUNT = 6
# Points near a face's edge are spread apart, by this much of a cubic, to lie evenly on the sphere.
SPREAD = 0.25
# For each face: where u runs, where v runs, and its outward normal, which is their cross product.
FACES = np.array([
    np.roll([(0, sign, 0), (0, 0, 1), (sign, 0, 0)], axis, axis=1) for axis in range(3) for sign in (1, -1)
], np.float64)  # fmt: skip


def on_sphere(face: ArrayLike, uv: ArrayLike) -> NDArray[np.float64]:
    """The unit vector for each point of a face, whose u and v run from -1 to 1."""
    uv, axes = np.asarray(uv), FACES[np.asarray(face)]
    spread = uv * (1 - SPREAD + SPREAD * uv * uv)
    return normalised(spread[..., :1] * axes[..., 0, :] + spread[..., 1:] * axes[..., 1, :] + axes[..., 2, :])

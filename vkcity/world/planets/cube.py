"""The cube sphere: six square faces projected onto a sphere."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, normalised

FACE_COUNT = 6
# The weight of a cubic term that warps u and v, so that points lie more evenly on the sphere.
SPREAD = 0.25
# For each face: where u runs, where v runs, and its outward normal, which is their cross product.
FACES = np.array([
    np.roll([(0, sign, 0), (0, 0, 1), (sign, 0, 0)], axis, axis=1) for axis in range(3) for sign in (1, -1)
], np.float64)  # fmt: skip


def on_sphere(face: ArrayLike, uv: ArrayLike) -> Floats:
    """The unit vector for each point of a face, whose u and v run from -1 to 1."""
    uv, axes = np.asarray(uv), FACES[np.asarray(face)]
    spread = uv * (1 - SPREAD + SPREAD * uv * uv)
    return normalised(spread[..., :1] * axes[..., 0, :] + spread[..., 1:] * axes[..., 1, :] + axes[..., 2, :])

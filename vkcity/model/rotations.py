"""Rotations, as unit quaternions (x, y, z, w). `shaders/common/rotation.glsl` does the same for drawing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Records
from vkcity.model.plane import Points

IDENTITY = (0, 0, 0, 1)


def facing(headings: ArrayLike) -> Floats:
    """The quaternions of the yaws that point +X along these unit (x, z)."""
    half = np.sqrt(np.ascontiguousarray(headings, np.float64).view(complex)[..., 0].conj())
    rotations = np.zeros((*half.shape, 4))
    rotations[..., 1], rotations[..., 3] = half.imag, half.real
    return rotations


def tilted(yaws: Floats, ahead: ArrayLike, aside: ArrayLike = 0.0) -> Floats:
    """Yaws' quaternions, pitched and rolled onto a plane with these slopes along their own +X and +Z."""
    pitch, roll = np.arctan(ahead) / 2, -np.arctan(np.divide(aside, np.hypot(1, ahead))) / 2
    y, w, sine, cosine = yaws[..., 1], yaws[..., 3], np.sin(pitch), np.cos(pitch)
    x, y, z, w = y * sine, y * cosine, w * sine, w * cosine
    sine, cosine = np.sin(roll), np.cos(roll)
    return np.stack(
        [x * cosine + w * sine, y * cosine + z * sine, z * cosine - y * sine, w * cosine - x * sine], axis=-1
    )


def headings_of(instances: Records | np.void) -> Points:
    """Where each instance's own +X points, as x + iz. It is of unit length if that is level."""
    x, y, z, w = np.asarray(instances["rotation"], np.float64).T
    return (w * w + x * x - y * y - z * z + 2j * (x * z - w * y)) / (w * w + x * x + y * y + z * z)


def rotate(rotations: ArrayLike, vectors: ArrayLike) -> Floats:
    """Vectors rotated from an instance's own axes to the world's. The arguments broadcast."""
    rotations, vectors = np.asarray(rotations, np.float64), np.asarray(vectors)
    axis, scale = rotations[..., :3], 2 / (rotations * rotations).sum(axis=-1, keepdims=True)
    return vectors + scale * np.cross(axis, np.cross(axis, vectors) + rotations[..., 3:] * vectors)


def bounds(instances: Records) -> tuple[NDArray, NDArray]:
    """The centres and half extents of the instances' axis-aligned bounding boxes, each 3 x N, in metres.

    NumPy is several times faster along such rows than across records.
    """
    (x, y, z, w), half = instances["rotation"].T.copy(), instances["size"].T / 2
    xx, yy, zz, ww = x * x, y * y, z * z, w * w
    xy, xz, yz, wx, wy, wz = x * y, x * z, y * z, w * x, w * y, w * z
    matrix = np.array([
        (ww + xx - yy - zz, 2 * (xy - wz), 2 * (xz + wy)),
        (2 * (xy + wz), ww - xx + yy - zz, 2 * (yz - wx)),
        (2 * (xz - wy), 2 * (yz + wx), ww - xx - yy + zz),
    ])  # fmt: skip
    matrix *= half / (ww + xx + yy + zz)
    return instances["position"].T + matrix[:, 1], np.abs(matrix).sum(axis=1)

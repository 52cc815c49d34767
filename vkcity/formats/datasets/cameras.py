"""Cameras as other tools state them: by matrices and quaternions, with pixel centres at halves."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.scene.camera import Camera

Size = tuple[int, int]

# Multiply `Camera.basis` (right, up, forward) by one of these to get that convention's axes, or back.
OPENGL, OPENCV = np.array([[1], [1], [-1]]), np.array([[1], [-1], [1]])
SKEW = 0.01  # The tolerance for a rotation's axes not being orthonormal.
TARGET_DISTANCE = 100.0  # Metres to a pose's target.
USUAL_FOV = 60.0


class Pose(NamedTuple):
    camera: Camera
    time: float  # The world's clock.


class PoseFile(NamedTuple):
    poses: list[Pose]
    sizes: Sequence[Size] = ()  # The picture sizes that the file states.


def focal_length(fov: float, height: int) -> float:
    return height / 2 / math.tan(math.radians(fov) / 2)


def camera_of(eye: ArrayLike, basis: NDArray[np.float64], fov: float) -> Camera:
    """The camera at `eye` whose `basis` has the rows right, up and forward, of any length."""
    right, up, forward = basis / np.linalg.norm(basis, axis=1, keepdims=True)
    if not (abs(up @ forward) < SKEW and np.allclose(np.cross(forward, up), right, atol=SKEW)):
        raise InputError("Its rotation is empty, skewed or mirrored.")
    target = eye + TARGET_DISTANCE * forward
    return Camera(tuple(np.asarray(eye).tolist()), target.tolist(), fov, up.tolist())


def quaternion_of(rotation: NDArray[np.float64]) -> NDArray[np.float64]:
    """As w, x, y, z. Each row is the quaternion times one of its parts; the longest has the least error."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    rows = np.array([
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    ])  # fmt: skip
    best = rows[rows.diagonal().argmax()]
    return best / math.copysign(np.linalg.norm(best), best[0])


def rotation_of(quaternion: Sequence[float]) -> NDArray[np.float64]:
    w, x, y, z = np.divide(quaternion, np.linalg.norm(quaternion))
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross

"""Boxes merged into a mesh for each square of ground: the way that a scene graph draws them fastest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BOXES_IN_A_CHUNK = 256
CLIP = (1.0, 30_000.0)
SUN = (0.5, 0.8, 0.33)  # Towards it.
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])


class Chunk(NamedTuple):
    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    triangles: NDArray[np.uint32]


def unit_cube() -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """Four corners for each face, counter-clockwise from outside, and their normals."""
    corners, normals = [], []
    for axis in range(3):
        for side, sign in enumerate((-1, 1)):
            corners.append(np.roll(np.insert(SQUARE[::sign], 0, side, axis=1), axis, axis=1))
            normals += [sign * np.eye(3)[axis]] * len(SQUARE)
    return np.concatenate(corners).astype(bool), np.array(normals, np.float32)


def chunks(boxes: NDArray[np.float32]) -> Iterator[Chunk]:
    corners, normals = unit_cube()
    side = max(round(math.sqrt(len(boxes) / BOXES_IN_A_CHUNK)), 1)
    for strip in np.array_split(boxes[np.argsort(boxes[:, 0] + boxes[:, 3], kind="stable")], side):
        for some in np.array_split(strip[np.argsort(strip[:, 2] + strip[:, 5], kind="stable")], side):
            positions = np.where(corners, some[:, None, 3:], some[:, None, :3]).reshape(-1, 3)
            triangles = np.arange(0, len(positions), len(SQUARE))[:, None, None] + TRIANGLES
            yield Chunk(
                positions, np.tile(normals, (len(some), 1)), triangles.reshape(-1, 3).astype(np.uint32)
            )

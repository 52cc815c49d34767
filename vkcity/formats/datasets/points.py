"""Coloured points on the surfaces that frames show, from which Gaussian splatting can start."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.errors import InputError
from vkcity.formats.datasets.cameras import focal_length
from vkcity.formats.datasets.folder import frame_files
from vkcity.scene.camera import Camera

PIXELS_A_FRAME = 4_096
MOST_POINTS = 200_000  # In a dataset. Structure from motion finds about as many.

COLOUR = [(name, "u1") for name in ("red", "green", "blue")]
POINT = np.dtype([("column", "<u2"), ("row", "<u2"), *((axis, "<f8") for axis in "xyz"), *COLOUR])
PLY_VERTEX = np.dtype([*((axis, "<f4") for axis in "xyz"), *COLOUR])


def sample_points(camera: Camera, color: NDArray[np.uint8], depth: NDArray[np.float32], seed: int) -> Records:
    """POINTs at the centres of random pixels that are not sky. Any prefix of them is a fair sample too."""
    height, width = depth.shape
    pixels = np.random.default_rng(seed).choice(depth.size, min(PIXELS_A_FRAME, depth.size), replace=False)
    row, column = np.divmod(pixels[np.isfinite(depth.ravel()[pixels])], width)
    focal, (right, up, forward) = focal_length(camera.fov, height), camera.basis()[..., None]
    rays = forward + (right * (column + 0.5 - width / 2) - up * (row + 0.5 - height / 2)) / focal
    places = np.reshape(camera.eye, (3, 1)) + rays * depth[row, column]
    return np.rec.fromarrays([column, row, *places, *color[row, column].T], POINT)


def gather_points(folder: Path, frames: int) -> list[Records]:
    """Read each frame's equal share of MOST_POINTS from the folder."""
    found = []
    for number in range(frames):
        path = folder / frame_files(number).points
        try:
            found.append(np.load(path)[: MOST_POINTS // frames].astype(POINT, casting="equiv"))
        except (OSError, ValueError, TypeError, IndexError):
            raise InputError(
                f"Cannot read the points in {path}. Delete it, and repeat the command."
            ) from None
    return found


def point_cloud(points: Sequence[Records]) -> bytes:
    """A binary PLY, with the names that Open3D, and so nerfstudio, looks for."""
    names = list(PLY_VERTEX.names or ())
    vertices = np.concatenate(points)[names].astype(PLY_VERTEX)
    properties = [f"property {'float' if name in 'xyz' else 'uchar'} {name}" for name in names]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}", *properties]
    return "\n".join([*header, "end_header\n"]).encode() + vertices.tobytes()

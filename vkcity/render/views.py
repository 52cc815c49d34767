"""Cameras and lights as the VIEW records that culling and drawing take."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.instances import STANDARD_LENS, STANDARD_PIXEL
from vkcity.render.layouts import NEAR, TILE
from vkcity.scene.camera import Camera

Size = tuple[int, int]


def half_extent(fov: float, size: Size) -> tuple[float, float]:
    """Half the picture's width and height, one metre from the eye."""
    height = math.tan(math.radians(fov) / 2)
    return height * size[0] / size[1], height


@lru_cache(maxsize=64)
def lod_scale(fov: float, size: Size) -> float:
    """A distance times this is the one from which the standard lens shows the same level of detail.

    For finer pixels than that lens's it is their relative width. Coarser pixels are each a larger share of
    what the picture shows, so fewer of them may err: it is the square root. A wider lens than the standard
    magnifies its corners more, and counts their pixels.
    """
    own, standard = half_extent(fov, size), half_extent(*STANDARD_LENS)
    stretch = max(math.hypot(1, *own) / math.hypot(1, *standard), 1.0)
    width = 2 * own[1] / size[1] / STANDARD_PIXEL / stretch
    return min(width, math.sqrt(width))


def pixel_rays(camera: Camera, size: Size, shift: Sequence[float]) -> tuple[list[float], ...]:
    """The ray to the top left corner, `shift` pixels right and down, and what a pixel each way adds."""
    (width, height), (right, up, forward) = half_extent(camera.fov, size), camera.basis().tolist()
    pixel = 2 * height / size[1]
    width, height = width - shift[0] * pixel, height - shift[1] * pixel
    corner = [forward[axis] - right[axis] * width + up[axis] * height for axis in range(3)]
    return corner, [part * pixel for part in right], [part * -pixel for part in up]


def perspective(camera: Camera, size: Size, shift: Sequence[float] = (0, 0)) -> Floats:
    """Clip space from eye-relative positions: top row first, and a depth of NEAR / distance.

    Each pixel shows what lies `shift` pixels right and down from its centre.
    """
    width, height = half_extent(camera.fov, size)
    matrix = np.zeros((4, 4))
    matrix[(0, 1, 3), :3] = camera.basis() / ((width,), (-height,), (1,))
    matrix[2, 3] = NEAR
    if any(shift):
        matrix[:2] -= np.outer(2 * np.divide(shift, size), matrix[3])
    return matrix


def side_planes(camera: Camera, size: Size, margin: float = 0.0) -> Floats:
    """Inward normals of the frustum's four sides, `margin` pixels out, and then the view's axis."""
    width, height = half_extent(camera.fov, size)
    width, height = width * (1 + 2 * margin / size[0]), height * (1 + 2 * margin / size[1])
    in_view = (1, 0, width), (-1, 0, width), (0, 1, height), (0, -1, height), (0, 0, 1)
    return np.dot(in_view, camera.basis())


def orthographic(basis: Floats, radius: float, behind: float, ahead: float) -> Floats:
    """Clip space for a box about the eye, `radius` to each side. Depth runs from 1 behind to 0 ahead."""
    matrix = np.zeros((4, 4))
    matrix[:3, :3] = basis / ((radius,), (-radius,), (-behind - ahead,))
    matrix[2:, 3] = ahead / (behind + ahead), 1
    return matrix


def view_record(
    matrix: Floats, eye: Sequence[float], layers: int, size: Size, lod_scale: float = 1.0
) -> tuple:
    x, y, z = eye
    column, row = round(x / TILE), round(z / TILE)
    return matrix.T, (x - column * TILE, y, z - row * TILE), layers, (column, row), size, 0, lod_scale

"""`vkcity.marching_cubes`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.geometry.marching import slabs
from vkcity.geometry.marching.kernels import WORD_BITS
from vkcity.geometry.marching.samples import checked_level, checked_spacing, checked_volume
from vkcity.gpu.device import lock, open_device


class Mesh(NamedTuple):
    vertices: NDArray[np.float32]  # N x 3, in the volume's own axis order.
    normals: NDArray[np.float32]  # N x 3, of unit length, pointing out.
    faces: NDArray[np.uint32]  # M x 3, counter-clockwise from outside.


def marching_cubes(
    volume: ArrayLike,
    level: float,
    spacing: ArrayLike = (1, 1, 1),
    *,
    device: str | int | None = None,
    validate: bool = False,
) -> Mesh:
    """The surface around the values above `level`, with one vertex for each grid edge that it crosses.

    Cells that touch a NaN or a masked sample are left out.
    """
    array, level, steps = checked_volume(volume), checked_level(level), checked_spacing(spacing)
    turn = _turn_to_fit(array.shape)
    array, steps = array.transpose(np.roll(range(3), -turn)), np.roll(steps, -turn)
    with lock:
        gpu = open_device(device, validate)
        vertices, normals, faces, has_gaps = slabs.mesh_slabs(gpu, array, level, steps)
        gpu.queue.drain()
    mesh = Mesh(vertices, normals, faces)
    if turn:
        mesh = Mesh(np.roll(mesh.vertices, turn, axis=1), np.roll(mesh.normals, turn, axis=1), mesh.faces)
    return _without_unused_vertices(mesh) if has_gaps else mesh


def _turn_to_fit(shape: tuple[int, ...]) -> int:
    """How far to rotate the order of the axes so that a slab can hold a plane. That keeps the winding."""
    for turn in range(3):
        if slabs.plane_words(shape[turn:] + shape[:turn]) <= slabs.PLANE_WORDS:
            return turn
    raise InputError(
        f"A volume of shape {shape} is too large: its planes along some axis must hold at most "
        f"{slabs.PLANE_WORDS * WORD_BITS:,} samples. Mesh it in parts."
    )


def _without_unused_vertices(mesh: Mesh) -> Mesh:
    """Drop the vertices of edges that belong only to cells that were left out."""
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.faces] = True
    numbers = np.cumsum(used, dtype=np.uint32) - np.uint32(1)
    return Mesh(mesh.vertices[used], mesh.normals[used], numbers[mesh.faces])

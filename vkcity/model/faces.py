"""Loose faces in metres, made many at a time, and the meshes that they are grouped into."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Mask
from vkcity.model.builder import Part, combine, flat_faces, squeeze_normals
from vkcity.model.meshes import Meshes


class Faces(NamedTuple):
    """F flat convex faces. Each field after `corners` has a row for each face, or is one number for all."""

    corners: Floats  # F x N x 3, counter-clockwise from outside.
    materials: ArrayLike
    group: ArrayLike = 0  # The mesh that it goes into.
    normals: ArrayLike = 0  # Of any length, and F x N x 3 for smooth shading. `fit_faces` needs them.
    uv: ArrayLike = 0  # F x N x 2
    cell: ArrayLike = 0  # Metres in one unit of uv.

    def take(self, which: Mask) -> "Faces":
        return Faces._make(np.compress(which, field, axis=0) if np.ndim(field) else field for field in self)


def join_faces(parts: Sequence[Faces]) -> Faces:
    """The corners, materials and groups of faces with equally many corners."""
    return Faces(
        np.concatenate([part.corners for part in parts]),
        np.concatenate([np.full(len(part.corners), part.materials, np.uint32) for part in parts]),
        np.concatenate([np.full(len(part.corners), part.group) for part in parts]),
    )


def fit_faces(parts: Sequence[Faces], bases: NDArray, sizes: NDArray) -> Meshes:
    """A mesh for each group, scaled into the unit box from its own: G x 3 underside centres, and sizes.

    A triangle may be given as a quad whose last corner repeats its first.
    """
    fitted, groups = [], []
    for corners, materials, group, normals, uv, cell in parts:
        group, sides = np.full(len(corners), group), corners.shape[1]
        inside = corners - bases.take(group.repeat(sides), axis=0).reshape(corners.shape)
        inside /= sizes.take(group.repeat(sides), axis=0).reshape(corners.shape)
        own_sizes = sizes.take(group, axis=0)
        if np.ndim(normals) == corners.ndim:
            vertices, triangles = flat_faces(inside, 0, materials, uv, cell)
            vertices["normal"][:, :3] = squeeze_normals(normals, own_sizes[:, None]).reshape(-1, 3)
        else:
            vertices, triangles = flat_faces(inside, squeeze_normals(normals, own_sizes), materials, uv, cell)
        kept = np.ones((len(corners), sides - 2), bool)
        kept[:, -1] = np.logical_or.reduce([axis[-1] != axis[0] for axis in corners.T])
        fitted.append(Part(vertices, triangles.compress(kept.ravel(), axis=0)))
        groups.append(group.repeat(sides - 2)[kept.ravel()])
    return Meshes.grouped(*combine(fitted), np.concatenate(groups), len(sizes))


def quads(*corners: tuple[ArrayLike, ArrayLike, ArrayLike]) -> Floats:
    """N x 4 x 3 from four corners whose coordinates broadcast."""
    values = [value for corner in corners for value in corner]
    result = np.empty((np.broadcast(*values).size, 12))
    for column, value in enumerate(values):
        result[:, column] = value
    return result.reshape(-1, 4, 3)


def front_quads(a: ArrayLike, b: ArrayLike, bottom: ArrayLike, top: ArrayLike, z: ArrayLike) -> Floats:
    """Upright quads from x = a to x = b. They face +Z if a < b."""
    return quads((a, bottom, z), (b, bottom, z), (b, top, z), (a, top, z))


def grid_quads(grid: NDArray) -> NDArray:
    """The four corners of each cell of a grid of points, row by row. The first side runs along the row."""
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    return corners.reshape(-1, *corners.shape[2:])

"""Shared meshes whose mouldings keep their thickness however the instance is stretched."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from vkcity.model.builder import PRIMARY, Part, combine, faces, squeeze_normals
from vkcity.model.meshes import Meshes

# Builds parts in metres from an instance's width, height and depth. Each coordinate must be a fraction of the
# size along its own axis, plus a fixed length.
Model = Callable[[float, float, float], Sequence[Part]]


def elastic(model: Model, typical_size: tuple[float, float, float]) -> Meshes:
    """The model's mesh. It is built at two sizes, to split each coordinate into scaled and fixed parts."""
    size = np.array(typical_size)
    vertices, triangles = combine(model(*size))
    metres = vertices["position"].astype(np.float64)
    stretching = np.round((combine(model(*2 * size)).vertices["position"] - metres) / size, 5)
    vertices["position"], vertices["offset"][:, :3] = stretching, metres - stretching * size
    vertices["normal"][:, :3] = squeeze_normals(vertices["normal"][:, :3], size)
    return Meshes.single(vertices, triangles)


def sheets(corners: ArrayLike, materials: int = PRIMARY) -> Part:
    """Faces with no thickness, seen from both sides."""
    corners = np.asarray(corners, np.float64)
    return faces(np.concatenate([corners, corners[:, ::-1]]), materials)


def opposite(corners: ArrayLike) -> np.ndarray:
    """These faces' corners, followed by a copy rotated 180 degrees about the Y axis."""
    corners = np.asarray(corners, np.float64)
    return np.concatenate([corners, corners * (-1, 1, -1)])

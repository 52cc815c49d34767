"""One-off geometry, gathered in world coordinates and cut into a mesh and an instance for each group."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Seeds
from vkcity.model.builder import face_normals
from vkcity.model.faces import Faces, fit_faces
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label, ground_labels
from vkcity.model.plane import Points, cross, lift, pairs, unit
from vkcity.util.hashing import derive

THINNEST_BOX = 0.01
# Drawing keeps uv from 0 to 1, so metres are moved by the margin and divided by the span.
UV_MARGIN, UV_SPAN = 256.0, 1024.0


def floors(
    group: ArrayLike, outlines: Points, height: ArrayLike, materials: ArrayLike, uv: Points | None = None
) -> Faces:
    """Level faces. Without `uv`, u runs along the first side and v inwards from it, in metres."""
    if uv is None:
        uv = (outlines - outlines[:, :1]) / unit(outlines[:, 1:2] - outlines[:, :1])
    order, up = -np.arange(outlines.shape[1]), np.broadcast_to((0.0, 1.0, 0.0), (len(outlines), 3))
    return textured(lift(outlines[:, order], height), materials, group, up, uv[:, order])


def walls(group: ArrayLike, lines: Points, bottom: float, top: float, materials: ArrayLike) -> Faces:
    """Upright faces along F x N polylines, facing left: outwards, on an outline. v runs down from the top."""
    start, end = lines[:, :-1].ravel(), lines[:, 1:].ravel()
    heights = np.array([bottom, top, top, bottom])
    corners = lift(np.stack([start, start, end, end], axis=1), heights)
    uv = np.abs(end - start)[:, None] * (0, 0, 1, 1) + 1j * (top - heights)
    group = np.full(len(lines), group).repeat(lines.shape[1] - 1)
    return textured(corners, materials, group, lift(-1j * unit(end - start), 0), uv)


def slopes(
    group: ArrayLike,
    outlines: Points,
    heights: Floats,
    materials: ArrayLike,
    uv: Points | None = None,
    normals: Callable[[Points], Floats] | None = None,
) -> Faces:
    """As `floors`, with a height for each corner, wound either way. `normals` gives smooth shading."""
    if uv is None:
        uv = (outlines - outlines[:, :1]) / unit(outlines[:, 1:2] - outlines[:, :1])
    is_reversed = cross(outlines[:, 1] - outlines[:, 0], outlines[:, 2] - outlines[:, 0]) > 0
    order = np.where(is_reversed, -1, 1)[:, None] * np.arange(outlines.shape[1])
    outlines, uv = np.take_along_axis(outlines, order, axis=1), np.take_along_axis(uv, order, axis=1)
    corners = lift(outlines, np.take_along_axis(heights, order, axis=1))
    return textured(corners, materials, group, normals(outlines) if normals else face_normals(corners), uv)


def skirts(group: ArrayLike, ends: Points, tops: Floats, depths: ArrayLike, materials: ArrayLike) -> Faces:
    """As `walls`, along F x 2 ends that each have a height, and hanging `depths` metres from them."""
    down, way = np.reshape(depths, (-1, 1)) * np.array([1, 0, 0, 1]), ends[:, 1:] - ends[:, :1]
    corners = lift(ends[:, [0, 0, 1, 1]], tops[:, [0, 0, 1, 1]] - down)
    uv = np.abs(way) * (0, 0, 1, 1) + 1j * down
    return textured(corners, materials, group, lift(-1j * unit(way[:, 0]), 0), uv)


def textured(corners: Floats, materials: ArrayLike, group: ArrayLike, normals: Floats, uv: Points) -> Faces:
    shares = ((pairs(uv) + UV_MARGIN) / UV_SPAN).clip(0, 1)
    return Faces(corners, np.full(len(corners), materials), group, normals, shares, UV_SPAN)


class Surfaces(NamedTuple):
    ids: Seeds  # For each group.
    levels: list[list[Faces]]  # The faces of each level of detail.


def solid(surfaces: Surfaces, label: Label, *until: float, **fields: np.ndarray) -> Batch:
    """An instance and a mesh for each group that has faces. They cast no shadows.

    Fields are given for each group or for all. Without `until` there is one level, which never ends.
    """
    low, high = np.full((3, len(surfaces.ids)), np.inf), np.full((3, len(surfaces.ids)), -np.inf)
    for faces in (faces for level in surfaces.levels for faces in level):
        group = np.full(len(faces.corners), faces.group).repeat(faces.corners.shape[1])
        for axis, values in enumerate(faces.corners.reshape(-1, 3).T):
            np.minimum.at(low[axis], group, values)
            np.maximum.at(high[axis], group, values)
    used = np.isfinite(low[0])
    low, size = np.where(used, low, 0).T, np.maximum(high - low, THINNEST_BOX).T
    position = low + size * (0.5, 0, 0.5)
    instances = place(position, size=size, id=surfaces.ids, mesh=np.cumsum(used) - 1, label=label, **fields)
    meshes = [fit_faces(level, position, size).take(used) for level in surfaces.levels]
    levels = [Level(*level) for level in zip(meshes, until or [np.inf], strict=True)]
    return Batch(instances[used], levels, Layer.SOLID | Layer.KEEPS_DETAIL)


def labelled(
    surfaces: Surfaces, *until: float, covers: Seeds | None = None, **fields: np.ndarray
) -> list[Batch]:
    """As `solid`, with a batch for each label that the faces' materials call for, or `covers` if given."""
    levels = [
        [(faces, ground_labels(faces.materials if covers is None else covers)) for faces in level]
        for level in surfaces.levels
    ]
    batches = []
    for label in map(Label, np.unique(np.concatenate([labels for level in levels for _, labels in level]))):
        own = [[faces.take(labels == label) for faces, labels in level] for level in levels]
        ids = surfaces.ids if label == Label.GROUND else derive(surfaces.ids, label)
        batches.append(solid(Surfaces(ids, own), label, *until, **fields))
    return batches

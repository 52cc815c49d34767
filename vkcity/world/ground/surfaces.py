"""One-off geometry, gathered in world coordinates and cut into a mesh and an instance for each group."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label, ground_labels
from vkcity.model.meshes import MESH, VERTEX, Meshes
from vkcity.model.plane import Points, lift, pairs, unit
from vkcity.util.hashing import derive
from vkcity.world.roads.sections import UV_MARGIN

THINNEST_BOX = 0.01
# Drawing keeps uv from 0 to 1, so metres are moved by the margin and divided by the span.
UV_SPAN = 1024.0


class GroundFaces(NamedTuple):
    """F faces of N corners, counter-clockwise from outside, each a fan from its first corner."""

    group: Indices
    corners: Floats  # F x N x 3
    normals: Floats  # F x 3
    uv: Floats  # F x N x 2, in metres.
    materials: NDArray[np.uint32]

    def take(self, which: NDArray[np.bool_]) -> "GroundFaces":
        return GroundFaces._make(column[which] for column in self)


def floors(
    group: ArrayLike, outlines: Points, height: float, materials: ArrayLike, uv: Points | None = None
) -> GroundFaces:
    """Level faces. Unless told, u runs along the first side and v inwards from it."""
    if uv is None:
        uv = (outlines - outlines[:, :1]) / unit(outlines[:, 1:2] - outlines[:, :1])
    count, order = len(outlines), -np.arange(outlines.shape[1])
    return GroundFaces(
        np.broadcast_to(group, count),
        lift(outlines[:, order], height),
        np.broadcast_to((0.0, 1.0, 0.0), (count, 3)),
        pairs(uv[:, order]),
        np.broadcast_to(materials, count),
    )


def walls(group: ArrayLike, lines: Points, bottom: float, top: float, materials: ArrayLike) -> GroundFaces:
    """Upright faces along F x N polylines, facing left: outwards, on an outline. v runs down from the top."""
    start, end = lines[:, :-1].ravel(), lines[:, 1:].ravel()
    heights = np.array([bottom, top, top, bottom])
    return GroundFaces(
        np.repeat(np.broadcast_to(group, len(lines)), lines.shape[1] - 1),
        lift(np.stack([start, start, end, end], axis=1), heights),
        lift(-1j * unit(end - start), 0),
        pairs(np.abs(end - start)[:, None] * (0, 0, 1, 1) + 1j * (top - heights)),
        np.repeat(np.broadcast_to(materials, len(lines)), lines.shape[1] - 1),
    )


@dataclass
class Surfaces:
    """Instances with a mesh each at every level of detail. Empty groups are left out."""

    ids: NDArray[np.uint32]  # For each group.
    levels: list[list[GroundFaces]] = field(default_factory=list)

    def build(self, **fields: ArrayLike) -> tuple[Records, list[Meshes]]:
        """The instances, with these fields given for each group or for all, and the meshes of each level."""
        low, high = np.full((3, len(self.ids)), np.inf), np.full((3, len(self.ids)), -np.inf)
        for faces in (faces for level in self.levels for faces in level):
            group = np.repeat(faces.group, faces.corners.shape[1])
            for axis, values in enumerate(faces.corners.reshape(-1, 3).T):
                np.minimum.at(low[axis], group, values)
                np.maximum.at(high[axis], group, values)
        used = np.isfinite(low[0])
        low, size = np.where(used, low, 0).T, np.maximum(high - low, THINNEST_BOX).T
        position = low + size * (0.5, 0, 0.5)
        instances = place(position, size=size, id=self.ids, mesh=np.cumsum(used) - 1, **fields)
        meshes = [_meshes(level, position, size) for level in self.levels]
        return instances[used], [Meshes(each.vertices, each.indices, each.table[used]) for each in meshes]


def _meshes(level: list[GroundFaces], position: Floats, size: Floats) -> Meshes:
    vertices, triangles, groups, first = [], [], [], 0
    for faces in level:
        count, corners = faces.corners.shape[:2]
        vertices.append(_vertices(faces, position[faces.group], size[faces.group]).ravel())
        fan = np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)], np.uint32)
        triangles.append(
            (np.arange(count, dtype=np.uint32)[:, None, None] * corners + fan).reshape(-1, 3) + first
        )
        groups.append(np.repeat(faces.group, corners - 2))
        first += count * corners
    group = np.concatenate(groups)
    table = np.zeros(len(size), MESH)
    table["index_count"] = counts = 3 * np.bincount(group, minlength=len(size))
    table["first_index"] = np.cumsum(counts) - counts
    indices = np.concatenate(triangles)[np.argsort(group, kind="stable")].ravel()
    return Meshes(np.concatenate([each.view(np.uint8) for each in vertices]).view(VERTEX), indices, table)


def _vertices(faces: GroundFaces, position: Floats, size: Floats) -> Records:
    shared = np.zeros(len(size), VERTEX)
    normals = faces.normals * size
    shared["normal"][:, :3] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    shared["cell"], shared["material"] = UV_SPAN, faces.materials
    vertices = np.repeat(shared, faces.corners.shape[1]).reshape(faces.corners.shape[:2])
    vertices["position"] = (faces.corners - position[:, None]) / size[:, None]
    vertices["uv"] = ((faces.uv + UV_MARGIN) / UV_SPAN).clip(0, 1)
    return vertices


def solid(surfaces: Surfaces, label: Label, *until: float, **fields: np.ndarray) -> Batch:
    """A batch that casts no shadows. Without `until` it has one level, which never ends."""
    instances, meshes = surfaces.build(label=label, **fields)
    return Batch(
        instances, [Level(*level) for level in zip(meshes, until or [np.inf], strict=True)], Layer.SOLID
    )


def labelled(surfaces: Surfaces, *until: float, **fields: np.ndarray) -> list[Batch]:
    """As `solid`, with a batch for each label that the faces' paints call for."""
    levels = [[(faces, ground_labels(faces.materials)) for faces in level] for level in surfaces.levels]
    batches = []
    for label in map(Label, np.unique(np.concatenate([labels for level in levels for _, labels in level]))):
        own = [[faces.take(labels == label) for faces, labels in level] for level in levels]
        ids = surfaces.ids if label == Label.GROUND else derive(surfaces.ids, label)
        batches.append(solid(Surfaces(ids, own), label, *until, **fields))
    return batches

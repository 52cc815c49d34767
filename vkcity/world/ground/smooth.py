"""Meshes of terrain, whose triangles share their vertices and are shaded smoothly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Indices, Mask, Seeds
from vkcity.model.builder import make_vertices, squeeze_normals
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label
from vkcity.model.meshes import Meshes
from vkcity.world.ground.surfaces import THINNEST_BOX, UV_MARGIN, UV_SPAN


class SmoothMesh(NamedTuple):
    """Triangles in the world. The three vertices of each have one material, label and group."""

    points: Floats  # V x 3
    normals: Floats  # V x 3, of any length.
    uv: Floats  # V x 2, in metres.
    materials: Seeds
    labels: NDArray[np.uint8]
    group: Indices  # The mesh that each vertex goes into.
    triangles: Indices  # T x 3, counter-clockwise from outside.

    @staticmethod
    def plain(
        points: Floats,
        normals: ArrayLike,
        materials: ArrayLike,
        label: Label,
        group: Indices,
        triangles: Indices,
    ) -> "SmoothMesh":
        """Of one label, with no uv. Normals and materials broadcast."""
        count = len(points)
        alike = np.zeros((count, 2)), np.full(count, materials, np.uint32), np.full(count, label, np.uint8)
        return SmoothMesh(points, np.full((count, 3), normals, float), *alike, group, triangles)

    @staticmethod
    def join(sheets: Sequence["SmoothMesh"]) -> "SmoothMesh":
        starts = np.cumsum([0, *(len(sheet.points) for sheet in sheets[:-1])])
        moved = [
            each._replace(triangles=each.triangles + at) for each, at in zip(sheets, starts, strict=True)
        ]
        return SmoothMesh._make(map(np.concatenate, zip(*moved, strict=True)))

    def take(self, is_kept: Mask) -> "SmoothMesh":
        """Only these vertices, and their triangles."""
        kept, numbers = np.flatnonzero(is_kept), np.cumsum(is_kept) - 1
        triangles = numbers[self.triangles.compress(is_kept[self.triangles[:, 0]], axis=0)]
        return SmoothMesh._make([*(field.take(kept, axis=0) for field in self[:-1]), triangles])


def boxes_round(sheets: Sequence[SmoothMesh], count: int) -> tuple[Floats, Floats]:
    """For each of `count` groups, the middle of the underside of the box round it, and that box's size."""
    low, high = np.full((3, count), np.inf), np.full((3, count), -np.inf)
    for sheet in sheets:
        for axis, values in enumerate(sheet.points.T):
            np.minimum.at(low[axis], sheet.group, values)
            np.maximum.at(high[axis], sheet.group, values)
    size = np.maximum(high - low, THINNEST_BOX).T
    return np.where(np.isfinite(low), low, 0).T + size * (0.5, 0, 0.5), size


def smooth_batch(
    levels: Sequence[tuple[SmoothMesh, float]], ids: Seeds, label: Label, boxes: tuple[Floats, Floats]
) -> Batch:
    """An instance for each group that has triangles of this label. Each level is a sheet and where it ends.

    Batches that are given the same boxes round a shared point alike, so no pixel opens between them.
    """
    (position, size), meshes = boxes, []
    for sheet, _until in levels:
        points, normals, uv, materials, _, group, triangles = sheet.take(sheet.labels == label)
        sizes = size.take(group, axis=0)
        inside, shares = (points - position.take(group, axis=0)) / sizes, (uv + UV_MARGIN) / UV_SPAN
        vertices = make_vertices(inside, squeeze_normals(normals, sizes), materials, shares.clip(0, 1))
        vertices["cell"] = UV_SPAN
        meshes.append(Meshes.grouped(vertices, triangles, group[triangles[:, 0]], len(ids)))
    used = np.any([each.table["index_count"] > 0 for each in meshes], axis=0)
    middles = position + size * (0, 0.5, 0)
    instances = place(position, anchor=middles, size=size, id=ids, mesh=np.cumsum(used) - 1, label=label)
    layers = Layer.SOLID | Layer.KEEPS_DETAIL | (Layer(0) if label == Label.WATER else Layer.CASTER)
    drawn = [Level(each.take(used), until) for each, (_, until) in zip(meshes, levels, strict=True)]
    return Batch(instances[used], drawn, layers)

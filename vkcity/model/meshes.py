"""Triangle meshes in the form that the GPU draws.

A mesh fills the unit box, x and z from -0.5 to 0.5 and y from 0 to 1. An instance stretches it to its size,
so the instance's own box is the bound that culling uses: no vertex may leave it, with its offset or without.
A skinned vertex may be anywhere, but no pose may put it outside.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha1

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Records
from vkcity.model.skins import AT_REST, Skin

FACETED = 1.0  # A normal's fourth number for flat shading: a triangle takes its first vertex's normal.

VERTEX = np.dtype([
    ("position", "f4", 3),  # In the unit box.
    # Metres added after stretching, so that a rim or a leg keeps its thickness. The fourth number is a Joint.
    ("offset", "f2", 4),
    ("normal", "f2", 4),  # In the unit box too: stretching tilts it as it does the face.
    ("uv", "f4", 2),
    # Metres in one unit of u and of v. With zero, an upright face takes its window grid from the instance's
    # `grid`, as the side of a box would, and any other face is as large as the instance's x and z.
    # With a material from the `MaterialTable` it holds the vertex's colour instead: see `colours.py`.
    ("cell", "f2", 2),
    ("material", "u4"),
])  # fmt: skip

MESH = np.dtype([("first_index", "u4"), ("index_count", "u4"), ("first_vertex", "u4")])


@dataclass(frozen=True, eq=False)
class Meshes:
    """Any number of meshes. Triangles wind counter-clockwise from outside; their backs are not drawn."""

    vertices: Records
    indices: NDArray[np.uint32]  # Counted from their mesh's first vertex.
    table: Records
    skin: Skin | None = None

    @cached_property
    def digest(self) -> bytes:
        """A hash of the contents, by which equal meshes from different processes are stored once."""
        arrays = map(np.ascontiguousarray, (self.vertices, self.indices, self.table))
        return b"".join(sha1(array.view(np.uint8).data, usedforsecurity=False).digest() for array in arrays)

    @staticmethod
    def single(vertices: Records, indices: NDArray[np.integer]) -> "Meshes":
        return Meshes(vertices, indices.astype(np.uint32).ravel(), np.array([(0, indices.size, 0)], MESH))

    @staticmethod
    def grouped(
        vertices: Records, triangles: NDArray[np.integer], groups: NDArray[np.integer], count: int
    ) -> "Meshes":
        """`count` meshes that share the vertices. Each has the triangles of its group, in the order given."""
        table = np.zeros(count, MESH)
        table["index_count"] = counts = 3 * np.bincount(groups, minlength=count)
        table["first_index"] = counts.cumsum() - counts
        indices = triangles.astype(np.uint32).take(np.argsort(groups, kind="stable"), axis=0)
        return Meshes(vertices, indices.ravel(), table)

    def take(self, which: NDArray | slice) -> "Meshes":
        """These meshes, numbered anew."""
        return replace(self, table=self.table[which])

    def posed(self, pose: ArrayLike = AT_REST) -> "Meshes":
        """The meshes in a pose of their skin, as rigid ones. With no skin, they are themselves."""
        return Meshes(self.skin.posed(self.vertices, pose), self.indices, self.table) if self.skin else self

    def with_backs(self, is_two_sided: NDArray[np.bool_]) -> "Meshes":
        """Each mesh followed by the reverse of those triangles whose first vertex is marked."""
        parts = []
        for first, count, base in self.table.tolist():
            own = self.indices[first : first + count].reshape(-1, 3)
            parts.append(np.concatenate([own, own[is_two_sided[base + own[:, 0]]][:, [0, 2, 1]]]).ravel())
        table = self.table.copy()
        table["index_count"] = counts = np.array([len(part) for part in parts])
        table["first_index"] = counts.cumsum() - counts
        return replace(self, indices=np.concatenate(parts), table=table)

    @staticmethod
    def join(parts: Sequence["Meshes"]) -> "Meshes":
        """The meshes of all the parts, numbered in order. They have at most one skin between them."""
        [skin] = {part.skin for part in parts if part.skin} or [None]
        tables = [part.table.copy() for part in parts]
        vertices = indices = 0
        for part, table in zip(parts, tables, strict=True):
            table["first_index"] += indices
            table["first_vertex"] += vertices
            vertices, indices = vertices + len(part.vertices), indices + len(part.indices)
        return Meshes(
            np.concatenate([part.vertices for part in parts]),
            np.concatenate([part.indices for part in parts]),
            np.concatenate(tables),
            skin,
        )

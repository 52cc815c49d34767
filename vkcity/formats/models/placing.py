"""Puts a copy of each primitive wherever a node or a skin places it, and joins them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, normal_matrices, unit_or_zero
from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import ModelMesh, NodeTree, SkinBinding
from vkcity.formats.models.limits import MOST_TRIANGLES, MOST_VERTICES, check_limit
from vkcity.formats.models.nodes import read_copies, read_skin
from vkcity.formats.models.primitives import PrimitiveArrays, used_vertices


class PrimitiveCopy(NamedTuple):
    primitive: int
    material: int
    node: int
    first_bone: int
    joint_count: int  # Of its skin. With 0, it follows that one bone.


class BoneList:
    """The joints of skins, and a bone for each rigid copy of a mesh."""

    def __init__(self, accessors: Accessors) -> None:
        self._accessors, self._skins = accessors, dict[int, range | None]()
        self.nodes: list[int] = []
        self.inverse_binds: list[Floats] = []

    def of_node(self, node: int) -> range:
        """Adds one for each copy of its mesh that the node places."""
        copies = read_copies(self._accessors, self._accessors.document.nodes[node].extensions.instancing)
        return self._add([node] * len(copies), copies)

    def of_skin(self, skin: int) -> range | None:
        """Adds its joints once. None if it is damaged."""
        if skin not in self._skins:
            self._skins[skin] = None
            with self._accessors.faults.tolerating(f"Skin {skin}"):
                self._skins[skin] = self._add(*read_skin(self._accessors, skin))
        return self._skins[skin]

    def _add(self, nodes: Sequence[int], inverse_binds: Floats) -> range:
        self.nodes += nodes
        self.inverse_binds.append(inverse_binds)
        return range(len(self.nodes) - len(nodes), len(self.nodes))


def place(
    arrays: PrimitiveArrays, copies: Sequence[PrimitiveCopy], bones: BoneList, tree: NodeTree
) -> tuple[ModelMesh, SkinBinding]:
    """The mesh at rest, whose positions are still float64, and how it follows the bones."""
    primitives, materials, nodes, first_bones, joint_counts = np.array(copies).T
    arrays = _repeated(arrays, primitives)
    bone_nodes, inverse_binds = np.array(bones.nodes), np.concatenate(bones.inverse_binds)
    rest = (tree.world[bone_nodes] @ inverse_binds)[:, :3]
    joints, weights, own = arrays.joints, arrays.weights, arrays.owners
    weights[joint_counts[own] == 0] = 1, 0, 0, 0
    joints[(joints >= joint_counts[own, None]) | (weights == 0)] = 0
    joints += first_bones[own, None]

    matrices, turns, volumes = (each.take(joints[:, 0], axis=0) for each in _effects(rest))
    bent = np.flatnonzero(weights[:, 1])
    blends = sum(
        weights[bent, each, None, None] * rest[joints[bent, each]] for each in range(joints.shape[1])
    )
    matrices[bent], turns[bent], volumes[bent] = _effects(np.asarray(blends))
    positions = np.einsum("vij,vj->vi", matrices[..., :3], arrays.positions) + matrices[..., 3]
    normals = unit_or_zero(np.einsum("vij,vj->vi", turns, arrays.normals)).astype(np.float32)
    normals[~normals.any(axis=1)] = 0, 1, 0
    is_hidden = np.count_nonzero(turns, axis=(1, 2)) == 0  # Exporters hide a part by scaling it to nothing.
    triangles = np.where(volumes[arrays.triangles[:, :1]] < 0, arrays.triangles[:, ::-1], arrays.triangles)

    used, triangles = used_vertices(triangles[~is_hidden[triangles].all(axis=1)], own)
    arrays = arrays.take(used, triangles)
    own = arrays.owners
    return (
        ModelMesh(
            positions[used], normals[used], arrays.uvs, arrays.colours, materials[own], nodes[own], triangles
        ),
        SkinBinding(bone_nodes, inverse_binds, arrays.joints, arrays.weights, arrays.positions),
    )


def _effects(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """What N x 3 x 4 matrices do to positions, to normals and to volumes."""
    return matrices, normal_matrices(matrices), np.linalg.det(matrices[..., :3])


def _repeated(arrays: PrimitiveArrays, primitives: Indices) -> PrimitiveArrays:
    """A copy of each of these primitives, whose `owners` count the copies."""
    vertices, copies, shifts = _runs(arrays.owners, primitives, MOST_VERTICES, "vertices")
    faces, of_face, _ = _runs(arrays.owners[arrays.triangles[:, 0]], primitives, MOST_TRIANGLES, "triangles")
    return arrays.take(vertices, arrays.triangles[faces] + shifts[of_face, None])._replace(owners=copies)


def _runs(owners: Indices, wanted: Indices, most: int, what: str) -> tuple[Indices, Indices, Indices]:
    """The rows of each wanted owner, laid end to end as runs. `owners` must be sorted.

    Also returns the run that each row is in, and what each run adds to its rows' numbers.
    """
    starts, ends = (np.searchsorted(owners, wanted, side) for side in ("left", "right"))
    check_limit(int((ends - starts).sum()), most, what)
    runs, shifts = np.arange(len(wanted)).repeat(ends - starts), (ends - starts).cumsum() - ends
    return np.arange(len(runs)) - shifts[runs], runs, shifts

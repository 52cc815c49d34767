"""Reads a glTF model: every mesh that its scene places, with materials, skins and animations."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, normal_matrices, unit_or_zero
from vkcity.errors import InputError
from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import ModelAsset, ModelMaterial, ModelMesh, NodeTree, Singles, SkinBinding
from vkcity.formats.models.document import PrimitiveEntry, entry
from vkcity.formats.models.files import GltfContainer, reporting
from vkcity.formats.models.limits import MOST_PRIMITIVES, MOST_TRIANGLES, MOST_VERTICES, check_limit
from vkcity.formats.models.materials import MaterialReader
from vkcity.formats.models.nodes import (
    copy_count,
    read_animation,
    read_copies,
    read_nodes,
    read_skin,
    shown_nodes,
)
from vkcity.formats.models.primitives import PrimitiveArrays, read_primitive, triangle_count

# For primitives with no material. glTF's own default is a rough white metal, which no modeller means.
PLAIN, PAINTED = (
    ModelMaterial("plain", (0.6, 0.6, 0.6, 1), roughness=0.9),
    ModelMaterial("painted", roughness=0.9),
)
FARTHEST = 1000  # From the origin, in multiples of its size, that a model stays where it is.
LARGEST_COORDINATE = 1e15  # Squares of it must fit a float32.


class MeshUse(NamedTuple):
    """What nodes must share for their mesh to be read once."""

    mesh: int
    skin: int | None
    morph_weights: tuple[float, ...]


def read_model(path: Path) -> ModelAsset:
    """The default scene, in its rest pose."""
    with reporting(path), np.errstate(all="ignore"):
        accessors = Accessors(GltfContainer(path))
        tree = read_nodes(accessors.document)
        animations = [read_animation(accessors, each) for each in accessors.document.animations]
        assembly = SceneAssembly(accessors, tree)
        for use, nodes, primitives in _mesh_uses(accessors, tree):
            assembly.add(use, nodes, primitives)
        if not assembly.triangle_count:
            raise InputError(f"{path} holds no triangles.")
        mesh, binding = assembly.joined()
        check_limit(len(mesh.positions), MOST_VERTICES, "vertices")
        if not np.abs(mesh.positions).max() < LARGEST_COORDINATE:
            raise InputError(f"{path} has coordinates that are not numbers, or are far too large.")
        is_posed = bool(animations or accessors.document.skins)
        positions = (mesh.positions if is_posed else _near_origin(mesh.positions)).astype(np.float32)
        if (positions == positions[0]).all():
            raise InputError(f"{path} holds no triangles.")
        mesh = mesh._replace(positions=positions)
        return ModelAsset(mesh, assembly.materials(), tree, binding if is_posed else None, animations)


def _near_origin(positions: NDArray) -> NDArray:
    """A model in a map's coordinates, which float32 would make coarse, is stood on the origin."""
    low, high = np.array([(axis.min(), axis.max()) for axis in positions.T]).T
    base = low + (high - low) * (0.5, 0, 0.5)
    return positions - base if np.abs(base).max() > FARTHEST * (high - low).max() else positions


def _mesh_uses(accessors: Accessors, tree: NodeTree) -> list[tuple[MeshUse, list[int], list[PrimitiveEntry]]]:
    """Each with its nodes and its primitives that have triangles, once all are known to be within limits."""
    document, users = accessors.document, defaultdict(list)
    for number in shown_nodes(document, tree):
        if (node := document.nodes[number]).mesh is not None:
            entry(document.meshes, node.mesh, "mesh")
            users[MeshUse(node.mesh, node.skin, node.weights)].append(number)
    count = sum(len(document.meshes[use.mesh].primitives) for use in users)
    check_limit(count, MOST_PRIMITIVES, "primitives", "Join some of its parts.")
    uses, triangles = [], 0
    for use, nodes in users.items():
        primitives = [
            each for each in document.meshes[use.mesh].primitives if triangle_count(accessors, each)
        ]
        copies = sum(copy_count(accessors, document.nodes[node].extensions.instancing) for node in nodes)
        triangles += copies * sum(triangle_count(accessors, each) for each in primitives)
        if primitives and copies:
            uses.append((use, nodes, primitives))
    check_limit(triangles, MOST_TRIANGLES, "triangles")
    return uses


class SceneAssembly:
    """Gathers placed primitives, and the bones that they follow."""

    def __init__(self, accessors: Accessors, tree: NodeTree) -> None:
        self._accessors, self._tree, self._reader = accessors, tree, MaterialReader(accessors)
        self._meshes: list[ModelMesh] = []
        self._bound: list[tuple[Indices, Singles, Singles, Singles]] = []  # SkinBinding's arrays by vertex.
        self._bones: list[tuple[Indices, Floats]] = []
        self._skins: dict[int, tuple[int, Floats]] = {}
        self._materials: dict[int | ModelMaterial, int] = {}
        self.triangle_count = self._vertex_count = self._bone_count = 0

    def add(self, use: MeshUse, nodes: list[int], primitives: list[PrimitiveEntry]) -> None:
        document, rigid = self._accessors.document, None
        morph_weights = use.morph_weights or document.meshes[use.mesh].weights
        for primitive in primitives:
            uv_source = self._reader.uv_source(primitive.material)
            arrays = read_primitive(self._accessors, primitive, uv_source, morph_weights)
            unnamed = PAINTED if "COLOR_0" in primitive.attributes else PLAIN
            key = unnamed if primitive.material is None else primitive.material
            material = self._materials.setdefault(key, len(self._materials))
            if use.skin is not None and "JOINTS_0" in primitive.attributes:
                self._add_skinned(arrays, material, use.skin)
            else:
                rigid = rigid or self._rigid_bones(nodes)
                self._add_rigid(arrays, material, *rigid)

    def materials(self) -> list[ModelMaterial]:
        return [self._reader.material(key) if isinstance(key, int) else key for key in self._materials]

    def joined(self) -> tuple[ModelMesh, SkinBinding]:
        """Vertices are numbered anew, since making normals and dropping triangles leave some unused."""
        *by_vertex, triangles = map(np.concatenate, zip(*self._meshes, strict=True))
        is_used = np.bincount(triangles.ravel(), minlength=self._vertex_count) > 0
        mesh = ModelMesh._make([*(each[is_used] for each in by_vertex), (is_used.cumsum() - 1)[triangles]])
        bones = map(np.concatenate, zip(*self._bones, strict=True))
        bound = (np.concatenate(each)[is_used] for each in zip(*self._bound, strict=True))
        return mesh, SkinBinding._make([*bones, *bound])

    def _add_bones(self, nodes: Indices, inverse_binds: Floats) -> tuple[int, Floats]:
        """The number of the first, and their matrices at rest."""
        self._bones.append((nodes, inverse_binds))
        self._bone_count += len(nodes)
        return self._bone_count - len(nodes), self._tree.world[nodes] @ inverse_binds

    def _rigid_bones(self, nodes: list[int]) -> tuple[int, Floats]:
        """One for each copy that the nodes place."""
        listed = self._accessors.document.nodes
        copies = [read_copies(self._accessors, listed[node].extensions.instancing) for node in nodes]
        return self._add_bones(np.repeat(nodes, [len(each) for each in copies]), np.concatenate(copies))

    def _add_rigid(self, arrays: PrimitiveArrays, material: int, first_bone: int, matrices: Floats) -> None:
        copies, count = len(matrices), len(arrays.positions)
        check_limit(self.triangle_count + copies * len(arrays.triangles), MOST_TRIANGLES, "or more triangles")
        self._accessors.count_unpacked(copies * sum(each.nbytes for each in arrays))
        starts = count * np.arange(copies)[:, None, None]
        determinants = np.linalg.det(matrices[:, :3, :3])
        triangles = np.where(determinants[:, None, None] < 0, arrays.triangles[:, ::-1], arrays.triangles)
        # Exporters hide a part by scaling it to nothing.
        triangles = (triangles + starts)[normal_matrices(matrices).any(axis=(1, 2))].reshape(-1, 3)
        placed = _placed(matrices[:, None], arrays)
        arrays = PrimitiveArrays._make([*(np.tile(each, (copies, 1)) for each in arrays[:-1]), triangles])
        arrays.joints[:], arrays.weights[:] = 0, (1, 0, 0, 0)
        arrays.joints[:, 0] = first_bone + np.arange(copies).repeat(count)
        self._append(arrays, material, *placed)

    def _add_skinned(self, arrays: PrimitiveArrays, material: int, skin: int) -> None:
        """Joints alone place a skinned mesh: its own node's transform is ignored."""
        if skin not in self._skins:
            self._skins[skin] = self._add_bones(*read_skin(self._accessors, skin))
        first_bone, matrices = self._skins[skin]
        if not 0 <= arrays.joints.min(initial=0) <= arrays.joints.max(initial=0) < len(matrices):
            raise ValueError(f"a vertex follows a joint that skin {skin} does not have.")
        check_limit(self.triangle_count + len(arrays.triangles), MOST_TRIANGLES, "or more triangles")
        blended = np.zeros((len(arrays.joints), 3, 4))
        for joints, weights in zip(arrays.joints.T, arrays.weights.T, strict=True):
            blended += weights[:, None, None] * matrices[joints, :3]
        is_mirrored = np.linalg.det(blended[arrays.triangles[:, 0], :, :3]) < 0
        triangles = np.where(is_mirrored[:, None], arrays.triangles[:, ::-1], arrays.triangles)
        arrays = arrays._replace(joints=arrays.joints + first_bone, triangles=triangles)
        self._append(arrays, material, *_placed(blended, arrays))

    def _append(self, arrays: PrimitiveArrays, material: int, positions: NDArray, normals: Singles) -> None:
        materials, triangles = np.full(len(positions), material), arrays.triangles + self._vertex_count
        self._meshes.append(ModelMesh(positions, normals, arrays.uvs, arrays.colours, materials, triangles))
        self._bound.append((arrays.joints, arrays.weights, arrays.positions, arrays.normals))
        self._vertex_count += len(positions)
        self.triangle_count += len(triangles)


def _placed(matrices: Floats, arrays: PrimitiveArrays) -> tuple[Floats, Singles]:
    """Positions and normals under a matrix for each vertex, or under C x 1 matrices, copy after copy."""
    positions = np.einsum("...ij,...j->...i", matrices[..., :3, :3], arrays.positions) + matrices[..., :3, 3]
    normals = unit_or_zero(np.einsum("...ij,...j->...i", normal_matrices(matrices), arrays.normals))
    normals[~normals.any(axis=-1)] = 0, 1, 0
    return positions.reshape(-1, 3), normals.reshape(-1, 3).astype(np.float32)

"""Reads a glTF model: every mesh that its scene places, with materials, skins and animations."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import (
    LARGEST_COORDINATE,
    ModelAsset,
    ModelMaterial,
    ModelMesh,
    NodeTree,
    SkinBinding,
)
from vkcity.formats.models.document import PrimitiveEntry, entry
from vkcity.formats.models.faults import reporting
from vkcity.formats.models.files import GltfContainer
from vkcity.formats.models.limits import MOST_PRIMITIVES, MOST_TRIANGLES, check_limit
from vkcity.formats.models.materials import MaterialReader
from vkcity.formats.models.nodes import copy_count, read_animation, read_nodes, shown_nodes
from vkcity.formats.models.placing import BoneList, PrimitiveCopy, place
from vkcity.formats.models.primitives import PrimitiveUse, read_primitives, triangle_count

# For primitives with no material. glTF's own default is a rough white metal, which no modeller means.
PLAIN = ModelMaterial("plain", (0.6, 0.6, 0.6, 1), roughness=0.9)
PAINTED = ModelMaterial("painted", roughness=0.9)  # For those with vertex colours.
FARTHEST = 1000  # From the origin, in multiples of its size, that a model stays where it is.
NO_TRIANGLES = "it holds no triangles."


class MeshUse(NamedTuple):
    """What nodes must share for their mesh to be read once."""

    mesh: int
    skin: int | None
    morph_weights: tuple[float, ...]


def read_model(path: Path) -> ModelAsset:
    """The default scene, in its rest pose. One warning lists what was damaged or missing and is left out."""
    with reporting(path), np.errstate(all="ignore"):
        accessors = Accessors(GltfContainer(path))
        tree = read_nodes(accessors.document)
        animations = [read_animation(accessors, each) for each in accessors.document.animations]
        mesh, binding, materials = _assembled(accessors, tree)
        if not np.abs(mesh.positions).max(initial=0) < LARGEST_COORDINATE:
            raise ValueError("it has coordinates that are not numbers, or are far too large.")
        if (mesh.positions == mesh.positions[:1]).all():
            raise ValueError(NO_TRIANGLES)
    accessors.faults.warn(path)
    is_posed = bool(animations or accessors.document.skins)
    positions = (mesh.positions if is_posed else _near_origin(mesh.positions)).astype(np.float32)
    return ModelAsset(
        mesh._replace(positions=positions), materials, tree, binding if is_posed else None, animations
    )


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


def _assembled(accessors: Accessors, tree: NodeTree) -> tuple[ModelMesh, SkinBinding, list[ModelMaterial]]:
    document, reader, bones = accessors.document, MaterialReader(accessors), BoneList(accessors)
    materials: dict[int | ModelMaterial, int] = {}
    primitives: list[PrimitiveUse] = []
    copies: list[PrimitiveCopy] = []
    for use, nodes, entries in _mesh_uses(accessors, tree):
        skin = None if use.skin is None else bones.of_skin(use.skin)
        is_skinned = [bool(skin) and "JOINTS_0" in each.attributes for each in entries]
        rigid = [] if all(is_skinned) else [(node, bone, 0) for node in nodes for bone in bones.of_node(node)]
        morph_weights = use.morph_weights or document.meshes[use.mesh].weights
        for primitive, skinned in zip(entries, is_skinned, strict=True):
            unnamed = PAINTED if "COLOR_0" in primitive.attributes else PLAIN
            key = unnamed if primitive.material is None else primitive.material
            material = materials.setdefault(key, len(materials))
            # Joints alone place a skinned mesh: its own node's transform is ignored.
            places = [(nodes[0], skin.start, len(skin))] if skin and skinned else rigid
            copies += (PrimitiveCopy(len(primitives), material, *each) for each in places)
            primitives.append(PrimitiveUse(primitive, reader.uv_source(primitive.material), morph_weights))
    if not copies:
        raise ValueError(NO_TRIANGLES)
    mesh, binding = place(read_primitives(accessors, primitives), copies, bones, tree)
    return mesh, binding, [reader.material(key) if isinstance(key, int) else key for key in materials]

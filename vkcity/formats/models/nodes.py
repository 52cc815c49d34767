"""A model's node tree, its skins and its animations."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices
from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import AnimationChannel, AnimationClip, NodeTree
from vkcity.formats.models.document import AnimationEntry, GltfDocument, InstancingEntry, entry
from vkcity.formats.models.limits import MOST_NODES, check_limit

AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
TINY = 1e-30


def read_nodes(document: GltfDocument) -> NodeTree:
    nodes = document.nodes
    check_limit(len(nodes), MOST_NODES, "nodes", "Join some of its parts.")
    parents, order = _family(document)
    translations, rotations, scales = (
        np.array([getattr(node, path) for node in nodes], np.float64).reshape(-1, len(rest))
        for path, rest in AT_REST.items()
    )
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True) + TINY
    local = compose(translations, rotations, scales)
    given = [number for number, node in enumerate(nodes) if node.matrix]
    local[given] = _affine(np.array([nodes[number].matrix for number in given], np.float64))
    if not np.isfinite(local).all():
        raise ValueError("a node's transform has values that are not numbers.")
    translations[given], rotations[given], scales[given] = _decompose(local[given])
    world = local.copy()
    for node in order[parents[order] >= 0]:
        world[node] = world[parents[node]] @ local[node]
    names = [node.name for node in nodes]
    return NodeTree(names, parents, order, translations, rotations, scales, local, world)


def shown_nodes(document: GltfDocument, tree: NodeTree) -> list[int]:
    """Those of the default scene, or all if there are no scenes, less any that are hidden."""
    waiting = np.flatnonzero(tree.parents < 0).tolist()
    if document.scenes:
        waiting = list(entry(document.scenes, document.scene, "scene").nodes)
    shown = set()
    while waiting:
        node = entry(document.nodes, number := waiting.pop(), "node")
        if number not in shown and node.extensions.visibility.visible:
            shown.add(number)
            waiting += node.children
    return sorted(shown)


def compose(translations: NDArray, rotations: NDArray, scales: NDArray) -> Floats:
    """... x 4 x 4 matrices that scale, then rotate by unit quaternions, then translate."""
    x, y, z, w = np.moveaxis(rotations, -1, 0)
    turns = np.array([
        (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ])  # fmt: skip
    matrices = np.zeros((*rotations.shape[:-1], 4, 4))
    matrices[..., :3, :3] = np.moveaxis(turns, (0, 1), (-2, -1)) * scales[..., None, :]
    matrices[..., :3, 3], matrices[..., 3, 3] = translations, 1
    return matrices


def copy_count(accessors: Accessors, instancing: InstancingEntry | None) -> int:
    """How many copies of its mesh a node places."""
    listed = instancing.attributes.values() if instancing else ()
    return min((accessors.entry(index).count for index in listed), default=1)


def read_copies(accessors: Accessors, instancing: InstancingEntry | None) -> Floats:
    """C x 4 x 4, from each copy of a node's mesh to the node."""
    if not instancing:
        return np.eye(4)[None]
    count, given = copy_count(accessors, instancing), instancing.attributes
    translations, rotations, scales = (
        accessors.floats(given[path.upper()], path, len(rest))[:count].astype(np.float64)
        if path.upper() in given
        else np.full((count, len(rest)), rest, np.float64)
        for path, rest in AT_REST.items()
    )
    return compose(
        translations, rotations / (np.linalg.norm(rotations, axis=1, keepdims=True) + TINY), scales
    )


def read_skin(accessors: Accessors, index: int) -> tuple[Indices, Floats]:
    """Its joints' nodes, and their inverse bind matrices."""
    skin = entry(accessors.document.skins, index, "skin")
    entry(accessors.document.nodes, max(skin.joints), "node")
    if skin.inverse_bind_matrices is None:
        return np.array(skin.joints), np.tile(np.eye(4), (len(skin.joints), 1, 1))
    stored = accessors.floats(skin.inverse_bind_matrices, "inverse bind matrices", 16)
    if len(stored) < len(skin.joints):
        raise ValueError(f"skin {index} has fewer inverse bind matrices than joints.")
    return np.array(skin.joints), _affine(stored[: len(skin.joints)].astype(np.float64))


def read_animation(accessors: Accessors, animation: AnimationEntry) -> AnimationClip:
    """Only the channels that move nodes."""
    channels = []
    for channel in animation.channels:
        node, path = channel.target.node, channel.target.path
        if node is None or path not in AT_REST:
            continue
        entry(accessors.document.nodes, node, "node")
        keys, width = entry(animation.samplers, channel.sampler, "animation sampler"), len(AT_REST[path])
        times = accessors.floats(keys.input, "times", 1)[:, 0].astype(np.float64)
        values = accessors.floats(keys.output, path, width).astype(np.float64)
        accessors.count_unpacked(times.nbytes + values.nbytes)
        shape = (len(times), 3, width) if keys.interpolation == "CUBICSPLINE" else (len(times), width)
        if not len(times) or values.size != np.prod(shape) or (np.diff(times) < 0).any():
            raise ValueError(f"animation {animation.name!r} needs rising times, and a value for each.")
        channels.append(AnimationChannel(node, path, keys.interpolation, times, values.reshape(shape)))
    return AnimationClip(animation.name, channels)


def _family(document: GltfDocument) -> tuple[Indices, Indices]:
    """Each node's parent, and an order in which parents come first."""
    parents = [-1] * len(document.nodes)
    for parent, node in enumerate(document.nodes):
        for child in node.children:
            if entry(parents, child, "node") >= 0:
                raise ValueError(f"node {child} is a child more than once, and nodes must form a tree.")
            parents[child] = parent
    order = [node for node, parent in enumerate(parents) if parent < 0]
    for number in order:
        order += document.nodes[number].children
    if len(order) < len(parents):
        raise ValueError("its nodes form a cycle, in which each is its own ancestor.")
    return np.array(parents, np.intp), np.array(order, np.intp)


def _affine(stored: Floats) -> Floats:
    """N x 4 x 4 from N x 16, which the file keeps column by column."""
    matrices = stored.reshape(-1, 4, 4).transpose(0, 2, 1).copy()
    matrices[:, 3] = 0, 0, 0, 1
    return matrices


def _decompose(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Translations, quaternions and scales. The quaternion is an eigenvector (Bar-Itzhack 2000)."""
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1) * np.where(np.linalg.det(linear) < 0, -1, 1)[:, None]
    turns = linear / (scales[:, None] + TINY)
    trace, form = np.trace(turns, axis1=1, axis2=2), np.zeros_like(matrices)
    form[:, :3, :3] = turns + turns.transpose(0, 2, 1) - trace[:, None, None] * np.eye(3)
    form[:, 3, :3], form[:, 3, 3] = turns[:, (2, 0, 1), (1, 2, 0)] - turns[:, (1, 2, 0), (2, 0, 1)], trace
    return matrices[:, :3, 3], np.linalg.eigh(form)[1][..., -1], scales

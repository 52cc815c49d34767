"""A model's node tree, its skins and its animations."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices
from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import AnimationChannel, AnimationClip, NodeTree
from vkcity.formats.models.document import AnimationEntry, ChannelEntry, GltfDocument, InstancingEntry, entry
from vkcity.formats.models.limits import MOST_NODES, check_limit

AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
ONE_COPY = np.eye(4)[None]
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
    translations[given], rotations[given], scales[given] = _decompose(
        np.nan_to_num(local[given], False, 0, 0, 0)
    )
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
        return ONE_COPY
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


def read_skin(accessors: Accessors, index: int) -> tuple[Sequence[int], Floats]:
    """Its joints' nodes, and their inverse bind matrices."""
    skin = entry(accessors.document.skins, index, "skin")
    entry(accessors.document.nodes, max(skin.joints, default=0), "node")
    if skin.inverse_bind_matrices is None:
        return skin.joints, np.tile(np.eye(4), (len(skin.joints), 1, 1))
    stored = accessors.floats(skin.inverse_bind_matrices, "inverse bind matrices", 16)
    if len(stored) < len(skin.joints):
        raise ValueError("it has fewer inverse bind matrices than joints.")
    return skin.joints, _affine(stored[: len(skin.joints)].astype(np.float64))


def read_animation(accessors: Accessors, animation: AnimationEntry) -> AnimationClip:
    """Only the channels that move nodes."""
    channels = []
    for channel in animation.channels:
        if channel.target.node is not None and channel.target.path in AT_REST:
            with accessors.faults.tolerating(f"A channel of the animation {animation.name!r}"):
                channels.append(_channel(accessors, animation, channel, channel.target.node))
    return AnimationClip(animation.name, channels)


def _channel(
    accessors: Accessors, animation: AnimationEntry, channel: ChannelEntry, node: int
) -> AnimationChannel:
    entry(accessors.document.nodes, node, "node")
    keys, path = entry(animation.samplers, channel.sampler, "animation sampler"), channel.target.path
    width = len(AT_REST[path])
    times = accessors.floats(keys.input, "times", 1)[:, 0].astype(np.float64)
    values = accessors.floats(keys.output, path, width).astype(np.float64)
    accessors.count_unpacked(times.nbytes + values.nbytes)
    shape = (len(times), 3, width) if keys.interpolation == "CUBICSPLINE" else (len(times), width)
    if not len(times) or values.size != np.prod(shape) or (np.diff(times) < 0).any():
        raise ValueError("it needs rising times, and a value for each.")
    return AnimationChannel(node, path, keys.interpolation, times, values.reshape(shape))


def _family(document: GltfDocument) -> tuple[Indices, Indices]:
    """Each node's parent, and an order in which parents come first. Of several parents, the last counts."""
    parents = [-1] * len(document.nodes)
    for parent, node in enumerate(document.nodes):
        for child in node.children:
            entry(parents, child, "node")
            parents[child] = parent
    order = [node for node, parent in enumerate(parents) if parent < 0]
    for number in order:
        order += (each for each in dict.fromkeys(document.nodes[number].children) if parents[each] == number)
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

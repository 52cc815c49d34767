"""Where a glTF animation puts a model's bones, as the specification's appendix C defines it."""

from collections import defaultdict

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, unit_or_zero
from vkcity.formats.models.asset import AnimationChannel, AnimationClip, NodeTree, SkinBinding
from vkcity.formats.models.nodes import compose


def key_times(clip: AnimationClip) -> Floats:
    """The seconds at which any channel has a key, ascending. An empty animation has one at 0."""
    return np.unique(np.concatenate([channel.times for channel in clip.channels] or [np.zeros(1)]))


def jump_times(clip: AnimationClip) -> Floats:
    """The seconds at which a channel may jump: its steps, and keys that share a time."""
    jumps = (
        channel.times[1:][(np.diff(channel.times) == 0) | (channel.interpolation == "STEP")]
        for channel in clip.channels
    )
    return np.unique(np.concatenate([np.zeros(0), *jumps]))


def sample(channel: AnimationChannel, times: Floats) -> Floats:
    """T x 3 or 4: a channel's values at these seconds. Its first and last keys hold beyond them."""
    keys, values, is_rotation = channel.times, channel.values, channel.path == "rotation"
    passed = np.searchsorted(keys, times, "right")
    before, after = np.maximum(passed - 1, 0), np.minimum(passed, len(keys) - 1)
    span = (keys[after] - keys[before])[:, None]
    share = np.divide((times - keys[before])[:, None], span, out=np.zeros_like(span), where=span > 0)
    start, end = values[before], values[after]
    if channel.interpolation == "STEP":
        found = start
    elif channel.interpolation == "CUBICSPLINE":
        eased, tangents = share**2 * (3 - 2 * share), (1 - share) * start[:, 2] - share * end[:, 0]
        found = (1 - eased) * start[:, 1] + eased * end[:, 1] + span * share * (1 - share) * tangents
    else:
        found = _slerp(start, end, share) if is_rotation else start + (end - start) * share
    return unit_or_zero(found) if is_rotation else found


def _slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """The shorter way round, up to a factor. Written with sinc, it needs no case for equal rotations."""
    cosines = (unit_or_zero(start) * unit_or_zero(end)).sum(axis=1, keepdims=True)
    half_turns = np.arccos(np.minimum(np.abs(cosines), 1)) / np.pi
    of_start, of_end = (part * np.sinc(part * half_turns) for part in (1 - share, share))
    return of_start * start + of_end * np.where(cosines < 0, -end, end)


def moving_nodes(nodes: NodeTree, clip: AnimationClip) -> Mask:
    """Those that an animation moves, itself or through an ancestor."""
    moves = np.zeros(len(nodes.parents), bool)
    moves[[channel.node for channel in clip.channels]] = True
    for node in nodes.order[nodes.parents[nodes.order] >= 0].tolist():
        moves[node] |= moves[nodes.parents[node]]
    return moves


def rest_matrices(nodes: NodeTree, binding: SkinBinding) -> Floats:
    """B x 3 x 4: the bones with no animation, as `ModelAsset.mesh` has them."""
    return nodes.world[binding.nodes, :3] @ binding.inverse_binds


def bone_matrices(
    nodes: NodeTree,
    binding: SkinBinding,
    clip: AnimationClip,
    times: Floats,
    bones: Indices | slice = slice(None),
) -> Floats:
    """T x B x 3 x 4: at each time in seconds, these bones' matrices from the bind pose to model space."""
    animated: dict[int, dict[str, Floats]] = defaultdict(dict)
    for channel in clip.channels:
        animated[channel.node][channel.path] = sample(channel, times)
    rest = {"translation": nodes.translations, "rotation": nodes.rotations, "scale": nodes.scales}
    world = list(nodes.world)
    for node in nodes.order[moving_nodes(nodes, clip)[nodes.order]].tolist():
        local, parent = nodes.local[node], nodes.parents[node]
        if own := animated.get(node):
            local = compose(*(own.get(path, at[[node] * len(times)]) for path, at in rest.items()))
        world[node] = local if parent < 0 else world[parent] @ local
    chosen = zip(binding.nodes[bones].tolist(), binding.inverse_binds[bones], strict=True)
    matrices = np.empty((len(times), len(binding.nodes[bones]), 3, 4))
    for number, (node, inverse_bind) in enumerate(chosen):
        matrices[:, number] = world[node][..., :3, :] @ inverse_bind
    return matrices

"""A user's model that plays one of its animations, baked into frames of its bones' matrices."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.formats.models.asset import LARGEST_COORDINATE, AnimationClip, ModelAsset
from vkcity.model.animations import bone_matrices, jump_times, key_times, moving_nodes, rest_matrices
from vkcity.model.builder import CORNER_BITS
from vkcity.model.imported import ImportedModel, ModelFile, bounding_box
from vkcity.model.material_table import MaterialTable
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import spread
from vkcity.model.rigging import RiggedMesh, Skinner
from vkcity.model.simplifying import SimplifiedPart
from vkcity.model.skeletons import POSE_FULL
from vkcity.model.skins import BoundMesh, Clips, corners
from vkcity.scene.keys import match_choice

TOLERANCE = 4e-4  # Of the model's diagonal: how far blending two frames may stray from the true motion.
PROBES = (1 / 3, 2 / 3)  # The shares of the way between two keys at which that is measured.
REFINEMENTS = 2  # A second one splits the sharpest stretches of a curve again.
MOST_FRAMES = 1 << 14  # A pose's phase has 16 bits.
MOST_MATRICES = 1 << 20  # Frames times bones. They take 48 MiB on the GPU.
INSTANT = 1e-12  # Of a key's time. No two float32s are so close.
MOST_LISTED = 20


class AnimatedModel(ImportedModel):
    """Its box holds the whole animation. Only the vertices that the animation moves are skinned."""

    def __init__(self, file: ModelFile, materials: MaterialTable, number: int) -> None:
        super().__init__(file, materials)
        asset, binding, at_rest = file.asset, file.asset.binding, file.asset.mesh.positions
        assert binding
        clip, label = asset.animations[number], _label(asset, number)
        is_moved = moving_nodes(asset.nodes, clip)[binding.nodes]
        self._moves = (is_moved[binding.joints] * binding.weights).sum(axis=1) > 0
        if not self._moves.any():
            raise InputError(
                f"The animation {label} moves no node that has a mesh. Morph targets are not animated."
            )
        used = np.unique(binding.joints[self._moves][binding.weights[self._moves] > 0])
        # A bone that is not kept has no weight in any vertex that moves, so any number will do for it.
        bound = BoundMesh(binding.positions, used.searchsorted(binding.joints) % len(used), binding.weights)
        outline = bound.take(self._moves).outline(at_rest[self._moves])
        bones_at = partial(bone_matrices, asset.nodes, binding, clip, bones=used)
        tolerance = TOLERANCE * float(np.linalg.norm(self.size))
        with np.errstate(all="ignore"):
            self._times = _frame_times(clip, label, bones_at, _bone_boxes(outline, len(used)), tolerance)
            if not np.abs(frames := bones_at(self._times)).max() < LARGEST_COORDINATE:
                raise InputError(f"The animation {label} has values that are not numbers, or far too large.")
        clips, still = Clips(frames, frames[:1], frames[:1]), corners(at_rest[~self._moves])
        rigged = RiggedMesh(bound, outline, rest_matrices(asset.nodes, binding)[used], clips)
        self.size, self.base = bounding_box(np.vstack([rigged.swept_box(), still]))
        if not self.size.any():
            raise InputError(f"The animation {label} scales the whole model to nothing.")
        self._skinner = Skinner(rigged, self.size, self.base, still)

    def pose_at(self, time: float) -> tuple[int, int, int, int]:
        """An instance's `pose` at a time in seconds. The animation starts at 0, and loops.

        Its phase is rounded to stay between the same two frames, so that a step is never blended.
        """
        if not (last := len(self._times) - 1):
            return 0, POSE_FULL, 0, 0
        time = time % self._times[-1]
        frame = min(int(self._times.searchsorted(time, "right")), last) - 1
        start, end = self._times[frame : frame + 2]
        phase = round((frame + (time - start) / (end - start)) * POSE_FULL / last)
        lowest, highest = math.ceil(frame * POSE_FULL / last), (frame + 1) * POSE_FULL // last
        return min(max(phase, lowest), highest), POSE_FULL, 0, 0

    def frozen(self, meshes: Meshes, time: float) -> Meshes:
        return meshes.posed(np.divide(self.pose_at(time), POSE_FULL))

    def _fitted(self, level: SimplifiedPart) -> Meshes:
        return self._skinner.meshes(level, self._moves)


def find_animation(asset: ModelAsset, wanted: str | int, file_name: str) -> int:
    """Its number, from that or its name. Raises an InputError that lists those that there are."""
    names = [clip.name for clip in asset.animations]
    if name := match_choice(wanted, dict.fromkeys(filter(None, names))):
        return names.index(name)
    if str(wanted) in (numbers := list(map(str, range(len(names))))):
        return numbers.index(str(wanted))
    listed = ", ".join(_label(asset, number) for number in range(min(len(names), MOST_LISTED)))
    listed += ", and more" if len(names) > MOST_LISTED else ""
    known = f"Its animations are {listed}." if names else "It has none."
    raise InputError(f"{file_name} has no animation {wanted!r}. {known}")


def _label(asset: ModelAsset, number: int) -> str:
    return f"{number} ({name!r})" if (name := asset.animations[number].name) else str(number)


def _bone_boxes(outline: BoundMesh, count: int) -> Floats:
    """B x 4 x 8: homogeneous corners of a box round each bone's own vertices, or zeros if it has none."""
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, outline.bones[:, 0], outline.positions)
    np.maximum.at(high, outline.bones[:, 0], outline.positions)
    boxes = np.insert(np.where(CORNER_BITS, high[:, None], low[:, None]), 3, 1, axis=2)
    return np.where(np.isfinite(low[:, None, :1]), boxes, 0).transpose(0, 2, 1)


def _frame_times(
    clip: AnimationClip, label: str, bones_at: Callable[[Floats], Floats], boxes: Floats, tolerance: float
) -> Floats:
    """The seconds to bake, from 0: every key, the instant before each jump, and more along curves."""
    times = np.unique(np.concatenate([[0], key_times(clip), jump_times(clip) * (1 - INSTANT)]).clip(0))
    if len(times) > (most := min(MOST_FRAMES, MOST_MATRICES // len(boxes))):
        raise InputError(
            f"The animation {label} has {len(times):,} keyframes, and with {len(boxes):,} bones "
            f"the limit is {most:,}. Shorten it, or export it with fewer frames a second."
        )
    for _ in range(REFINEMENTS):
        spans, frames, errors = np.diff(times), bones_at(times), np.zeros(len(times) - 1)
        for share in PROBES:
            strays = bones_at(times[:-1] + share * spans) - (1 - share) * frames[:-1] - share * frames[1:]
            errors = np.fmax(errors, np.linalg.norm(strays @ boxes, axis=2).max(axis=(1, 2)))
        # A chord's error falls with the square of its length.
        extra = np.minimum(np.sqrt(errors / tolerance), most) * (spans > 2 * INSTANT * times[1:])
        pieces = 1 + (extra * min((most - len(times)) / max(extra.sum(), 1), 1)).astype(np.intp)
        owner, number = spread(pieces)
        times = np.append(times[owner] + spans[owner] * number / pieces[owner], times[-1])
    return times

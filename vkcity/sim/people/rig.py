"""Finds which way a rigged model faces, and which of its animations it walks with."""

import numpy as np

from vkcity.arrays import Floats
from vkcity.formats.models.asset import ModelAsset, SkinBinding
from vkcity.model.animations import bone_matrices, key_times, rest_matrices
from vkcity.model.plane import from_pairs
from vkcity.model.skeletons import FIGURE_HEIGHT, Joint
from vkcity.model.skins import BoundMesh, corners, moved
from vkcity.sim.people.limbs import Skeleton, bone_parents, find_limbs
from vkcity.sim.people.walks import AHEAD, Cycle, idles, own_cycles

LOW_SHARE = 0.25  # Of the height: what is below it is a shin or a foot.
LOWEST_IDLE = 0.88  # Of the height. An idle that is lower is one for sitting or crouching.
HEEL = 0.02  # Metres. A foot whose middle is farther than this behind its ankle points backwards.


class PersonRig:
    """A pose is B x 3 x 4 matrices of its bones, and a heading is a direction on the ground, as x + iz."""

    def __init__(self, asset: ModelAsset, binding: SkinBinding) -> None:
        self._asset, self._binding = asset, binding
        self.bound = BoundMesh(binding.positions, binding.joints, binding.weights)
        self.outline, self.rest = (
            self.bound.outline(asset.mesh.positions),
            rest_matrices(asset.nodes, binding),
        )
        self._parents = bone_parents(asset.nodes, binding.nodes)
        self._bind_pivots = np.linalg.pinv(binding.inverse_binds)[:, :3, 3].astype(float)

    def pivots(self, poses: Floats) -> Floats:
        """Where each bone starts, in one pose or in several."""
        return moved(poses, self._bind_pivots)

    def skeleton(self, pose: Floats) -> Skeleton:
        return Skeleton(self._parents, self.pivots(pose), self.outline.points(pose), self.outline.bones[:, 0])

    def walk_and_heading(self) -> tuple[Cycle | None, complex | None]:
        """The animation to play while it moves, and its heading. With neither, its bones are of no use."""
        cycles = own_cycles(self._asset, self._binding, self.outline)
        for cycle in cycles:
            if cycle.heading and self._faces(self.feet_together(cycle), cycle.heading):
                return cycle, cycle.heading
        at_rest = next((way for way in (AHEAD, -AHEAD, 1, -1) if self._faces(self.rest, way)), None)
        if cycles and (cycles[0].is_called_walk or at_rest is None):
            return cycles[0], cycles[0].heading or at_rest or AHEAD
        return None, at_rest

    def feet_together(self, cycle: Cycle) -> Floats:
        """The frame of a walk in which the legs pass."""
        points = self.outline.points_in(cycle.frames)
        heights = points[..., 1].mean(axis=0)
        is_low = heights <= heights.min() + LOW_SHARE * np.ptp(heights)
        return cycle.frames[from_pairs(points[:, is_low, ::2]).std(axis=1).argmin()]

    def idle(self, upright: Floats) -> Floats | None:
        """The first frame of an idle animation in which it is about as tall as in this pose."""
        nodes, least = self._asset.nodes, LOWEST_IDLE * self.outline.height(upright)
        clips = idles(self._asset.animations)
        firsts = (bone_matrices(nodes, self._binding, clip, key_times(clip)[:1])[0] for clip in clips)
        return next((pose for pose in firsts if self.outline.height(pose) > least), None)

    def _faces(self, pose: Floats, heading: complex) -> bool:
        """Whether it has two legs, with their hips across this heading and their toes not against it."""
        skeleton = self.skeleton(through(placing_of(self.outline.points(pose), heading), pose))
        if not (limbs := find_limbs(skeleton)).has_legs:
            return False
        hips_apart = np.abs(np.diff(limbs.pivots[:, Joint.THIGH], axis=0))
        lower = limbs.pivots[:, Joint.FOOT, 1].argmin()
        ankle = limbs.first_bones[lower, Joint.FOOT]
        foot = corners(skeleton.points_under(ankle)) if ankle >= 0 else np.zeros((0, 3))
        is_backwards = len(foot) > 0 and foot[:, 0].mean() < skeleton.pivots[ankle, 0] - HEEL
        return bool(hips_apart.argmax() == 2 and not is_backwards)


def placing_of(points: Floats, heading: complex) -> Floats:
    """The 3 x 4 matrix that stands these points on the origin, FIGURE_HEIGHT tall, with `heading` as +X."""
    x, z = heading.real, heading.imag
    linear = FIGURE_HEIGHT / np.ptp(points[:, 1]) * np.array([(x, 0, z), (0, 1, 0), (-z, 0, x)])
    low, high = corners(points @ linear.T)
    return np.column_stack([linear, -(low + (high - low) * (0.5, 0, 0.5))])


def through(placing: Floats, matrices: Floats) -> Floats:
    """Affine 3 x 4 matrices, each followed by `placing`."""
    return placing[:, :3] @ matrices + placing * (0, 0, 0, 1)

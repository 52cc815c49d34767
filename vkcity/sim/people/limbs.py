"""Finds a figure's legs and arms among its bones, by where they are and not by their names, and bends them.

Here a figure stands on the origin, faces +X and is FIGURE_HEIGHT tall. Its right side is towards +Z.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, normalised
from vkcity.formats.models.asset import NodeTree
from vkcity.model.plane import Points, from_pairs, unit
from vkcity.model.skeletons import ANKLE, FIGURE_JOINTS, FIGURE_PIVOTS, HIP, KNEE, Joint, limb_shifts

SIDES = (-1, 1)  # The sign of z, on the left and on the right.
# Metres out from the spine, or from the bone before. A collarbone starts nearer than a shoulder.
HIP_OUT, SHOULDER_OUT, SHOULDER_STEP = 0.025, 0.12, 0.075
HIP_HEIGHTS = (0.25, 1.25)  # Metres.
LEG_BOTTOM, FOOT_TOP, LOWEST_SHOULDER = 0.55, 0.35, 1.15  # In heights of the hip.
SAME_BOTTOM = 0.05  # Metres.
SHORTEST_ARM = 0.25  # Metres.
UPPER_ARM_SHARE = 0.42  # Of the way from the shoulder to the finger tips.
ARM_SPLAY = 0.17  # Metres by which a hanging arm points outwards, for each metre down.
LEG_REACH = 0.19  # With no bones to go by, what hangs farther than this from the middle is a hand.


class Limbs(NamedTuple):
    """Which of the built-in figure's bones each of a model's B bones goes with."""

    joints: Indices  # B, each a Joint.
    sides: Indices  # B: 0 on the left, and 1 on the right.
    pivots: Floats  # 2 x FIGURE_JOINTS x 3: where each side's bones start,
    first_bones: Indices  # and the model's bones that start there, or -1.

    @property
    def has_legs(self) -> bool:
        return len(np.unique(self.sides[self.joints == Joint.THIGH])) == len(SIDES)

    @property
    def hips(self) -> Floats:
        """The point between them."""
        return self.pivots[:, Joint.THIGH].mean(axis=0)

    def with_pivots(self, of_bones: Floats) -> "Limbs":
        """The same limbs in another pose, in which the B bones start at these points."""
        found = self.first_bones[..., None] >= 0
        return self._replace(pivots=np.where(found, of_bones[self.first_bones], self.pivots))

    def leg(self, side: int) -> Mask:
        return (self.sides == side) & (self.joints >= Joint.THIGH) & (self.joints <= Joint.FOOT)

    def arm(self, side: int) -> Mask:
        return (self.sides == side) & (self.joints >= Joint.UPPER_ARM)

    def bent(self, standing: Floats, turns: Points) -> Floats:
        """P x B x 3 x 4: the bones' matrices after P sets of turns, as `skeletons.limb_turns` gives them."""
        shifts = limb_shifts(turns, from_pairs(self.pivots))
        shifts, turns = (each[:, self.sides, self.joints, None] for each in (shifts, turns))
        rows = turns * (standing[:, 0] + 1j * standing[:, 1]) + shifts * (0, 0, 0, 1)
        return np.stack(np.broadcast_arrays(rows.real, rows.imag, standing[:, 2]), axis=2)

    def with_straight_legs(self, standing: Floats) -> Floats:
        """B x 3 x 4, with each thigh and shin upright as seen from the side. The feet do not turn."""
        turns, bones = np.ones((1, *self.first_bones.shape), complex), slice(Joint.THIGH, Joint.FOOT)
        is_whole = self.first_bones[:, Joint.SHIN : Joint.UPPER_ARM] >= 0
        turns[0, :, bones] = np.where(is_whole, -1j / unit(np.diff(from_pairs(self.pivots))[:, bones]), 1)
        return self.bent(standing, turns)[0]


class Skeleton(NamedTuple):
    """A model's B bones in one pose, with N points of its surface."""

    parents: Indices  # B: another bone, or -1.
    pivots: Floats  # B x 3
    points: Floats  # N x 3
    owners: Indices  # N: the bone that each point follows most.

    def under(self, bone: int) -> Mask:
        """A bone and all that hang from it."""
        found = np.append(np.arange(len(self.parents)) == bone, False)  # The last stands for no parent.
        while (more := found[self.parents] & ~found[:-1]).any():
            found[:-1] |= more
        return found[:-1]

    def points_under(self, bone: int) -> Floats:
        return self.points[self.under(bone)[self.owners]]

    def reach(self, bone: int) -> Floats:
        """From a bone's pivot to the farthest point under it. Zero if there is none."""
        ways = np.append(self.points_under(bone) - self.pivots[bone], np.zeros((1, 3)), axis=0)
        return ways[np.linalg.norm(ways, axis=1).argmax()]

    def outwards(self, side: int) -> Floats:
        """How far each pivot is to one side of the spine, in metres."""
        return (self.pivots[:, 2] - np.median(self.pivots[:, 2])) * SIDES[side]

    def next_joint(self, bone: int, length: float) -> int | None:
        """The bone that starts about `length` metres along the limb from this one, if any does."""
        spans = np.linalg.norm(self.pivots - self.pivots[self.parents], axis=1)
        along = np.append(np.where(np.arange(len(spans)) == bone, 0, np.inf), np.inf)
        while (reached := np.isinf(along[:-1]) & np.isfinite(along[self.parents])).any():
            along[:-1][reached] = (along[self.parents] + spans)[reached]
        misses = np.abs(along[:-1] - length)
        return self.highest(misses == misses.min()) if misses.min() < length / 2 else None

    def highest(self, bones: Mask) -> int:
        """The first of these bones whose parent is not among them."""
        return int(np.argmax(bones & ~np.append(bones, False)[self.parents]))


def bone_parents(nodes: NodeTree, bone_nodes: Indices) -> Indices:
    """For each bone, the one that it hangs from, or -1. Several on one node hang from the first of them."""
    nearest = np.full(len(nodes.parents) + 1, -1)  # For each node, the first bone at or above it.
    distinct, firsts = np.unique(bone_nodes, return_index=True)
    nearest[distinct] = firsts
    for node in nodes.order.tolist():
        if nearest[node] < 0:
            nearest[node] = nearest[nodes.parents[node]]
    is_first = nearest[bone_nodes] == np.arange(len(bone_nodes))
    return nearest[np.where(is_first, nodes.parents[bone_nodes], bone_nodes)]


def find_limbs(skeleton: Skeleton) -> Limbs:
    """The limbs of a figure whose legs are under it. Bones that are in none go with the trunk."""
    count = len(skeleton.parents)
    limbs = _built_in(np.full(count, Joint.TRUNK), np.zeros(count, np.intp))
    for side in range(len(SIDES)):
        _find_leg(skeleton, side, limbs)
        _find_arm(skeleton, side, limbs)
    limbs.pivots[:, Joint.TRUNK] = limbs.hips
    return limbs


def _find_leg(skeleton: Skeleton, side: int, limbs: Limbs) -> None:
    """The hip is the highest of the pivots on that side from which the surface hangs lowest."""
    heights, is_out = skeleton.pivots[:, 1], skeleton.outwards(side) > HIP_OUT
    bottoms = np.full(len(heights), np.inf)
    for bone in np.flatnonzero(is_out & (heights > HIP_HEIGHTS[0]) & (heights < HIP_HEIGHTS[1])).tolist():
        bottoms[bone] = skeleton.points_under(bone)[:, 1].min(initial=np.inf)
    hips = (bottoms < LEG_BOTTOM * heights) & (bottoms < bottoms.min() + SAME_BOTTOM)
    if not hips.any():
        return
    hip = skeleton.highest(hips & (heights == heights[hips].max()))
    scale = heights[hip] / HIP
    limbs.pivots[side, Joint.THIGH : Joint.UPPER_ARM] = skeleton.pivots[hip] * (1, 0, 1)
    limbs.pivots[side, Joint.THIGH : Joint.UPPER_ARM, 1] = np.multiply((HIP, KNEE, ANKLE), scale)
    _assign(skeleton, hip, side, Joint.THIGH, limbs)
    if (knee := skeleton.next_joint(hip, (HIP - KNEE) * scale)) is not None:
        _assign(skeleton, knee, side, Joint.SHIN, limbs)
        if (ankle := skeleton.next_joint(knee, (KNEE - ANKLE) * scale)) is not None:
            _assign(skeleton, ankle, side, Joint.FOOT, limbs)
    # Rigs for inverse kinematics hang their feet from the root.
    tops = np.full(len(heights), -np.inf)
    np.maximum.at(tops, skeleton.owners, skeleton.points[:, 1])
    is_loose = is_out & (limbs.joints == Joint.TRUNK) & (np.abs(tops) < FOOT_TOP * heights[hip])
    limbs.joints[is_loose], limbs.sides[is_loose] = Joint.FOOT, side


def _find_arm(skeleton: Skeleton, side: int, limbs: Limbs) -> None:
    """The shoulder is the pivot on that side, above the hip, under which the surface reaches farthest."""
    out = skeleton.outwards(side)
    is_out = (out > SHOULDER_OUT) | (np.minimum(out, out - out[skeleton.parents]) > SHOULDER_STEP)
    is_high = skeleton.pivots[:, 1] > LOWEST_SHOULDER * limbs.pivots[side, Joint.THIGH, 1]
    candidates = is_high & is_out & (limbs.joints == Joint.TRUNK)
    roots = np.flatnonzero(candidates & ~np.append(candidates, False)[skeleton.parents]).tolist()
    length, shoulder = max(((np.linalg.norm(skeleton.reach(bone)), bone) for bone in roots), default=(0, 0))
    if length > SHORTEST_ARM:
        _assign(skeleton, shoulder, side, Joint.UPPER_ARM, limbs)
        if (elbow := skeleton.next_joint(shoulder, UPPER_ARM_SHARE * float(length))) is not None:
            _assign(skeleton, elbow, side, Joint.FOREARM, limbs)


def _assign(skeleton: Skeleton, bone: int, side: int, joint: Joint, limbs: Limbs) -> None:
    under = skeleton.under(bone)
    limbs.joints[under], limbs.sides[under] = joint, side
    limbs.pivots[side, joint], limbs.first_bones[side, joint] = skeleton.pivots[bone], bone


def with_arms_down(standing: Floats, skeleton: Skeleton, limbs: Limbs) -> Floats:
    """The B x 3 x 4 matrices of a figure that was modelled with its arms spread, with them at its sides."""
    standing = standing.copy()
    for side, sign in enumerate(SIDES):
        if (arm := limbs.arm(side)).any():
            way = normalised(skeleton.reach(limbs.first_bones[side, Joint.UPPER_ARM]))
            turn = _turn_between(way, normalised((0, -1, sign * ARM_SPLAY)))
            shoulder = limbs.pivots[side, Joint.UPPER_ARM]
            standing[arm] = turn @ standing[arm]
            standing[arm, :, 3] += shoulder - turn @ shoulder
    return standing


def _turn_between(start: Floats, end: Floats) -> Floats:
    """The least rotation that takes one unit vector to another: two reflections."""
    first, second = (np.eye(3) - 2 * np.outer(axis, axis) for axis in (normalised(start + end), end))
    return second @ first


def _built_in(joints: Indices, sides: Indices) -> Limbs:
    """Limbs that turn where the built-in figure's do."""
    return Limbs(joints, sides, FIGURE_PIVOTS.imag[..., None] * (0, 1, 0), np.full(FIGURE_PIVOTS.shape, -1))


def guess_limbs(points: Floats) -> tuple[Limbs, Indices]:
    """For a figure with no legs among its bones: the built-in ones, and the one that each point follows."""
    _, y, z = points.T
    is_leg = np.abs(z) < LEG_REACH
    parts = [is_leg & (y < top) for top in (ANKLE, KNEE, HIP)]
    joints = np.select(parts, [Joint.FOOT, Joint.SHIN, Joint.THIGH], Joint.TRUNK)
    sides, every_joint = np.divmod(np.arange(len(SIDES) * FIGURE_JOINTS), FIGURE_JOINTS)
    return _built_in(every_joint, sides), joints + FIGURE_JOINTS * (z >= 0)

"""Stands a user's model on the origin as a figure, and gives it a walk and the postures of sitting."""

from functools import partial
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.formats.models.asset import ModelAsset, SkinBinding
from vkcity.model.animated import rest_matrices
from vkcity.model.animations import bone_matrices, key_times
from vkcity.model.plane import from_pairs
from vkcity.model.rigging import BoundMesh, RiggedMesh, corners
from vkcity.model.skeletons import FIGURE_HEIGHT, STRIDE, Joint, limb_turns, sinking
from vkcity.model.skins import Clips, moved
from vkcity.sim.people.limbs import (
    SIDES,
    Limbs,
    Skeleton,
    bone_parents,
    find_limbs,
    guess_limbs,
    with_arms_down,
)
from vkcity.sim.people.walks import AHEAD, FRAME_COUNTS, IDLE, Cycle, named, own_cycle, paced

MOST_BONES = 2048  # A model with more is no rigged figure, but a heap of parts.
SITTING = np.linspace(0, 1, 9)  # The frames of sitting down.
LOW_SHARE = 0.25  # Of the height: what is below it is a shin or a foot.
STRAIGHTNESS = 3.0  # What a leg's height counts for, beside its lean, in choosing a frame to stand in.
LOWEST_IDLE = 0.88  # Of the height. An idle that is lower is one for sitting or crouching.
SOLE, TOES = 0.04, 0.015  # Of the height: the top of the feet's lower part, and how far ahead its middle is.
HOVER = 0.05  # Metres. A walk whose feet float by less is put down on them.
UP = np.outer((0, 1, 0), (0, 0, 0, 1))  # Added to a matrix, it raises it by a metre.


class PosedFigure(NamedTuple):
    """In the metres of a figure that stands on the origin, faces +X and is FIGURE_HEIGHT tall."""

    mesh: RiggedMesh
    stride: float  # The metres that its walk covers.
    scale: float  # Metres in one of the model's units.


def pose_figure(asset: ModelAsset) -> PosedFigure:
    binding = asset.binding
    rigged = _rigged(asset, binding) if binding and len(binding.nodes) <= MOST_BONES else None
    return rigged or _unrigged(asset)


def _rigged(asset: ModelAsset, binding: SkinBinding) -> PosedFigure | None:
    """None if the model has neither legs among its bones nor an animation to play."""
    bound, rest = BoundMesh(binding.positions, binding.joints, binding.weights), rest_matrices(asset, binding)
    outline = bound.outline(asset.mesh.positions)
    bones_at = partial(bone_matrices, asset.nodes, binding, bones=slice(None))
    cycle = own_cycle(asset.animations, bones_at, outline)
    standing = _feet_together(cycle, outline) if cycle and cycle.is_walk else rest
    firsts = (bones_at(clip, key_times(clip)[:1])[0] for clip in named(asset.animations, IDLE))
    upright = LOWEST_IDLE * outline.height(standing)
    idle = next((pose for pose in firsts if outline.height(pose) > upright), None)
    standing = standing if idle is None else idle
    points = outline.points(standing)
    placing = _placing(
        points, cycle.heading if cycle and cycle.heading else _toes_heading(outline.points(rest))
    )
    standing, at_bind = (
        _through(placing, standing),
        np.linalg.pinv(binding.inverse_binds)[:, :3, 3].astype(float),
    )
    parents = bone_parents(asset.nodes, binding.nodes)
    skeleton = Skeleton(parents, moved(standing, at_bind), outline.points(standing), outline.bones[:, 0])
    limbs = find_limbs(skeleton)
    if not (cycle or limbs.has_legs):
        return None
    own = cycle if cycle and (cycle.is_walk or not limbs.has_legs) else None
    if limbs.has_legs and idle is None:
        if own:
            standing = _on_both_legs(standing, _through(placing, own.frames), outline, limbs, at_bind)
        else:
            standing = with_arms_down(standing, skeleton, limbs)
    # Standing up may have made it taller.
    again = _placing(outline.points(standing), 1)
    standing, placing = _through(again, standing), _through(again, placing)
    limbs = limbs._replace(pivots=moved(again, limbs.pivots)).with_pivots(moved(standing, at_bind))
    scale = float(np.linalg.norm(placing[:, 1]))
    if own:
        own = own._replace(frames=_through(placing, own.frames), stride=own.stride * scale)
    clips, stride = _clips(standing, limbs, outline, own)
    return PosedFigure(RiggedMesh(bound, outline, rest, clips), stride, scale)


def _unrigged(asset: ModelAsset) -> PosedFigure:
    """It must stand straight, and face +Z. Its parts below the hips walk."""
    positions = asset.mesh.positions
    placing = _placing(positions.astype(np.float64), AHEAD)
    limbs, bones = guess_limbs(moved(placing, positions))
    weights = np.tile(np.array((1, 0, 0, 0), np.float32), (len(bones), 1))
    bound = BoundMesh(positions, bones[:, None].repeat(4, axis=1), weights)
    outline, count = bound.outline(positions), len(limbs.joints)
    clips, stride = _clips(np.tile(placing, (count, 1, 1)), limbs, outline, None)
    rest, scale = np.tile(np.eye(3, 4), (count, 1, 1)), float(np.linalg.norm(placing[:, 1]))
    return PosedFigure(RiggedMesh(bound, outline, rest, clips), stride, scale)


def _placing(points: Floats, heading: complex) -> Floats:
    """The 3 x 4 matrix that makes a figure of a model whose surface has these points."""
    x, z = heading.real, heading.imag
    scale = FIGURE_HEIGHT / np.ptp(points[:, 1])
    linear = scale * np.array([(x, 0, z), (0, 1, 0), (-z, 0, x)])
    turned = points @ linear.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    return np.column_stack([linear, -(low + (high - low) * (0.5, 0, 0.5))])


def _toes_heading(points: Floats) -> complex:
    """The axis along which a figure's feet reach out from its shins, as x + iz, or else AHEAD."""
    heights = (points[:, 1] - points[:, 1].min()) / np.ptp(points[:, 1])
    soles, shins = points[heights <= SOLE], points[(heights > 2 * SOLE) & (heights < 1.5 * LOW_SHARE)]
    toes = from_pairs((corners(soles) - corners(shins if len(shins) else soles)).mean(axis=0)[::2])
    return (
        1j ** round(float(np.angle(toes, deg=True)) / 90)
        if abs(toes) > TOES * np.ptp(points[:, 1])
        else AHEAD
    )


def _through(placing: Floats, matrices: Floats) -> Floats:
    return placing[:, :3] @ matrices + placing * (0, 0, 0, 1)


def _feet_together(cycle: Cycle, outline: BoundMesh) -> Floats:
    """The frame of a walk in which the legs pass."""
    points = np.array([outline.points(frame) for frame in cycle.frames])
    heights = points[..., 1].mean(axis=0)
    is_low = heights <= heights.min() + LOW_SHARE * np.ptp(heights)
    return cycle.frames[from_pairs(points[:, is_low, ::2]).std(axis=1).argmin()]


def _on_both_legs(
    standing: Floats, walk: Floats, outline: BoundMesh, limbs: Limbs, at_bind: Floats
) -> Floats:
    """A frame of a walk, with each leg as it is while it carries the body, and then straightened."""
    standing = standing.copy()
    for side in range(len(SIDES)):
        leg, thigh = limbs.leg(side), limbs.first_bones[side, Joint.THIGH]
        surface, hips = outline.take(leg[outline.bones[:, 0]]), moved(walk[:, thigh], at_bind[thigh])
        middles = np.array([surface.points(frame).mean(axis=0) for frame in walk]) - hips
        best = (np.abs(middles[:, 0]) + STRAIGHTNESS * middles[:, 1]).argmin()
        standing[leg] = walk[best, leg] + np.outer(limbs.pivots[side, Joint.THIGH] - hips[best], (0, 0, 0, 1))
    return limbs.with_pivots(moved(standing, at_bind)).with_straight_legs(standing)


def _clips(standing: Floats, limbs: Limbs, outline: BoundMesh, own: Cycle | None) -> tuple[Clips, float]:
    """The clips and the stride of a figure with this walk of its own, or else with the built-in one."""

    def lowest(frames: Floats) -> Floats:
        return np.array([outline.points(frame)[:, 1].min() for frame in frames])

    def lowered(frames: Floats, metres: Floats | float) -> Floats:
        """By as much of this as leaves them above the ground."""
        return frames - np.minimum(metres, lowest(frames))[:, None, None, None] * UP

    def sitting_down(reach: float) -> Floats:
        frames = limbs.bent(standing, limb_turns([(0, 0, share, reach) for share in SITTING]))
        ground = lowest(frames[:1])
        return lowered(frames, ground + limbs.has_legs * sinking(SITTING, limbs.hips[1] - ground[0]))

    if own:
        # A walk on the spot may be anywhere. It goes where the figure stands.
        middles = np.mean([outline.points(frame).mean(axis=0) for frame in own.frames], axis=0)
        astray = (middles - outline.points(standing).mean(axis=0)) * (1, 0, 1)
        frames, stride = own.frames - np.outer(astray, (0, 0, 0, 1)), own.stride
        frames = lowered(frames, float(np.median(lowest(frames))) + HOVER * limbs.has_legs)
    else:
        poses = [(phase, 1, 0, 0) for phase in np.linspace(0, 1, FRAME_COUNTS[0])]
        frames, _, stride, _ = paced(lowered(limbs.bent(standing, limb_turns(poses)), np.inf), outline)
    centring = np.outer(limbs.hips * (1, 0, 1), (0, 0, 0, 1))
    clips = Clips._make(each - centring for each in (frames, sitting_down(0), sitting_down(1)))
    return clips, stride or STRIDE

"""Stands a user's model on the origin as a figure, and gives it a walk and the postures of sitting."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.formats.models.asset import ModelAsset
from vkcity.model.rigging import RiggedMesh
from vkcity.model.skeletons import STRIDE, Joint, limb_turns, sinking
from vkcity.model.skins import BoundMesh, Clips, moved, shifting
from vkcity.sim.people.limbs import SIDES, Limbs, find_limbs, guess_limbs, with_arms_down
from vkcity.sim.people.rig import PersonRig, placing_of, through
from vkcity.sim.people.walks import AHEAD, FRAME_COUNTS, Cycle, paced

MOST_BONES = 2048  # A model with more is treated as having none.
SITTING = np.linspace(0, 1, 9)  # The frames of sitting down.
STRAIGHTNESS = 3.0  # What a leg's height counts for, beside its lean, in choosing a frame to stand in.
HOVER = 0.05  # Metres. A walk whose feet float by less is put down on them.


class PosedFigure(NamedTuple):
    """In the metres of a figure that stands on the origin, faces +X and is FIGURE_HEIGHT tall."""

    mesh: RiggedMesh
    stride: float  # The metres that its walk covers.
    scale: float  # Metres in one of the model's units.


def pose_figure(asset: ModelAsset) -> PosedFigure:
    if asset.binding and len(asset.binding.nodes) <= MOST_BONES:
        rig = PersonRig(asset, asset.binding)
        walk, heading = rig.walk_and_heading()
        if heading:
            return _rigged(rig, walk, heading)
    return _unrigged(asset)


def _rigged(rig: PersonRig, walk: Cycle | None, heading: complex) -> PosedFigure:
    """Without a walk of its own, its limbs take the built-in one."""
    upright = rig.feet_together(walk) if walk and (walk.stride or walk.is_called_walk) else rig.rest
    standing = upright if (idle := rig.idle(upright)) is None else idle
    placing = placing_of(rig.outline.points(standing), heading)
    standing = through(placing, standing)
    limbs = find_limbs(skeleton := rig.skeleton(standing))
    if limbs.has_legs and idle is None:
        if walk:
            standing = _on_both_legs(standing, through(placing, walk.frames), rig, limbs)
        else:
            standing = with_arms_down(standing, skeleton, limbs)
    again = placing_of(rig.outline.points(standing), 1)  # Straightening its legs has made it taller.
    standing, placing = through(again, standing), through(again, placing)
    limbs = limbs._replace(pivots=moved(again, limbs.pivots)).with_pivots(rig.pivots(standing))
    scale = float(np.linalg.norm(placing[:, 1]))
    if walk:
        walk = walk._replace(frames=through(placing, walk.frames), stride=walk.stride * scale)
    clips, stride = _clips(standing, limbs, rig.outline, walk)
    return PosedFigure(RiggedMesh(rig.bound, rig.outline, rig.rest, clips), stride, scale)


def _unrigged(asset: ModelAsset) -> PosedFigure:
    """Gives legs to a model that stands straight and faces +Z, by the heights of its vertices."""
    positions = asset.mesh.positions
    placing = placing_of(positions.astype(np.float64), AHEAD)
    limbs, bones = guess_limbs(moved(placing, positions))
    weights = np.tile(np.array((1, 0, 0, 0), np.float32), (len(bones), 1))
    bound = BoundMesh(positions, bones[:, None].repeat(4, axis=1), weights)
    outline, count = bound.outline(positions), len(limbs.joints)
    clips, stride = _clips(np.tile(placing, (count, 1, 1)), limbs, outline, None)
    rest, scale = np.tile(np.eye(3, 4), (count, 1, 1)), float(np.linalg.norm(placing[:, 1]))
    return PosedFigure(RiggedMesh(bound, outline, rest, clips), stride, scale)


def _on_both_legs(standing: Floats, walk: Floats, rig: PersonRig, limbs: Limbs) -> Floats:
    """A frame of a walk, with each leg as it is while it carries the body, and then straightened."""
    standing, pivots = standing.copy(), rig.pivots(walk)
    for side in range(len(SIDES)):
        leg, hips = limbs.leg(side), pivots[:, limbs.first_bones[side, Joint.THIGH]]
        middles = rig.outline.take(leg[rig.outline.bones[:, 0]]).points_in(walk).mean(axis=1) - hips
        best = (np.abs(middles[:, 0]) + STRAIGHTNESS * middles[:, 1]).argmin()
        standing[leg] = walk[best, leg] + shifting(limbs.pivots[side, Joint.THIGH] - hips[best])
    return limbs.with_pivots(rig.pivots(standing)).with_straight_legs(standing)


def _clips(standing: Floats, limbs: Limbs, outline: BoundMesh, own: Cycle | None) -> tuple[Clips, float]:
    """The clips and the stride of a figure with this walk of its own, or else with the built-in one."""
    # Its legs stand on the ground. A hem or a cane that sitting takes lower is pressed flat there.
    is_leg = (limbs.leg(0) | limbs.leg(1))[outline.bones[:, 0]]
    legs = outline.take(is_leg) if limbs.has_legs and is_leg.any() else outline

    def lowest(frames: Floats) -> Floats:
        return legs.points_in(frames)[..., 1].min(axis=1)

    def lowered(frames: Floats, metres: Floats | float) -> Floats:
        """Frames moved down by `metres`, but no farther than to the ground."""
        return frames - np.minimum(metres, lowest(frames))[:, None, None, None] * shifting((0, 1, 0))

    def sitting_down(reach: float) -> Floats:
        frames = limbs.bent(standing, limb_turns([(0, 0, share, reach) for share in SITTING]))
        ground = lowest(frames[:1])
        return lowered(frames, ground + limbs.has_legs * sinking(SITTING, limbs.hips[1] - ground[0]))

    if own:
        # A walk on the spot may be anywhere. It goes where the figure stands.
        middles = outline.points_in(own.frames).mean(axis=(0, 1))
        astray = (middles - outline.points(standing).mean(axis=0)) * (1, 0, 1)
        frames, stride = own.frames - shifting(astray), own.stride
        frames = lowered(frames, float(np.median(lowest(frames))) + HOVER * limbs.has_legs)
    else:
        poses = [(phase, 1, 0, 0) for phase in np.linspace(0, 1, FRAME_COUNTS[0])]
        frames, _, stride, _ = paced(lowered(limbs.bent(standing, limb_turns(poses)), np.inf), outline)
    centring = shifting(limbs.hips * (1, 0, 1))
    clips = Clips._make(each - centring for each in (frames, sitting_down(0), sitting_down(1)))
    return clips, stride or STRIDE

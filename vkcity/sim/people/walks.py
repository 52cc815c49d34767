"""Measures a walk from its feet, and times it by the ground that it covers, so that they do not slide."""

import re
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.formats.models.asset import AnimationClip, ModelAsset, SkinBinding
from vkcity.model.animations import bone_matrices, key_times
from vkcity.model.plane import Points, from_pairs
from vkcity.model.skins import BoundMesh, frame_at

FRAME_RATE, FRAME_COUNTS = 30, (49, 481)  # A cycle is baked with this many frames a second, within these.
MOST_TRIED = 32  # Animations.
AHEAD = 1j  # As x + iz: a glTF model faces +Z.
SNAPPING = np.radians(20)  # A walk that is this near to an axis is taken to follow it.
# These are in the figure's heights.
CONTACT = 0.006  # What is within this of its lowest point is on the ground.
SHORTEST_STRIDE = 0.15  # An animation that covers less is no walk.
WALKING_SPEED = 0.75  # In a second.
LEAST_BENDING = 0.01  # An animation that changes its shape by less, such as a turntable's, is no gait.
LOWEST_DIP = 0.5  # Nor is one in which it falls or shrinks below this.
AGREEMENT = 0.6  # The share of the soles' steps that must go one way, for that to show which is ahead.
PACES = (0.4, 2.5)  # Timing a walk by its feet changes its speed by no more than these factors.
WALK, IDLE = re.compile("walk", re.IGNORECASE), re.compile("idle|stand(?!.?up)", re.IGNORECASE)


class Cycle(NamedTuple):
    frames: Floats  # F x B x 3 x 4, on the spot. The last is the first again.
    heading: complex  # The way that it goes, as x + iz,
    stride: float  # and the ground that it covers, evenly from frame to frame. Both are 0 if it goes nowhere.
    is_called_walk: bool = False


def idles(clips: list[AnimationClip]) -> list[AnimationClip]:
    """Those that are named for standing still, the shortest name first."""
    found = (clip for clip in clips if IDLE.search(clip.name) and not WALK.search(clip.name))
    return sorted(found, key=lambda clip: len(clip.name))


def own_cycles(asset: ModelAsset, binding: SkinBinding, outline: BoundMesh) -> list[Cycle]:
    """The animations that may be its walk, the likeliest first.

    If any is called a walk, they are those, by the length of their names. Otherwise they are all that
    bend it and are not idles, by how near they come to a walking speed.
    """
    clips = [clip for clip in asset.animations if len(key_times(clip)) > 1]
    walks = sorted((clip for clip in clips if WALK.search(clip.name)), key=lambda clip: len(clip.name))
    ranked = []
    for clip in (walks or [clip for clip in clips if not IDLE.search(clip.name)])[:MOST_TRIED]:
        start, end = key_times(clip)[[0, -1]]
        count = int(np.clip((end - start) * FRAME_RATE + 1, *FRAME_COUNTS))
        frames = bone_matrices(asset.nodes, binding, clip, np.linspace(start, end, count))
        points = outline.points_in(frames)
        heights = np.ptp(points[..., 1], axis=1)
        bending = np.ptp(np.linalg.norm(points - points.mean(axis=1, keepdims=True), axis=2), axis=0).max()
        if heights.min() > LOWEST_DIP * heights.max() and (walks or bending > LEAST_BENDING * heights[0]):
            cycle = paced(frames, outline)._replace(is_called_walk=bool(walks))
            miss = abs(cycle.stride / (end - start) / heights[0] - WALKING_SPEED) if cycle.stride else np.inf
            ranked.append((0 if walks else miss, cycle))
    return [cycle for _, cycle in sorted(ranked, key=lambda each: each[0])]


def paced(frames: Floats, outline: BoundMesh) -> Cycle:
    """A looping cycle that is timed by the ground covered, from frames that are evenly spaced in time.

    Taking away the steady drift of every matrix both removes root motion and closes the loop.
    """
    travel = from_pairs((outline.points(frames[-1]) - outline.points(frames[0]))[:, ::2]).mean()
    shares = np.linspace(0, 1, len(frames))
    frames = frames - shares[:, None, None, None] * (frames[-1] - frames[0])
    points = outline.points_in(frames)
    height, heights = np.ptp(points[0, :, 1]), (points[1:, :, 1] + points[:-1, :, 1]) / 2
    is_down = heights <= heights.min(axis=1, keepdims=True) + CONTACT * height
    # From each frame to the next, how far the figure must go for each point to stay put.
    steps, shortest = -np.diff(from_pairs(points[..., ::2]), axis=0), SHORTEST_STRIDE * height / len(heights)
    if np.median(_means(np.abs(steps), is_down)) <= shortest:  # No foot pushes it along, though it may glide.
        steps = np.full_like(steps, travel / len(steps))
    if (usual := np.median(_means(np.abs(steps), is_down))) <= shortest:
        return Cycle(frames, 0j, 0.0)
    heading = _heading(steps[is_down])
    # A foot that brushes the ground as it swings forwards is the wrong one to go by.
    is_planted = is_down & ((ahead := (steps / heading).real) > 0)
    paces = np.where(is_planted.any(axis=1), _means(ahead, is_planted), usual)
    covered = np.append(0, paces.clip(*np.multiply(PACES, usual)).cumsum())
    even = np.interp(shares * covered[-1], covered, shares)
    return Cycle(np.array([frame_at(frames, share) for share in even]), heading, float(covered[-1]))


def _means(values: Floats, chosen: Mask) -> Floats:
    """Of each row's chosen values, or 0 where it has none."""
    return (values * chosen).sum(axis=1) / np.maximum(chosen.sum(axis=1), 1)


def _heading(steps: Points) -> complex:
    """The steps' principal axis, pointing the way that most go. Legs that only swing show no way."""
    angle = np.angle((steps**2).sum()) / 2
    square = round(angle / (np.pi / 2)) * np.pi / 2
    axis = complex(np.exp(1j * (square if abs(angle - square) < SNAPPING else angle)))
    forwards = np.mean((steps / axis).real > 0)
    if max(forwards, 1 - forwards) > AGREEMENT:
        return axis if forwards > 1 / 2 else -axis
    return axis if (axis / (1 + AHEAD)).real > 0 else -axis

"""Directed lanes, and which leads to which at each junction."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.grouping import pairs_by
from vkcity.model.plane import Points

STRAIGHT = np.radians(35)  # A way that bends less than this goes straight on.
HAIRPIN = np.radians(125)
ABOUT_TURN = np.radians(150)
LONGEST_HAIRPIN = 30.0  # Metres from lane to lane. A longer one would swing off the road.
FORK = np.radians(50)  # Neither branch of a fork or of a merge bends more than this.


class DrivingSide(IntEnum):
    """The sign that makes an offset or a turn to the right into one towards the driver's kerb."""

    RIGHT = 1
    LEFT = -1


class Lanes(NamedTuple):
    """Each runs straight from the mouth of one junction to that of the next."""

    half: Indices  # Its half-edge.
    nodes: Indices  # N x 2: from and to.
    number: Indices  # 0 is the farthest from the driver's kerb,
    outermost: Indices  # and this is the number of the one along it.
    offset: Floats  # Metres to the driver's right of the carriageway's middle.
    heading: Points
    start: Points
    end: Points
    heights: Floats  # N x 2: the y of its start and of its end.
    grade: Floats  # Metres up for each metre along.
    is_one_way: Mask
    roundabout: Mask

    @property
    def edge(self) -> Indices:
        return self.half // 2

    def take(self, which: Indices) -> "Lanes":
        return Lanes._make(column.take(which, axis=0) for column in self)


class LaneLinks(NamedTuple):
    """Ways through a node from one lane to another, in order of their sources."""

    source: Indices
    target: Indices
    is_ahead: Mask
    is_across: Mask  # Whether it turns across oncoming traffic: left, where cars keep right.
    is_awkward: Mask  # Whether it is a hairpin, or leaves from the wrong lane because that has no other exit.


def link(lanes: Lanes, side: DrivingSide) -> LaneLinks:
    """Cars turn from the lane nearest their exit, so neighbours never cross. U-turns are for dead ends."""
    source, target = pairs_by(lanes.nodes[:, 1], lanes.nodes[:, 0])
    back = lanes.half[source] == lanes.half[target] ^ 1
    angle = np.where(back, -np.pi, side * np.angle(lanes.heading[target] / lanes.heading[source]))
    # Where a slip road or the halves of a dual carriageway join, one leads back along the other.
    is_far = np.abs(lanes.start[target] - lanes.end[source]) > LONGEST_HAIRPIN
    sharpest = np.where(is_far, HAIRPIN, ABOUT_TURN)
    back |= (lanes.is_one_way[source] | lanes.is_one_way[target]) & (np.abs(angle) > sharpest)
    wanted = ~back | ~_any_for(source, ~back)
    source, target, angle = source[wanted], target[wanted], angle[wanted]
    ahead, angle_ahead = _is_ahead(lanes, source, target, angle), np.zeros(len(lanes.half))
    angle_ahead[source[ahead]] = angle[ahead]
    across = ~ahead & (angle < angle_ahead[source])

    own, other, outermost = lanes.number[source], lanes.number[target], lanes.outermost[source]
    in_line = (other == np.minimum(own, lanes.outermost[target])) | ((own == outermost) & (other > own))
    proper = np.where(ahead, in_line, own == np.where(across, 0, outermost))
    proper &= ahead | (np.abs(angle) < HAIRPIN) | (other == np.where(across, lanes.outermost[target], 0))
    for trunk, branch in ((source, target), (target, source)):
        forked, follows = _follows_fork(lanes, trunk, branch, angle)
        proper, across = np.where(forked, follows, proper), across & ~forked
    # Cars change lanes only at nodes, so every lane of a roundabout needs its own way out.
    stranded = ~_any_for(source, proper) | (lanes.roundabout[source] & ~ahead)
    kept, awkward = proper | (stranded & in_line), ~proper | (np.abs(angle) > HAIRPIN)
    return LaneLinks(source[kept], target[kept], ahead[kept], across[kept], awkward[kept])


def _follows_fork(lanes: Lanes, trunk: Indices, branch: Indices, turn: Floats) -> tuple[Mask, Mask]:
    """Which links are those of a one-way road that forks in two, and which of those cross no other.

    Each branch takes the lanes on its own side. A merge is the same, seen from the other end.
    """
    half, count = lanes.half[trunk], lanes.half.max(initial=0) + 1
    least, most = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, half, turn)
    np.maximum.at(most, half, turn)
    is_far, is_near = turn == least[half], turn == most[half]  # From the driver's kerb.
    fits = (is_far != is_near) & (np.abs(turn) < FORK) & lanes.is_one_way[trunk] & lanes.is_one_way[branch]
    forked = ~_any_for(half, ~fits | lanes.roundabout[trunk])

    own, other, outermost = lanes.number[trunk], lanes.number[branch], lanes.outermost[trunk]
    last = lanes.outermost[branch]
    parting, first_near = np.zeros(count, np.intp), np.zeros(count, np.intp)  # Lanes of the trunk.
    parting[half[is_far]] = np.minimum(last, outermost)[is_far]
    first_near[half[is_near]] = (outermost - last)[is_near]
    left_over = (other == last) & (own > last) & (own < first_near[half])
    far = (own == np.minimum(other, outermost)) | left_over
    return forked, np.where(is_far, far, own == np.maximum(outermost - last + other, parting[half]))


def _any_for(source: Indices, which: Mask) -> Mask:
    """For each link, whether any link from the same lane is among `which`."""
    return np.bincount(source, which)[source] > 0


def _is_ahead(lanes: Lanes, source: Indices, target: Indices, angle: Floats) -> Mask:
    """Whether each link takes the straightest exit, and that is nearly straight or the only one.

    On a roundabout it is the one that goes on round.
    """
    angle = np.where(lanes.roundabout[source] & lanes.roundabout[target], 0, angle)
    least, half = np.full(len(lanes.half), np.inf), np.zeros(len(lanes.half), np.intp)
    np.minimum.at(least, source, np.abs(angle))
    straightest = np.abs(angle) == least[source]
    half[source[straightest]] = lanes.half[target[straightest]]
    best = lanes.half[target] == half[source]
    return best & ((np.abs(angle) < STRAIGHT) | ~_any_for(source, ~best))

"""Which lane leads to which at each node, and which of those links may be driven at once."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.plane import Points, dot, from_pairs
from vkcity.model.polygons import members, spread, starts_of
from vkcity.world.roads.network import RoadNetwork

STRAIGHT = np.radians(35)  # The most that the way ahead may bend.
HAIRPIN = np.radians(125)  # A sharper turn has the junction to itself.
ALONE = 31  # The bit of a turn that shares its junction with nothing.
EVERYTHING = 0xFFFFFFFF


class Lanes(NamedTuple):
    edge: Indices
    arm: Indices  # Twice its edge, plus the end that it starts from.
    nodes: Indices  # From and to.
    number: Indices  # From the left.
    outermost: Indices  # The highest number beside it.
    start: Points
    end: Points
    heading: Points


class LaneLinks(NamedTuple):
    """In order of their sources."""

    source: Indices
    target: Indices
    claim: Seeds
    conflicts: Seeds


def lanes_of(streets: RoadNetwork, edges: Mask) -> Lanes:
    lanes: Records = streets.lanes[edges[streets.lanes["edge"]]]
    edge, number = lanes["edge"], lanes["number"].astype(np.intp)
    backwards = lanes["nodes"][:, 0] != streets.edges["nodes"][edge, 0]
    arm, heading = 2 * edge + backwards, streets.headings[edge] * np.where(backwards, -1, 1)
    start, end = from_pairs(lanes["line"]).T
    # Where two junctions overlap, the lane between them is a point.
    start, end = np.where(dot(end - start, heading) > 0, (start, end), (start + end) / 2)
    return Lanes(edge, arm, lanes["nodes"], number, np.bincount(arm)[arm] - 1, start, end, heading)


def pairs_by(wanted: Indices, offered: Indices) -> tuple[Indices, Indices]:
    """Every (i, j) with wanted[i] == offered[j], in order of i."""
    starts = starts_of(np.bincount(offered, minlength=wanted.max(initial=0) + 1))
    return spread(np.diff(starts)[wanted])[0], np.argsort(offered, kind="stable")[members(starts, wanted)]


def ranks(groups: Indices) -> Indices:
    """For each entry, how many before it have its value."""
    order, found = np.argsort(groups, kind="stable"), np.empty(len(groups), np.intp)
    found[order] = spread(np.unique(groups, return_counts=True)[1])[1]
    return found


def link(lanes: Lanes, streets: RoadNetwork) -> LaneLinks:
    """Left turns leave from the innermost lane and right turns from the outermost, so none cross."""
    source, target = pairs_by(lanes.nodes[:, 1], lanes.nodes[:, 0])
    back = lanes.edge[source] == lanes.edge[target]
    wanted = ~back | ~_any_for(source, ~back)
    source, target, back = source[wanted], target[wanted], back[wanted]
    angle = np.where(back, -np.pi, np.angle(lanes.heading[target] / lanes.heading[source]))
    ahead = _is_ahead(lanes, source, target, angle)
    left = ~ahead & (angle < _angle_ahead(source, angle, ahead))

    own, other, outermost = lanes.number[source], lanes.number[target], lanes.outermost[source]
    in_line = (other == np.minimum(own, lanes.outermost[target])) | ((own == outermost) & (other > own))
    proper = np.where(ahead, in_line, own == np.where(left, 0, outermost))
    proper &= ahead | (np.abs(angle) < HAIRPIN) | (other == np.where(left, lanes.outermost[target], 0))
    kept = proper | (~_any_for(source, proper) & in_line)
    alone = ~proper | (np.abs(angle) > HAIRPIN)
    claim, conflicts = _claims(streets, lanes.arm[source] ^ 1, lanes.arm[target], ahead, left, alone)
    return LaneLinks(source[kept], target[kept], claim[kept], conflicts[kept])


def _any_for(source: Indices, which: Mask) -> Mask:
    return np.bincount(source, which)[source] > 0


def _is_ahead(lanes: Lanes, source: Indices, target: Indices, angle: Floats) -> Mask:
    """The straightest exit, if it is nearly straight or the only one."""
    least, arm = np.full(len(lanes.edge), np.inf), np.zeros(len(lanes.edge), np.intp)
    np.minimum.at(least, source, np.abs(angle))
    straightest = np.abs(angle) == least[source]
    arm[source[straightest]] = lanes.arm[target[straightest]]
    best = lanes.arm[target] == arm[source]
    return best & ((np.abs(angle) < STRAIGHT) | ~_any_for(source, ~best))


def _angle_ahead(source: Indices, angle: Floats, ahead: Mask) -> Floats:
    angles = np.zeros(source.max(initial=0) + 1)
    angles[source[ahead]] = angle[ahead]
    return angles[source]


def _claims(
    streets: RoadNetwork, arm: Indices, exit_arm: Indices, ahead: Mask, left: Mask, alone: Mask
) -> tuple[Seeds, Seeds]:
    """An arm has a bit for its left turns and one for the rest. Those of arms that face each other agree."""
    arms = streets.arms
    place, opposite = np.zeros(len(arms.edge), np.intp), np.full(len(arms.edge), -1)
    place[2 * arms.edge + arms.end] = np.arange(len(arms.node)) - np.searchsorted(arms.node, arms.node)
    opposite[arm[ahead]] = exit_arm[ahead]
    own, other = 2 * place[arm], 2 * place[opposite[arm]]
    alone = alone | (np.maximum(own, other) + 1 >= ALONE)
    facing = (opposite[arm] >= 0) & (opposite[opposite[arm]] == arm) & ~left
    agreeing = np.where(alone, 0, 3 << own | facing.astype(np.intp) << other)
    return (1 << np.where(alone, ALONE, own + left)).astype(np.uint32), (~agreeing).astype(np.uint32)

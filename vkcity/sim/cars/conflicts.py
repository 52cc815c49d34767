"""Which links may not be driven at the same time.

At a plain crossroads that follows from the arms that they use. Anywhere else, such as a roundabout, a merge,
a junction of several nodes or a tight bend, it follows from the ground that a car sweeps on each.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.grouping import chains, pairs_by
from vkcity.model.plane import dot, unit
from vkcity.model.polygons import spread
from vkcity.sim.cars.curves import TINY, Curves, points_on
from vkcity.sim.cars.overlaps import HALF_CAR, overlapping
from vkcity.sim.layouts import AXLE
from vkcity.world.roads import sections, signals
from vkcity.world.roads.lanes import LaneLinks, Lanes
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import NOSE

REACH = NOSE + 1.0  # A car is on a link while its middle is within this of it.
POSE_STEP = 2.0  # Metres between the places at which a car is tried along a link,
SWEEP_MARGIN = 0.03 + 0.06j  # and what is added to each end and each side of it.
SLIGHT = np.radians(8)  # A bend of less sweeps no more than its lanes.
FASTEST_CROSSROADS = 15.0  # Metres a second.
IN_A_ROW = 3  # Links with no more lanes than this between them, and no way in or out, are one path.

# Where a car on a link may be in the way of others.
ZONING = np.dtype([
    ("zone", "i8"),  # Links that are in the way of the same others share one.
    ("extent", "f8", 2),  # The metres along the link between which a car's middle is in it.
    ("onward", "f8"),  # The metres past the link's end in which conflicts were sought.
    ("is_swept", "?"),  # Whether it is at no plain crossroads.
    ("is_contested", "?"),
], align=True)  # fmt: skip


def find_conflicts(
    roads: RoadNetwork, lanes: Lanes, links: LaneLinks, of_lanes: Curves, of_links: Curves, is_sole: Mask
) -> tuple[Records, Indices]:
    """The ZONING of each link, and the N x 2 zones that keep each other out, both ways round.

    `is_sole` says which links are the only way out of one lane and the only way into the next.
    """
    edges, source, target = roads.edges, links.source, links.target
    is_short = signals.standing_room(roads) < 0
    is_usual = ~is_short & edges["lanes"].all(axis=1) & (edges["lane_width"] >= sections.LANE_WIDTH)
    is_crossroads = signals.has_crossings(roads)
    is_crossroads[edges["nodes"][~is_usual | (edges["speed"] > FASTEST_CROSSROADS)]] = False
    node, is_short = lanes.nodes[source, 1], is_short[lanes.edge]
    before = np.where(is_short[source], 0, REACH)
    after = np.where(is_short[target], of_lanes.length[target], REACH)

    is_slight = np.abs(np.angle(lanes.heading[target] / lanes.heading[source])) < SLIGHT
    is_slight &= (lanes.offset[source] == lanes.offset[target]) & ~signals.is_junction(roads)[node]
    is_slight &= is_sole & ~is_short[source] & ~is_short[target]
    swept, by_arm = np.flatnonzero(~is_crossroads[node] & ~is_slight), np.flatnonzero(is_crossroads[node])
    zone = np.arange(len(source))
    zone[by_arm], of_arms = _by_arms(roads, lanes, links, by_arm)
    places = _places_in_rows(links, is_sole, len(is_short))
    of_sweeps, extents = _by_sweeps(links, of_links, swept, before, after, places)
    extents[by_arm, 1] = of_links.length[by_arm]
    found = np.concatenate([of_arms, of_sweeps])
    zoning = np.zeros(len(zone), ZONING)
    zoning["zone"], zoning["extent"], zoning["onward"] = zone, extents, after
    zoning["is_swept"] = ~is_crossroads[node]
    zoning["is_contested"] = np.bincount(found.ravel(), minlength=len(zone))[zone] > 0
    return zoning, np.concatenate([found, found[:, ::-1]])


def _by_arms(roads: RoadNetwork, lanes: Lanes, links: LaneLinks, chosen: Indices) -> tuple[Indices, Indices]:
    """The zone of each chosen link, which is numbered as its first link, and the pairs that conflict.

    Each way from one arm to another is a zone. One that follows the kerb meets only those with the same exit,
    and the way back.
    """
    source, target, is_ahead, is_across, is_awkward = (column[chosen] for column in links)
    arm, exit_, opposite = lanes.half[source] ^ 1, lanes.half[target], np.full(lanes.half.max() + 2, -1)
    opposite[arm[is_ahead]] = exit_[is_ahead]
    _, first, zone = np.unique((arm * len(opposite) + exit_) * 2 + is_awkward, True, True)
    node = lanes.nodes[source[first], 1]
    one, other = pairs_by(node, node)
    one, other = first[one[one <= other]], first[other[one <= other]]
    is_near = (roads.halves.kerb_turn[arm ^ 1] == exit_) & ~is_ahead
    arms, exits = (arm[one], arm[other]), (exit_[one], exit_[other])
    are_facing = (opposite[arms[0]] == arms[1]) & (opposite[arms[1]] == arms[0])
    are_facing &= ~is_across[one] & ~is_across[other]
    are_reversed = (arms[0] == exits[1]) & (arms[1] == exits[0])
    meet = (exits[0] == exits[1]) | (~are_facing & (are_reversed | ~(is_near[one] | is_near[other])))
    meet = (meet & (arms[0] != arms[1])) | is_awkward[one] | is_awkward[other]
    return chosen[first][zone], chosen[np.stack([one[meet], other[meet]], axis=1)]


def _places_in_rows(links: LaneLinks, is_sole: Mask, count: int) -> Indices:
    """A number for each lane that grows by one along each sole link, and by more than IN_A_ROW otherwise."""
    following, places = np.full(count, -1), np.empty(count, np.intp)
    following[links.source[is_sole]] = links.target[is_sole]
    order, starts = chains(following)
    places[order] = np.arange(count) + IN_A_ROW * spread(np.diff(starts))[0]
    return places


def _by_sweeps(
    links: LaneLinks, curves: Curves, chosen: Indices, before: Floats, after: Floats, places: Indices
) -> tuple[Indices, Floats]:
    """The N x 2 chosen links on which two cars could touch, unless one would be following the other.

    Also returns the metres along each link between which a car could.
    """
    extents = np.zeros((len(before), 2))
    if not len(chosen):
        return np.zeros((0, 2), np.intp), extents
    whole = (before + curves.length + after)[chosen]
    counts = (whole // POSE_STEP + 2).astype(np.intp)
    owner, number = spread(counts)
    along, each = number * (whole / (counts - 1))[owner] - before[chosen][owner], curves.take(chosen[owner])
    (rear, height), (front, _) = (points_on(each.pieces, each.length, along + way) for way in (-AXLE, AXLE))
    middle, heading = (rear + front) / 2, unit(front - rear + TINY)

    source, target = places[links.source[chosen]][owner], places[links.target[chosen]][owner]
    is_met, found = np.zeros(len(owner), bool), []
    for first, second in overlapping(middle, heading, height, HALF_CAR + SWEEP_MARGIN):
        is_apart = source[first] != source[second]
        for lead in (source[first] - target[second], source[second] - target[first]):
            is_apart &= (lead < 0) | (lead >= IN_A_ROW)
        is_apart |= dot(heading[first], heading[second]) < 0  # Round a hairpin, a car meets the one behind.
        first, second = first[is_apart], second[is_apart]
        is_met[first] = is_met[second] = True
        one, other = owner[first], owner[second]
        found.append(np.minimum(one, other) * len(chosen) + np.maximum(one, other))

    poses = np.flatnonzero(is_met)
    own, firsts = np.unique(owner[poses], return_index=True)
    extents[chosen[own], 0] = along[poses[firsts]] - POSE_STEP
    extents[chosen[own], 1] = along[poses[np.roll(firsts, -1) - 1]] + POSE_STEP
    return chosen[np.column_stack(np.divmod(np.unique(np.concatenate(found)), len(chosen)))], extents

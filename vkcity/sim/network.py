"""The tables that stepped cars drive by: lanes long enough to wait in, and the turns between those.

Nodes joined by edges too short to wait in are one junction, and a turn runs through all of it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.grouping import pairs_by, ranks
from vkcity.model.plane import Points, cross, dot, pairs
from vkcity.model.polygons import members, starts_of
from vkcity.sim.layouts import BUSY_SLOTS, LANE, PIECE, SPACING, TURN
from vkcity.world.roads import sections, signals
from vkcity.world.roads.lanes import HAIRPIN, LaneLinks, Lanes
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import NOSE, SIGNAL_PERIOD, SIGNAL_TICK

LIMITS = np.array([9.0, 11.0, 14.0, 15.0, 28.0])  # Metres a second, by Road.
TOLLS = np.array(
    [70.0, 25.0, 0.0, 0.0, 0.0]
)  # Metres of detour that a driver makes to avoid each kind of Road.
TURNING_TOLL = 40.0  # For each radian.
FARTHEST_ROAMING = 700.0
ROAMING_SHARE = 0.8  # Of the streets' spread. Goals beyond a small town would jam the roads at its rim.
SWING = 1.3  # Sharp turns round a kerb are this much squarer than an arc, to clear it.
SIDEWAYS = 3.0  # The most acceleration in a curve.
SLOWEST_TURN = 3.0
BERTH = 2.0  # People are in a lane's way while they are this near its middle.
TINY = 1e-6
ALONE = 31  # The claim bit of a turn that shares its junction with no other.
EVERYTHING = 0xFFFFFFFF


class Crossings(NamedTuple):
    """People who cross a road, once in each signal cycle."""

    half: Indices  # The half-edge at whose mouth they cross.
    start: Points
    velocity: Points
    time: Floats


NO_CROSSINGS = Crossings(np.zeros(0, np.intp), np.zeros(0, complex), np.zeros(0, complex), np.zeros(0))


class DrivingTables(NamedTuple):
    lanes: Records  # LANE. One with no turns is not driven.
    turns: Records  # TURN
    pieces: Records  # PIECE
    junctions: int
    kinds: Indices  # Each lane's Road.
    room: Floats  # How far back from each lane's hold cars may stand.
    roaming: float  # How far from its home, along each axis, a car's goal may be.


class Paths(NamedTuple):
    """Turns, in order of their sources, and the links that each takes, in order."""

    source: Indices
    target: Indices
    starts: Indices
    links: Indices


def make_network(roads: RoadNetwork, edges: Mask, crossings: Crossings) -> DrivingTables | None:
    """The tables for the chosen edges, or None if a car could not keep driving anywhere on them."""
    lanes, links = roads.lane_graph(edges)
    room = signals.standing_room(roads)[lanes.edge]
    paths = _find_paths(links, room >= 0)
    if not len(paths.source):
        return None
    kinds = roads.edges["kind"][lanes.edge].astype(np.intp)
    is_junction = signals.has_crossings(roads)[lanes.nodes[:, 1]]
    approach = NOSE + sections.STOP_LINE * is_junction
    records = np.zeros(len(kinds), LANE)
    records["start"], records["heading"] = pairs(lanes.start), pairs(lanes.heading)
    records["heights"], records["grade"], records["limit"] = lanes.heights, lanes.grade, LIMITS[kinds]
    records["hold"] = np.abs(lanes.end - lanes.start) - approach
    records["turns"] = np.bincount(paths.source, minlength=len(kinds))
    records["first_turn"] = starts_of(records["turns"])[:-1]

    source, target, turns = paths.source, paths.target, np.zeros(len(paths.source), TURN)
    turns["source"], turns["target"], turns["approach"] = source, target, approach[source]
    turns["capacity"], turns["leads_to"] = room[target] // SPACING + 1, pairs(lanes.end[target])
    bend = np.abs(np.angle(lanes.heading[target] / lanes.heading[source]))
    turns["toll"] = TOLLS[kinds[target]] + TURNING_TOLL * bend
    turns["signal"] = _signals(roads, lanes)[source]
    turns["busy_before"] = _busy(lanes.half ^ 1, lanes.end, crossings)[source]
    turns["busy_after"] = _busy(lanes.half, lanes.start, crossings)[target]
    pieces = _lay_out(turns, lanes, links, paths, is_junction, roads.side)
    turns["limit"] = np.minimum(turns["limit"], LIMITS[kinds[target]])
    _share_junctions(turns, roads, lanes, links, paths, room < 0)
    roaming = min(FARTHEST_ROAMING, ROAMING_SHARE * float(np.std(lanes.start)))
    return DrivingTables(records, turns, pieces, int(turns["junction"].max()) + 1, kinds, room, roaming)


def _find_paths(links: LaneLinks, holds: Mask) -> Paths:
    """The paths with the fewest links from each lane that holds cars to the next such lanes."""
    taken = np.flatnonzero(holds[links.source])[:, None]
    done, seen = [], np.zeros(0, np.intp)
    while True:
        arrived = holds[links.target[taken[:, -1]]]
        done.append(taken[arrived])
        taken = taken[~arrived]
        if not len(taken):
            break
        path, onward = pairs_by(links.target[taken[:, -1]], links.source)
        reached = links.source[taken[path, 0]] * len(holds) + links.target[onward]
        keys, first = np.unique(reached, return_index=True)
        new = first[~np.isin(keys, seen)]
        taken, seen = np.column_stack([taken[path[new]], onward[new]]), np.concatenate([seen, keys])
    counts = np.concatenate([np.full(len(rows), rows.shape[1]) for rows in done])
    every, starts = np.concatenate(done, axis=None), starts_of(counts)
    source, target = links.source[every[starts[:-1]]], links.target[every[starts[1:] - 1]]
    kept = np.flatnonzero(_is_circuit(source, target, len(holds)))
    kept = kept[np.argsort(source[kept], kind="stable")]
    return Paths(source[kept], target[kept], starts_of(counts[kept]), every[members(starts, kept)])


def _highest_reaching(source: Indices, target: Indices, count: int) -> Indices:
    """For each of `count` points, the highest-numbered one from which these steps lead to it."""
    labels = np.arange(count)
    while (labels[source] > labels[target]).any():
        np.maximum.at(labels, target, labels[source])
        labels = labels[labels]
    return labels


def _is_circuit(source: Indices, target: Indices, count: int) -> Mask:
    """Which steps lie in a strongly connected component. Any other would lead a car into a trap."""
    kept = np.ones(len(source), bool)
    while True:
        before = kept.sum()
        for ends in ((source, target), (target, source)):
            labels = _highest_reaching(ends[0][kept], ends[1][kept], count)
            kept &= labels[source] == labels[target]
        if kept.sum() == before:
            return kept


def _signals(roads: RoadNetwork, lanes: Lanes) -> Floats:
    node = lanes.nodes[:, 1]
    ticks = signals.head_start(roads, node, roads.edges["phase"][lanes.edge])
    return np.where(roads.nodes["signalled"][node], ticks * SIGNAL_TICK, -1)


def _busy(half: Indices, point: Points, crossings: Crossings) -> Seeds:
    """For lanes that pass these points, a bit for each slot of the cycle in which people are in the way."""
    walker, lane = pairs_by(crossings.half, half)
    velocity = crossings.velocity[walker]
    speed = np.abs(velocity)
    passing = crossings.time[walker] + dot(point[lane] - crossings.start[walker], velocity) / speed**2
    slot = SIGNAL_PERIOD / BUSY_SLOTS
    first, last = (np.floor((passing + way * BERTH / speed) / slot).astype(np.int64) for way in (-1, 1))
    bits = ((2 << last - first) - 1) << first % BUSY_SLOTS
    busy = np.zeros(len(half), np.uint32)
    np.bitwise_or.at(busy, lane, (bits | bits >> BUSY_SLOTS).astype(np.uint32))
    return busy


def _lay_out(
    turns: Records, lanes: Lanes, links: LaneLinks, paths: Paths, is_junction: Mask, side: int
) -> Records:
    """A curve for each link, and a straight for each short lane between two. Fills in the turns' measures."""
    before, after = links.source[paths.links], links.target[paths.links]
    inner = np.ones((len(before), 2), bool)
    inner[paths.starts[1:] - 1, 1] = False

    def interleaved(curve: NDArray, straight: NDArray) -> NDArray:
        return np.stack([curve, straight], axis=1)[inner]

    start = interleaved(lanes.end[before], lanes.start[after])
    end = interleaved(lanes.start[after], lanes.end[after])
    leaving, arriving = (interleaved(lanes.heading[lane], lanes.heading[after]) for lane in (before, after))
    chord, angle = np.abs(end - start), np.abs(np.angle(arriving / leaving))
    length = np.maximum(chord / np.sinc(angle / (2 * np.pi)), TINY)  # That of a circular arc.
    firsts = 2 * paths.starts - np.arange(len(paths.starts))
    ends = np.cumsum(length)
    ends -= np.repeat((ends - length)[firsts[:-1]], np.diff(firsts))

    pieces = np.zeros(len(start), PIECE)
    pieces["start"], pieces["end"] = pairs(start), pairs(end)
    pieces["start_heading"], pieces["end_heading"] = pairs(leaving), pairs(arriving)
    is_corner = (side * cross(leaving, arriving) > 0) & (angle > np.pi / 3) & (angle < HAIRPIN)
    # At a bend, that would take a car into the lane beside it.
    swing = np.where(is_corner & interleaved(is_junction[before], is_junction[before]), SWING, 1)
    pieces["handle"] = swing * chord / (3 * np.cos(angle / 4) ** 2)
    pieces["begins"], pieces["ends"] = ends - length, ends
    turns["first_piece"], turns["span"] = firsts[:-1], ends[firsts[1:] - 1]
    radius = np.minimum.reduceat(np.maximum(length, NOSE) / np.maximum(angle, TINY), firsts[:-1])
    turns["limit"] = np.maximum(np.sqrt(SIDEWAYS * radius), SLOWEST_TURN)
    return pieces


def _share_junctions(
    turns: Records, roads: RoadNetwork, lanes: Lanes, links: LaneLinks, paths: Paths, short: Mask
) -> None:
    """Fill in the turns' junctions, claims and conflicts. A junction of one node uses its links' claims.

    A row of bends has no conflicts. In any other junction, only cars on the same turn go together.
    """
    ends = lanes.nodes[short]
    labels = _highest_reaching(ends.ravel(), ends[:, ::-1].ravel(), len(roads.nodes))
    label = labels[lanes.nodes[paths.source, 1]]
    junction = np.unique(label, return_inverse=True)[1]
    several = (np.bincount(labels) > 1)[label]
    forked = (np.bincount(labels, signals.is_junction(roads)) > 0)[label]
    place = ranks(junction)
    bit, first = 1 << np.minimum(place, ALONE), paths.links[paths.starts[:-1]]
    others = np.where(place < ALONE, EVERYTHING - bit, EVERYTHING) * forked
    turns["junction"], (claim, conflicts) = junction, _claims(roads, lanes, links)
    turns["claim"] = np.where(several, bit, claim[first])
    turns["conflicts"] = np.where(several, others, conflicts[first])


def _claims(roads: RoadNetwork, lanes: Lanes, links: LaneLinks) -> tuple[Indices, Indices]:
    """For each link, the bit that it sets in its node, and the bits that keep it out.

    Each arm has a bit for turns across oncoming traffic and one for the rest, which a facing arm tolerates.
    """
    arms, arm, across = roads.arms, lanes.half[links.source] ^ 1, links.is_across
    place, opposite = np.zeros(len(arms.half), np.intp), np.full(len(arms.half), -1)
    place[arms.half] = np.arange(len(arms.node)) - np.searchsorted(arms.node, arms.node)
    opposite[arm[links.is_ahead]] = lanes.half[links.target[links.is_ahead]]
    own, other = 2 * place[arm], 2 * place[opposite[arm]]
    alone = links.is_awkward | (np.maximum(own, other) + 1 >= ALONE)
    facing = (opposite[arm] >= 0) & (opposite[opposite[arm]] == arm) & ~across
    tolerated = np.where(alone, 0, 3 << own | facing.astype(np.intp) << other)
    return 1 << np.where(alone, ALONE, own + across), EVERYTHING - tolerated

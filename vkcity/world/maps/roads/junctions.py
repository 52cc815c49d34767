"""How far a map's junctions and bends reach along its roads, and the removal of nodes that crowd them."""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.plane import cross, dot
from vkcity.world.maps.roads.stretches import degrees_of, distinct, lengths_of, levels_of, network_of
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork, corner_setbacks
from vkcity.world.roads.sections import Road
from vkcity.world.roads.signal_cycle import NOSE
from vkcity.world.roads.signals import has_crossings, is_free_flowing

SHARPEST, SHARPEST_BEND = np.radians(3), np.radians(40)  # Sharper angles between arms count as these.
FLOWING_ROUNDING = 1.0  # Replaces CORNER_ROUNDING where nobody crosses.
BEND_SETBACK = 0.1
HOLDING = 2 * NOSE + 0.3  # The length of carriageway in which a car can stand.
CURVE_SECONDS = 0.35  # A car starts to turn this long before a bend,
MOST_CUT = 0.3  # if it then cuts no more metres than this off the corner.
TAPER = 3.5  # Metres along a road for each that its kerb, or a road that forks from it, moves aside.
TINY, ONE_JUNCTION = 1.5, 4.0  # Nodes this close are one, and so are junctions this close.
JUNCTION_WEIGHT = 1000.0  # A bend is drawn to a junction, and not the junction to it.
LEEWAY, ROUNDABOUT_LEEWAY, MOTORWAY_LEEWAY = 0.9, 0.35, 1.5  # Metres that removing a bend may move a road.
LONGEST = 100.0
ROUNDS = 6


def tidied(stretches: Records) -> Records:
    """The stretches without the tiny ones, and without slight bends that leave a car no room to wait."""
    for _ in range(ROUNDS):
        before = len(stretches)
        for step in (_contracted, _straightened):
            stretches = distinct(step(stretches))[0] if len(stretches) else stretches
        if len(stretches) == before:
            break
    return stretches


def give_setbacks(stretches: Records) -> None:
    """Fill in `setbacks`, and `inner` where a stretch is too short for them. Its mouths then meet."""
    roads = network_of(stretches)
    least, tapers, curves = _setbacks(roads)
    lengths, nodes = lengths_of(stretches)[:, None], stretches["nodes"]
    stretches["inner"] = least.sum(axis=1) > lengths[:, 0]
    setbacks = _within(np.minimum(least, lengths), lengths)
    setbacks += _within(tapers - setbacks, lengths - setbacks.sum(axis=1, keepdims=True))
    spare = lengths - setbacks.sum(axis=1, keepdims=True) - _holding(roads)[:, None]
    # A curve is smooth only if it starts as far before its bend as it ends after it.
    shared = np.full(nodes.max() + 1, np.inf)
    np.minimum.at(shared, nodes, _within(curves - setbacks, spare))
    stretches["setbacks"] = setbacks + shared[nodes]


def _within(wanted: Floats, room: Floats) -> Floats:
    """N x 2 lengths, none below 0, scaled down where both together exceed the N x 1 room."""
    wanted = wanted.clip(0)
    return wanted * (room / wanted.sum(axis=1, keepdims=True).clip(BEND_SETBACK)).clip(0, 1)


def _setbacks(roads: RoadNetwork) -> Floats:
    """3 x N x 2 metres from each node: to clear the other arms, to change lanes, and to smooth a bend."""
    arms, edges, half = roads.arms, roads.edges, roads.edges["width"] / 2
    own, other = half[arms.edge], half[arms.edge[arms.following]]
    turn = np.pi - np.abs(np.angle(arms.heading[arms.following] / arms.heading)).clip(SHARPEST_BEND)
    bend = np.maximum(own, other) * np.tan(turn / 2) + BEND_SETBACK
    corner = corner_setbacks(arms, half, SHARPEST)
    corner -= is_free_flowing(roads)[arms.node] * (sections.CORNER_ROUNDING - FLOWING_ROUNDING)
    driven = (half - sections.margins_of(edges))[arms.edge]
    curve = np.minimum(CURVE_SECONDS * edges["speed"][arms.edge], MOST_CUT / np.tan(turn / 4).clip(1e-3))
    degree, found = np.bincount(arms.node)[arms.node], np.zeros((3, len(edges), 2))
    found[:, arms.edge, arms.end] = (
        np.select([degree == 1, degree == 2], [0, bend], corner),
        (degree == 2) * TAPER * np.abs(driven - driven[arms.following]),
        (degree == 2) * np.maximum(curve, TAPER * np.abs(own - other)),
    )
    return found


def _holding(roads: RoadNetwork) -> Floats:
    """The metres between its mouths that each edge needs for a car to wait on it."""
    return HOLDING + sections.STOP_LINE * has_crossings(roads)[roads.edges["nodes"]].sum(axis=1)


def _contracted(stretches: Records) -> Records:
    """Tiny stretches become loops: their two nodes are drawn into one."""
    nodes, lengths = stretches["nodes"], lengths_of(stretches)
    is_junction = degrees_of(nodes) > 2
    least = np.where(is_junction.all(axis=1) & ~stretches["roundabout"], ONE_JUNCTION, TINY)
    short = np.flatnonzero(lengths < least)
    short = short[_apart(nodes[short], lengths[short])]
    on_ring = np.isin(nodes[short], nodes[stretches["roundabout"]])
    weights = JUNCTION_WEIGHT ** (is_junction[short] + on_ring.astype(np.intp))
    places, renamed = np.zeros(nodes.max() + 1, complex), np.arange(nodes.max() + 1)
    places[nodes] = stretches["ends"]
    places[nodes[short, 0]] = (places[nodes[short]] * weights).sum(axis=1) / weights.sum(axis=1)
    renamed[nodes[short, 1]] = nodes[short, 0]
    stretches["nodes"], stretches["ends"] = renamed[nodes], places[renamed[nodes]]
    return stretches


def _straightened(stretches: Records) -> Records:
    """Without some bends at the ends of stretches that are too short. The longer of two runs on over both."""
    nodes, ends, lengths = stretches["nodes"].ravel(), stretches["ends"].ravel(), lengths_of(stretches)
    # The arms of a fork need no more than a taper: `widths.py` then moves them apart.
    widest = np.zeros(nodes.max() + 1)
    np.maximum.at(widest, nodes, stretches["width"].repeat(2))
    tapers = TAPER * (widest[stretches["nodes"]] + stretches["width"][:, None]) / 2
    roads = network_of(stretches)
    is_short = lengths < np.minimum(_setbacks(roads)[0], tapers).sum(axis=1) + _holding(roads)

    bent = np.flatnonzero(degrees_of(nodes) == 2)
    halves = bent[np.lexsort((-lengths[bent // 2], nodes[bent]))].reshape(-1, 2)
    halves = halves[is_short[halves // 2].any(axis=1)]
    (kept, dropped), (longer, shorter) = halves.T, stretches.take(halves.T // 2)
    is_open, levels = stretches["lanes"].ravel() > 0, levels_of(stretches)
    alike = (is_open[kept] == is_open[dropped ^ 1]) & (is_open[kept ^ 1] == is_open[dropped])
    alike &= (levels[kept // 2] == levels[dropped // 2]) & (longer["roundabout"] == shorter["roundabout"])
    alike &= longer["closed"] == shorter["closed"]
    before, after = ends[kept] - ends[kept ^ 1], ends[dropped ^ 1] - ends[kept]
    chord = np.abs(before + after)
    moved = np.abs(cross(before, after)) / chord.clip(TINY)
    kinds = [longer["roundabout"], longer["kind"] == Road.MOTORWAY]
    leeway = np.select(kinds, [ROUNDABOUT_LEEWAY, MOTORWAY_LEEWAY], LEEWAY)
    slight = np.flatnonzero(alike & (moved < leeway) & (dot(before, after) > 0) & (chord < LONGEST))
    slight = slight[_apart(halves[slight] // 2, moved[slight])]

    kept, dropped = kept[slight], dropped[slight]
    for field, values in (("nodes", nodes), ("ends", ends)):
        stretches[field][kept // 2, kept % 2] = values[dropped ^ 1]
    return np.delete(stretches, dropped // 2)


def _apart(links: Indices, costs: Floats) -> Mask:
    """Those of N x 2 links that cost less than any other that shares an end."""
    rank = np.argsort(np.argsort(costs, kind="stable"))[:, None]
    best = np.full(links.max(initial=0) + 1, len(links))
    np.minimum.at(best, links, rank)
    return (best[links] == rank).all(axis=1)

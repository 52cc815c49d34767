"""The part of a map's roads that traffic can drive: clear of every building, and of one another.

Real roads have clusters of junctions, slip roads and carriageways side by side. Roads that overlap where they
meet become one junction of several nodes. Of any others that overlap, the lesser is left out.
"""

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records, Seeds
from vkcity.formats.scenery import MapPoint, Way
from vkcity.model.grouping import components, pairs_by
from vkcity.model.plane import Points, dot, pairs
from vkcity.util.hashing import derive
from vkcity.world.maps.features import MapFeatures, MapLayer, as_points
from vkcity.world.maps.roads.stretches import (
    as_lines,
    as_strips,
    chains_of,
    degrees_of,
    lengths_of,
    may_collide,
    network_of,
    walled_parts,
)
from vkcity.world.roads import signals
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road, margins_of

STUB, ISLAND = 40.0, 200.0  # The shortest dead end, and the least length of roads that join no others.
TURNING_PLACE = 7.0  # At the dead end of a two-way road.
CAR_ROOM = 2.3  # The width that a car needs of its lane.
RIM = 30.0  # A road that ends this near the outline of all the roads leaves the map.
CLIPPED = 10.0  # So does one that ends this near the limit of the scenery.
OUTSKIRTS = 150.0  # And a one-way road that ends this near the outline of the town, or beyond it.
PAVEMENT, LEAST_PAVEMENT = 3.0, 1.0
SIGNAL_REACH = 28.0  # From a junction's middle to the signals that a map puts on its approaches.
CROSS_TRAFFIC = 0.5  # The cosine of the least angle between arms that go at the same green.


def drivable(stretches: Records, features: MapFeatures, side: DrivingSide, seed: Seeds) -> RoadNetwork | None:
    """Fill in `driven` and `inner`, and return the network of the driven stretches, if there are any.

    Its pavements are not yet checked for room.
    """
    corridors = as_strips(stretches["ends"], _swept_widths(stretches))
    border = _border(stretches, features)
    walled, ends = walled_parts(stretches)
    stretches["driven"] = (margins_of(stretches) > -1e-3) & ~stretches["closed"]
    stretches["driven"][walled] &= ~features.footprints.meets(
        as_strips(ends, _swept_widths(stretches)[walled])
    )
    first, second = shapely.STRtree(corridors).query(corridors, "intersects")
    overlaps = np.stack([first, second], axis=1)[first < second]
    # Where one stretch leads into the next, their setbacks keep them apart.
    nodes, is_bend = stretches["nodes"][overlaps], degrees_of(stretches["nodes"]) == 2
    at_bend = (nodes[:, 0, :, None] == nodes[:, 1, None]).any(axis=2) & is_bend[overlaps[:, 0]]
    overlaps = overlaps[~at_bend.any(axis=1) & may_collide(stretches, *overlaps.T)]
    while _drop_stubs(stretches, border):
        if not _resolve(stretches, overlaps[stretches["driven"][overlaps].all(axis=1)], corridors):
            driven = stretches["driven"]
            roads = _with_turning_places(stretches[driven], side)
            roads.nodes["border"][roads.edges["nodes"]] = border[driven]
            _finish(roads, features, seed)
            return roads
    return None


def _swept_widths(stretches: Records) -> Floats:
    return (stretches["lanes"].sum(axis=1) - 1) * stretches["lane_width"] + CAR_ROOM


def _border(stretches: Records, features: MapFeatures) -> Mask:
    """Which of the N x 2 ends are where a road leaves the map.

    A tunnel or a motorway cannot really end, and a one-way street can only become a drive.
    """
    stretch, end = np.nonzero(degrees_of(stretches["nodes"]) == 1)
    tips, own = as_points(stretches["ends"][stretch, end]), stretches[stretch]
    outline = shapely.LineString(pairs(stretches["ends"].ravel())).convex_hull.boundary
    leaves = shapely.dwithin(outline, tips, RIM) | shapely.dwithin(features.reach.boundary, tips, CLIPPED)
    in_town = shapely.contains(features.town.buffer(-OUTSKIRTS), tips)
    drives = MapLayer(features.of_ways(Way.DRIVE)[0])
    is_cut = (own["lanes"][:, 1] == 0) & ~in_town & (drives.room(tips, CLIPPED) == CLIPPED)
    leaves |= is_cut | own["tunnel"] | (own["kind"] == Road.MOTORWAY)
    border = np.zeros((len(stretches), 2), bool)
    border[stretch, end] = leaves
    return border


def _drop_stubs(stretches: Records, border: Mask) -> bool:
    """Stop driving short dead ends and small islands. Returns whether anything is still driven."""
    while (driven := stretches["driven"]).any():
        own = stretches.compress(driven)
        nodes, lengths, is_one_way = own["nodes"], lengths_of(own), own["lanes"][:, 1] == 0
        chain, island = chains_of(nodes), components(nodes, nodes.max() + 1)[nodes[:, 0]]
        dead = degrees_of(nodes) == 1
        blind = (dead & ~border[driven]).any(axis=1)
        dropped = ((np.bincount(chain, blind) > 0) & (np.bincount(chain, lengths) < STUB))[chain]
        dropped |= (np.bincount(island, lengths) < ISLAND)[island]
        dropped |= dead.any(axis=1) & ~is_one_way & (lengths < _turning_setbacks(own).sum(axis=1))
        if not dropped.any():
            return True
        # Where a dropped stretch left the map, the one before it now does.
        cut = nodes[dropped & border[driven].any(axis=1)]
        border[driven] |= np.isin(nodes, cut) & (degrees_of(nodes) == 2)
        driven[driven] = ~dropped
    return False


def _turning_setbacks(stretches: Records) -> Floats:
    """Their setbacks, with room for every lane to turn round at the dead ends of two-way roads."""
    turns = (degrees_of(stretches["nodes"]) == 1) & (stretches["lanes"][:, 1:] > 0)
    room = TURNING_PLACE + (stretches["lanes"].max(axis=1) - 1) * stretches["lane_width"]
    return np.maximum(stretches["setbacks"], room[:, None] * turns)


def _with_turning_places(stretches: Records, side: DrivingSide = DrivingSide.RIGHT) -> RoadNetwork:
    roads = network_of(stretches, side)
    roads.edges["setbacks"] = _turning_setbacks(stretches)
    return roads


def _clusters(roads: RoadNetwork) -> Indices:
    """For each node, the first one of its junction: of those that edges too short to wait on join."""
    return components(roads.edges["nodes"][signals.standing_room(roads) < 0], len(roads.nodes))


def _resolve(stretches: Records, overlaps: Indices, corridors: Geometries) -> bool:
    """Take a step towards a network in which cars meet only in junctions. Returns whether one was needed."""
    driven = np.flatnonzero(stretches["driven"])
    own, overlaps = stretches.take(driven), np.searchsorted(driven, overlaps)
    roads = _with_turning_places(own)
    clusters, holds = _clusters(roads)[roads.edges["nodes"]], signals.standing_room(roads) >= 0
    one, other = overlaps.T
    meet = (clusters[one, :, None] == clusters[other, None]).any(axis=(1, 2))
    # Of two roads of one junction, a car on either may be in the way of one that waits on the other.
    waiting, passing = overlaps[meet].ravel(), overlaps[meet, ::-1].ravel()
    waiting, passing = waiting[holds[waiting]], passing[holds[waiting]]
    lanes = as_strips(roads.mouths[waiting], _swept_widths(own)[waiting])
    inner = waiting[shapely.intersects(lanes, corridors[driven[passing]])]
    # Two roads whose junctions one short edge joins are of one junction too.
    joining = np.flatnonzero(holds & (lengths_of(own) < STUB))
    wanted = clusters[one[~meet], :, None] + 1j * clusters[other[~meet], None]
    offered = clusters[joining] @ (1, 1j)
    inner = np.append(inner, joining[np.isin(offered, wanted) | np.isin(1j * offered.conj(), wanted)])
    if len(inner):
        stretches["inner"][driven[inner]] = True
        return True
    one, other = one[~meet], other[~meet]
    rank = np.argsort(np.lexsort((lengths_of(own), ~own["link"], own["main"], own["kind"] == Road.MOTORWAY)))
    stretches["driven"][driven[np.where(rank[one] < rank[other], one, other)]] = False
    return bool(len(one))


def _finish(roads: RoadNetwork, features: MapFeatures, seed: Seeds) -> None:
    nodes, edges, arms = roads.nodes, roads.edges, roads.arms
    nodes["id"] = derive(seed, "junction", *np.round(nodes["position"]).astype(np.int64).T)
    edges["id"] = derive(*nodes["id"][edges["nodes"]].T)
    unpaved, half = (edges["kind"] == Road.MOTORWAY) | edges["tunnel"], edges["width"] / 2
    walls = features.footprints.room(as_lines(roads.mouths[~unpaved]), half.max() + PAVEMENT)
    edges["pavement"][~unpaved] = (walls - half[~unpaved]).clip(LEAST_PAVEMENT, PAVEMENT)
    # The block on an arm's right is on the left of the next arm. Side 1 of an edge is its right.
    sides = np.stack([arms.half ^ 1, arms.half[arms.following]], axis=1)
    edges["blocks"] = np.unique(components(sides, 2 * len(edges)), return_inverse=True)[1].reshape(-1, 2)
    edges["blocks"][unpaved] = -1
    _give_signals(roads, features.spots[MapPoint.SIGNALS])


def _give_signals(roads: RoadNetwork, mapped: Points) -> None:
    """Signals go to whole junctions near the map's, where the roads that lead in can share two phases."""
    nodes, edges, arms, cluster = roads.nodes, roads.edges, roads.arms, _clusters(roads)
    grid = np.exp(1j * np.angle((np.abs(np.diff(roads.ends))[:, 0] * roads.headings**4).sum()) / 4)
    edges["phase"] = ((roads.headings / grid) ** 2).real > 0

    def anywhere(node: Indices) -> Mask:
        return np.isin(cluster, cluster[node])

    leads_in = (signals.standing_room(roads) >= 0)[arms.edge] & (edges["lanes"][arms.edge, 1 - arms.end] > 0)
    node, heading, phase = arms.node[leads_in], arms.heading[leads_in], edges["phase"][arms.edge[leads_in]]
    one, other = pairs_by(cluster[node], cluster[node])
    crossed = (phase[one] == phase[other]) & (np.abs(dot(heading[one], heading[other])) < CROSS_TRAFFIC)
    places = np.asarray(shapely.points(nodes["position"]))
    told = MapLayer(as_points(mapped)).room(places, SIGNAL_REACH) < SIGNAL_REACH
    flowing = signals.is_free_flowing(roads)
    lit = anywhere(np.flatnonzero(told & signals.has_crossings(roads))) & ~anywhere(node[one[crossed]])
    lit &= anywhere(node[phase == 0]) & anywhere(node[phase == 1])
    lit &= ~anywhere(edges["nodes"][edges["roundabout"], 0])
    # A bend gets one only if cars wait there, and its stop line leaves them room to.
    nodes["signalled"] = lit & ~flowing & (signals.is_junction(roads) | np.isin(np.arange(len(nodes)), node))
    nodes["id"] = signals.in_step(nodes["id"], nodes["id"][cluster])

"""The part of a map's roads that traffic can drive: a graph with no stubs, clear of every building.

Real roads have clusters of junctions, slip roads and carriageways side by side. The graph is mended a step at
a time: what is too short is drawn into one junction, and what is still in the way is narrowed or left out.
"""

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records, Seeds
from vkcity.model.plane import Points, pairs
from vkcity.util.hashing import derive
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.stretches import as_lines, as_strips, corners_of
from vkcity.world.roads import sections
from vkcity.world.roads.network import EDGE, NODE, RoadNetwork, corner_setbacks, give_sections
from vkcity.world.roads.sections import Road

SHARPEST = np.radians(40)  # Between two arms of a junction.
SHORTEST = 6.0  # Of a carriageway, not counting the crossing at each end that is a junction.
STUB, ISLAND = 50.0, 200.0  # The shortest dead end, and the least length of roads that join no others.
TURNING_PLACE = 7.0  # At a dead end.
BEND_SETBACK = 0.1
JUNCTION_WEIGHT = 1000.0  # A bend is drawn to a junction, and not the junction to it.
SQUEEZE = 0.3  # Metres of a carriageway's width that cars do not need.
PAVEMENT, LEAST_PAVEMENT = 3.0, 1.0
SIGNAL_REACH = 28.0  # From a junction's middle to the signals that a map puts on its approaches.
CROSS_TRAFFIC = 0.5  # The cosine of the least angle between arms that go at the same green.


def drivable(stretches: Records, footprints: MapLayer, signals: Points, seed: Seeds) -> RoadNetwork | None:
    """The network, or None if no road is long and wide enough. Pavements are not yet checked for room."""
    stretches = stretches[stretches["width"] >= sections.WIDTH[Road.BYWAY]]
    places, nodes = np.unique(stretches["ends"], return_inverse=True)
    edges = np.zeros(len(stretches), EDGE)
    edges["nodes"] = nodes.reshape(-1, 2)
    edges["kind"], edges["bridge"] = stretches["kind"], stretches["bridge"]
    main, merged = stretches["main"], np.ones(len(places))
    while (kept := _without_stubs(edges["nodes"], places)).any():
        used, nodes = np.unique(edges["nodes"][kept], return_inverse=True)
        edges, main, places, merged = edges[kept], main[kept], places[used], merged[used]
        edges["nodes"] = nodes.reshape(-1, 2)
        roads = _measured(places, edges)
        if len(short := _shortest(roads)):
            _contract(edges["nodes"], short, places, merged)
        elif (faulty := _faults(roads, main, footprints)).any():
            dropped = faulty & (edges["kind"] == Road.BYWAY)
            edges["kind"][faulty & ~dropped] -= 1
            edges, main = edges[~dropped], main[~dropped]
        else:
            _finish(roads, footprints, signals, seed)
            return roads
    return None


def junction_shapes(roads: RoadNetwork) -> Geometries:
    """The asphalt between the mouths of each node's arms."""
    arms, corners = roads.arms, corners_of(roads.mouths, roads.edges["width"])
    mouths = corners[arms.edge[:, None], np.array([(0, 3), (1, 2)])[arms.end]]
    dead_end = arms.following == np.arange(len(arms.node))
    beyond = mouths - (dead_end * TURNING_PLACE * arms.heading)[:, None]
    points = pairs(np.hstack([mouths, beyond]).ravel())
    return shapely.convex_hull(np.asarray(shapely.multipoints(points, indices=np.repeat(arms.node, 4))))


def _without_stubs(nodes: Indices, places: Points) -> Mask:
    """Which edges remain once duplicates, short dead ends and small islands are removed."""
    kept = np.zeros(len(nodes), bool)
    kept[np.unique(np.sort(nodes, axis=1) @ (1, 1j), return_index=True)[1]] = True
    kept &= nodes[:, 0] != nodes[:, 1]
    while kept.any():
        ends = nodes[kept]
        degree, lengths = np.bincount(ends.ravel())[ends], np.abs(np.diff(places[ends]))[:, 0]
        # Each edge takes a node of its own in place of a junction, so that only bends join edges.
        own = len(places) + np.arange(len(ends))[:, None]
        chain = _components(np.where(degree > 2, own, ends), len(places) + len(ends))
        chain = chain[np.where(degree > 2, own, ends)[:, 0]]
        island = _components(ends, len(places))[ends[:, 0]]
        stubs = (np.bincount(chain, (degree == 1).any(axis=1)) > 0) & (np.bincount(chain, lengths) < STUB)
        dropped = stubs[chain] | (np.bincount(island, lengths) < ISLAND)[island]
        if not dropped.any():
            break
        kept[kept] = ~dropped
    return kept


def _measured(places: Points, edges: Records) -> RoadNetwork:
    nodes = np.zeros(len(places), NODE)
    nodes["position"] = pairs(places)
    give_sections(edges)
    roads = RoadNetwork(nodes, edges)
    arms, half = roads.arms, edges["width"] / 2
    angle = np.abs(np.angle(arms.heading[arms.following] / arms.heading)).clip(SHARPEST)
    widest = np.maximum(half[arms.edge], half[arms.edge[arms.following]])
    bend = widest / np.tan(angle / 2) + BEND_SETBACK
    degree = np.bincount(arms.node)[arms.node]
    edges["setbacks"][arms.edge, arms.end] = np.select(
        [degree == 1, degree == 2], [TURNING_PLACE, bend], corner_setbacks(arms, half, SHARPEST)
    )
    return roads


def _shortest(roads: RoadNetwork) -> Indices:
    """Edges that are too short, no two of which meet."""
    nodes, lengths = roads.edges["nodes"], np.abs(np.diff(roads.ends))[:, 0]
    crossings = (np.bincount(nodes.ravel())[nodes] > 2).sum(axis=1)
    least = roads.edges["setbacks"].sum(axis=1) + SHORTEST + crossings * sections.STOP_LINE
    short = np.flatnonzero(lengths < least)
    short = short[np.argsort(lengths[short], kind="stable")]
    first = np.full(len(roads.nodes), len(short))
    np.minimum.at(first, nodes[short], np.arange(len(short))[:, None])
    return short[(first[nodes[short]] == np.arange(len(short))[:, None]).all(axis=1)]


def _contract(nodes: Indices, chosen: Indices, places: Points, merged: Floats) -> None:
    ends = nodes[chosen]
    weights = merged[ends] * np.where(np.bincount(nodes.ravel())[ends] > 2, JUNCTION_WEIGHT, 1)
    places[ends[:, 0]] = (places[ends] * weights).sum(axis=1) / weights.sum(axis=1)
    merged[ends[:, 0]] = merged[ends].sum(axis=1)
    renamed = np.arange(len(places))
    renamed[ends[:, 1]] = ends[:, 0]
    nodes[:] = renamed[nodes]


def _faults(roads: RoadNetwork, main: Mask, footprints: MapLayer) -> Mask:
    """Edges that touch a building, and the lesser of any two that overlap or part too sharply."""
    edges, arms = roads.edges, roads.arms
    rank = np.argsort(np.lexsort((np.abs(np.diff(roads.ends))[:, 0], main)))
    strips, junctions = as_strips(roads.mouths, edges["width"] - SQUEEZE), junction_shapes(roads)
    faulty = footprints.meets(strips)
    first, second = shapely.STRtree(strips).query(strips, "intersects")
    sharp = np.abs(np.angle(arms.heading[arms.following] / arms.heading)) < SHARPEST
    sharp &= arms.edge != arms.edge[arms.following]
    one = np.concatenate([first[first < second], arms.edge[sharp]])
    other = np.concatenate([second[first < second], arms.edge[arms.following[sharp]]])
    faulty[np.where(rank[one] < rank[other], one, other)[~faulty[one] & ~faulty[other]]] = True
    if faulty.any():
        return faulty

    node, edge = shapely.STRtree(strips).query(junctions, "intersects")
    faulty[edge[(edges["nodes"][edge] != node[:, None]).all(axis=1)]] = True
    blocked = footprints.meets(shapely.buffer(junctions, -2 * SQUEEZE))[arms.node]
    order = np.lexsort((rank[arms.edge], -edges["width"][arms.edge], arms.node))
    faulty[arms.edge[order[blocked & (np.diff(arms.node, prepend=-1) > 0)]]] = True
    return faulty


def _components(links: Indices, count: int) -> Indices:
    """For each of `count` vertices, the lowest-numbered one that these N x 2 links connect it to."""
    root = np.arange(count)
    while (root[links[:, 0]] != root[links[:, 1]]).any():
        np.minimum.at(root, root[links].max(axis=1), root[links].min(axis=1))
        while (root != root[root]).any():
            root = root[root]
    return root


def _finish(roads: RoadNetwork, footprints: MapLayer, signals: Points, seed: Seeds) -> None:
    nodes, edges, arms = roads.nodes, roads.edges, roads.arms
    nodes["id"] = derive(seed, "junction", *np.round(nodes["position"]).astype(np.int64).T)
    edges["id"] = derive(*nodes["id"][edges["nodes"]].T)
    room = footprints.room(as_lines(roads.mouths), sections.WIDTH.max()) - edges["width"] / 2
    edges["pavement"] = room.clip(LEAST_PAVEMENT, PAVEMENT)
    # The block on an arm's right is on the left of the next arm. Side 1 of an edge is its right.
    sides = np.stack([arms.half ^ 1, arms.half[arms.following]], axis=1)
    edges["blocks"] = np.unique(_components(sides, 2 * len(edges)), return_inverse=True)[1].reshape(-1, 2)

    grid = np.exp(1j * np.angle((np.abs(np.diff(roads.ends))[:, 0] * roads.headings**4).sum()) / 4)
    edges["phase"] = ((roads.headings / grid) ** 2).real > 0
    phase, after = edges["phase"][arms.edge], arms.following
    crossed = (phase == phase[after]) & ((arms.heading * arms.heading[after].conj()).real > -CROSS_TRAFFIC)
    degree, places = np.bincount(arms.node), np.asarray(shapely.points(nodes["position"]))
    told = MapLayer(np.asarray(shapely.points(pairs(signals)))).room(places, SIGNAL_REACH) < SIGNAL_REACH
    nodes["signalled"] = told & (degree > 2) & (np.bincount(arms.node, crossed) == 0)

"""A map's roads as a graph of straight stretches, and the shapes and questions that its stages share."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records
from vkcity.model.grouping import components, pairs_by
from vkcity.model.plane import Points, dot, from_pairs, pairs, unit
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.network import EDGE, NODE, RoadNetwork
from vkcity.world.roads.sections import Road

# An EDGE with its own geometry. Stretches meet only where they share a node. One-way traffic goes to end 1.
STRETCH = np.dtype([
    *EDGE.descr,
    ("ends", "c16", 2),
    ("heights", "f8", 2),  # The y of both ends.
    ("main", "?"),
    ("link", "?"),  # A slip road.
    ("closed", "?"),  # To cars.
    ("no_parking", "?"),
    ("stated_width", "f8"),  # From kerb to kerb, or 0 if the map gives none.
    ("driven", "?"),
])  # fmt: skip

PARALLEL = np.radians(35)  # Stretches at a smaller angle run side by side.
PORTAL = 8.0  # Metres before a tunnel in which its road may be under a building.
NEAR_HOPS = 2  # Stretches between two whose heights cannot yet differ much.


def network_of(stretches: Records, side: DrivingSide = DrivingSide.RIGHT) -> RoadNetwork:
    """The network whose edges are these stretches, in order. Its nodes are numbered without gaps."""
    used, index = np.unique(stretches["nodes"], return_inverse=True)
    nodes, edges = np.zeros(len(used), NODE), stretches[list(EDGE.names or ())].astype(EDGE)
    edges["nodes"] = index = index.reshape(-1, 2)
    nodes["position"][index], nodes["height"][index] = pairs(stretches["ends"]), stretches["heights"]
    return RoadNetwork(nodes, edges, side)


def distinct(stretches: Records) -> tuple[Records, Indices]:
    """The stretches without loops and copies, and which those are. Each has the lanes of its copies too."""
    nodes = stretches["nodes"]
    keys = np.minimum(*nodes.T) * (nodes.max(initial=0) + 1) + np.maximum(*nodes.T)
    _, first, copy = np.unique(keys, return_index=True, return_inverse=True)
    original, lanes = first[copy], stretches["lanes"].copy()
    np.maximum.at(lanes, original, np.where(nodes[:, :1] != nodes[original, :1], lanes[:, ::-1], lanes))
    kept = np.sort(first[nodes[first, 0] != nodes[first, 1]])
    merged = stretches.take(kept)
    merged["nodes"] = np.unique(nodes[kept], return_inverse=True)[1].reshape(-1, 2)
    merged["lanes"] = lanes[kept]
    merged["roundabout"] &= lanes[kept, 1] == 0  # A tiny ring may have shrunk to a line.
    return merged, kept


def lengths_of(stretches: Records) -> Floats:
    return np.abs(np.diff(stretches["ends"]))[:, 0]


def headings_of(stretches: Records) -> Points:
    return unit(np.diff(stretches["ends"]))[:, 0]


def degrees_of(nodes: Indices) -> Indices:
    """For each of N x 2 nodes, how many stretches end at it."""
    return np.bincount(nodes.ravel())[nodes]


def chains_of(nodes: Indices) -> Indices:
    """For stretches between N x 2 nodes, a number that those of one road share from junction to junction."""
    count = nodes.max(initial=0) + 1
    # Each takes a node of its own in place of a junction, so that only bends join them.
    links = np.where(degrees_of(nodes) > 2, count + np.arange(len(nodes))[:, None], nodes)
    return components(links, count + len(nodes))[links[:, 0]]


def walled_parts(stretches: Records) -> tuple[Indices, Points]:
    """The stretches that must be clear of buildings, and the N x 2 ends of the part of each that must.

    A tunnel runs under them, and its portal may be drawn just inside one. A motorway's bridge runs over them.
    """
    nodes, lengths = stretches["nodes"], lengths_of(stretches)
    spared = PORTAL * np.isin(nodes, nodes[stretches["tunnel"]])
    ends = stretches["ends"] + headings_of(stretches)[:, None] * spared * (1, -1)
    passes = stretches["tunnel"] | (stretches["bridge"] & (stretches["kind"] == Road.MOTORWAY))
    chosen = np.flatnonzero(~passes & (lengths > spared.sum(axis=1) + 0.1))
    return chosen, ends[chosen]


def levels_of(stretches: Records) -> Indices:
    """Numbers that are higher for a stretch that passes over another. A layer's bridges are its highest."""
    return 3 * stretches["layer"].astype(np.intp) + stretches["bridge"] - stretches["tunnel"]


def are_parallel(stretches: Records, first: Indices, second: Indices) -> Mask:
    headings = headings_of(stretches)
    return np.abs(dot(headings[first], headings[second])) > np.cos(PARALLEL)


def may_collide(stretches: Records, first: Indices, second: Indices) -> Mask:
    """Which pairs cannot pass one over the other: those on one level, and those that have just parted."""
    nodes, levels = stretches["nodes"], levels_of(stretches)
    found = levels[first] == levels[second]
    pair = np.flatnonzero(~found & are_parallel(stretches, first, second))
    pair = pair[~shapely.crosses(*(as_lines(stretches["ends"][each[pair]]) for each in (first, second)))]
    pair, reached = pair.repeat(2), nodes[first[pair]].ravel()
    for _ in range(NEAR_HOPS + 1):
        found[pair[(reached[:, None] == nodes[second[pair]]).any(axis=1)]] = True
        walk, half = pairs_by(reached, nodes.ravel())
        pair, reached = pair[walk], nodes.ravel()[half ^ 1]
    return found


def segments_of(lines: Geometries) -> tuple[Points, np.ndarray]:
    """The N x 2 end points of the lines' segments, and the index of the line of each."""
    coordinates, line = shapely.get_coordinates(lines, return_index=True)
    points = from_pairs(coordinates)
    kept = (np.diff(line) == 0) & (np.diff(points) != 0)
    return np.stack([points[:-1], points[1:]], axis=1)[kept], line[1:][kept]


def as_lines(ends: Points) -> Geometries:
    return np.asarray(shapely.linestrings(pairs(ends)))


def corners_of(ends: Points, widths: ArrayLike) -> Points:
    """N x 4 corners of strips, wound as outlines are: along the left side first."""
    right = 1j * unit(np.diff(ends)) * np.reshape(widths, (-1, 1)) / 2
    return np.hstack([ends - right, ends[:, ::-1] + right])


def as_strips(ends: Points, widths: ArrayLike) -> Geometries:
    return np.asarray(shapely.polygons(pairs(corners_of(ends, widths))))

"""The street graph, with the lanes and pavements that follow from it. Traffic keeps to the right."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.plane import Points, from_pairs, pairs, unit
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive
from vkcity.world.city.districts import SPAN, DistrictGrid
from vkcity.world.city.zoning import Land
from vkcity.world.roads import sections
from vkcity.world.roads.sections import Road

NODE = np.dtype([
    ("id", "u4"),
    ("position", "f8", 2),  # (x, z)
    ("district", "i8"),  # One of those that it touches.
    ("signalled", "?"),
])  # fmt: skip

EDGE = np.dtype([
    ("id", "u4"),
    ("nodes", "i8", 2),  # It runs straight from the first to the second.
    ("kind", "u1"),  # A Road.
    ("width", "f8"),  # From kerb to kerb.
    ("lanes", "u1"),  # Each way.
    ("parking", "?"),  # Along both kerbs.
    ("pavement", "f8"),  # Its width, on each side that has a block.
    ("setbacks", "f8", 2),  # From each node to where the junction ends and the carriageway starts.
    ("blocks", "i8", 2),  # On its left and its right; -1 for open country.
    ("bridge", "?"),
    ("phase", "u1"),  # At signals, edges of phase 0 (north to south) and of phase 1 take turns.
])  # fmt: skip

LANE = np.dtype([
    ("edge", "i8"),
    ("nodes", "i8", 2),  # From and to.
    ("number", "u1"),  # 0 is next to the centre line.
    ("line", "f8", (2, 2)),  # Its middle, from one junction's mouth to the next.
])  # fmt: skip

PAVEMENT_LINE = np.dtype([("edge", "i8"), ("block", "i8"), ("line", "f8", (2, 2))])

NEARLY_STRAIGHT = np.radians(150)  # Between two arms of a junction: no block has a corner there.


class Arms(NamedTuple):
    """Both ends of every edge, junction by junction, and clockwise on the map round each."""

    node: Indices
    edge: Indices
    end: Indices  # 0 or 1.
    heading: Points  # Away from the junction.
    following: Indices  # The next arm of the same junction.


@dataclass(frozen=True, eq=False)
class RoadNetwork:
    """A generated city's is one connected graph with no dead ends. A map's may have those, and islands."""

    nodes: Records  # NODE
    edges: Records  # EDGE

    @cached_property
    def ends(self) -> Points:
        return from_pairs(self.nodes["position"])[self.edges["nodes"]]

    @cached_property
    def headings(self) -> Points:
        return unit(self.ends[:, 1] - self.ends[:, 0])

    @property
    def mouths(self) -> Points:
        """The middle of each carriageway's two ends."""
        return self.ends + self.headings[:, None] * self.edges["setbacks"] * (1, -1)

    @cached_property
    def arms(self) -> Arms:
        node, heading = self.edges["nodes"].ravel(), (self.headings[:, None] * (1, -1)).ravel()
        order = np.lexsort((np.angle(heading), node))
        degree = np.bincount(node)
        node, number = spread(degree)
        following = np.arange(len(node)) - number + (number + 1) % degree[node]
        return Arms(node, order // 2, order % 2, heading[order], following)

    @cached_property
    def lanes(self) -> Records:
        """LANE: every lane, in the direction in which it is driven."""
        way, number = spread(np.repeat(self.edges["lanes"], 2))
        edge, ends = way // 2, np.stack([way % 2, 1 - way % 2], axis=1)
        right = 1j * self.headings[edge] * (1 - 2 * ends[:, 0]) * (number + 0.5) * sections.LANE_WIDTH
        lanes = np.zeros(len(way), LANE)
        lanes["edge"], lanes["number"] = edge, number
        lanes["nodes"] = self.edges["nodes"][edge[:, None], ends]
        lanes["line"] = pairs(self.mouths[edge[:, None], ends] + right[:, None])
        return lanes

    @cached_property
    def pavements(self) -> Records:
        """PAVEMENT_LINE: the middle of each pavement, beside its carriageway."""
        edge, side = np.nonzero(self.edges["blocks"] >= 0)
        offset = (self.edges["width"] + self.edges["pavement"])[edge] / 2 * (2 * side - 1)
        lines = np.zeros(len(edge), PAVEMENT_LINE)
        lines["edge"], lines["block"] = edge, self.edges["blocks"][edge, side]
        lines["line"] = pairs(self.mouths[edge] + (1j * self.headings[edge] * offset)[:, None])
        return lines


def make_streets(grid: DistrictGrid, blocks: Records, seed: Seeds) -> RoadNetwork:
    district, south, east = np.nonzero(grid.open)
    keys, first, node = np.unique(grid.node_keys[grid.open], return_index=True, return_inverse=True)
    nodes = np.zeros(len(keys), NODE)
    nodes["id"], nodes["district"] = derive(seed, "junction", keys), district[first]
    nodes["position"] = pairs(grid.points[grid.open][first])

    stations, crossing = np.unique(grid.station_keys[:, grid.open], return_index=True)
    way, crossing = np.divmod(crossing, len(district))
    kind = grid.districts["road"][district[crossing], way, np.where(way, east[crossing], south[crossing])]
    start = np.flatnonzero(np.diff(stations // SPAN) == 0)
    edges = np.zeros(len(start), EDGE)
    edges["nodes"] = node[crossing[start[:, None] + (0, 1)]]
    edges["id"] = derive(nodes["id"][edges["nodes"][:, 0]], "edge", way[start])
    edges["kind"], edges["phase"] = kind[start], way[start]
    by_kinds = {
        "width": sections.WIDTH,
        "lanes": sections.LANES,
        "parking": sections.PARKING,
        "pavement": sections.PAVEMENT,
    }
    for name, by_kind in by_kinds.items():
        edges[name] = by_kind[edges["kind"]]
    edges["blocks"] = _blocks_beside(stations[start], grid, blocks)
    by_river = (edges["blocks"] >= 0) & (blocks["land"][edges["blocks"]] == Land.RIVER)
    edges["bridge"] = by_river.any(axis=1) & (edges["phase"] == 0)

    streets = RoadNetwork(nodes, edges)
    edges["setbacks"][streets.arms.edge, streets.arms.end] = corner_setbacks(streets.arms, edges["width"] / 2)
    nodes["signalled"] = _signalled(streets.arms, edges)
    return streets


def _blocks_beside(starts: Indices, grid: DistrictGrid, blocks: Records) -> Indices:
    """For the edges that start at these stations: the last block on each hand to start on the same line."""
    north, east, south, west = blocks["lines"].T
    keys, district = grid.station_keys, blocks["district"]
    left = np.concatenate([keys[0, district, west, north], keys[1, district, west, south]])
    right = np.concatenate([keys[0, district, east, north], keys[1, district, west, north]])
    beside = []
    for hand in (left, right):
        order = np.argsort(hand)
        found = order[np.searchsorted(hand, starts, side="right", sorter=order) - 1]
        beside.append(np.where(hand[found] // SPAN == starts // SPAN, found % len(blocks), -1))
    return np.stack(beside, axis=1)


def corner_setbacks(arms: Arms, half_widths: Floats, sharpest: float = 0.0) -> Floats:
    """Each arm's carriageway starts past the rounded corners that it makes with its two neighbours."""
    own, other = half_widths[arms.edge], half_widths[arms.edge[arms.following]]
    angle = np.angle(arms.heading[arms.following] / arms.heading) % (2 * np.pi)
    angle = np.where(angle < NEARLY_STRAIGHT, np.maximum(angle, sharpest), np.nan)
    setbacks = np.fmax((other + own * np.cos(angle)) / np.sin(angle), 0)
    setbacks[arms.following] = np.fmax(
        (own + other * np.cos(angle)) / np.sin(angle), setbacks[arms.following]
    )
    return setbacks + sections.CORNER_ROUNDING


def _signalled(arms: Arms, edges: Records) -> Mask:
    """Where an avenue meets more than a byway, and every arm has pavements for the masts."""

    def count(which: ArrayLike) -> Indices:
        return np.bincount(arms.node, np.asarray(which)[arms.edge])

    busy = (count(edges["kind"] >= Road.AVENUE) > 0) & (count(edges["kind"] >= Road.STREET) > 2)
    return busy & (count((edges["blocks"] < 0).any(axis=1)) == 0)

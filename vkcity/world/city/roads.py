"""The road network of a generated city, from the lines of its districts."""

import numpy as np

from vkcity.arrays import Indices, Mask, Records
from vkcity.model.plane import pairs
from vkcity.util.hashing import derive
from vkcity.world.city.districts import LAST, SPAN, DistrictGrid
from vkcity.world.city.plan import Plan
from vkcity.world.city.zoning import Land
from vkcity.world.ground.ground import Ground
from vkcity.world.roads.network import EDGE, NODE, Arms, RoadNetwork, corner_setbacks, give_sections
from vkcity.world.roads.sections import CORNER_ROUNDING, Road

STEEPENING = 1.4  # How many times as steep as the hill a ramp between level junctions should be, at most.
EASING_STEPS = 3


def make_roads(plan: Plan, ground: Ground) -> RoadNetwork:
    """Every edge is two-way, and runs south or east. On hills, junctions are level."""
    grid, blocks = plan.grid, plan.blocks
    district, south, east = np.nonzero(grid.open)
    keys, first, node = np.unique(grid.node_keys[grid.open], return_index=True, return_inverse=True)
    nodes, points = np.zeros(len(keys), NODE), grid.points[grid.open][first]
    nodes["id"], nodes["district"] = derive(plan.lattice.seed, "junction", keys), district[first]
    nodes["position"], nodes["height"] = pairs(points), ground.height(points.real, points.imag)

    stations, crossing = np.unique(grid.station_keys[:, grid.open], return_index=True)
    way, crossing = np.divmod(crossing, len(district))
    kind = grid.districts["road"][district[crossing], way, np.where(way, east[crossing], south[crossing])]
    start = np.flatnonzero(np.diff(stations // SPAN) == 0)
    edges = np.zeros(len(start), EDGE)
    edges["nodes"] = node[crossing[start[:, None] + (0, 1)]]
    edges["id"] = derive(nodes["id"][edges["nodes"][:, 0]], "edge", way[start])
    edges["kind"], edges["phase"] = kind[start], way[start]
    give_sections(edges)
    edges["blocks"] = _blocks_beside(stations[start], grid, blocks)
    by_river = (edges["blocks"] >= 0) & (blocks["land"][edges["blocks"]] == Land.RIVER)
    edges["bridge"] = by_river.any(axis=1) & (edges["phase"] == 0)

    roads = RoadNetwork(nodes, edges, level_junctions=not ground.is_level)
    setbacks = corner_setbacks(roads.arms, edges["width"] / 2)
    if roads.level_junctions:  # Two pavements share their corner, so neither may start to climb within it.
        backs = corner_setbacks(roads.arms, edges["width"] / 2 + edges["pavement"])
        setbacks = np.maximum(setbacks, backs - CORNER_ROUNDING)
    edges["setbacks"][roads.arms.edge, roads.arms.end] = setbacks
    nodes["signalled"] = _signalled(roads.arms, edges)
    if roads.level_junctions:
        _ease_grades(roads, is_fixed=((south % LAST == 0) & (east % LAST == 0))[first])
    return roads


def _ease_grades(roads: RoadNetwork, is_fixed: Mask) -> None:
    """Bring the heights of close junctions together, or the short ramps between them would be too steep.

    A few Jacobi steps reach only a few short edges, so any plan that holds a junction gives it one height.
    """
    heights, lengths = roads.nodes["height"], np.abs(np.diff(roads.ends))[:, 0]
    ramps = lengths - roads.edges["setbacks"].sum(axis=1)
    short = STEEPENING * ramps < lengths
    ends, weights = roads.edges["nodes"][short], ramps[short] ** -2
    wanted = np.diff(heights[ends])[:, 0] * (STEEPENING * ramps / lengths)[short]
    totals = np.bincount(ends.ravel(), weights.repeat(2), len(heights))
    shares = np.divide(0.5, totals, np.zeros(len(heights)), where=(totals > 0) & (heights > 0) & ~is_fixed)
    for _ in range(EASING_STEPS):
        excess = (np.diff(heights[ends])[:, 0] - wanted) * weights
        heights += shares * np.bincount(ends.ravel(), np.outer(excess, (1, -1)).ravel(), len(heights))


def _blocks_beside(starts: Indices, grid: DistrictGrid, blocks: Records) -> Indices:
    """The blocks to the left and the right of the edges that start at these stations, or -1."""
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


def _signalled(arms: Arms, edges: Records) -> Mask:
    """The nodes where an avenue meets more than a byway, and every arm has pavements for the masts."""
    kind, is_unpaved = edges["kind"][arms.edge], edges["blocks"][arms.edge].min(axis=1) < 0
    avenues, streets = (np.bincount(arms.node, kind >= least) for least in (Road.AVENUE, Road.STREET))
    return (avenues > 0) & (streets > 2) & (np.bincount(arms.node, is_unpaved) == 0)

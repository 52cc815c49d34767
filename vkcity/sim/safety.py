"""Which errands can be walked. On a map, a pavement or a door's path may run into a road or up a cliff."""

import numpy as np
import shapely

from vkcity.arrays import Mask
from vkcity.model.plane import pairs
from vkcity.sim.cars import curves
from vkcity.sim.cars.overlaps import HEADROOM
from vkcity.sim.waypoints import Waypoints
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.roads.network import RoadNetwork

CLEARANCE = 1.5  # Metres from a walker to the line that cars follow.
STEEPEST = 0.3  # Metres up for each metre along.
CROSSING_LEGS = 3
SAMPLES = 6  # Points along each of those lines.


def are_safe(waypoints: Waypoints, roads: RoadNetwork, edges: Mask) -> Mask:
    """For each errand, whether it keeps out of these edges' lanes but at crossings, and is never steep."""
    is_leg = waypoints.trip[1:] == waypoints.trip[:-1]
    gates = np.flatnonzero(~np.isnan(waypoints.gate) & ~waypoints.indoors)
    is_leg[gates[:, None] + np.arange(CROSSING_LEGS)] = False
    ends = np.flatnonzero(is_leg)[:, None] + (0, 1)
    places, heights = waypoints.place[ends], waypoints.height[ends]
    is_unsafe = np.abs(np.diff(heights)) > STEEPEST * np.abs(np.diff(places)) + KERB_HEIGHT

    lanes, links = roads.lane_graph(edges)
    of_lanes = curves.along_lanes(roads, lanes)
    pieces, length, *_ = curves.joined(of_lanes, curves.along_links(roads, lanes, links, of_lanes))
    points, levels = curves.points_on(pieces, length, np.linspace(0, length, SAMPLES))
    lines, legs = (np.asarray(shapely.linestrings(pairs(each))) for each in (points.T, places))
    leg, line = shapely.STRtree(lines).query(legs, "dwithin", CLEARANCE)
    gaps = np.maximum(
        levels.min(axis=0)[line] - heights.max(axis=1)[leg],
        heights.min(axis=1)[leg] - levels.max(axis=0)[line],
    )
    is_unsafe[leg[gaps < HEADROOM]] = True
    return np.bincount(waypoints.trip[ends[:, 0]] // 2, is_unsafe[:, 0]) == 0

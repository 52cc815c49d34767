"""The roundabouts that a map does not draw and tag as rings: untagged ones, and those that are a point."""

import numpy as np
import shapely

from vkcity.arrays import Floats, Indices, Records
from vkcity.formats.scenery import MapPoint
from vkcity.model.plane import cross, from_pairs
from vkcity.model.polygons import spread
from vkcity.world.maps.features import MapFeatures, MapLayer, as_points
from vkcity.world.maps.roads.stretches import as_lines, headings_of, lengths_of, network_of
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.sections import Road

ROUNDNESS = 0.93  # A ring's area over that of a circle as long. An octagon has 0.95, and a square 0.79.
LONGEST_RING = 400.0
MINI_RADIUS, MINI_ROOM = 5.0, 7.5  # Of a mini-roundabout's lane, and of the space that it needs.
MINI_REACH = 3.0  # From its point on the map to its junction.
MINI_STEP = np.radians(45)  # The most that its ring turns at once.
NEAREST_ARMS = np.radians(30)


def mark_rings(stretches: Records) -> None:
    """Mark small, round circuits of one-way streets as roundabouts. Overture has no tag for them."""
    is_street = (stretches["kind"] != Road.MOTORWAY) & ~stretches["roundabout"]
    chosen = np.flatnonzero(is_street & (stretches["lanes"][:, 1] == 0))
    lines = as_lines(stretches["ends"][chosen])
    faces = shapely.get_parts(shapely.polygonize(lines))
    lengths = shapely.length(faces)
    faces = faces[(4 * np.pi * shapely.area(faces) > ROUNDNESS * lengths**2) & (lengths < LONGEST_RING)]
    face, line = shapely.STRtree(lines).query(shapely.boundary(faces), "covers")
    middles, own = from_pairs(shapely.get_coordinates(shapely.centroid(faces))), stretches[chosen[line]]
    senses = np.sign(cross(headings_of(own), middles[face] - own["ends"][:, 0]))
    goes_round = np.abs(np.bincount(face, senses)) == np.bincount(face)
    stretches["roundabout"][chosen[line[goes_round[face]]]] = True


def with_mini_roundabouts(stretches: Records, features: MapFeatures, side: DrivingSide) -> Records:
    """The stretches with a small ring in place of each junction that the map calls one, if it has room."""
    if not len(spots := features.spots[MapPoint.MINI_ROUNDABOUT]):
        return stretches
    roads = network_of(stretches)
    arms, places = roads.arms, np.asarray(shapely.points(roads.nodes["position"]))
    gaps = np.angle(arms.heading[arms.following] / arms.heading) % (2 * np.pi)
    unfit = (lengths_of(stretches)[arms.edge] < MINI_ROOM) | stretches["roundabout"][arms.edge]
    chosen = MapLayer(as_points(spots)).room(places, MINI_REACH) < MINI_REACH
    chosen &= (np.bincount(arms.node) > 2) & (np.bincount(arms.node, unfit | (gaps < NEAREST_ARMS)) == 0)
    chosen[chosen] = features.footprints.room(places[chosen], MINI_ROOM) == MINI_ROOM
    ends = stretches["nodes"]
    chosen[ends[chosen[ends].all(axis=1) & (lengths_of(stretches) < 2 * MINI_ROOM), 1]] = False

    arm = np.flatnonzero(chosen[arms.node])
    own, angles, following = _round(gaps[arm], np.searchsorted(arm, arms.following[arm]))
    is_arm, own = angles == 0, arm[own]
    points = roads.ends.ravel()[arms.half[own]] + MINI_RADIUS * arms.heading[own] * np.exp(1j * angles)
    nodes = len(roads.nodes) + np.arange(len(own))
    ring = stretches[arms.edge[own]]
    pieces = np.stack([following, np.arange(len(own))], axis=1)[:, ::side]
    ring["nodes"], ring["ends"] = nodes[pieces], points[pieces]
    ring["lanes"], ring["roundabout"], ring["closed"], ring["stated_width"] = (1, 0), True, False, 0
    joined = arms.edge[arm], arms.end[arm]
    stretches["nodes"][joined], stretches["ends"][joined] = nodes[is_arm], points[is_arm]
    return np.concatenate([stretches, ring])


def _round(gaps: Floats, following: Indices) -> tuple[Indices, Floats, Indices]:
    """Corners of rings, clockwise: the arm before each, the angle from that, and the next corner."""
    counts = np.ceil(gaps / MINI_STEP - 0.1).astype(np.intp)
    arm, number = spread(counts)
    after, firsts = np.arange(len(arm)) + 1, np.flatnonzero(number == 0)
    after[number == counts[arm] - 1] = firsts[following]
    return arm, gaps[arm] * number / counts[arm], after

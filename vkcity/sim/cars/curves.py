"""The lines that cars follow: a straight piece for each lane, and a cubic curve for each link between two."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask, Records
from vkcity.model.plane import Points, cross, from_pairs, pairs
from vkcity.sim.layouts import PIECE
from vkcity.world.roads import signals
from vkcity.world.roads.lanes import HAIRPIN, STRAIGHT, LaneLinks, Lanes
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road
from vkcity.world.roads.signal_cycle import NOSE

PACE = 0.85  # The share of the speed limit that cars keep to in the lane along the kerb,
FASTER = 0.05  # and how much more in each lane from there, or on a motorway.
FASTEST = 36.0  # Metres a second, whatever a road allows.
SWING = 1.3  # Sharp turns round a kerb are this much squarer than an arc, to clear it.
SIDEWAYS = 4.0  # The most acceleration in a curve.
SLOWEST_TURN = 3.0
LONGEST_CHORD = 40.0  # A slight bend stands for a curve through the lanes beside it, up to this long.
TINY = 1e-6


class Curves(NamedTuple):
    pieces: Records  # PIECE
    length: Floats
    speed: Floats  # The most metres a second.
    in_tunnel: Mask

    def take(self, which: np.ndarray) -> "Curves":
        return Curves(*(column[which] for column in self))


def joined(*parts: Curves) -> Curves:
    return Curves(*map(np.concatenate, zip(*parts, strict=True)))


def straights(start: Points, heading: Points, length: Floats, heights: Floats, speed: Floats) -> Curves:
    """`heights` are N x 2: the y of each start and end."""
    pieces = np.zeros(len(start), PIECE)
    pieces["start"], pieces["end"] = pairs(start), pairs(start + heading * length)
    pieces["start_heading"] = pieces["end_heading"] = pairs(heading)
    pieces["heights"], pieces["handle"] = np.insert(heights, 1, heights.mean(axis=1), axis=1), length / 3
    return Curves(pieces, length, speed, np.zeros(len(start), bool))


def along_lanes(roads: RoadNetwork, lanes: Lanes) -> Curves:
    length = np.maximum(np.abs(lanes.end - lanes.start), TINY)
    edges = roads.edges[["kind", "speed", "tunnel"]][lanes.edge]
    pace = PACE + FASTER * (lanes.outermost - lanes.number + (edges["kind"] == Road.MOTORWAY))
    speed = np.minimum(edges["speed"] * pace.clip(max=1), FASTEST)
    return straights(lanes.start, lanes.heading, length, lanes.heights, speed)._replace(
        in_tunnel=edges["tunnel"]
    )


def along_links(roads: RoadNetwork, lanes: Lanes, links: LaneLinks, of_lanes: Curves) -> Curves:
    source, target = links.source, links.target
    start, leaving = lanes.end[source], lanes.heading[source]
    end, arriving = lanes.start[target], lanes.heading[target]
    chord, angle = np.abs(end - start), np.abs(np.angle(arriving / leaving))
    is_corner = (roads.side * cross(leaving, arriving) > 0) & (angle > np.pi / 3) & (angle < HAIRPIN)
    is_corner &= signals.has_crossings(roads)[lanes.nodes[source, 1]]  # At a bend, the next lane is there.
    handle = np.where(is_corner, SWING, 1) * chord / (3 * np.cos(angle / 4) ** 2)
    middle = (start + end) / 2 + 3 / 8 * handle * (leaving - arriving)
    heights = np.stack([lanes.heights[source, 1], np.zeros(len(start)), lanes.heights[target, 0]], axis=1)
    heights[:, 1] = sum(roads.height_at(lanes.half[each], middle) for each in (source, target))
    heights[:, 1] -= (heights[:, 0] + heights[:, 2]) / 2

    pieces = np.zeros(len(start), PIECE)
    pieces["start"], pieces["start_heading"], pieces["handle"] = pairs(start), pairs(leaving), handle
    pieces["end"], pieces["end_heading"], pieces["heights"] = pairs(end), pairs(arriving), heights
    length = np.maximum(chord / np.sinc(angle / (2 * np.pi)), TINY)  # That of a circular arc.
    beside = np.minimum(of_lanes.length[source], of_lanes.length[target]).clip(max=LONGEST_CHORD)
    radius = np.maximum(length + beside * (angle < STRAIGHT), NOSE) / np.maximum(angle, TINY)
    limit = np.minimum(of_lanes.speed[source], of_lanes.speed[target])
    speed = np.minimum(np.sqrt(SIDEWAYS * radius).clip(SLOWEST_TURN), limit)
    return Curves(pieces, length, speed, of_lanes.in_tunnel[source] & of_lanes.in_tunnel[target])


def points_on(pieces: Records, length: Floats, along: Floats) -> tuple[Points, Floats]:
    """The place and the y this far along each piece, which runs straight on and level past both its ends."""
    start, leaving, end, arriving = (
        from_pairs(pieces[name]).astype(complex) for name in ("start", "start_heading", "end", "end_heading")
    )
    within = along.clip(0, length)
    t = within / length
    s, (first, control, last) = 1 - t, pieces["heights"].T
    swerve = 3 * s * t * pieces["handle"] * (s * leaving - t * arriving)
    point = start + (end - start) * (t * t * (3 - 2 * t)) + swerve
    point += (along - within) * np.where(along < 0, leaving, arriving)
    return point, first + t * (2 * s * (control - first) + t * (last - first))

"""How wide a map's roads are: as it says or their lanes need, unless a wall or another road is in the way.

A map draws centre lines only roughly, and leads a slip road to the middle of the road that it joins. So roads
are first moved aside a little, and only then narrowed.
"""

from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.plane import Points, cross, dot, from_pairs, pairs
from vkcity.world.maps.features import MapLayer, as_points
from vkcity.world.maps.roads.junctions import TAPER
from vkcity.world.maps.roads.stretches import (
    are_parallel,
    as_lines,
    chains_of,
    headings_of,
    lengths_of,
    may_collide,
    walled_parts,
)
from vkcity.world.roads.sections import LANE_WIDTH, PARKING_WIDTH, SHOULDER, Road

NARROW_LANE, NARROWEST_LANE = 2.8, 2.45  # The second is only for a road that has no lane to give up.
WIDEST_LANE, WIDEST_MARGIN = 4.2, 3.0  # A stated width beyond these takes in more than the carriageway.
SINGLE_LANE_MARGIN = 0.4  # On each side of a road with one lane.
NARROWEST = 3.0
GUTTER = 0.2  # Between a wall and a lane that has no pavement.
WALL_GAP, ROAD_GAP = 0.7, 0.6  # What moving aside aims to leave beside a kerb.
SHORTEST_PARKING = 40.0  # Of a road from junction to junction.
NO_PARKING = ("link", "roundabout", "bridge", "tunnel", "closed", "no_parking")
LEAST_PAVEMENT = 2.0  # A road gives up its parking to keep this.
OPEN_LAND = 10.0  # With no building this near its kerb, a road has no parking.
FARTHEST_WALL = 30.0
STREET_SHIFT, MOTORWAY_SHIFT, SLIP_ROAD_SHIFT = 2.5, 4.0, 9.0  # The most metres that a node is moved.
ROUNDS = 4
OVERHANG = 0.2  # How far past its ends a stretch has neighbours, for each metre aside. Bends leave gaps.
ABREAST = 0.7  # The least sine of the angle between a road and the way to a wall that is beside it.


class Neighbours(NamedTuple):
    """Pairs of the end of a stretch and another stretch that runs beside it."""

    half: Indices  # 2 * stretch + end.
    other: Indices
    away: Points  # The direction from the other to the end.
    distance: Floats  # Between their centre lines.
    fork: Floats  # Metres from the end to a node of the other, if a stretch joins them; otherwise infinite.


def give_usual_widths(stretches: Records) -> None:
    """Fill in `width` and `lane_width`: as the map states, or else for its lanes and no parking."""
    count, stated = stretches["lanes"].sum(axis=1), _stated_widths(stretches)
    stretches["width"] = np.where(stated > 0, stated, count * LANE_WIDTH + 2 * _usual_margins(stretches))
    stretches["lane_width"] = np.minimum(stretches["width"] / count, LANE_WIDTH)


def move_apart(stretches: Records, footprints: MapLayer) -> None:
    """Move nodes away from the walls and the roads that their stretches would overlap. Roundabouts stay."""
    nodes, half = stretches["nodes"], stretches["width"] / 2
    is_motorway = stretches["kind"] == Road.MOTORWAY
    kinds = [stretches["roundabout"], is_motorway & stretches["link"], is_motorway]
    freedom = np.select(kinds, [0, SLIP_ROAD_SHIFT, MOTORWAY_SHIFT], STREET_SHIFT)
    most, mapped = np.full(nodes.max() + 1, np.inf), stretches["ends"].copy()
    np.minimum.at(most, nodes, freedom[:, None])
    shifts, reach = np.zeros(len(most), complex), half + ROAD_GAP / 2
    nearby = _nearby_pairs(stretches, reach + freedom)
    for _ in range(ROUNDS):
        near = _neighbours(stretches, reach, nearby)
        node = nodes.ravel()[near.half]
        wanted = np.minimum(half[near.half // 2] + half[near.other] + ROAD_GAP, near.fork / TAPER)
        share = most[node] ** 2 / (most[node] ** 2 + freedom[near.other] ** 2).clip(1)
        walled, from_walls = _pushes_from_walls(stretches, footprints)
        node = np.append(node, walled)
        pushes = np.append(near.away * share * (wanted - near.distance).clip(0), from_walls)
        shifts += _balanced(node, pushes, len(most))
        shifts *= np.minimum(most / np.abs(shifts).clip(1e-6), 1)
        stretches["ends"] = mapped + shifts[nodes]


def fit_widths(stretches: Records, footprints: MapLayer) -> None:
    """Give parking where there is room. Where there is too little, take margins, lane width and then lanes.

    Fills in `kind` too. A road with no room for even a narrow lane each way ends up narrower than its lanes.
    """
    walls, (walled, ends) = np.full(len(stretches), FARTHEST_WALL), walled_parts(stretches)
    walls[walled] = footprints.room(as_lines(ends), FARTHEST_WALL)
    lanes, stated = stretches["lanes"].astype(np.intp), _stated_widths(stretches)
    reach = stretches["width"] / 2 + PARKING_WIDTH
    near = _neighbours(stretches, reach, _nearby_pairs(stretches, reach))
    room = 2 * np.minimum(walls - GUTTER, _room_between(stretches, near, np.isinf(near.fork))) + 1e-6
    as_stated = (stated > 0) & (stated <= room)

    for _ in range(lanes.max() * 2):
        too_many = (lanes.sum(axis=1) * NARROW_LANE > room) & (lanes.max(axis=1) > 1) & ~as_stated
        lanes[too_many, lanes[too_many].argmax(axis=1)] -= 1
    count = lanes.sum(axis=1)
    usual_widths = [LANE_WIDTH, NARROW_LANE]
    lane_width = np.select([count * each <= room for each in usual_widths], usual_widths, NARROWEST_LANE)
    driven, margin = count * lane_width, _usual_margins(stretches)
    margin = np.where(driven + 2 * margin > room, 0, margin)

    beside = _room_between(stretches, near, np.ones(len(near.half), bool))
    parking = _has_parking(stretches, driven / 2 + PARKING_WIDTH, walls, beside)
    parking &= (stated == 0) | (stated >= count * NARROW_LANE + 2 * PARKING_WIDTH)
    margins = 2 * np.where(parking, PARKING_WIDTH, margin)
    lane_width[as_stated] = ((stated - margins) / count).clip(NARROWEST_LANE, WIDEST_LANE)[as_stated]
    width = np.where(as_stated, stated, driven + margins)
    stretches["lanes"], stretches["lane_width"], stretches["parking"] = lanes, lane_width, parking
    stretches["width"] = np.minimum(width, np.maximum(2 * walls, NARROWEST))
    kinds = [stretches["kind"] == Road.MOTORWAY, lanes.max(axis=1) > 1, parking | stretches["main"]]
    stretches["kind"] = np.select(kinds, [Road.MOTORWAY, Road.AVENUE, Road.STREET], Road.BYWAY)


def _usual_margins(stretches: Records) -> Floats:
    is_single = stretches["lanes"].sum(axis=1) == 1
    return np.where(stretches["kind"] == Road.MOTORWAY, SHOULDER, SINGLE_LANE_MARGIN * is_single)


def _stated_widths(stretches: Records) -> Floats:
    """The map's widths, within what its lanes allow, and 0 where it gives none."""
    stated, count = stretches["stated_width"], stretches["lanes"].sum(axis=1)
    least = np.maximum(count * NARROWEST_LANE, NARROWEST)
    return stated.clip(least, count * WIDEST_LANE + 2 * WIDEST_MARGIN) * (stated > 0)


def _balanced(node: Indices, pushes: Points, count: int) -> Points:
    """For each of `count` nodes, its strongest push; or the mean of that and the strongest against it."""
    order = np.argsort(np.abs(pushes), kind="stable")
    node, pushes, (strongest, against) = node[order], pushes[order], np.zeros((2, count), complex)
    strongest[node] = pushes  # The last one stays.
    opposed = dot(pushes, strongest[node]) < 0
    against[node[opposed]] = pushes[opposed]
    return np.where(against == 0, strongest, (strongest + against) / 2)


def _has_parking(stretches: Records, half_widths: Floats, walls: Floats, roads: Floats) -> Mask:
    """Which streets can be this wide, given the metres to walls and other roads, and have houses near."""
    chain, lengths = chains_of(stretches["nodes"]), lengths_of(stretches)
    whole = np.bincount(chain, lengths)[chain]
    usual = np.bincount(chain, lengths * walls)[chain] / whole
    fits = np.minimum(usual, walls + LEAST_PAVEMENT / 2) > half_widths + LEAST_PAVEMENT
    fits &= (roads > half_widths) & (whole > SHORTEST_PARKING) & (usual < half_widths + OPEN_LAND)
    banned = [stretches[field] for field in NO_PARKING]
    return fits & ~np.any(banned, axis=0) & (stretches["kind"] != Road.MOTORWAY)


def _nearby_pairs(stretches: Records, reach: Floats) -> Indices:
    """2 x N pairs of different stretches, each both ways round, that may be within their two `reach`es."""
    ends = pairs(stretches["ends"])
    low, high = ends.min(axis=1) - reach[:, None], ends.max(axis=1) + reach[:, None]
    boxes = shapely.box(*low.T, *high.T)
    found = shapely.STRtree(boxes).query(boxes)
    return found[:, found[0] != found[1]]


def _neighbours(stretches: Records, reach: Floats, nearby: Indices) -> Neighbours:
    """Ends that are abreast of a parallel stretch, nearer than the two stretches' `reach` together."""
    nodes, ends, headings = stretches["nodes"], stretches["ends"], headings_of(stretches)
    (own, other), lengths = nearby[:, are_parallel(stretches, *nearby)], lengths_of(stretches)
    half, other = (2 * own[:, None] + (0, 1)).ravel(), other.repeat(2)
    offset, node = ends.ravel()[half] - ends[other, 0], nodes.ravel()[half]
    along, aside = dot(offset, headings[other]), cross(headings[other], offset)
    beside = np.abs(along - lengths[other] / 2) < lengths[other] / 2 + OVERHANG * np.abs(aside)
    beside &= np.abs(aside) < reach[half // 2] + reach[other]
    beside[beside] = (node[beside, None] != nodes[other[beside]]).all(axis=1)
    beside[beside] = may_collide(stretches, half[beside] // 2, other[beside])
    half, other, node, aside = half[beside], other[beside], node[beside], aside[beside]

    keys = (nodes[:, [0, 1, 1, 0]].reshape(-1, 2) @ (1, 1j), node[:, None] + 1j * nodes[other])
    order = np.argsort(keys[0])
    found = order[np.searchsorted(keys[0], keys[1], sorter=order).clip(max=len(order) - 1)]
    fork = np.where(keys[0][found] == keys[1], lengths[found // 2], np.inf).min(axis=1)
    return Neighbours(half, other, 1j * headings[other] * np.copysign(1, aside), np.abs(aside), fork)


def _room_between(stretches: Records, near: Neighbours, which: Mask) -> Floats:
    """Metres from each centre line to where the chosen neighbours' share of the space between starts."""
    both = np.stack([near.half // 2, near.other])[:, which]
    widths, room = stretches["width"][both], np.full(len(stretches), np.inf)
    np.minimum.at(room, both, near.distance[which] * widths / widths.sum(axis=0))
    return room


def _pushes_from_walls(stretches: Records, footprints: MapLayer) -> tuple[Indices, Points]:
    """Nodes, and moves of them that would clear a wall beside one of their stretches."""
    walled, ends = walled_parts(stretches)
    lines, wanted = as_lines(ends), stretches["width"] / 2 + WALL_GAP
    line, wall = footprints.tree.query(lines, "dwithin", wanted[walled])
    # A wall that runs along a stretch is nearest at one place, but in the way at both its ends.
    parts = np.append(lines[line], as_points(ends[line].T))
    stretch, wall = np.tile(walled[line], 3), np.tile(wall, 3)
    gaps = shapely.shortest_line(parts, footprints.shapes[wall])
    here, there = from_pairs(shapely.get_coordinates(gaps)).reshape(-1, 2).T
    gap, heading = np.abs(there - here), headings_of(stretches)[stretch]
    there[gap == 0] = from_pairs(shapely.get_coordinates(shapely.centroid(footprints.shapes[wall[gap == 0]])))
    aside = cross(heading, there - here)
    push = -1j * heading * np.sign(aside) * (wanted[stretch] - gap).clip(0) * (np.abs(aside) > ABREAST * gap)
    share = np.abs(here - stretches["ends"][stretch, 0]) / lengths_of(stretches)[stretch]
    shares = np.minimum(2 * np.stack([1 - share, share], axis=1), 1)
    return stretches["nodes"][stretch].ravel(), (push[:, None] * shares).ravel()

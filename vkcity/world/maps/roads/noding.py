"""From a map's lines to stretches that share a node wherever the map says that roads meet."""

import numpy as np
import shapely

from vkcity.arrays import Indices, Mask, Records
from vkcity.formats.scenery import Way
from vkcity.model.plane import Points, cross, dot, from_pairs, meet, pairs
from vkcity.world.maps.features import MapFeatures, as_points
from vkcity.world.maps.roads.roundabouts import mark_rings
from vkcity.world.maps.roads.stretches import (
    STRETCH,
    as_lines,
    degrees_of,
    distinct,
    headings_of,
    levels_of,
    segments_of,
)
from vkcity.world.roads.sections import Road

AS_MAPPED = ("lanes", "speed", "layer", "bridge", "tunnel", "roundabout", "link", "closed", "no_parking")
DECIMALS = 2  # Of a metre. Points that agree to these are one.
SNAP = 1.0  # In a file that is not noded, a road that ends this near another meets it.
MOST_LOOSE = 0.25  # A noded file has at most this many meetings without a node for each junction.
LEAST_SINE = 0.02  # Segments at a smaller angle lie along one another, and do not cross.
STRAIGHT, ROUND = 0.4, 0.15  # Metres that a stretch may deviate from the map's line, and on a roundabout.
LONGEST = 60.0  # A stretch has one grade,
LONGEST_RAMP = 35.0  # so those of bridges, tunnels and their approaches are shorter.


def find_stretches(features: MapFeatures) -> Records:
    """The map's roads with its own lanes and rules. They have no widths yet."""
    lines, records = features.of_ways(Way.MAIN_ROAD, Way.STREET)
    ends, line = segments_of(lines)
    segments, records = np.zeros(len(ends), STRETCH), records[line]
    for field in AS_MAPPED:
        segments[field] = records[field]
    segments["ends"], segments["main"] = ends, records["way"] == Way.MAIN_ROAD
    segments["stated_width"] = np.nan_to_num(records["width"])
    segments["kind"][records["motorway"]] = Road.MOTORWAY
    segments, line = _joined(segments, line)
    if len(segments) and not features.is_noded:
        cut, points, meetings = _loose_meetings(segments)
        if meetings > MOST_LOOSE * np.count_nonzero(np.bincount(segments["nodes"].ravel()) > 2):
            segments, line = _joined(*_cut(segments, line, cut, points))
    mark_rings(segments)
    return _simplified(segments, line) if len(segments) else segments


def _joined(segments: Records, line: Indices) -> tuple[Records, Indices]:
    """Distinct segments, with a node for each point, and their lines.

    A bridge or a tunnel that runs on through a point of a road on another level only passes it.
    """
    points, nodes = np.unique(segments["ends"].round(DECIMALS), return_inverse=True)
    nodes = nodes.reshape(-1, 2)
    segments["ends"], levels = points[nodes], levels_of(segments)
    through = np.zeros(nodes.shape, bool)
    through[:-1, 1] = through[1:, 0] = (np.diff(line) == 0) & (segments["bridge"] | segments["tunnel"])[1:]
    _, floor = np.unique(nodes + 1j * levels[:, None], return_inverse=True)
    floor = floor.reshape(-1, 2)
    passes = (np.bincount(floor.ravel(), through.ravel())[floor] > 0) & (
        degrees_of(nodes) - degrees_of(floor) >= 2
    )
    segments["nodes"] = np.where(passes, len(points) + floor, nodes)
    segments, kept = distinct(segments)
    return segments, line[kept]


def _loose_meetings(segments: Records) -> tuple[Indices, Points, int]:
    """Where roads of one level cross or touch without a node: segments to cut, the points, and how many."""
    ends, nodes, headings = segments["ends"], segments["nodes"], headings_of(segments)
    tree, levels = shapely.STRtree(as_lines(ends)), levels_of(segments)

    def apart(first: Indices, second: Indices) -> Mask:
        shared = (nodes[first, :, None] == nodes[second, None]).any(axis=(1, 2))
        return (levels[first] == levels[second]) & ~shared

    one, other = tree.query(tree.geometries, "intersects")
    crossing = (one < other) & apart(one, other) & (abs(cross(headings[one], headings[other])) > LEAST_SINE)
    one, other = one[crossing], other[crossing]
    points = meet(ends[one, 0], headings[one], ends[other, 0], headings[other])

    tipped, end = np.nonzero(degrees_of(nodes) == 1)
    tip, touched = tree.query(as_points(ends[tipped, end]), "dwithin", SNAP)
    loose = apart(tipped[tip], touched) & ~np.isin(
        tipped[tip] + 1j * touched, (one + 1j * other, other + 1j * one)
    )
    tip, first = np.unique(tip[loose], return_index=True)
    cut = np.concatenate([one, other, touched[loose][first]])
    return cut, np.concatenate([points, points, ends[tipped, end][tip]]), len(one) + len(tip)


def _cut(segments: Records, line: Indices, cut: Indices, points: Points) -> tuple[Records, Indices]:
    """The segments in pieces that end at these points, and their lines."""
    every, ends = np.arange(len(segments)), segments["ends"]
    along = dot(points - ends[cut, 0], headings_of(segments)[cut])
    source = np.concatenate([every, cut, every])
    order = np.lexsort((np.concatenate([every - np.inf, along, every + np.inf]), source))
    source, points = source[order], np.concatenate([ends[:, 0], points, ends[:, 1]])[order]
    start = np.flatnonzero(np.diff(source) == 0)
    pieces = segments[source[start]]
    pieces["ends"] = points[start[:, None] + (0, 1)]
    return pieces, line[source[start]]


def _simplified(segments: Records, line: Indices) -> Records:
    """Each run of one line between two junctions, straightened and cut into stretches."""
    nodes = segments["nodes"]
    runs_on = (np.diff(line) == 0) & (nodes[1:, 0] == nodes[:-1, 1]) & (degrees_of(nodes)[1:, 0] == 2)
    is_first, is_last = np.append(True, ~runs_on), np.append(~runs_on, True)
    taken, runs = np.stack([is_first, np.ones_like(is_first)], axis=1), segments[is_first]
    runs["nodes"][:, 1] = nodes[is_last, 1]
    run = np.broadcast_to(np.cumsum(is_first)[:, None] - 1, taken.shape)
    lines = shapely.linestrings(pairs(segments["ends"][taken]), indices=run[taken])
    climbs = np.isin(runs["nodes"], runs["nodes"][runs["bridge"] | runs["tunnel"]]).any(axis=1)
    lines = shapely.simplify(lines, np.where(runs["roundabout"], ROUND, STRAIGHT))
    lines = shapely.segmentize(lines, np.where(climbs, LONGEST_RAMP, LONGEST))

    coordinates, run = shapely.get_coordinates(lines, return_index=True)
    numbers, start = nodes.max() + 1 + np.arange(len(run)), np.flatnonzero(np.diff(run) == 0)
    numbers[np.diff(run, prepend=-1) > 0], numbers[np.diff(run, append=len(runs)) > 0] = runs["nodes"].T
    stretches, ends = runs[run[start]], start[:, None] + (0, 1)
    stretches["nodes"], stretches["ends"] = numbers[ends], from_pairs(coordinates)[ends]
    return distinct(stretches)[0]

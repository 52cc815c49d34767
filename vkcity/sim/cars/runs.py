"""The graph that cars are planned on: runs, on which they only follow one another, and turns between those.

A run is a lane, or a row of lanes joined by bends. Cars wait at its hold, unless it is one that must stay
clear: within a junction, on a roundabout or on a motorway. A turn takes them from there, at one speed, to the
entry of the next run. All that lies off a map is one more run, which its borders lead to and from.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Indices, Mask, Records
from vkcity.model.grouping import chains
from vkcity.model.polygons import spread, starts_of
from vkcity.sim.cars import curves
from vkcity.sim.cars.conflicts import REACH, ZONING, find_conflicts
from vkcity.sim.cars.crossings import Crossings, red_lights
from vkcity.sim.cars.curves import Curves
from vkcity.world.roads import sections, signals
from vkcity.world.roads.lanes import LaneLinks, Lanes
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road
from vkcity.world.roads.signal_cycle import CROSSING_DEPTH, CROSSING_MIDDLE, NOSE

RUN = np.dtype([
    ("first_piece", "i8"),
    ("pieces", "i8"),
    ("first_turn", "i8"),
    ("turns", "i8"),
    ("island", "i8"),  # The same for all runs that lead to one another.
    ("entry", "f8"),  # Metres from its start to where a car that waits is clear of the junction,
    ("room", "f8"),  # from there to the hold,
    ("approach", "f8"),  # and from there to its end.
    ("time", "i8"),  # Milliseconds from its entry to its hold.
    ("slowest", "f8"),  # Metres a second.
    ("end", "c16"),
    ("people", "u8", 2),  # The slots in which they are on the crossings at its start and its end,
    ("red", "u8"),  # and those in which its light is red.
    ("kind", "u1"),
    ("holds", "?"),
    ("is_outside", "?"),
], align=True)  # fmt: skip

OFF_MAP, OFF_MAP_SPEED = 120.0, 25.0  # The metres from a border to the outside, and the speed out there.
NO_ZONE = -1


class RunGraph(NamedTuple):
    runs: Records  # RUN, but for its turns and its time.
    of_runs: Curves  # The pieces of each run, in a row.
    source: Indices  # For each turn, the run that it leaves,
    target: Indices  # the one that it joins,
    of_turns: Curves  # its curve,
    zoning: Records  # and its ZONING.
    conflicts: Indices  # N x 2 zones that keep each other out.


def find_runs(roads: RoadNetwork, edges: Mask, crossings: Crossings) -> RunGraph | None:
    """The graph of the chosen edges, or None if no lane of theirs leads to another."""
    lanes, links = roads.lane_graph(edges)
    # On a two-way road cars turn round at the border, unless one-way roads only lead in, or only out.
    gates = roads.nodes["border"][lanes.nodes]
    leads_in, leads_out = (each.any() for each in gates[lanes.is_one_way].T)
    gates &= lanes.is_one_way[:, None] | (leads_in != leads_out)
    links = LaneLinks._make(column[~gates[links.source, 1]] for column in links)
    if not len(links.source):
        return None
    of_lanes = curves.along_lanes(roads, lanes)
    of_links = curves.along_links(roads, lanes, links, of_lanes)
    is_sole = ~links.is_awkward & (np.bincount(links.source) == 1)[links.source]
    is_sole &= (np.bincount(links.target) == 1)[links.target]
    zoning, conflicts = find_conflicts(roads, lanes, links, of_lanes, of_links, is_sole)
    rows = _Rows(roads, lanes, links, zoning, is_sole)
    of_runs, own = curves.joined(of_lanes, of_links).take(rows.pieces), np.flatnonzero(~rows.is_bend)
    turns = rows.run[links.source[own]], rows.run[links.target[own]], of_links.take(own), zoning.take(own)
    graph = RunGraph(rows.runs(of_runs, crossings), of_runs, *turns, conflicts)
    return _with_outside(graph, lanes, of_lanes, rows.run, gates) if gates.any() else graph


class _Rows:
    """The lanes in rows, each of which is a run."""

    def __init__(self, roads: RoadNetwork, lanes: Lanes, links: LaneLinks, zoning: Records, is_sole: Mask):
        self._roads, self._lanes, source, target = roads, lanes, links.source, links.target
        self._crossed = crossed = signals.has_crossings(roads)[lanes.nodes]
        # Whether other cars sweep over a lane, and whether they do where one would wait just at its end.
        self._is_swept = np.bincount(target, zoning["is_contested"], len(crossed)) > 0
        self._is_swept &= (signals.standing_room(roads) < 0)[lanes.edge]
        self._is_grazed = np.bincount(source, zoning["extent"][:, 0] < -REACH - 1, len(crossed)) > 0
        # The first lane of a slip road may hold cars, so that they reach the motorway when it has a gap.
        is_motorway = roads.edges["kind"][lanes.edge] == Road.MOTORWAY
        self._flows = lanes.roundabout | (is_motorway & ~crossed[:, 0])
        self.is_bend = is_sole & ~zoning["is_contested"] & ~crossed[source, 1] & ~self._is_swept[source]
        self.is_bend &= self._flows[source] | ~self._flows[target]

        following, link = np.full((2, len(crossed)), -1)
        following[source[self.is_bend]] = target[self.is_bend]
        order, starts = chains(following)
        self._first, self._last = order[starts[:-1]], order[starts[1:] - 1]
        self.is_bend &= ~np.isin(source, self._last)  # A ring of bends is cut open.
        link[source[self.is_bend]] = len(crossed) + np.flatnonzero(self.is_bend)
        pieces = np.stack([order, link[order]], axis=1).ravel()
        self.pieces, self._counts = pieces[pieces >= 0], 2 * np.diff(starts) - 1  # Links count after lanes.
        self.run = np.empty_like(order)  # Each lane's.
        self.run[order] = spread(np.diff(starts))[0]

    def runs(self, of_runs: Curves, crossings: Crossings) -> Records:
        lanes, first, last, runs = self._lanes, self._first, self._last, np.zeros(len(self._first), RUN)
        starts, is_crossed = starts_of(self._counts)[:-1], self._crossed[last, 1]
        runs["first_piece"], runs["pieces"], runs["end"] = starts, self._counts, lanes.end[last]
        runs["kind"] = self._roads.edges["kind"][lanes.edge[last]]
        runs["red"] = red_lights(self._roads, lanes)[last]
        runs["people"][:, 0] = crossings.in_the_way(lanes.half[first], lanes.start[first])
        runs["people"][:, 1] = crossings.in_the_way(lanes.half[last] ^ 1, lanes.end[last])
        length, is_clear = np.add.reduceat(of_runs.length, starts), ~self._is_swept[first]
        entry = np.where(self._crossed[first, 0], NOSE + CROSSING_MIDDLE + CROSSING_DEPTH / 2, REACH)
        approach = np.where(is_crossed | self._is_grazed[last], NOSE + sections.STOP_LINE, REACH) * is_clear
        fits = is_clear & (entry + approach <= length)
        share = np.where(fits, 1, length / (entry + approach))
        runs["entry"], runs["approach"] = entry * share, approach * share
        runs["room"] = (length - entry - approach) * fits
        runs["holds"] = fits & (is_crossed | ~self._flows[last])
        runs["slowest"] = np.minimum.reduceat(of_runs.speed, starts)
        return runs


def _with_outside(graph: RunGraph, lanes: Lanes, of_lanes: Curves, run: Indices, gates: Mask) -> RunGraph:
    """With a last run that takes as long as crossing the map, and turns that lead to it and from it.

    `run` is that of each lane, and `gates` says which of their starts and ends lead off the map.
    """
    lane, end = np.nonzero(gates)
    leaves, length = end == 1, np.full(len(lane), OFF_MAP)
    start = np.where(leaves, lanes.end[lane], lanes.start[lane] - OFF_MAP * lanes.heading[lane])
    heights = lanes.heights[lane, end, None].repeat(2, axis=1)
    ways = curves.straights(start, lanes.heading[lane], length, heights, of_lanes.speed[lane])
    outside, zoning = np.zeros(1, RUN), np.zeros(len(lane), ZONING)
    outside["first_piece"], outside["pieces"], zoning["zone"] = len(graph.of_runs.length), 1, NO_ZONE
    outside["room"] = np.hypot(np.ptp(start.real), np.ptp(start.imag)) + OFF_MAP
    outside["slowest"], outside["kind"] = OFF_MAP_SPEED, Road.MOTORWAY
    outside["holds"] = outside["is_outside"] = True
    return RunGraph(
        np.append(graph.runs, outside),
        curves.joined(
            graph.of_runs, ways.take(np.arange(1))._replace(length=outside["room"], speed=outside["slowest"])
        ),
        np.append(graph.source, np.where(leaves, run[lane], len(graph.runs))),
        np.append(graph.target, np.where(leaves, len(graph.runs), run[lane])),
        curves.joined(graph.of_turns, ways),
        np.append(graph.zoning, zoning),
        graph.conflicts,
    )

"""Where people may walk: a graph whose points are the ends of pavements, and the street doors on it.

A point's number is twice the half-edge that starts beside it, plus 1 if it is on that half-edge's right.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.grouping import pairs_by
from vkcity.model.plane import Points, cross, dot, from_pairs, lerp
from vkcity.model.polygons import spread
from vkcity.world.buildings.records import Buildings
from vkcity.world.roads import signals
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD, SIGNAL_TICK

NOWHERE = -1
SPEEDS = (1.15, 1.6)
LEAST_SINE = 0.35  # Pavements that meet at less of an angle have no corner between them.
LONGEST_FORECOURT = 25.0
DOOR_REACH = 3.0  # How much farther than its forecourt says a door may be from the pavement.
FACING = 0.8  # The least cosine between a door and the way to its street.
CELL = 64.0
CELL_ROW = 1 << 16


class Move(IntEnum):
    ALONG = 0  # To the pavement's other end.
    ROUND = 1  # The corner, to the next arm.
    CROSS = 2


class StreetDoors(NamedTuple):
    building: Indices
    point: Points
    outward: Points
    elevation: Floats  # The y of the ground under its building.
    pavement: Indices  # The point at its pavement's end 0.
    along: Floats  # From that end of the carriageway.
    depth: Floats  # About how far it is to walk to the building's stair.


class Pavements:
    crossing_speeds = SPEEDS
    origin = 0j  # All its places are from here.

    def __init__(self, roads: RoadNetwork, edges: Mask) -> None:
        self.roads = roads
        points, records = np.arange(4 * len(roads.edges)), roads.edges
        edge, end, side = points // 4, points // 2 % 2, points % 2
        self.node = roads.halves.nodes[:, 0].repeat(2)
        self.mouth, self.heading = roads.halves.mouth.repeat(2), roads.halves.heading.repeat(2)
        self.inward = 1j * self.heading * (2 * side - 1)  # Away from the road.
        self.kerb, self.width = records["width"][edge] / 2, records["pavement"][edge]
        self.exists = edges[edge] & (records["blocks"][edge, side ^ end] >= 0) & (self.width > 0)

        arms, beside = roads.arms, np.empty_like(points)
        arm = 2 * arms.half
        beside[arm + 1], beside[arm[arms.following]] = arm[arms.following], arm + 1
        crossable = signals.has_crossings(roads)[self.node] & (signals.standing_room(roads) >= 0)[edge]
        self.moves = np.stack([points ^ 3, beside, points ^ 1], axis=1)  # Where each Move leads.
        allowed = np.stack([self.exists, beside // 4 != edge, crossable], axis=1)
        self.moves[~(allowed & self.exists[self.moves])] = NOWHERE

    def at(self, point: Indices, along: Floats | float, share: Floats | float) -> Points:
        """The place `along` metres from each point's mouth, and this share of the pavement from the kerb."""
        aside = self.kerb[point] + share * self.width[point]
        return self.mouth[point] + self.heading[point] * along + self.inward[point] * aside

    def road_height(self, point: Indices, places: Points) -> Floats:
        """The y of each point's road, abreast of a place."""
        return self.roads.height_at(point // 2, places + self.origin)

    def gates(self, point: Indices) -> Floats:
        """The moment of the cycle at which people start to cross from each point.

        With signals, an arm is crossed while the other phase has green. Without, all are crossed at once.
        """
        roads, node = self.roads, self.node[point]
        phase = roads.edges["phase"][point // 4] * roads.nodes["signalled"][node]
        return SIGNAL_PERIOD / 2 - signals.head_start(roads, node, phase) * SIGNAL_TICK

    def corner(self, first: Indices, second: Indices, start: Points, end: Points) -> Points:
        """The place at which to turn, between places on the pavements of two neighbouring points."""
        sine = cross(self.heading[first], self.heading[second])
        sharp = np.abs(sine) > LEAST_SINE
        reach = cross(end - start, self.heading[second]) / np.where(sharp, sine, 1)
        return np.where(sharp, start + self.heading[first] * reach, (start + end) / 2)

    def doors(self, buildings: Buildings) -> StreetDoors:
        """The street doors that open straight on to a pavement, in order of their pavements.

        People leave sight up the stair, so a building of one floor counts only if none has more.
        """
        records, outlines = buildings.records, buildings.outlines
        has_door = (records["entrance_edge"] >= 0) & (records["forecourt"] < LONGEST_FORECOURT)
        has_stair = has_door & (records["floors"] > 1)
        building = np.flatnonzero(has_stair if has_stair.any() else has_door)
        wall, forecourt = records["entrance_edge"][building], records["forecourt"][building]
        share = (records["entrance_bay"][building] + 0.5) / np.maximum(buildings.bays[wall], 1)
        point = from_pairs(outlines.points[wall]) + from_pairs(outlines.edges[wall]) * share
        outward = from_pairs(outlines.normals[wall])
        gate = point + outward * forecourt

        door, pavement = self._near(gate)
        facing = dot(outward[door], self.inward[pavement]) < -FACING
        door, pavement = door[facing], pavement[facing]
        offset = gate[door] - self.at(pavement, 0.0, 1.0)
        along, behind = dot(offset, self.heading[pavement]), dot(offset, self.inward[pavement])
        length = dot(self.mouth[pavement ^ 3] - self.mouth[pavement], self.heading[pavement])
        fits = (behind > -self.width[pavement] / 4) & (behind < DOOR_REACH) & (along > 0) & (along < length)
        door, first = np.unique(door[fits], return_index=True)
        pavement, along = pavement[fits][first], along[fits][first]
        order = np.argsort(pavement, kind="stable")
        door = door[order]
        depth = np.sqrt(outlines.areas[outlines.owner[wall[door]]])
        sills = point[door], outward[door], records["elevation"][building[door]]
        return StreetDoors(building[door], *sills, pavement[order], along[order], depth)

    def _near(self, places: Points) -> tuple[Indices, Indices]:
        """Pairs of a place and a pavement whose back runs through the same cell of a grid."""
        pavement = np.flatnonzero(self.exists & (np.arange(len(self.exists)) % 4 < 2))
        start, end = self.at(pavement, 0.0, 1.0), self.at(pavement ^ 3, 0.0, 1.0)
        counts = np.abs(end - start) // (CELL / 2) + 2
        line, number = spread(counts)
        samples = lerp(start[line], end[line], number / (counts[line] - 1))
        cell, pavement = _cell(samples), pavement[line]
        is_new = (np.diff(cell, prepend=0) != 0) | (number == 0)
        cells, offered = np.unique(cell[is_new], return_inverse=True)
        wanted = np.searchsorted(cells, _cell(places))
        place, entry = pairs_by(wanted, offered)
        return place, pavement[is_new][entry]


def _cell(points: Points) -> Indices:
    column, row = ((part // CELL).astype(np.intp) + CELL_ROW // 2 for part in (points.real, points.imag))
    return row * CELL_ROW + column

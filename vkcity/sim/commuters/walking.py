"""The pedestrians of some districts. They cross only where, and when, no timetabled car is in the way."""

import numpy as np

from vkcity.arrays import Floats, Indices, Seeds
from vkcity.sim.commuters.circuits import RING, find_circuits, stepped_nodes
from vkcity.sim.commuters.driving import Driving
from vkcity.sim.commuters.legs import APPROACH
from vkcity.sim.errands import plan_errands
from vkcity.sim.network import BERTH
from vkcity.sim.pavements import NOWHERE, Move, Pavements, StreetDoors
from vkcity.sim.spacing import FOLLOWING, LONGEST_DELAY, MOST_ROWS
from vkcity.sim.timetables import Timetable
from vkcity.sim.walkers import PARTY, walk
from vkcity.sim.waypoints import ABREAST, FROM_KERB
from vkcity.world.buildings.records import Buildings
from vkcity.world.city import City
from vkcity.world.city.lattice import Patch
from vkcity.world.roads import sections
from vkcity.world.roads.signal_cycle import CROSSING_DEPTH, CROSSING_MIDDLE, NOSE, SIGNAL_PERIOD

PEOPLE_A_FLOOR = 0.4  # Of the buildings that have a street door.
MOST_PEOPLE = 4_096
BRISK = 1.5  # Metres a second, on every crossing.
STRAGGLING = LONGEST_DELAY + (MOST_ROWS - 1) * FOLLOWING  # Seconds after its gate by which all have set off.
FARTHEST_WAITING = FROM_KERB[1] + (MOST_ROWS - 1) * ABREAST
LATEST_START = 7.0  # Seconds into the green.
GATE_STEP = 0.5


class Sidewalks(Pavements):
    """The pavements of a patch, outside the stepped radius. The city reaches RING - 1 cells farther."""

    crossing_speeds = (BRISK, BRISK)

    def __init__(self, city: City, patch: Patch, radius: float, has_cars: bool) -> None:
        streets, districts = city.streets, city.plan.grid.districts
        is_stepped = stepped_nodes(streets, radius)
        super().__init__(streets, ~is_stepped[streets.edges["nodes"]].all(axis=1))
        points = np.arange(len(self.exists))
        block = streets.edges["blocks"][points // 4, (points ^ points // 2) % 2]
        self.exists &= patch.holds(districts["column"], districts["row"])[city.plan.blocks["district"][block]]
        self.moves[~(self.exists[:, None] & self.exists[self.moves])] = NOWHERE
        self.moves[is_stepped[self.node], Move.CROSS] = NOWHERE
        self._gates = super().gates(points)
        corners = Patch(patch.west - RING + 1, patch.north - RING + 1, patch.east, patch.south)
        if has_cars and len((circuits := find_circuits(city, patch, corners, radius)).ids):
            self._give_way(Driving(streets, circuits))

    def gates(self, point: Indices) -> Floats:
        return self._gates[point]

    def _give_way(self, driving: Driving) -> None:
        """Put each gate off until a gap in the traffic, and close the crossings that have none in time."""
        point, first, last = self._blocked(driving)
        crossed = self.moves[point, Move.CROSS] != NOWHERE
        point, first, last = point[crossed], first[crossed, None], last[crossed, None]
        delays = np.arange(0, SIGNAL_PERIOD, GATE_STEP)
        is_free = (delays <= LATEST_START) | ~self.streets.nodes["signalled"][self.node, None]
        is_clear = (self._gates[point, None] + delays - first) % SIGNAL_PERIOD > last - first
        np.logical_and.at(is_free, point, is_clear)
        self._gates += delays[is_free.argmax(axis=1)]
        closed = np.flatnonzero(~is_free.any(axis=1))
        self.moves[np.append(closed, closed ^ 1), Move.CROSS] = NOWHERE  # Errands come back as they went.

    def _blocked(self, driving: Driving) -> tuple[Indices, Floats, Floats]:
        """Points, and moments between which whoever sets off from there might meet a car."""
        circuits, found, reach = driving.circuits, [], CROSSING_DEPTH / 2 + NOSE
        following, driven = circuits.following, driving.is_driven
        ends = (
            np.full(len(following), APPROACH - CROSSING_MIDDLE),
            APPROACH + driving.course.span + CROSSING_MIDDLE,
        )
        arms, numbers = (
            (circuits.way ^ 1, circuits.way[following]),
            (circuits.number, circuits.number[following]),
        )
        for own_side, (middle, arm, number) in enumerate(zip(ends, arms, numbers, strict=True)):
            comes, goes = driving.passing(middle - reach, middle + reach)
            for side in (0, 1):
                point = 2 * arm + side
                lane = self.kerb[point] + (number + 0.5) * sections.LANE_WIDTH * (
                    -1 if side == own_side else 1
                )
                first = comes - STRAGGLING - (FARTHEST_WAITING + lane + BERTH) / BRISK
                found.append(
                    (point[driven], first[driven], (goes - (FROM_KERB[0] + lane - BERTH) / BRISK)[driven])
                )
        point, first, last = map(np.concatenate, zip(*found, strict=True))
        return point, first, last


def walkers(
    pavements: Sidewalks, buildings: Buildings, origin: complex, seed: Seeds
) -> tuple[Timetable, StreetDoors] | None:
    """With all positions from an origin."""
    if not pavements.exists.any() or not len((doors := pavements.doors(buildings)).building):
        return None
    doors, pavements.mouth = doors._replace(point=doors.point - origin), pavements.mouth - origin
    count = min(round(PEOPLE_A_FLOOR * buildings.records["floors"][doors.building].sum()), MOST_PEOPLE)
    errands = plan_errands(pavements, doors, buildings, -(-count // PARTY), seed) if count else None
    return (walk(errands, pavements, doors, count)[0], doors) if errands and len(errands.ids) else None

"""The pedestrians of some districts. They cross only where, and when, no timetabled car is in the way."""

import numpy as np

from vkcity.arrays import Floats, Indices, Seeds
from vkcity.sim.cars.crossings import LANE_CLEARANCE
from vkcity.sim.commuters.circuits import RING, central_nodes, find_circuits
from vkcity.sim.commuters.driving import Driving
from vkcity.sim.commuters.legs import APPROACH
from vkcity.sim.errands import plan_errands
from vkcity.sim.pavements import NOWHERE, Move, Pavements, StreetDoors
from vkcity.sim.spacing import FOLLOWING, LONGEST_DELAY, MOST_ROWS
from vkcity.sim.timetables import Timetable
from vkcity.sim.walkers import PARTY, walk
from vkcity.sim.waypoints import ABREAST, FROM_KERB
from vkcity.world.buildings.records import Buildings
from vkcity.world.city import City
from vkcity.world.city.lattice import Patch
from vkcity.world.roads.signal_cycle import CROSSING_DEPTH, CROSSING_MIDDLE, NOSE, SIGNAL_PERIOD

PEOPLE_A_FLOOR = 0.4  # Of the buildings that have a street door.
MOST_PEOPLE = 4_096
BRISK = 1.5  # Metres a second, on every crossing.
STRAGGLING = LONGEST_DELAY + (MOST_ROWS - 1) * FOLLOWING  # Seconds after its gate by which all have set off.
FARTHEST_WAITING = FROM_KERB[1] + (MOST_ROWS - 1) * ABREAST
LATEST_START = 7.0  # Seconds into the green.
GATE_STEP = 0.5


class Sidewalks(Pavements):
    """The pavements of a patch, outside `traffic.radius`. The city reaches RING - 1 cells farther."""

    crossing_speeds = (BRISK, BRISK)

    def __init__(self, city: City, patch: Patch, radius: float, has_cars: bool) -> None:
        roads, districts = city.roads, city.plan.grid.districts
        is_central = central_nodes(roads, radius)
        super().__init__(roads, ~is_central[roads.edges["nodes"]].all(axis=1))
        points = np.arange(len(self.exists))
        block = roads.edges["blocks"][points // 4, (points ^ points // 2) % 2]
        self.exists &= patch.holds(districts["column"], districts["row"])[city.plan.blocks["district"][block]]
        self.moves[~(self.exists[:, None] & self.exists[self.moves])] = NOWHERE
        self.moves[is_central[self.node], Move.CROSS] = NOWHERE
        self._gates = super().gates(points)
        corners = Patch(patch.west - RING + 1, patch.north - RING + 1, patch.east, patch.south)
        if has_cars and len((circuits := find_circuits(roads, city.plan, patch, corners, radius)).ids):
            self._give_way(Driving(roads, circuits))

    def gates(self, point: Indices) -> Floats:
        return self._gates[point]

    def _give_way(self, driving: Driving) -> None:
        """Put each gate off until a gap in the traffic, and close the crossings that have none in time."""
        point, first, last = self._blocked(driving)
        crossed = self.moves[point, Move.CROSS] != NOWHERE
        point, first, last = point[crossed], first[crossed, None], last[crossed, None]
        delays = np.arange(0, SIGNAL_PERIOD, GATE_STEP)
        is_free = (delays <= LATEST_START) | ~self.roads.nodes["signalled"][self.node, None]
        is_clear = (self._gates[point, None] + delays - first) % SIGNAL_PERIOD > last - first
        np.logical_and.at(is_free, point, is_clear)
        self._gates += delays[is_free.argmax(axis=1)]
        closed = np.flatnonzero(~is_free.any(axis=1))
        self.moves[np.append(closed, closed ^ 1), Move.CROSS] = NOWHERE  # Errands come back as they went.

    def _blocked(self, driving: Driving) -> tuple[Indices, Floats, Floats]:
        """Points, and moments between which whoever sets off from there might meet a car."""
        lanes, driven, found = driving.circuits.lanes, driving.is_driven, []
        after, reach = lanes.take(driving.circuits.following), CROSSING_DEPTH / 2 + NOSE
        # The crossings before and after each junction: how far along the leg each is, the half-edge that
        # leaves by its arm, and how far to the right of that half-edge's middle the cars pass.
        entered = np.full(len(driven), APPROACH - CROSSING_MIDDLE), lanes.half ^ 1, -lanes.offset
        left = APPROACH + driving.course.span + CROSSING_MIDDLE, after.half, after.offset
        for middle, half, offset in (entered, left):
            comes, goes = driving.passing(middle - reach, middle + reach)
            for point, from_middle in ((2 * half, offset), (2 * half + 1, -offset)):
                to_lane = self.kerb[point] + from_middle
                first = comes - STRAGGLING - (FARTHEST_WAITING + to_lane + LANE_CLEARANCE) / BRISK
                last = goes - (FROM_KERB[0] + to_lane - LANE_CLEARANCE) / BRISK
                found.append((point[driven], first[driven], last[driven]))
        point, first, last = map(np.concatenate, zip(*found, strict=True))
        return point, first, last


def walkers(
    pavements: Sidewalks, buildings: Buildings, origin: complex, seed: Seeds
) -> tuple[Timetable, StreetDoors] | None:
    """The pedestrians' timetable and their doors, with positions relative to an origin, or None."""
    if not pavements.exists.any() or not len((doors := pavements.doors(buildings)).building):
        return None
    doors = doors._replace(point=doors.point - origin)
    pavements.mouth, pavements.origin = pavements.mouth - origin, origin
    count = min(round(PEOPLE_A_FLOOR * buildings.records["floors"][doors.building].sum()), MOST_PEOPLE)
    errands = plan_errands(pavements, doors, buildings, -(-count // PARTY), seed) if count else None
    return (walk(errands, pavements, doors, count)[0], doors) if errands and len(errands.ids) else None

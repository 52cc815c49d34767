"""When people and red lights are in the way of cars."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.grouping import pairs_by
from vkcity.model.plane import Points, dot
from vkcity.sim.cars.slots import Slots, milliseconds, touched
from vkcity.world.roads import signals
from vkcity.world.roads.lanes import Lanes
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import RED_AT, SIGNAL_PERIOD, SIGNAL_TICK

LANE_CLEARANCE = 2.0  # People are in a lane's way while they are this near its middle.


class Crossings(NamedTuple):
    """People who cross a road, once in each signal cycle."""

    half: Indices  # The half-edge at whose mouth they cross.
    start: Points
    velocity: Points
    time: Floats

    def in_the_way(self, half: Indices, point: Points) -> Slots:
        """For lanes that pass these points at the mouths of these half-edges, when people are there."""
        walker, lane = pairs_by(self.half, half)
        velocity = self.velocity[walker]
        speed = np.abs(velocity)
        passing = self.time[walker] + dot(point[lane] - self.start[walker], velocity) / speed**2
        found = np.zeros(len(half), np.uint64)
        np.bitwise_or.at(
            found, lane, touched(*(milliseconds(passing + way * LANE_CLEARANCE / speed) for way in (-1, 1)))
        )
        return found


NO_CROSSINGS = Crossings(np.zeros(0, np.intp), np.zeros(0, complex), np.zeros(0, complex), np.zeros(0))


def red_lights(roads: RoadNetwork, lanes: Lanes) -> Slots:
    """When the light at each lane's end is red. The lanes within a junction have none."""
    node = lanes.nodes[:, 1]
    ahead = signals.head_start(roads, node, roads.edges["phase"][lanes.edge]) * SIGNAL_TICK
    is_lit = roads.nodes["signalled"][node] & (signals.standing_room(roads) >= 0)[lanes.edge]
    return touched(milliseconds(RED_AT - ahead), milliseconds(SIGNAL_PERIOD - ahead)) * is_lit

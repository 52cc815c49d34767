"""The cars at time 0: spread over the lanes and already under way."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.polygons import spread, starts_of
from vkcity.sim.layouts import BRAKING, COURSE, JUNCTION, LEAST_PACE, MOTION, NOBODY, QUEUE, SPACING
from vkcity.sim.network import DrivingTables
from vkcity.util.hashing import derive, uniform

PITCH = 1.5 * SPACING  # Between the places where cars may start.
POPULARITY = np.array([0.35, 0.9, 2.4, 3.0, 3.0])  # By Road.
USUAL_DENSITY = 0.02  # The most cars for each metre of a street's lane, unless the scene asks for more.
FULLEST = 0.4  # The share of all places that a scene may fill. More would lock the streets.
STARTING_PACE = 0.6


class State(NamedTuple):
    """All that stepping changes."""

    motions: Records  # MOTION
    courses: Records  # COURSE
    queues: Records  # QUEUE
    junctions: Records  # JUNCTION


def _places(network: DrivingTables) -> Indices:
    return np.where(network.lanes["turns"] > 0, network.room // PITCH + 1, 0).astype(np.intp)


def most_cars(network: DrivingTables) -> int:
    return int(FULLEST * _places(network).sum())


def usual_cars(network: DrivingTables) -> int:
    """The number of cars that keeps the streets busy and flowing."""
    weighted = (_places(network) * POPULARITY[network.kinds]).sum() * PITCH
    return min(int(USUAL_DENSITY * weighted), most_cars(network))


def _choose_places(network: DrivingTables, count: int, seed: Seeds) -> tuple[Indices, Floats]:
    """Each car's lane, and its metres back from where cars wait. Sorted by lane, and front first."""
    lane, number = spread(_places(network))
    keys = derive(seed, np.arange(len(lane)))
    lateness = -np.log1p(keys / -(2.0**32)) / POPULARITY[network.kinds][lane]
    chosen = np.sort(np.argpartition(lateness, count - 1)[:count])
    back = number[chosen] * PITCH + uniform(keys[chosen], "stray", 0, PITCH - SPACING)
    return lane[chosen], np.minimum(back, network.room[lane[chosen]])


def starting_state(network: DrivingTables, ids: Seeds, seed: Seeds) -> State:
    lane, back = _choose_places(network, len(ids), seed)
    lanes, counts = network.lanes[lane], np.bincount(lane, minlength=len(network.lanes))
    ticket = spread(counts)[1]
    courses = np.zeros(len(ids), COURSE)
    courses["lane"], courses["ticket"], courses["parting"] = lane, ticket, NOBODY
    courses["leader"] = np.where(ticket > 0, np.arange(len(ids)) - 1, NOBODY)
    courses["home"] = lanes["start"] + lanes["heading"] * (lanes["hold"] - back)[:, None]
    courses["pace"] = uniform(ids, "pace", LEAST_PACE, 2 - LEAST_PACE)

    motions = np.zeros(len(ids), MOTION)
    motions["odometer"] = lanes["hold"] - back
    free = np.maximum(back - ticket * SPACING, 0)
    motions["speed"] = STARTING_PACE * np.minimum(lanes["limit"], np.sqrt(2 * BRAKING * free))
    motions["wish"] = lanes["first_turn"] + derive(ids, "first turn") % lanes["turns"]

    queues = np.zeros(len(counts), QUEUE)
    queues["entered"], queues["last"] = counts, np.where(counts, starts_of(counts)[1:] - 1, NOBODY)
    junctions = np.zeros(network.junctions, JUNCTION)
    junctions["bid"] = NOBODY
    return State(np.tile(motions, 2), courses, queues, junctions)

"""How many cars a town's streets take: by default, at most, and in their timetable."""

import numpy as np

from vkcity.arrays import Floats
from vkcity.sim.cars.network import DrivingNetwork
from vkcity.sim.layouts import SPACING
from vkcity.world.roads.sections import Road

PLACE_LENGTH = 1.5 * SPACING  # The metres of lane that make a place for a car.
FULLEST = 0.4  # The share of all places that a scene may fill.

POPULARITY = np.array([0.35, 0.9, 2.4, 3.0, 3.0])  # By Road: how dense its traffic may be.
USUAL_DENSITY = 0.02  # By default, the most cars for each metre of lane with a popularity of 1,
LEAST_DENSITY = 0.004  # and the fewest on a map that has few buildings.
MOTORWAY_GAP = 70.0  # Metres between the cars in a motorway's lane.

# Cars that pass along the average run in a cycle: enough to use every street, and what junctions can take.
LEAST_FLOW, MOST_FLOW = 1.5, 2.4
# A timetable that is only there to use every street has at most so many times the cars and so many more,
SPARE_FACTOR, SPARE_CARS = 8, 20
LARGEST_SPARSE_TIMETABLE = 10_000  # and at most this many.


def most_cars(network: DrivingNetwork) -> int:
    return int(FULLEST * _places(network).sum())


def usual_cars(network: DrivingNetwork, for_buildings: int, is_mapped: bool) -> int:
    """The number that keeps the streets busy and flowing: those of the buildings, and through traffic."""
    metres, kinds = PLACE_LENGTH * _places(network), network.runs["kind"]
    through = metres[kinds == Road.MOTORWAY].sum() / MOTORWAY_GAP
    local = max(for_buildings, is_mapped * LEAST_DENSITY * metres[kinds != Road.MOTORWAY].sum())
    busy = USUAL_DENSITY * (metres * POPULARITY[kinds]).sum()
    return min(int(min(local + through, busy)), most_cars(network))


def timetable_size(network: DrivingNetwork, count: int) -> float:
    """The cars to book passages for, if `count` are to drive.

    Every street with a passage has a car in each cycle. So a few cars take turns in a larger timetable, to
    reach every street in time. Cars beyond what the junctions take are added to queues instead.
    """
    one_a_cycle = network.cars_by_run().sum()
    least = min(LEAST_FLOW * one_a_cycle, SPARE_FACTOR * count + SPARE_CARS, LARGEST_SPARSE_TIMETABLE)
    return float(np.clip(count, least, MOST_FLOW * one_a_cycle))


def _places(network: DrivingNetwork) -> Floats:
    """For each run."""
    runs = network.runs
    return (runs["room"] // PLACE_LENGTH + runs["holds"]) * (runs["turns"] > 0) * ~runs["is_outside"]

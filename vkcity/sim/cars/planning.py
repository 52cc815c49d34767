"""Plans a town's cars: passages are booked, batch by batch, until there are enough."""

import numpy as np

from vkcity.arrays import Floats, Seeds
from vkcity.model.polygons import spread
from vkcity.sim.cars.collisions import touching
from vkcity.sim.cars.drivers import add_passages
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.cars.motion import make_fleet
from vkcity.sim.cars.network import DrivingNetwork
from vkcity.sim.cars.passages import NO_PASSAGES, Passages
from vkcity.sim.cars.queues import Queues
from vkcity.sim.layouts import OFF_THE_MAP, SPACING
from vkcity.util.hashing import derive
from vkcity.world.roads.sections import Road

PITCH = 1.5 * SPACING  # The metres of lane that make a place for a car.
POPULARITY = np.array([0.35, 0.9, 2.4, 3.0, 3.0])  # By Road.
USUAL_DENSITY = 0.02  # The most cars for each metre of a street's lane, unless the scene asks for more.
LEAST_DENSITY = 0.004  # And the fewest, on a map that has few buildings.
FULLEST = 0.4  # The share of all places that a scene may fill.
MOTORWAY_GAP = 70.0  # Metres between the cars in a motorway's lane.
COVERAGE = 1.5  # Few cars share a timetable for so many a cycle on each run, so as to use every street,
SPARSEST, FEWEST = 8, 20  # but one for at most so many times their number, and so many more.
MOST_SHARED = 10_000  # Nor for more than this.
MOST_FLOWING = 1.6  # Junctions have slots for about so many times COVERAGE.
UNLIT = 0.1  # A longer queue is that much less natural where there is no light.
BATCHES = 2  # Of drivers, at most. Twice as many are tried for cars that the scene demands.


def most_cars(network: DrivingNetwork) -> int:
    return int(FULLEST * _places(network).sum())


def usual_cars(network: DrivingNetwork, for_buildings: int, is_mapped: bool) -> int:
    """The number that keeps the streets busy and flowing: those of the buildings, and through traffic."""
    places, kinds = _places(network), network.runs["kind"]
    through = places[kinds == Road.MOTORWAY].sum() * PITCH / MOTORWAY_GAP
    busy = USUAL_DENSITY * PITCH * (places * POPULARITY[kinds]).sum()
    local = max(for_buildings, is_mapped * LEAST_DENSITY * PITCH * places[kinds != Road.MOTORWAY].sum())
    return min(int(min(local + through, busy)), most_cars(network))


def plan_fleet(network: DrivingNetwork, count: int, is_demanded: bool, seed: Seeds) -> Fleet | None:
    """A fleet with `count` cars on the map at time 0, or with as many as the streets keep moving.

    Those that the junctions have no slots for lengthen the queues at lights, or if demanded, any queue.
    """
    covering = COVERAGE * network.cars_by_run().sum()
    wanted = np.clip(count, min(covering, SPARSEST * count + FEWEST, MOST_SHARED), MOST_FLOWING * covering)
    passages, flowing, queues = NO_PASSAGES, 0, None
    for batch in range(BATCHES * (1 + is_demanded)):
        passages = add_passages(network, passages, max(wanted - flowing, 0), derive(seed, batch))
        if queues := _without_overflow(network, passages):
            passages, flowing = queues.passages, queues.cars
            if (queues := _lengthened(queues, count, is_anywhere=batch >= BATCHES)).cars >= count:
                break

    is_doubtful = np.bincount(network.turns["piece"], network.turns["is_swept"], len(network.is_shown)) > 0
    while queues:
        fleet, booked = make_fleet(queues)
        if not len(legs := touching(fleet, is_doubtful)):
            return _thinned(fleet, count, seed)
        if queues := _without_overflow(network, queues.passages.balanced(network, booked[legs])):
            queues = _lengthened(queues, count, is_demanded)
    return None


def _thinned(fleet: Fleet, count: int, seed: Seeds) -> Fleet:
    """With no more than `count` of its cars on the map at time 0. The slots of the others stay empty."""
    order = np.argsort(derive(seed, "taken", np.arange(len(fleet.cars))))
    some_leave = (fleet.legs["place"] == OFF_THE_MAP).any()
    is_shown = fleet.places(0.0).is_shown if some_leave else np.ones(len(order), bool)
    return fleet._replace(cars=fleet.cars[np.sort(order[np.cumsum(is_shown[order]) <= count])])


def _places(network: DrivingNetwork) -> Floats:
    runs = network.runs
    return (runs["room"] // PITCH + runs["holds"]) * (runs["turns"] > 0) * ~runs["is_outside"]


def _without_overflow(network: DrivingNetwork, passages: Passages) -> Queues | None:
    """The queues of the passages, but for those that bring a car to a queue that has no room for it."""
    while len(passages.turn):
        queues = Queues(network, passages)
        if not len(over := np.flatnonzero(queues.spare_room < 0)):
            return queues
        passages = passages.balanced(network, over[np.unique(queues.run[over], return_index=True)[1]])
    return None


def _lengthened(queues: Queues, count: int, is_anywhere: bool) -> Queues:
    """With up to `count` cars, by longer queues: first on main roads, and where most of the green is used."""
    network, runs, missing = queues.network, queues.network.runs, count - queues.cars
    if missing <= 0:
        return queues
    flow, room = np.bincount(queues.run, minlength=len(runs)), runs["room"].copy()
    np.minimum.at(room, queues.run, queues.spare_room)
    is_lit = runs["red"] > 0
    places = (room // SPACING).astype(np.intp)
    most = places if is_anywhere else np.minimum(places // 2, flow * is_lit)
    most *= (flow > 0) & runs["holds"] & ~runs["is_outside"]
    merit = flow * POPULARITY[runs["kind"]] * np.where(is_lit, 1, UNLIT)
    while True:
        run, number = spread(most)
        best = np.argsort((number + 1) / merit[run], kind="stable")[:missing]
        extra = np.bincount(run[best], minlength=len(runs))
        longer = Queues(network, queues.passages, extra)
        if not len(over := longer.run[longer.spare_room < 0]):
            return longer
        most[over] = extra[over] - 1

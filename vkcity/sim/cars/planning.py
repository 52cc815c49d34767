"""Plans a town's cars: passages are booked, batch by batch, until there are enough."""

import numpy as np

from vkcity.arrays import Seeds
from vkcity.model.polygons import spread
from vkcity.sim.cars.collisions import touching
from vkcity.sim.cars.counts import POPULARITY, timetable_size
from vkcity.sim.cars.drivers import add_passages
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.cars.motion import make_fleet
from vkcity.sim.cars.network import DrivingNetwork
from vkcity.sim.cars.passages import Passages
from vkcity.sim.cars.queues import Queues
from vkcity.sim.layouts import OFF_THE_MAP, SPACING
from vkcity.util.hashing import derive

BATCHES = 2  # Of drivers, at most. Twice as many are tried for cars that the scene demands.
MOST_UNUSED = 0.02  # If a greater share of the lanes has no cars after the first batch, a second is sent,
FOR_UNUSED = 3.0  # which enlarges the timetable by so many times that share, up to a half.
UNLIT_MERIT = 0.1  # Of a longer queue where there is no light, if it is 1 at a light.


def plan_fleet(network: DrivingNetwork, count: int, is_demanded: bool, seed: Seeds) -> Fleet | None:
    """A fleet with `count` cars on the map at time 0, or with as many as the streets keep moving.

    Those that the junctions have no slots for lengthen the queues at lights, or if demanded, any queue.
    """
    wanted = timetable_size(network, count)
    flowing, queues, missing = None, None, wanted
    for batch in range(BATCHES * (1 + is_demanded)):
        if more := _without_overflow(network, add_passages(network, flowing, missing, derive(seed, batch))):
            flowing, queues = more, _lengthened(more, count, is_anywhere=batch >= BATCHES)
            unused = _unused_share(flowing)
            if queues.cars >= count and (batch or unused < MOST_UNUSED):
                break
            missing = max(wanted - flowing.cars, wanted * min(FOR_UNUSED * unused, 0.5))

    fleet = _without_collisions(queues, count, is_demanded)
    return fleet and _thinned(fleet, count, seed)


def _unused_share(queues: Queues) -> float:
    """Of the length of the lanes that cars could drive."""
    runs = queues.network.runs
    lengths = runs["room"] * (runs["turns"] > 0) * ~runs["is_outside"]
    return float(np.delete(lengths, queues.run).sum() / max(lengths.sum(), 1))


def _without_collisions(queues: Queues | None, count: int, is_demanded: bool) -> Fleet | None:
    """The queues' fleet, without the passages on which cars would touch. Longer queues make up for those."""
    while queues:
        network, (fleet, booked) = queues.network, make_fleet(queues)
        is_swept = np.bincount(network.turns["piece"], network.turns["is_swept"], len(fleet.pieces)) > 0
        if not len(legs := touching(fleet, is_swept)):
            return fleet
        if queues := _without_overflow(network, queues.passages.balanced(network, booked[legs])):
            queues = _lengthened(queues, count, is_demanded)
    return None


def _thinned(fleet: Fleet, count: int, seed: Seeds) -> Fleet:
    """With no more than `count` of its cars on the map at time 0. The slots of the others stay empty."""
    order = np.argsort(derive(seed, "taken", np.arange(len(fleet.cars))))
    some_leave = (fleet.legs["place"] == OFF_THE_MAP).any()
    is_shown = fleet.places(0.0).is_shown if some_leave else np.ones(len(order), bool)
    return fleet._replace(cars=fleet.cars[np.sort(order[np.cumsum(is_shown[order]) <= count])])


def _without_overflow(network: DrivingNetwork, passages: Passages) -> Queues | None:
    """The queues of the passages, without those that bring a car to a queue that has no room for it."""
    while len(passages.turn):
        queues = Queues(network, passages)
        if not len(over := np.flatnonzero(queues.spare_room < 0)):
            return queues
        passages = passages.balanced(network, over[np.unique(queues.run[over], return_index=True)[1]])
    return None


def _lengthened(queues: Queues, count: int, is_anywhere: bool) -> Queues:
    """With up to `count` cars, by longer queues: first on main roads, and at the busiest lights."""
    network, runs, missing = queues.network, queues.network.runs, count - queues.cars
    if missing <= 0:
        return queues
    flow, room = np.bincount(queues.run, minlength=len(runs)), runs["room"].copy()
    np.minimum.at(room, queues.run, queues.spare_room)
    is_lit = runs["red"] > 0
    places = (room // SPACING).astype(np.intp)
    # A queue at a light takes at most half of the room that is left, and one more green to clear.
    most = places if is_anywhere else np.minimum(places // 2, flow * is_lit)
    most *= (flow > 0) & runs["holds"] & ~runs["is_outside"]
    merit = flow * POPULARITY[runs["kind"]] * np.where(is_lit, 1, UNLIT_MERIT)
    while True:
        run, number = spread(most)
        best = np.argsort((number + 1) / merit[run], kind="stable")[:missing]
        extra = np.bincount(run[best], minlength=len(runs))
        longer = Queues(network, queues.passages, extra)
        if not len(over := longer.run[longer.spare_room < 0]):
            return longer
        most[over] = extra[over] - 1

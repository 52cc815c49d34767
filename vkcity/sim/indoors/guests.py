"""Pedestrians, from when the street hands them over inside the door until it takes them back.

They cross the ground floor and climb out of sight. One with too little time for that turns back on the way.
"""

import math
from collections.abc import Sequence

import numpy as np

from vkcity.sim.figures import figures
from vkcity.sim.indoors import models, spots
from vkcity.sim.indoors.crowd import PACES, Crowd, Line
from vkcity.sim.indoors.doorways import HELD, SWING
from vkcity.sim.indoors.gait import SETTLING, SPEED, Gait, Step
from vkcity.sim.indoors.rounds import Round
from vkcity.sim.indoors.routes import Route
from vkcity.sim.indoors.tracks import Actor, Cast
from vkcity.sim.visits import Visit
from vkcity.sim.waypoints import INDOORS
from vkcity.world.batches import site_of
from vkcity.world.furnished import Floor
from vkcity.world.interior import STREET_DOOR
from vkcity.world.interior.visibility import STAIR_REACH
from vkcity.world.materials import Label
from vkcity.world.signal_cycle import SIGNAL_PERIOD

CLIMB = 10.0  # Seconds for one storey.


def guests(floor: Floor, visits: Sequence[Visit], route: Route, round_: Round, crowd: Crowd) -> Cast:
    repeats = range(-1, round(round_.period / SIGNAL_PERIOD) + 1)
    casts = []
    for visit in visits:
        enters = (visit.enters - round_.start) % SIGNAL_PERIOD
        for time in (enters - INDOORS / SPEED, enters + visit.stay + INDOORS / SPEED):
            crowd.doorways.book(STREET_DOOR, time, repeats)
        casts.append(_party(floor, visit, _stay(floor, visit, route, crowd, enters, repeats)))
    return Cast.join(casts)


def _stay(floor: Floor, visit: Visit, route: Route, crowd: Crowd, enters: float, repeats: range) -> Gait:
    """Its time 0 is `enters` in the round."""
    there, back = Line(route.there, crowd.doorways), Line(route.back, crowd.doorways)
    reach, length = (visit.stay / 2 - SETTLING) * SPEED, max(there.length, back.length)
    spare = (reach - length) / SPEED
    storeys = route.climbs * min(max(math.floor(spare / CLIMB), 0), max(floor.plan.floors), STAIR_REACH + 1)
    hides = storeys > 0 if route.climbs else spare > HELD + SWING
    paces = [pace for pace in PACES if length / pace <= length / SPEED + max(spare - storeys * CLIMB, 0)]
    if spare < 0:
        there = Line([route.there[0], *there.between(0, reach)], crowd.doorways)
        turned = Line(route.back[::-1], crowd.doorways).between(0, reach)
        back = Line([*turned[::-1], route.back[-1]], crowd.doorways)
    comes = crowd.take((crowd.walk(there, enters, pace) for pace in paces), repeats)
    leaves = enters + visit.stay
    goes = crowd.take((crowd.walk(back, leaves - back.length / pace, pace) for pace in paces), repeats)

    facing = (route.there[1] - route.there[0]) * complex(*floor.plan.frame.axis)
    gait, upward = Gait(0).start(spots.step(floor, route.there[0]), facing), spots.climb(floor, storeys, True)
    gait.keys[0] = gait.keys[0]._replace(phase=visit.phases[0] % 1, stride=1)
    gait.walk(_steps(floor, there.corners), comes.speed)
    gait.hurry(upward, storeys * CLIMB)
    gait.wait(HELD + SWING)
    gait.show(not hides)
    downward, across = spots.climb(floor, storeys, False), _steps(floor, back.corners)
    gait.wait(goes.times[0] - enters - storeys * CLIMB - SETTLING)
    (first, _), (second, _), *_ = steps = downward + across
    gait.settle(steps[0], second - first)
    gait.show(True)
    turned = len(gait.keys)
    gait.hurry([*downward, across[0]], storeys * CLIMB)
    gait.walk(across, goes.speed)
    gait.show(False)
    shift = visit.phases[1] - gait.keys[-1].phase
    gait.keys[turned - 2 :] = [key._replace(phase=key.phase + shift) for key in gait.keys[turned - 2 :]]
    return gait


def _steps(floor: Floor, corners: Sequence[complex]) -> list[Step]:
    return [spots.step(floor, place) for place in corners]


def _party(floor: Floor, visit: Visit, gait: Gait) -> Cast:
    """The same keys for each, in the clothes that it wears outside."""
    things, period = figures(np.array(visit.people, np.uint32)), visit.cycles * SIGNAL_PERIOD
    one = Cast.of([Actor(gait.keys, (0, 0, 0), 0, Label.PERSON)], site_of(floor.building), 0, period)
    party = one.repeated(models.GUESTS + things["mesh"], things["paint"][:, 0])
    party.actors["size"], party.actors["id"] = things["size"], things["id"]
    party.actors["paint"] = things["paint"][:, 1]
    party.actors["start"] = visit.enters - np.multiply(visit.ahead, SIGNAL_PERIOD)
    return party

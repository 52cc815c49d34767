"""Pedestrians' visits: from when one steps in at the street door until the outdoor crowd has them again.

They cross the ground floor and climb out of sight. One with too little time for that turns back on the way.
"""

import math
from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.instances import building_index_of
from vkcity.model.materials import Label
from vkcity.sim.figures import figures
from vkcity.sim.indoors import models, spots
from vkcity.sim.indoors.crowd import PACES, Crowd, Walk, WalkLine
from vkcity.sim.indoors.doorways import ajar
from vkcity.sim.indoors.gait import SETTLING, SPEED, Gait
from vkcity.sim.indoors.rounds import Round
from vkcity.sim.indoors.routes import Route
from vkcity.sim.indoors.tracks import PHASE, Track, TrackTable
from vkcity.sim.visits import Visit
from vkcity.sim.waypoints import INDOORS
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.openness import STREET_DOOR
from vkcity.world.interiors.visibility import STAIR_REACH
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

CLIMB = 10.0  # Seconds for one storey.
HALT = 1.2  # Seconds of waiting for a door that bars the hall.


def guests(
    floor: Floor, visits: Sequence[Visit], route: Route, round_: Round, crowd: Crowd
) -> Steps[list[TrackTable]]:
    """The tracks of each visit's people. Yields after each visit."""
    repeats = range(-1, round(round_.period / SIGNAL_PERIOD) + 1)
    tables = []
    for visit in visits:
        enters = (visit.enters - round_.start) % SIGNAL_PERIOD
        for time in (enters - INDOORS / SPEED, enters + visit.stay + INDOORS / SPEED):
            crowd.doorways.book(STREET_DOOR, time, repeats)
        tables.append(_party(floor, visit, _stay(floor, visit, route, crowd, enters, repeats)))
        yield
    return tables


def _stay(floor: Floor, visit: Visit, route: Route, crowd: Crowd, enters: float, repeats: range) -> Floats:
    """The keys of one visit. Their time 0 is `enters` seconds into the round."""
    assert floor.layout.entrance
    there, back = WalkLine(route.there, crowd.doorways), WalkLine(route.back, crowd.doorways)
    entrance, halt = floor.layout.entrance, HALT * bool(route.sidestep)
    shutting = ajar(entrance.width / entrance.leaves)
    reach, length = (visit.stay / 2 - SETTLING - halt) * SPEED, max(there.length, back.length)
    if (spare := (reach - length) / SPEED) < 0:
        there = WalkLine([route.there[0], *there.between(0, reach)], crowd.doorways)
        turned = WalkLine(route.back[::-1], crowd.doorways).between(0, reach)
        back = WalkLine([*turned[::-1], route.back[-1]], crowd.doorways)
    storeys = route.climbs * min(max(math.floor(spare / CLIMB), 0), max(floor.plan.floors), STAIR_REACH + 1)
    paces = [pace for pace in PACES if length / pace <= length / SPEED + max(spare - storeys * CLIMB, 0)]
    leaves, sidestep = enters + visit.stay - halt, min(route.sidestep, there.length, back.length)
    comes = crowd.take((crowd.walk(there, enters, pace).halted(sidestep, halt) for pace in paces), repeats)
    goings = (crowd.walk(back, leaves - back.length / pace, pace) for pace in paces)
    goes = crowd.take((walk.halted(back.length - sidestep, halt) for walk in goings), repeats)

    facing = (route.there[1] - route.there[0]) * complex(*floor.plan.frame.axis)
    gait = Gait(0).start(spots.step(floor, route.there[0]), facing, (visit.phases[0], 1, 0, 0))
    comes.write(gait, floor, enters)
    gait.hurry(spots.climb(floor, storeys, True), storeys * CLIMB)
    gait.wait(shutting)
    gait.show(not (storeys if route.climbs else spare > shutting))
    return _leave(floor, gait, goes, storeys, enters, visit.phases[1])


def _leave(floor: Floor, gait: Gait, goes: Walk, storeys: int, enters: float, phase: float) -> Floats:
    """All the keys, with the way out. That ends at the door in the `phase` that the street goes on from."""
    downward = spots.climb(floor, storeys, False)
    across = [spots.step(floor, at) for at in goes.line.corners[:2]]
    gait.wait(goes.times[0] - enters - storeys * CLIMB - SETTLING)
    turned, (first, second, *_) = len(gait), downward + across
    gait.settle(first, second[0] - first[0])
    gait.show(True)
    gait.hurry([*downward, across[0]], storeys * CLIMB)
    goes.write(gait, floor, enters)
    gait.show(False)
    keys = gait.keys
    keys[turned:, PHASE] += phase - keys[-1, PHASE]
    return keys


def _party(floor: Floor, visit: Visit, keys: Floats) -> TrackTable:
    """A track for each of a visit's people: the same keys, and the clothes that each wears outside."""
    instances, period = figures(np.array(visit.people, np.uint32)), visit.cycles * SIGNAL_PERIOD
    track = Track(keys, (0, 0, 0), 0, Label.PERSON)
    one = TrackTable.of([track], building_index_of(floor.building), 0, period)
    party = one.repeated(models.GUESTS + instances["mesh"], instances["material"][:, 0])
    party.tracks["size"], party.tracks["id"] = instances["size"], instances["id"]
    party.tracks["material"] = instances["material"][:, 1]
    party.tracks["start"] = visit.enters - np.multiply(visit.ahead, SIGNAL_PERIOD)
    return party

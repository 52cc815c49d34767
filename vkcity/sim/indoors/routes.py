"""The way that pedestrians take across a ground floor, from the street door to where they leave sight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.model.plane import Points
from vkcity.sim.indoors import spots
from vkcity.sim.indoors.gait import Spot, metres
from vkcity.sim.indoors.lanes import BERTH, KEEPING_RIGHT, lanes
from vkcity.sim.indoors.nav_grid import BODY, NavGrid
from vkcity.sim.waypoints import INDOORS
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.shell import Entrance

LONGEST, LONGEST_SIDESTEP = 120.0, 3.0  # Metres.
DOORSTEPS = (1.25, 1.0, 0.8, 0.6)  # Metres inside the door. People go straight in to the first that is free.
SHALLOW_HALL = DOORSTEPS[2]  # No hall is less deep.
ROOMS_TRIED = 2
FROM_HINGE = np.exp(1j * np.radians(np.arange(88, 0, -8)))  # Between the open leaf and the shut one.


class Route(NamedTuple):
    there: list[complex]
    back: list[complex]
    climbs: bool = False  # It ends before the stair.
    sidestep: float = 0.0  # If not 0, people wait for the street door to swing, so many metres from it.

    def passes(self, place: complex) -> bool:
        """Whether someone who stood there would be in the way."""
        corners = np.array(self.there + self.back)
        legs, offsets = np.diff(corners), place - corners[:-1]
        shares = (offsets * legs.conj()).real / np.maximum(abs(legs) ** 2, np.finfo(float).eps)
        return bool(abs(offsets - legs * shares.clip(0, 1)).min() < BERTH)


def _by_door(entrance: Entrance, place: complex) -> complex:
    """A point in the building's frame, from `along + 1j * inwards` metres off the street door's middle."""
    return complex(*entrance.centre) + place * complex(*entrance.along)


def to_doorstep(entrance: Entrance) -> Route:
    """A route for distant viewers: people step inside, and vanish once the door has shut behind them."""
    way = [_by_door(entrance, 1j * depth) for depth in (INDOORS, SHALLOW_HALL)]
    return Route(way, way[::-1])


def find_route(
    floor: Floor, furniture: Records, nav: NavGrid, places: Sequence[Spot], standing: Points
) -> Route:
    """The route to the stair, or else to the farthest of these places outside the entrance's room."""
    layout, entrance = floor.layout, floor.layout.entrance
    assert entrance
    steps = [_by_door(entrance, 1j * depth) for depth in DOORSTEPS]
    inside, start = _by_door(entrance, 1j * INDOORS), next(filter(nav.is_free, steps), steps[-1])
    far = sorted(places, key=lambda spot: -abs(spot.place - start))
    goals = [(spot.approach, 0j) for spot in far if spot.room != layout.entrance_room][:ROOMS_TRIED]
    if layout.well and 1 in floor.plan.floors:
        goals.insert(0, (spots.flights(layout.well)[0][0], spots.upward(layout.well)))
    for goal, upward in goals:
        aside, way = list[complex](), nav.find_path(start, goal, LONGEST)
        if not way:
            aside, way = _once_shut(floor, furniture, nav, start, goal)
        if way:
            there, back = lanes([inside, *aside, *way], nav.are_free, standing)
            right = 1j * KEEPING_RIGHT * upward  # As on the stair.
            there[-1], back[0] = goal + right, goal - right
            return Route(there, back, bool(upward), metres([inside, *aside]))
    return to_doorstep(entrance)


def _once_shut(
    floor: Floor, furniture: Records, nav: NavGrid, start: complex, goal: complex
) -> tuple[list[complex], list[complex]]:
    """Where the open street door blocks a small hall: a path clear of its swing, and the path onward."""
    entrance = floor.layout.entrance
    assert entrance
    clear = (entrance.width / entrance.leaves + BODY) * FROM_HINGE - entrance.width / 2
    for place in filter(nav.is_free, (_by_door(entrance, own) for own in clear.tolist())):
        if aside := nav.find_path(start, place, LONGEST_SIDESTEP):
            shut = NavGrid(floor, furniture, street_is_open=False)
            return aside, shut.find_path(place, goal, LONGEST)
    return [], []

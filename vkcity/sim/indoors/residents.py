"""Who is on one floor at an hour, where each sits, and the way that each takes. No times are fixed here.

Someone who changes floors is a resident of both, under one id. So a floor is planned without the others.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Mask
from vkcity.sim.indoors import spots
from vkcity.sim.indoors.dispatch import LONGEST_WALK
from vkcity.sim.indoors.gait import SPEED, Spot
from vkcity.sim.indoors.lanes import lanes
from vkcity.sim.indoors.lifts import LiftRun
from vkcity.sim.indoors.nav_grid import NavGrid
from vkcity.sim.indoors.routes import Route, find_route
from vkcity.sim.indoors.routine import dice, person_id, shares
from vkcity.util.hashing import GOLDEN_RATIO, derive
from vkcity.world.interiors.furnished import Floor

SPARE_SECONDS = 22.0  # Of a walk's time: for getting up, stepping aside, dawdling and waiting at doors.
LONGEST_WAY, LONGEST_STROLL = (LONGEST_WALK - SPARE_SECONDS) * SPEED, 30.0  # Metres.
STROLLING, MOST_STROLLERS = 0.3, 12
NEAREST_TRIED, SEATS_TRIED = 8, 2
SHORTEST_STROLL = 4.0
# Where a lift's riders wait, clear of the way out, in the order in which they fill it. See `Shaft`.
QUEUE = [complex(side * 0.72, out) for out in (0.42, 0.92, 1.42) for side in (-1, 1)]
BEFORE_LIFT = 0.9j


class Errand(Enum):
    STROLL = auto()  # To something on this floor, and back.
    LIFT = auto()
    UPSTAIRS = auto()
    DOWNSTAIRS = auto()


class Resident(NamedTuple):
    id: int
    errand: Errand
    base: Spot
    goal: Spot
    there: list[complex]  # The path from the base's approach to the goal's.
    rider: tuple[int, int] = (0, 0)  # Which lift, and which of its riders.
    queue: Sequence[complex] = ()  # The places before that lift.
    back: Sequence[complex] = ()


class Residents:
    def __init__(self, floor: Floor, hour: float) -> None:
        self.floor, self._shares = floor, shares(floor.plan.use, hour)
        self._seed = floor.plan.floor_seed(floor.number)
        self.seated: list[tuple[int, Spot]] = []  # The ids and seats of those who never get up.
        self.walking: list[Resident] = []
        self.route: Route | None = None  # That of the pedestrians who come in.

    def plan(self, runs: Sequence[LiftRun], lit: Mask | None, has_guests: bool) -> Iterator[None]:
        """Choose the people, their places and paths, in all rooms or the lit ones. Yields between steps."""
        standing = yield from self.floor.standing().run()
        self._nav = NavGrid(self.floor, standing)
        yield
        seats, destinations = (
            self._shuffled([spot for spot in find(standing, self._nav) if lit is None or lit[spot.room]])
            for find in (spots.seats, spots.destinations)
        )
        reached = self.floor.busy_rooms
        self._free = [seat for seat in seats if reached[seat.room] and self._nav.is_free(seat.approach)]
        self._destinations = [spot for spot in destinations if reached[spot.room]]
        self._by_walls: list[Spot] | None = None
        if has_guests:
            queues = np.array([run.lift.shaft.point(place) for run in runs for place in QUEUE[:2]], complex)
            places = self._destinations + self._free
            self.route = find_route(self.floor, standing, self._nav, places, queues)
            self._destinations = self._off_route(self._destinations)
        self._add_riders(runs)
        self._add_climbers()
        yield
        count = int(len(seats) * self._shares[0] + dice(self._seed, "count", shape=(1,))[0])
        self._add_strollers(min(round(count * STROLLING), MOST_STROLLERS))
        taken = {spot for resident in self.walking for spot in (resident.base, resident.goal)}
        others = [seat for seat in seats if seat not in taken][: max(count - len(self.walking), 0)]
        ids = derive(self._seed, "seated", np.arange(len(others))).clip(1).tolist()
        self.seated = list(zip(ids, others, strict=True))
        yield from self._lay_lanes()
        del self._nav, self._free, self._destinations, self._by_walls

    def _lay_lanes(self) -> Iterator[None]:
        """Turn each path into lanes there and back, which go round the places where people stand."""
        places = {own.base.place for own in self.walking if not own.base.sitting}
        places |= {own.goal.place for own in self.walking if own.errand is Errand.STROLL}
        places |= {place for own in self.walking for place in own.queue[:2]}
        standing = np.array(sorted(places, key=lambda place: (place.real, place.imag)), complex)
        for number, own in enumerate(self.walking):
            there, back = lanes(own.there, self._nav.are_free, standing)
            self.walking[number] = own._replace(there=there, back=back)
            yield

    def _off_route(self, found: list[Spot]) -> list[Spot]:
        return [spot for spot in found if not (self.route and self.route.passes(spot.place))]

    def _shuffled(self, found: list[Spot]) -> list[Spot]:
        """In a low-discrepancy order, so that the first few are spread evenly over the floor."""
        ranks = np.arange(len(found), dtype=np.uint32) * np.uint32(GOLDEN_RATIO) + np.uint32(self._seed)
        return [found[number] for number in ranks.argsort().tolist()]

    def _add_riders(self, runs: Sequence[LiftRun]) -> None:
        for lift, run in enumerate(runs):
            shaft = run.lift.shaft
            for number, rider in enumerate(run.service.riders):
                if self.floor.number in rider.floors:
                    before = shaft.point(BEFORE_LIFT)
                    queue = list(filter(self._nav.is_free, map(shaft.point, QUEUE))) or [before]
                    goal = Spot(queue[number % len(queue)], -shaft.out, before)
                    base, way = self._base(goal)
                    resident = Resident(rider.id, Errand.LIFT, base, goal, way, (lift, number), queue)
                    self.walking.append(resident)

    def _add_climbers(self) -> None:
        """At most one person uses each storey's stair."""
        plan, number, well = self.floor.plan, self.floor.number, self.floor.layout.well
        for errand, lower, end in ((Errand.UPSTAIRS, number, 0), (Errand.DOWNSTAIRS, number - 1, -1)):
            person = person_id(plan.id, "stairs", lower)
            if well and lower >= 0 and lower + 1 in plan.floors and person / 2**32 < self._shares[1]:
                landing = spots.flights(well)[end][0]
                goal = Spot(landing, spots.upward(well), landing)
                base, way = self._base(goal)
                self.walking.append(Resident(person, errand, base, goal, way))

    def _add_strollers(self, count: int) -> None:
        dwellings = [room.dwelling for room in self.floor.layout.rooms]
        for number, roll in enumerate(dice(self._seed, "strolls", shape=(min(count, len(self._free)),))):
            seat = self._free.pop()
            own = [spot for spot in self._destinations if dwellings[spot.room] == dwellings[seat.room]]
            gaps = sorted((abs(spot.place - seat.place), n) for n, spot in enumerate(own))
            near = [n for gap, n in gaps if gap > SHORTEST_STROLL][:NEAREST_TRIED] or [n for _, n in gaps]
            goal = own[near[int(roll * len(near))]] if near else None
            if not goal:
                continue
            if way := self._nav.find_path(seat.approach, goal.approach, LONGEST_STROLL):
                self._destinations.remove(goal)
                person = person_id(self._seed, "stroll", number)
                self.walking.append(Resident(person, Errand.STROLL, seat, goal, way))

    def _base(self, goal: Spot) -> tuple[Spot, list[complex]]:
        """A seat or a place to stand, and the way from it. Someone who can reach none stays at the goal."""
        for _ in range(SEATS_TRIED):
            if places := self._free or self._destinations:
                base = places.pop(0)
                if way := self._nav.find_path(base.approach, goal.approach, LONGEST_WAY):
                    return base, way
        if self._by_walls is None:
            self._by_walls = self._shuffled(self._off_route(spots.by_walls(self.floor.layout, self._nav)))
        near = [spot for spot in self._by_walls if abs(spot.place - goal.place) < LONGEST_STROLL / 2]
        for base in near[:SEATS_TRIED]:
            self._by_walls.remove(base)
            if way := self._nav.find_path(base.approach, goal.approach, LONGEST_WAY):
                return base, way
        return goal, [goal.approach]

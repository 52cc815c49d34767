"""Who is on one floor at an hour, where each sits, and the way that each takes. No times are fixed here.

Someone who changes floors is a resident of both, under one id. So a floor is planned without the others.
"""

from collections.abc import Generator, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from vkcity.sim.indoors import spots
from vkcity.sim.indoors.dispatch import LONGEST_WALK
from vkcity.sim.indoors.gait import SPEED, Spot, metres
from vkcity.sim.indoors.lifts import Run
from vkcity.sim.indoors.routine import dice, person_id, shares
from vkcity.sim.indoors.ways import Ways
from vkcity.world.buildings import Use
from vkcity.world.furnished import Floor
from vkcity.world.furnishing import furnish
from vkcity.world.hashing import GOLDEN_RATIO, derive

SPARE_SECONDS = 14.0  # Of a walk's time: for getting up, and for waiting at doors.
LONGEST_WAY, LONGEST_STROLL = (LONGEST_WALK - SPARE_SECONDS) * SPEED, 30.0  # Metres.
STROLLING, MOST_STROLLERS = 0.3, 12
MOST_CALLERS = 3  # Who come in from the street to floor 0.
NEAREST_TRIED, SEATS_TRIED = 8, 2
SHORTEST_STROLL = 4.0
# Where each of a lift's riders waits, clear of the way out. See `Shaft`.
QUEUE = [complex(side * 0.72, out) for out in (0.5, 1.0, 1.45) for side in (-1, 1)]
BEFORE_LIFT = 0.6j


class Errand(Enum):
    STROLL = auto()  # To something on this floor, and back.
    CALL = auto()  # In from the street, and out again.
    LIFT = auto()
    UPSTAIRS = auto()
    DOWNSTAIRS = auto()


class Resident(NamedTuple):
    id: int
    errand: Errand
    base: Spot | None  # None for the street.
    goal: Spot
    way: list[complex]  # From the one's approach to the other's.
    rider: tuple[int, int] = (0, 0)  # Which lift, and which of its riders.


class Residents:
    def __init__(self, floor: Floor, hour: float) -> None:
        self.floor, self._shares = floor, shares(floor.plan.use, hour)
        self._seed = floor.plan.floor_seed(floor.number)
        self.seated: list[tuple[int, Spot]] = []  # Those who stay so, with their ids.
        self.walking: list[Resident] = []

    def plan(self, runs: Sequence[Run], lit: Sequence[bool]) -> Iterator[None]:
        """Yields between steps. People keep to the rooms that are lit."""
        layout = self.floor.layout
        standing = furnish(layout.records, layout.clearances, self._seed)
        yield
        self._ways = Ways(self.floor, standing)
        yield
        seats, haunts = (
            self._shuffled([spot for spot in find(standing, self._ways) if lit[spot.room]])
            for find in (spots.seats, spots.haunts)
        )
        reached = self.floor.busy_rooms
        self._free = [seat for seat in seats if reached[seat.room] and self._ways.is_free(seat.approach)]
        self._haunts = [haunt for haunt in haunts if reached[haunt.room]]
        yield from self._add_riders(runs)
        yield from self._add_climbers()
        yield from self._add_callers()
        count = int(len(seats) * self._shares[0] + dice(self._seed, "count", shape=(1,))[0])
        yield from self._add_strollers(min(round(count * STROLLING), MOST_STROLLERS))
        taken = {spot for resident in self.walking for spot in (resident.base, resident.goal)}
        others = [seat for seat in seats if seat not in taken][: max(count - len(self.walking), 0)]
        ids = derive(self._seed, "seated", np.arange(len(others))).clip(1).tolist()
        self.seated = list(zip(ids, others, strict=True))
        del self._ways

    def _shuffled(self, found: list[Spot]) -> list[Spot]:
        """Neighbours end far apart, so that the first few are spread evenly over the floor."""
        ranks = np.arange(len(found), dtype=np.uint32) * np.uint32(GOLDEN_RATIO) + np.uint32(self._seed)
        return [found[number] for number in ranks.argsort().tolist()]

    def _add_riders(self, runs: Sequence[Run]) -> Iterator[None]:
        for lift, run in enumerate(runs):
            shaft = run.lift.shaft
            for number, rider in enumerate(run.service.riders):
                if self.floor.number in rider.floors:
                    before, place = shaft.point(BEFORE_LIFT), shaft.point(QUEUE[number])
                    goal = Spot(place if self._ways.is_free(place) else before, -shaft.out, before)
                    base, way = yield from self._base(goal, self.floor.number == 0)
                    self.walking.append(Resident(rider.id, Errand.LIFT, base, goal, way, (lift, number)))

    def _add_climbers(self) -> Iterator[None]:
        """At most one person uses each storey's stair. Outside a house, those who reach floor 0 go out."""
        plan, number, well = self.floor.plan, self.floor.number, self.floor.layout.well
        for errand, lower, end in ((Errand.UPSTAIRS, number, 0), (Errand.DOWNSTAIRS, number - 1, -1)):
            person = person_id(plan.id, "stairs", lower)
            if well and lower >= 0 and lower + 1 in plan.floors and person / 2**32 < self._shares[1]:
                landing = spots.flights(well)[end][0]
                goal = Spot(landing, well.way * (1j if well.axis else 1), landing)
                base, way = yield from self._base(goal, number == 0 and plan.use is not Use.HOUSE)
                self.walking.append(Resident(person, errand, base, goal, way))

    def _add_callers(self) -> Iterator[None]:
        if entrance := self.floor.layout.entrance:
            most = 1 if self.floor.plan.use is Use.HOUSE else MOST_CALLERS
            for number in range(round(most * self._shares[1])):
                places, start = self._haunts or self._free, spots.street(entrance).approach
                if places and (way := (yield from self._way(start, (goal := places.pop()).approach))):
                    self.walking.append(
                        Resident(person_id(self._seed, "call", number), Errand.CALL, None, goal, way)
                    )

    def _add_strollers(self, count: int) -> Iterator[None]:
        rooms = self.floor.layout.rooms
        for number, roll in enumerate(dice(self._seed, "strolls", shape=(min(count, len(self._free)),))):
            seat = self._free.pop()
            own = [h for h in self._haunts if rooms[h.room].dwelling == rooms[seat.room].dwelling]
            gaps = sorted((abs(haunt.place - seat.place), n) for n, haunt in enumerate(own))
            near = [n for gap, n in gaps if gap > SHORTEST_STROLL][:NEAREST_TRIED] or [n for _, n in gaps]
            goal = own[near[int(roll * len(near))]] if near else None
            if goal and (way := (yield from self._way(seat.approach, goal.approach, LONGEST_STROLL))):
                self._haunts.remove(goal)
                self.walking.append(
                    Resident(person_id(self._seed, "stroll", number), Errand.STROLL, seat, goal, way)
                )

    def _base(self, goal: Spot, goes_out: bool) -> Generator[None, None, tuple[Spot | None, list[complex]]]:
        """The street or a seat, and the way from it. Someone who can reach neither stays at the goal."""
        entrance = self.floor.layout.entrance
        if (
            goes_out
            and entrance
            and (way := (yield from self._way(spots.street(entrance).approach, goal.approach)))
        ):
            return None, way
        for _ in range(SEATS_TRIED):
            if places := self._free or self._haunts:
                base = places.pop(0)
                if way := (yield from self._way(base.approach, goal.approach)):
                    return base, way
        return goal, [goal.approach]

    def _way(
        self, start: complex, end: complex, longest: float = LONGEST_WAY
    ) -> Generator[None, None, list[complex]]:
        way = None
        for way in self._ways.between(start, end, longest):  # noqa: B007
            yield
        return way if way and metres(way) <= longest else []

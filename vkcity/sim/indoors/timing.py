"""Gives a floor's residents their times in one round, and writes their keys.

Walks are timed in the order in which they start, so the user's press changes nothing that began before it.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vkcity.sim.indoors import spots
from vkcity.sim.indoors.dispatch import LONGEST_WALK, TO_DOOR
from vkcity.sim.indoors.doorways import Doorways
from vkcity.sim.indoors.fittings import DOORWAY
from vkcity.sim.indoors.gait import SETTLING, SPEED, Gait, Spot, Step, metres
from vkcity.sim.indoors.residents import Errand, Resident, Residents
from vkcity.sim.indoors.rounds import Round
from vkcity.sim.indoors.routine import PERIOD, dice
from vkcity.world.furnished import Floor
from vkcity.world.interior import STREET_DOOR

MOST_WAITING = 8.0  # Seconds in one walk. After that, people squeeze past.
WAIT_BACK = 1.3  # Metres before a door.
CLIMB = 13.0  # Seconds for one storey.
STAY, STROLLS = (5.0, 15.0), 7  # The least and more seconds at a haunt, and the most strolls in a period.

Script = Iterator[float]  # Yields the time at which each walk starts, before it is written.


def gaits(residents: Residents, round_: Round, doorways: Doorways) -> list[Gait]:
    floor = residents.floor
    walkers = [Walker(floor, resident, doorways) for resident in residents.walking]
    scripts = [walker.script(round_) for walker in walkers]
    queue = [(-math.inf, number) for number in range(len(scripts))]
    while queue:
        _, number = heapq.heappop(queue)
        if (start := next(scripts[number], None)) is not None:
            heapq.heappush(queue, (start, number))
    seated = [_starting(floor, Gait(person), seat) for person, seat in residents.seated]
    return [walker.gait for walker in walkers] + seated


def _step(floor: Floor, place: complex, height: float = 0.0) -> Step:
    origin, axis = floor.plan.frame
    return complex(*origin) + place * complex(*axis), floor.level + height


def _starting(floor: Floor, gait: Gait, spot: Spot) -> Gait:
    return gait.start(
        _step(floor, spot.place, spot.raised), spot.facing * complex(*floor.plan.frame.axis), spot
    )


class Walker:
    def __init__(self, floor: Floor, resident: Resident, doorways: Doorways) -> None:
        self._floor, self._resident, self._doorways = floor, resident, doorways
        self._way, self._is_outside = resident.way, resident.base is None
        if resident.base:
            self._base = resident.base
        else:
            assert floor.layout.entrance
            self._base = spots.street(floor.layout.entrance)
            self._way = [self._base.place, *self._way]
        self._length = metres(self._way)
        self._doors = [(0.0, STREET_DOOR)] * self._is_outside + doorways.crossings(self._way)
        self._seconds = self._length / SPEED + 2 * SETTLING
        self.gait = _starting(floor, Gait(resident.id, self._is_outside), self._base)

    def script(self, round_: Round) -> Script:
        if self._resident.errand is Errand.LIFT:
            yield from self._ride(round_)
            return
        for lap in range(round_.laps):
            strolls = self._resident.errand in (Errand.STROLL, Errand.CALL)
            yield from self._stroll(lap * PERIOD) if strolls else self._climb(lap * PERIOD)

    def _stroll(self, start: float) -> Script:
        longest = 2 * (self._seconds + MOST_WAITING + SETTLING) + sum(STAY)
        count = min(int(PERIOD // longest), STROLLS)
        for number, (when, stay) in enumerate(dice(self.gait.id, "strolls", shape=(count, 2))):
            yield from self._go(
                start + number * PERIOD / count + SETTLING + when * (PERIOD / count - longest), True
            )
            self._take(self._resident.goal)
            yield from self._come(self.gait.time + STAY[0] + stay * STAY[1], self._resident.goal)

    def _climb(self, start: float) -> Script:
        """Down and later up. The lower floor writes the flights, and the floors meet on the upper landing."""
        floor, span = self._floor, PERIOD / 2 - 2 * LONGEST_WALK - CLIMB
        down, up = (
            start + n * PERIOD / 2 + LONGEST_WALK + roll * span
            for n, roll in enumerate(dice(self.gait.id, shape=(2,)))
        )
        if self._resident.errand is Errand.DOWNSTAIRS:
            yield from self._arrive(down)
            self.gait.show(False)
            self._appear(up + CLIMB, self._resident.goal.place, -self._resident.goal.facing)
            yield from self._come(up + CLIMB)
            return
        assert floor.layout.well
        flights = spots.flights(floor.layout.well)
        steps = [_step(floor, place, share * floor.plan.floor_height) for place, share in flights]
        self._appear(down, flights[-1][0], self._resident.goal.facing, floor.plan.floor_height, not start)
        self.gait.hurry(steps[-2::-1], CLIMB)
        yield from self._come(down + CLIMB)
        yield from self._arrive(up)
        self.gait.hurry(steps[1:], CLIMB)
        self.gait.show(False)

    def _ride(self, round_: Round) -> Script:
        (lift, number), goal = self._resident.rider, self._resident.goal
        service, doorway = round_.runs[lift].service, round_.runs[lift].lift.shaft.point(DOORWAY)
        for leg in (0, 1):
            ride = service.rides[number, leg]
            if service.riders[number].floors[leg] == self._floor.number:
                yield from self._arrive(ride.called - SETTLING)
                self._take(goal)
                self.gait.wait(ride.boards - TO_DOOR)
                self.gait.hurry([_step(self._floor, doorway)], TO_DOOR)
                self.gait.show(False)
            else:
                self._appear(ride.alights, doorway, -goal.facing, is_first=not leg)
                self.gait.walk([_step(self._floor, goal.approach)])
                yield from self._come(self.gait.time)

    def _appear(
        self, time: float, place: complex, facing: complex, up: float = 0.0, is_first: bool = False
    ) -> None:
        step, facing = _step(self._floor, place, up), facing * complex(*self._floor.plan.frame.axis)
        if is_first:
            self.gait.start(step, facing)
            self.gait.show(False)
        self.gait.wait(time - SETTLING)
        self.gait.settle(step, facing)
        self.gait.show(True)

    def _arrive(self, time: float) -> Script:
        """Someone who must be on time has right of way at the doors."""
        return self._go(time - self._length / SPEED - SETTLING, False)

    def _go(self, time: float, gives_way: bool) -> Script:
        yield time
        self.gait.wait(time)
        self._leave(self._base._replace(approach=self._way[0]))
        self.gait.show(True)
        self._follow(self._way, self._doors, gives_way)

    def _come(self, time: float, spot: Spot | None = None) -> Script:
        yield time
        self.gait.wait(time)
        if spot:
            self._leave(spot)
        self._follow(self._way[::-1], [(self._length - at, door) for at, door in self._doors[::-1]], True)
        if self._is_outside:
            self.gait.show(False)
        self._take(self._base)

    def _follow(self, way: Sequence[complex], doors: Sequence[tuple[float, int]], gives_way: bool) -> None:
        """Walk a way, and stop short of each door until it is free."""
        start, waited, ahead, covered = self.gait.time, 0.0, list(way), 0.0
        for at, door in doors:
            due = start + waited + at / SPEED
            delay = min(self._doorways.next_free(door, due) - due, MOST_WAITING - waited) * gives_way
            if delay > 0:
                stop = max(at - WAIT_BACK, covered)
                before, ahead = _split(ahead, stop - covered)
                self.gait.walk([_step(self._floor, place) for place in before])
                self.gait.wait(self.gait.time + delay)
                covered, waited = stop, waited + delay
            self._doorways.passes[door].append(due + delay)
        self.gait.walk([_step(self._floor, place) for place in ahead])

    def _leave(self, spot: Spot) -> None:
        self.gait.settle(
            _step(self._floor, spot.approach), spot.facing * complex(*self._floor.plan.frame.axis)
        )

    def _take(self, spot: Spot) -> None:
        facing = spot.facing * complex(*self._floor.plan.frame.axis)
        self.gait.settle(_step(self._floor, spot.place, spot.raised), facing, spot.sitting, spot.reach)


def _split(way: list[complex], along: float) -> tuple[list[complex], list[complex]]:
    for number, (start, end) in enumerate(pairwise(way), 1):
        if along < (length := abs(end - start)):
            cut = start + (end - start) * along / length
            return [*way[:number], cut], [cut, *way[number:]]
        along -= length
    return way, way[-1:]

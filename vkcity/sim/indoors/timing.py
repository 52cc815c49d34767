"""Gives a floor's residents their times in one round, and writes their keys.

Walks are timed in the order in which they start, so the user's press changes nothing that began before it.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import count

from vkcity.sim.indoors import spots
from vkcity.sim.indoors.crowd import PACES, Crowd, Walk, WalkLine
from vkcity.sim.indoors.dispatch import LONGEST_WALK, TO_DOOR, Service
from vkcity.sim.indoors.fittings import DOORWAY
from vkcity.sim.indoors.gait import SETTLING, SPEED, Gait, Spot
from vkcity.sim.indoors.residents import Errand, Resident, Residents
from vkcity.sim.indoors.rounds import Round
from vkcity.sim.indoors.routine import PERIOD, dice
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.furnished import Floor

MOST_WAITING = 8.0  # Seconds in one walk, before it and at doors. After that, people squeeze past.
DELAYS = (0.0, 1.0, 2.0, 3.5, 5.0, 7.0)  # For which someone may stay put, to keep out of another's way.
CLIMB = 13.0  # Seconds for one storey.
STAY, STROLLS = (5.0, 15.0), 7  # The least stay in seconds and its spread, and the most strolls in a period.
WALKS_A_STEP = 16

Script = Iterator[float]  # Yields the time at which each walk may start, before it is written.


def gaits(residents: Residents, round_: Round, crowd: Crowd) -> Steps[list[Gait]]:
    """Yields after every few walks."""
    floor = residents.floor
    walkers = [Scheduler(floor, resident, crowd) for resident in residents.walking]
    scripts = [walker.script(round_) for walker in walkers]
    queue = [(-math.inf, number) for number in range(len(scripts))]
    walks = count(1)
    while queue:
        _, number = heapq.heappop(queue)
        if (start := next(scripts[number], None)) is not None:
            heapq.heappush(queue, (start, number))
        if not next(walks) % WALKS_A_STEP:
            yield
    seated = [_starting(floor, Gait(person), seat) for person, seat in residents.seated]
    return [walker.gait for walker in walkers] + seated


def _starting(floor: Floor, gait: Gait, spot: Spot) -> Gait:
    facing = spot.facing * complex(*floor.plan.frame.axis)
    return gait.start(spots.step(floor, spot.place, spot.raised), facing, (0, 0, spot.sitting, spot.reach))


class Scheduler:
    def __init__(self, floor: Floor, resident: Resident, crowd: Crowd) -> None:
        self._floor, self._resident, self._crowd = floor, resident, crowd
        self._there, self._back = (WalkLine(way, crowd.doorways) for way in (resident.there, resident.back))
        self.gait = _starting(floor, Gait(resident.id), resident.base)

    def script(self, round_: Round) -> Script:
        if self._resident.errand is Errand.LIFT:
            yield from self._ride(round_)
            return
        for lap in range(round_.laps):
            strolls = self._resident.errand is Errand.STROLL
            yield from self._stroll(lap * PERIOD) if strolls else self._climb(lap * PERIOD)

    def _stroll(self, start: float) -> Script:
        walking = (self._there.length + self._back.length) / SPEED
        longest = walking + 2 * (MOST_WAITING + 3 * SETTLING) + sum(STAY)
        strolls, goal = min(int(PERIOD // longest), STROLLS), self._resident.goal
        for number, (when, stay) in enumerate(dice(self.gait.id, "strolls", shape=(strolls, 2))):
            yield (time := start + (number + when) * PERIOD / strolls - when * longest + 2 * SETTLING)
            stay = STAY[0] + stay * STAY[1] + SETTLING
            self._follow(self._patiently(self._there, time, stay + SETTLING), self._resident.base)
            self._take(goal)
            yield (time := self.gait.time + stay)
            self._follow(self._patiently(self._back, time), goal)
            self._take(self._resident.base)

    def _climb(self, start: float) -> Script:
        """Go down a storey and later up again. The lower floor's track covers the flights themselves."""
        floor, span = self._floor, PERIOD / 2 - 2 * LONGEST_WALK - CLIMB
        down, up = (
            start + n * PERIOD / 2 + LONGEST_WALK + roll * span
            for n, roll in enumerate(dice(self.gait.id, shape=(2,)))
        )
        goal = self._resident.goal
        if self._resident.errand is Errand.DOWNSTAIRS:
            yield from self._arrive(down)
            self.gait.show(False)
            self._appear(up + CLIMB, goal.place, -goal.facing)
            yield from self._come()
            return
        assert floor.layout.well
        top = spots.flights(floor.layout.well)[-1][0]
        self._appear(down, top, goal.facing, floor.plan.floor_height, not start)
        self.gait.hurry([*spots.climb(floor, 1, False), spots.step(floor, goal.place)], CLIMB)
        yield from self._come()
        yield from self._arrive(up)
        landing = spots.step(floor, top, floor.plan.floor_height)
        self.gait.hurry([*spots.climb(floor, 1, True), landing], CLIMB)
        self.gait.show(False)

    def _ride(self, round_: Round) -> Script:
        (lift, number), goal, queue = self._resident.rider, self._resident.goal, self._resident.queue
        service, doorway = round_.runs[lift].service, round_.runs[lift].lift.shaft.point(DOORWAY)
        for leg in (0, 1):
            ride = service.rides[number, leg]
            if service.riders[number].floors[leg] == self._floor.number:
                yield from self._arrive(ride.called - SETTLING)
                place = queue[_turns(service, self._floor.number)[number] % len(queue)]
                self._take(goal._replace(place=place))
                self.gait.wait(ride.boards - TO_DOOR)
                self.gait.hurry([spots.step(self._floor, doorway)], TO_DOOR)
                self.gait.show(False)
            else:
                self._appear(ride.alights, doorway, -goal.facing, is_first=not leg)
                self.gait.walk([spots.step(self._floor, goal.approach)])
                yield from self._come()

    def _appear(
        self, time: float, place: complex, facing: complex, up: float = 0.0, is_first: bool = False
    ) -> None:
        step, facing = spots.step(self._floor, place, up), facing * complex(*self._floor.plan.frame.axis)
        if is_first:
            self.gait.start(step, facing)
            self.gait.show(False)
        self.gait.wait(time - SETTLING)
        self.gait.settle(step, facing)
        self.gait.show(True)

    def _arrive(self, time: float) -> Script:
        """Walk to the goal so as to arrive at `time`, without waiting at doors."""
        line = self._there
        yield time - line.length / min(PACES)
        walks = (self._crowd.walk(line, time - line.length / pace, pace) for pace in PACES)
        self._follow(walks, self._resident.base)

    def _come(self) -> Script:
        """Walk back to the base at once, since nobody may stand about at a lift or a stair."""
        yield (time := self.gait.time)
        self._follow(self._crowd.walk(self._back, time, pace, MOST_WAITING) for pace in PACES)
        self._take(self._resident.base)

    def _patiently(self, line: WalkLine, time: float, stay: float = 0.0) -> Iterator[Walk]:
        for delay in DELAYS:
            yield self._crowd.walk(line, time + delay, SPEED, MOST_WAITING - delay)._replace(stay=stay)

    def _follow(self, options: Iterable[Walk], spot: Spot | None = None) -> None:
        """Get up from a spot in time for the best of some walks, and walk it."""
        walk = self._crowd.take(options)
        if spot:
            self.gait.wait(walk.times[0] - SETTLING)
            self._take(Spot(spot.approach, spot.facing, spot.approach))
        walk.write(self.gait, self._floor)

    def _take(self, spot: Spot) -> None:
        facing = spot.facing * complex(*self._floor.plan.frame.axis)
        self.gait.settle(spots.step(self._floor, spot.place, spot.raised), facing, spot.sitting, spot.reach)


def _turns(service: Service, floor: int) -> dict[int, int]:
    """For each rider who calls from a floor, the first place in the queue that is free by then."""
    rides = service.rides.items()
    calls = sorted((ride, n) for (n, leg), ride in rides if service.riders[n].floors[leg] == floor)
    found: dict[int, int] = {}
    for order, (ride, rider) in enumerate(calls):
        taken = {found[other] for earlier, other in calls[:order] if earlier.boards > ride.called - SETTLING}
        found[rider] = min(set(range(len(calls))) - taken)
    return found

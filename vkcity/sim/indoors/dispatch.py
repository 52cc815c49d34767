"""One lift's dispatcher, as a discrete-event simulation. What it does depends only on earlier calls."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

SLIDE, HOLD = 1.4, 4.0  # Seconds that the doors take to move, and stay open after the last call or person.
STEP_IN, HEADWAY = 2.6, 1.3  # Seconds from the door to a place in the car, and between two people.
TO_DOOR = 1.4  # Seconds from a place in the queue.
IDLE = 30.0  # Seconds after which a car with no call goes back to floor 0.
ACCELERATION = 1.0
LONGEST_WALK = 70.0  # Seconds between a lift or a stair and a seat or the street.
USER = -1


class Call(NamedTuple):
    time: float
    floor: int
    is_inside: bool
    rider: int = USER
    leg: int = 0  # 0 on a rider's way out, and 1 on the way back.


class Rider(NamedTuple):
    """Goes from one floor to another, and later back."""

    id: int
    floors: tuple[int, int]
    times: tuple[float, float]  # Of the two calls. The second is put off if the first ride ends late.


class Ride(NamedTuple):
    called: float
    boards: float  # When the rider is at the door, going in,
    alights: float  # and there again, coming out.


class Stop(NamedTuple):
    floor: int
    departs: float  # When it leaves the stop before.
    arrives: float
    closes: float  # When the doors start to close. Where they stay shut, this is `arrives`.


class Service:
    """The stops and rides that answer some calls. The car starts and ends on floor 0 with its doors shut."""

    def __init__(self, rise: float, speed: float, riders: Sequence[Rider], presses: Sequence[Call]) -> None:
        self._rise, self.speed, self.riders = rise, speed, riders
        self.stops: list[Stop] = []
        self.answered: list[tuple[Call, float]] = []  # A button is lit from the call to this time.
        self.rides: dict[tuple[int, int], Ride] = {}  # By rider and leg.
        calls = (Call(rider.times[0], rider.floors[0], False, n) for n, rider in enumerate(riders))
        self._coming = sorted([*presses, *calls])
        self._waiting: list[Call] = []
        self._time, self._floor, self._way = 0.0, 0, 1
        while self._coming or self._waiting or self._floor:
            self._step()
        self.end = max([self._time, *(ride.alights + LONGEST_WALK for ride in self.rides.values())])

    def _step(self) -> None:
        self._admit(self._time)
        following = self._coming[0].time if self._coming else math.inf
        if self._waiting:
            self._serve(self._next_floor())
        elif self._floor and following > self._time + IDLE:
            departs = self._time = self._time + IDLE
            self._travel(0)
            self.stops.append(Stop(0, departs, self._time, self._time))
        else:
            self._time = following

    def _admit(self, time: float) -> None:
        while self._coming and self._coming[0].time <= time:
            self._waiting.append(heapq.heappop(self._coming))

    def _next_floor(self) -> int:
        """The nearest call ahead. The car turns only when there is none, so no call waits for ever."""
        if all((call.floor - self._floor) * self._way < 0 for call in self._waiting):
            self._way = -self._way
        ahead = ((call.floor - self._floor) * self._way for call in self._waiting)
        return self._floor + self._way * min(floors for floors in ahead if floors >= 0)

    def _travel(self, floor: int) -> None:
        self._time += travel_time(abs(floor - self._floor) * self._rise, self.speed)
        self._floor = floor

    def _serve(self, floor: int) -> None:
        departs = self._time
        self._travel(floor)
        arrives = self._time
        free, closes = arrives + SLIDE, arrives + SLIDE + HOLD  # The doorway is next clear at `free`.
        while call := self._take(floor, arrives, closes):
            self.answered.append((call, max(call.time + SLIDE, arrives)))
            if call.rider != USER:
                free = self._pass(call, max(free, call.time)) + HEADWAY
            closes = max(closes, max(free, call.time) + HOLD)
        self.stops.append(Stop(floor, departs, arrives, closes))
        self._time = closes + SLIDE

    def _take(self, floor: int, arrives: float, closes: float) -> Call | None:
        """Remove and return the next call at a floor: those from the car first, then the earliest."""
        self._admit(closes)
        own = [call for call in self._waiting if call.floor == floor]
        if not own:
            return None
        call = min(own, key=lambda call: (max(call.time, arrives), not call.is_inside, call))
        self._waiting.remove(call)
        return call

    def _pass(self, call: Call, time: float) -> float:
        """Let a rider in or out. Returns the time at which they are in the doorway."""
        number, leg, rider = call.rider, call.leg, self.riders[call.rider]
        if not call.is_inside:
            time += TO_DOOR
            self.rides[number, leg] = Ride(call.time, time, math.inf)
            heapq.heappush(self._coming, Call(time + STEP_IN, rider.floors[1 - leg], True, number, leg))
            return time
        time += STEP_IN
        self.rides[number, leg] = self.rides[number, leg]._replace(alights=time)
        if not leg:
            back = max(rider.times[1], time + 2 * LONGEST_WALK)
            heapq.heappush(self._coming, Call(back, call.floor, False, number, 1))
        return time


def ramp_time(distance: float, speed: float) -> float:
    """Seconds spent speeding up, and again slowing down."""
    return min(speed / ACCELERATION, math.sqrt(distance / ACCELERATION))


def travel_time(distance: float, speed: float) -> float:
    ramp = ramp_time(distance, speed)
    return distance and ramp + distance / (ACCELERATION * ramp)

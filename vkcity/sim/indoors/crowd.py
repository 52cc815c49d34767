"""Collision avoidance on one floor: each walk is booked at a time and a pace at which it meets nobody."""

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.plane import Points
from vkcity.sim.indoors import spots
from vkcity.sim.indoors.doorways import Doorways
from vkcity.sim.indoors.gait import SPEED, Gait
from vkcity.util.compiled import exact_kernel, whole
from vkcity.world.interiors.furnished import Floor
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

TICK = 0.25  # Seconds between the samples at which two walks are compared.
TOUCHING = 0.42  # Metres, from middle to middle.
CYCLE_TICKS = round(SIGNAL_PERIOD / TICK)
WAIT_BACK = 1.3  # Metres before a door.
PACES = tuple(SPEED * share for share in (1, 1.07, 0.94, 1.14, 0.88, 1.21, 1.28))


class WalkLine:
    """A polyline that someone walks along, in the building's frame, and the doors that it crosses."""

    def __init__(self, corners: Sequence[complex], doorways: Doorways) -> None:
        self.corners, self.points = corners, np.array(corners, complex)
        self.along = np.array([0.0, *accumulate(abs(b - a) for a, b in pairwise(corners))])
        self.length, self.doors = self.along.item(-1), doorways.crossings(corners)
        self._steps: dict[tuple[float, float], Points] = {}

    def between(self, start: float, end: float) -> list[complex]:
        """The corners between `start` and `end` metres along it, and then the point at `end`."""
        own = [
            corner for corner, at in zip(self.corners, self.along.tolist(), strict=True) if start < at < end
        ]
        return [
            *own,
            self.corners[-1] if end >= self.length else complex(np.interp(end, self.along, self.points)),
        ]

    def steps(self, floor: Floor, start: float, end: float) -> Points:
        """The same as steps for `Gait.walk`. They are cached, since most lines are walked many times."""
        if (start, end) not in self._steps:
            self._steps[start, end] = np.array([spots.step(floor, at) for at in self.between(start, end)])
        return self._steps[start, end]


class Walk(NamedTuple):
    line: WalkLine
    speed: float
    times: list[float]  # Of its start, the start and end of each wait, and its end,
    covered: list[float]  # and the metres walked by then.
    passes: list[tuple[int, float]]  # The number of each door that it passes, and when.
    stay: float = 0.0  # Seconds for which it then stands there.

    def halted(self, at: float, seconds: float) -> "Walk":
        """This walk, which must have no wait yet, with a wait after `at` metres."""
        (start, end), time = self.times, self.times[0] + at / self.speed
        passes = [(door, due + seconds * (due > time)) for door, due in self.passes]
        times, covered = [start, time, time + seconds, end + seconds], [0, at, at, self.line.length]
        return self._replace(times=times, covered=covered, passes=passes)

    def write(self, gait: Gait, floor: Floor, origin: float = 0.0) -> None:
        """Append the walk's keys to a gait whose time 0 is `origin` seconds into the round."""
        for time, start, end in zip(self.times[::2], self.covered[::2], self.covered[1::2], strict=True):
            gait.wait(time - origin)
            gait.walk(self.line.steps(floor, start, end), self.speed)

    def track(self) -> tuple[int, Points]:
        """The number of its first tick, and its position at each tick from then on."""
        first, last = math.ceil(self.times[0] / TICK), math.ceil((self.times[-1] + self.stay) / TICK)
        covered = np.interp(np.arange(first * TICK, last * TICK, TICK), self.times, self.covered)
        return first, np.interp(covered, self.line.along, self.line.points)


class Crowd:
    def __init__(self, doorways: Doorways) -> None:
        self.doorways = doorways
        # Each booked walk's first tick, its count of ticks and whether it repeats, and all their places.
        self._booked, self._places = array("q"), bytearray()

    def walk(self, line: WalkLine, start: float, speed: float, patience: float = 0.0) -> Walk:
        """A walk that waits before each door until it is free, for at most `patience` seconds in all."""
        times, covered, passes, waited = [start], [0.0], [], 0.0
        for at, door in line.doors:
            due = start + waited + at / speed
            if (delay := patience and min(self.doorways.next_free(door, due) - due, patience - waited)) > 0:
                stop = max(at - WAIT_BACK, covered[-1])
                times += [start + waited + stop / speed, start + waited + stop / speed + delay]
                covered, waited = [*covered, stop, stop], waited + delay
            passes.append((door, due + delay))
        end = start + waited + line.length / speed
        return Walk(line, speed, [*times, end], [*covered, line.length], passes)

    def take(self, options: Iterable[Walk], repeats: range | None = None) -> Walk:
        """Book the first walk that meets nobody, or else the best. `repeats` lists its signal cycles."""
        tried: list[tuple[int, int, Walk, tuple[int, Points]]] = []
        for walk in options:
            tried.append((self._meetings(*(track := walk.track())), len(tried), walk, track))
            if not tried[-1][0]:
                break
        *_, walk, (first, places) = min(tried)
        self._booked.extend((first, len(places), bool(repeats)))
        self._places += places.tobytes()
        for door, time in walk.passes:
            self.doorways.book(door, time, repeats or range(1))
        return walk

    def _meetings(self, first: int, places: Points) -> int:
        return _count_meetings(
            first, places, np.frombuffer(self._booked, np.int64), np.frombuffer(self._places, complex)
        )


@exact_kernel
def _count_meetings(first: int, places: Points, booked: NDArray[np.int64], theirs: Points) -> int:
    """How many times a walk from the tick `first` touches a booked one. Some repeat in every signal cycle."""
    count = offset = whole(0)
    for at in range(0, len(booked), 3):
        start, ticks, repeats = booked[at], booked[at + 1], booked[at + 2]
        start -= repeats * ((start + ticks - first) // CYCLE_TICKS * CYCLE_TICKS)
        for again in range(start, first + len(places) if repeats else start + 1, CYCLE_TICKS):
            for tick in range(max(first, again), min(first + len(places), again + ticks)):
                gap = places[tick - first] - theirs[offset + tick - again]
                count += gap.real * gap.real + gap.imag * gap.imag < TOUCHING * TOUCHING
        offset += ticks
    return count

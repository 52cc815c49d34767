"""Collision avoidance on one floor: each walk is booked at a time and a pace at which it meets nobody."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from vkcity.model.plane import Points
from vkcity.sim.indoors import spots
from vkcity.sim.indoors.doorways import Doorways
from vkcity.sim.indoors.gait import SPEED, Gait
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
        self.corners, self.doors = corners, doorways.crossings(corners)
        self._along = [0.0, *accumulate(abs(b - a) for a, b in pairwise(corners))]
        self.length = self._along[-1]

    def between(self, start: float, end: float) -> list[complex]:
        """The corners between `start` and `end` metres along it, and then the point at `end`."""
        own = [corner for corner, at in zip(self.corners, self._along, strict=True) if start < at < end]
        return [*own, self.corners[-1] if end >= self.length else complex(self.at(np.array([end]))[0])]

    def at(self, along: np.ndarray) -> Points:
        return np.interp(along, *self._arrays)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self._along), np.array(self.corners)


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
            gait.walk([spots.step(floor, place) for place in self.line.between(start, end)], self.speed)

    def track(self) -> tuple[int, Points]:
        """The number of its first tick, and its position at each tick from then on."""
        first, last = math.ceil(self.times[0] / TICK), math.ceil((self.times[-1] + self.stay) / TICK)
        return first, self.line.at(np.interp(np.arange(first, last) * TICK, self.times, self.covered))


class Crowd:
    def __init__(self, doorways: Doorways) -> None:
        self.doorways = doorways
        self._walking: list[tuple[int, Points]] = []
        self._regulars: list[tuple[int, Points]] = []  # Walks that repeat in every signal cycle.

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
        *_, walk, track = min(tried)
        (self._regulars if repeats else self._walking).append(track)
        for door, time in walk.passes:
            self.doorways.book(door, time, repeats or range(1))
        return walk

    def forget_before(self, time: float) -> None:
        self._walking = [(first, own) for first, own in self._walking if (first + len(own)) * TICK > time]

    def _meetings(self, first: int, places: Points) -> int:
        count = 0
        for start, theirs in self._others(first, first + len(places)):
            low, high = max(first, start), min(first + len(places), start + len(theirs))
            if low < high:
                gaps = places[low - first : high - first] - theirs[low - start : high - start]
                count += int(np.count_nonzero(np.abs(gaps) < TOUCHING))
        return count

    def _others(self, first: int, end: int) -> Iterator[tuple[int, Points]]:
        yield from self._walking
        for start, places in self._regulars:
            start -= (start + len(places) - first) // CYCLE_TICKS * CYCLE_TICKS
            yield from ((again, places) for again in range(start, end, CYCLE_TICKS))

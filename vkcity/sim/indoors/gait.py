"""Writes one person's keyframes: waiting, sitting down, getting up and walking, one after another."""

import cmath
import math
from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.materials import Label
from vkcity.model.plane import Points
from vkcity.model.skeletons import STRIDE
from vkcity.sim.figures import figures
from vkcity.sim.indoors.models import PEOPLE
from vkcity.sim.indoors.tracks import GONE, KEY_WIDTH, Track, TrackKey, turned_to
from vkcity.util.compiled import exact_kernel, helper, whole

SPEED = 1.2  # Metres a second.
TURNING, SETTLING = 0.3, 1.1  # Seconds.
STEEP = 0.3  # A steeper slope is a stair.
ON_STAIRS = 0.55  # The share of a full stride taken there. With more, feet sink through the treads.

Step = tuple[complex, float]  # A place in the world's plan, and the height there.


class Spot(NamedTuple):
    """Where someone stays a while, in the building's frame."""

    place: complex
    facing: complex
    approach: complex  # The free floor from which it is taken.
    room: int = 0
    sitting: float = 0.0
    reach: float = 0.0
    raised: float = 0.0


class Gait:
    def __init__(self, person: int, hidden: bool = False) -> None:
        self.id, self._hidden = person, GONE * hidden
        self._keys, self._last = array("d"), TrackKey(0, 0, 0, 0)

    def __len__(self) -> int:
        return len(self._keys) // KEY_WIDTH

    @property
    def keys(self) -> Floats:
        """A row of a `TrackKey`'s values for each key."""
        return np.array(self._keys).reshape(-1, KEY_WIDTH)

    @property
    def time(self) -> float:
        return self._last.time

    def start(self, step: Step, facing: complex, pose: Sequence[float] = (0, 0, 0, 0)) -> "Gait":
        place, height = step
        del self._keys[:]
        self._add(0, place.real, height, place.imag, cmath.phase(facing), *pose, 0, 0, self._hidden)
        return self

    def wait(self, until: float) -> None:
        last = self._last
        if until > last.time + 2 * TURNING and last.stride:
            self._add(last.time + TURNING, *last[1:6], 0, *last[7:])
        if until > self._last.time:
            self._add(until, *self._last[1:])

    def show(self, is_shown: bool) -> None:
        self._add(*self._last[:-1], GONE * (not is_shown))

    def settle(self, step: Step, facing: complex, sitting: float = 0.0, reach: float = 0.0) -> None:
        """Sit down, get up or turn round."""
        (place, height), last = step, self._last
        pose = turned_to(last.angle, facing), last.phase, 0, sitting, reach
        self._add(last.time + SETTLING, place.real, height, place.imag, *pose, 0, 0, last.hidden)

    def walk(self, steps: Sequence[Step] | Points, speed: float = SPEED) -> None:
        """An array of steps has a row for each: its place, and its height."""
        keys = np.zeros((2 * len(steps) + 1, KEY_WIDTH))
        keys[0] = self._last
        count = _walk(np.asarray(steps, complex).reshape(-1, 2), float(speed), keys)
        self._keys.frombytes(keys[1:count].tobytes())
        self._last = TrackKey._make(keys[count - 1].tolist())

    def hurry(self, steps: Sequence[Step], seconds: float) -> None:
        """Walk these steps at the speed that takes exactly this many seconds."""
        if seconds:
            way = [complex(self._last.x, self._last.z), *(place for place, _ in steps)]
            self.walk(steps, max(metres(way), 1e-3) / seconds)

    def _add(self, *key: float) -> None:
        self._last = TrackKey._make(key)
        self._keys.extend(key)


_turned_to = helper(turned_to)


@exact_kernel
def _walk(steps: Points, speed: float, keys: Floats) -> int:
    """After the first key, add one at each step, and one where the turn to it ends. Returns their count."""
    count = whole(1)
    for step in range(len(steps)):
        last = keys[count - 1]
        way, rise = steps[step, 0] - complex(last[1], last[3]), steps[step, 1].real - last[2]
        length = math.hypot(way.real, way.imag)
        if length <= 1e-6:
            continue
        angle, turned = _turned_to(last[4], way), TURNING * speed / length
        stride = ON_STAIRS if abs(rise) > STEEP * length else 1.0
        for end in range(int(turned >= 1), 2):
            share = 1.0 if end else turned
            key = keys[count]
            key[0], key[1] = last[0] + length * share / speed, last[1] + way.real * share
            key[2], key[3], key[4] = last[2] + rise * share, last[3] + way.imag * share, angle
            key[5], key[6], key[11] = last[5] + length * share / (STRIDE * stride), stride, last[11]
            count += 1
    return count


def metres(way: Sequence[complex]) -> float:
    return math.fsum(abs(b - a) for a, b in pairwise(way))


def person_tracks(gaits: Sequence[Gait]) -> list[Track]:
    """A track for each person, with the build and the clothes that follow from their id."""
    instances = figures(np.array([gait.id for gait in gaits], np.uint32))
    looks = zip(gaits, *(instances[name].tolist() for name in ("size", "mesh", "material")), strict=True)
    return [
        Track(gait.keys, size, gait.id, Label.PERSON, legs, appearance=(PEOPLE + mesh, top))
        for gait, size, mesh, (top, legs) in looks
    ]

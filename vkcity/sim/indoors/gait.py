"""Writes one person's keyframes: waiting, sitting down, getting up and walking, one after another."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vkcity.model.materials import Label
from vkcity.model.skeletons import STRIDE
from vkcity.sim.figures import figures
from vkcity.sim.indoors.models import PEOPLE
from vkcity.sim.indoors.tracks import GONE, Track, TrackKey, turned_to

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
        self.id, self.keys, self._hidden = person, list[TrackKey](), GONE * hidden

    @property
    def time(self) -> float:
        return self.keys[-1].time

    def start(self, step: Step, facing: complex, spot: Spot | None = None) -> "Gait":
        (place, height), (sitting, reach) = step, (spot.sitting, spot.reach) if spot else (0, 0)
        key = TrackKey(0, place.real, height, place.imag, cmath.phase(facing), sitting=sitting, reach=reach)
        self.keys = [key._replace(hidden=self._hidden)]
        return self

    def wait(self, until: float) -> None:
        if until > self.time + 2 * TURNING and self.keys[-1].stride:
            self._add(time=self.time + TURNING, stride=0)
        if until > self.time:
            self.keys.append(TrackKey(until, *self.keys[-1][1:]))

    def show(self, is_shown: bool) -> None:
        self._add(hidden=GONE * (not is_shown))

    def settle(self, step: Step, facing: complex, sitting: float = 0.0, reach: float = 0.0) -> None:
        """Sit down, get up or turn round."""
        (place, height), last = step, self.keys[-1]
        pose = turned_to(last.angle, facing), last.phase, 0, sitting, reach
        time = last.time + SETTLING
        self.keys.append(TrackKey(time, place.real, height, place.imag, *pose, 0, 0, last.hidden))

    def walk(self, steps: Sequence[Step], speed: float = SPEED) -> None:
        for place, height in steps:
            time, x, y, z, angle, phase, _, _, _, _, _, hidden = self.keys[-1]
            way = place - complex(x, z)
            if not (length := abs(way)) > 1e-6:
                continue
            angle, turned = turned_to(angle, way), TURNING * speed / length
            stride = ON_STAIRS if abs(height - y) > STEEP * length else 1
            for share in (turned, 1) if turned < 1 else (1,):
                at = x + way.real * share, y + (height - y) * share, z + way.imag * share
                due, cycle = time + length * share / speed, phase + length * share / (STRIDE * stride)
                self.keys.append(TrackKey(due, *at, angle, cycle, stride, 0, 0, 0, 0, hidden))

    def hurry(self, steps: Sequence[Step], seconds: float) -> None:
        """Walk these steps at the speed that takes exactly this many seconds."""
        if seconds:
            way = [complex(self.keys[-1].x, self.keys[-1].z), *(place for place, _ in steps)]
            self.walk(steps, max(metres(way), 1e-3) / seconds)

    def _add(self, **changes: float) -> None:
        self.keys.append(self.keys[-1]._replace(**changes))  # type: ignore[arg-type]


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

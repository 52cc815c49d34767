"""Journeys that repeat, so that any time is read without stepping. `agents/follow.comp` reads them."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.plane import Points
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

MOST_CYCLES = 1 << 31  # Time 0 is half way through them, so that nobody jumps there.
SHOWN = FULL = 255


def cycle_at(time: float) -> tuple[int, float]:
    """The signal cycle that a time falls in, and the seconds since it began."""
    cycle, since = divmod(time, SIGNAL_PERIOD)
    return (int(cycle) + MOST_CYCLES // 2) % MOST_CYCLES, since


def last_not_after(values: Floats, first: Indices, count: Indices, wanted: Floats) -> Indices:
    """In each ascending run of values, the last that is not above the one wanted; else the run's first."""
    first, count = first.astype(np.intp), count.astype(np.intp)
    while (count > 1).any():
        skipped = count // 2
        is_past = values[first + skipped] <= wanted
        first, count = first + skipped * is_past, np.where(is_past, count - skipped, np.maximum(skipped, 1))
    return first


class AgentPlaces(NamedTuple):
    positions: Floats  # N x 3: the middle of each one's underside.
    headings: Points
    grades: Floats  # Metres by which its front points up, for each metre ahead.
    is_shown: Mask  # Whether it is out of doors, and on the map.


class Timetable(NamedTuple):
    """A journey's keys are in a row. Its first is in the first cycle, and its last is a period after that."""

    keys: Records  # KEY
    followers: Records  # FOLLOWER

    def legs(self, time: float) -> tuple[Indices, Floats]:
        """The key that each follower passed last, and the seconds since."""
        (cycle, since), times, followers = cycle_at(time), self.keys["time"], self.followers
        first, cycles = followers["first_key"].astype(np.intp), followers["cycles"].astype(np.intp)
        own = (cycle + followers["ahead"].astype(np.intp)) % cycles * SIGNAL_PERIOD + since
        own += (own < times[first]) * cycles * SIGNAL_PERIOD
        leg = last_not_after(times, first, followers["keys"] - 1, own)
        return leg, own - times[leg]

    def places(self, time: float) -> AgentPlaces:
        leg, since = self.legs(time)
        key, following = self.keys.take(leg), self.keys.take(leg + 1)
        share = since / np.maximum(following["time"] - key["time"], np.finfo(np.float32).tiny)
        positions = key["position"] + (following["position"] - key["position"]) * share.clip(0, 1)[:, None]
        return AgentPlaces(positions, np.exp(1j * key["heading"]), np.zeros(len(key)), key["pose"][:, 3] > 0)

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box round each follower's journey."""
        firsts, journey = np.unique(self.followers["first_key"], return_inverse=True)
        positions = self.keys["position"].astype(np.float64)
        low, high = np.minimum.reduceat(positions, firsts), np.maximum.reduceat(positions, firsts)
        return low[journey], high[journey]

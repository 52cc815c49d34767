"""Looks through a planned cycle for cars that touch.

Smoothing moves a car off its booked times by more than the margins in a few places: where slow and fast turns
meet in a junction that is no plain crossroads. Wider margins everywhere would cost far more slots.
"""

import numpy as np

from vkcity.arrays import Indices, Mask
from vkcity.model.plane import from_pairs
from vkcity.sim.cars.conflicts import HEADROOM, near_pairs, touch
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.layouts import BEAT, BEATS

LOOKS = 5  # In each beat.
HALF_CAR = 2.62 + 1.04j  # Half the length and half the width of the largest, and a little more.
BEFORE, AFTER = 12.0, 4.0  # Metres from a doubtful leg to the rear axles of the cars that are looked at.


def touching(fleet: Fleet, is_doubtful: Mask) -> Indices:
    """A leg for one of each two cars that touch near the doubtful pieces. Each circuit must have a car."""
    legs, motions, is_doubtful = fleet.legs, fleet.motions, is_doubtful[fleet.legs["piece"]]
    if not is_doubtful.any():
        return np.zeros(0, np.intp)
    ends = np.cumsum(legs["span"], dtype=np.float64)
    begins = ends - legs["span"]
    ahead = np.minimum.accumulate(np.where(is_doubtful, begins, np.inf)[::-1])[::-1] - begins
    behind = begins - np.maximum.accumulate(np.where(is_doubtful, ends, -np.inf))
    ahead[legs["following"] <= np.arange(len(legs))] = 0  # A circuit may begin with one.
    leg, along = motions["leg"], motions["along"]
    own = np.flatnonzero(
        (along + motions["speed"] * BEAT + BEFORE > ahead[leg]) | (along + behind[leg] < AFTER)
    )

    cars = fleet.cars[np.searchsorted(fleet.cars["first_key"], own, side="right") - 1]
    beat = (own - cars["first_key"] - cars["ahead"]) % BEATS
    look, chosen = np.tile(np.arange(LOOKS), len(own)), motions.take(own.repeat(LOOKS))
    positions, headings, _, is_shown = fleet.places_after(chosen, look.astype(np.float64) * BEAT / LOOKS)
    middles = from_pairs(positions[:, ::2])
    # Each moment has a copy of the map to itself.
    one, other = near_pairs(middles + 1j * (beat.repeat(LOOKS) * LOOKS + look) * (np.ptp(middles.imag) + 99))
    meet = touch(middles[other] - middles[one], headings[one], headings[other], HALF_CAR)
    meet &= is_shown[one] & is_shown[other] & (np.abs(positions[one, 1] - positions[other, 1]) < HEADROOM)
    return np.unique(chosen["leg"][np.maximum(one, other)[meet]])

"""Looks through a planned cycle for cars that touch.

Smoothing moves a car off its booked times by more than the margins in a few places: where slow and fast turns
meet in a junction that is no plain crossroads. Wider margins everywhere would cost far more slots.
"""

import numpy as np

from vkcity.arrays import Indices, Mask
from vkcity.model.plane import from_pairs
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.cars.overlaps import overlapping
from vkcity.sim.layouts import BEAT, BEATS

MOMENTS = 5  # That are checked in each beat.
BEFORE, AFTER = 12.0, 4.0  # Metres from a doubtful leg to the rear axles of the cars that are checked.
APART = 100.0  # Metres between the copies of the map.


def touching(fleet: Fleet, is_doubtful: Mask) -> Indices:
    """A leg for one of each two cars that touch near the doubtful pieces. Each circuit must have a car."""
    if not len(own := _motions_near(fleet, is_doubtful[fleet.legs["piece"]])):
        return own
    cars = fleet.cars[np.searchsorted(fleet.cars["first_key"], own, side="right") - 1]
    beat = ((own - cars["first_key"] - cars["ahead"]) % BEATS).repeat(MOMENTS)
    moment, motions = np.tile(np.arange(MOMENTS), len(own)), fleet.motions.take(own.repeat(MOMENTS))
    positions, headings, _, is_shown = fleet.places_after(motions, moment.astype(float) * BEAT / MOMENTS)
    middles = from_pairs(positions[:, ::2])
    # Each moment of the cycle has a copy of the map to itself, so that one search serves all.
    middles += 1j * (beat * MOMENTS + moment) * (np.ptp(middles.imag) + APART)
    one, other = np.concatenate(list(overlapping(middles, headings, positions[:, 1])), axis=1)
    return np.unique(motions["leg"][np.maximum(one, other)[is_shown[one] & is_shown[other]]])


def _motions_near(fleet: Fleet, is_doubtful: Mask) -> Indices:
    """The motions in whose beats a car is on one of the doubtful legs, or near it."""
    legs, motions = fleet.legs, fleet.motions
    if not is_doubtful.any():
        return np.zeros(0, np.intp)
    ends = np.cumsum(legs["span"], dtype=np.float64)
    begins = ends - legs["span"]
    # The metres from the start of each leg on to the next doubtful one, and back to the last.
    ahead = np.minimum.accumulate(np.where(is_doubtful, begins, np.inf)[::-1])[::-1] - begins
    behind = begins - np.maximum.accumulate(np.where(is_doubtful, ends, -np.inf))
    ahead[legs["following"] <= np.arange(len(legs))] = 0  # A circuit's last leg leads to its first.
    leg, along = motions["leg"], motions["along"]
    is_coming = along + motions["speed"] * BEAT + BEFORE > ahead[leg]
    return np.flatnonzero(is_coming | (along + behind[leg] < AFTER))

"""When cars pass each junction: they book slots of the cycle there, first come first served."""

import numpy as np

from vkcity.arrays import Indices, Mask, Records
from vkcity.sim.cars import slots
from vkcity.sim.cars.network import NOTHING, ZONE, DrivingNetwork
from vkcity.sim.cars.passages import Passages
from vkcity.sim.cars.slots import SLOT, SLOTS

NOBODY = np.iinfo(np.intp).max


class Reservations:
    """Passages are given as their TURNs, one passage after another."""

    def __init__(self, network: DrivingNetwork, booked: Passages) -> None:
        self._rivals = network.rivals
        self._taken = np.zeros(max(network.rivals.max(), network.turns["claims"].max()) + 1, np.uint64)
        self._first_asking = np.full(len(self._taken), NOBODY)
        turns = network.turns.take(booked.turn)
        self._take(turns["claims"], slots.touched(*_intervals(turns, booked.departure)))

    def are_undisputed(self, turns: Records, passage: Indices) -> Mask:
        """For each passage, whether none before it claims what it needs. Such ones can be booked together."""
        asking, claims = self._first_asking, turns["claims"]
        np.minimum.at(asking, claims.ravel(), passage.repeat(claims.shape[1]))
        asking[NOTHING] = NOBODY
        needed = np.concatenate([claims[:, :ZONE].T, self._rivals[turns["zone"]].T])
        is_disputed = asking[needed].min(axis=0) < passage
        asking[claims] = NOBODY
        return np.bincount(passage, is_disputed) == 0

    def book(self, turns: Records, moments: Indices, counts: Indices) -> Indices:
        """Book passages of so many turns, which could begin at these moments, as soon as there is a gap.

        Returns the slots by which each is put off, or SLOTS for one that no gap fits.
        """
        claims, (begins, ends) = turns["claims"], _intervals(turns, moments)
        taken = self._taken[claims]
        taken[:, ZONE] = np.bitwise_or.reduce(self._taken[self._rivals[turns["zone"]].T])
        barred = np.bitwise_or.reduce(slots.clashes(taken, begins, ends).T)
        barred |= slots.earlier(turns["closed"], moments // SLOT)
        delays = slots.first_outside(np.bitwise_or.reduceat(barred, np.cumsum(counts) - counts))
        delay = delays.repeat(counts)[:, None]
        self._take(claims, slots.touched(begins + delay * SLOT, ends + delay * SLOT) * (delay < SLOTS))
        return delays

    def cancel(self, turns: Records, departures: Indices) -> None:
        """Their zones stay taken, since other cars may be in those at the same time."""
        booked = slots.touched(*_intervals(turns, departures))
        np.bitwise_and.at(self._taken, turns["claims"][:, :ZONE], ~booked[:, :ZONE])

    def _take(self, claims: Indices, booked: slots.Slots) -> None:
        np.bitwise_or.at(self._taken, claims.ravel(), booked.ravel())
        self._taken[NOTHING] = 0


def _intervals(turns: Records, departures: Indices) -> tuple[Indices, Indices]:
    return turns["begins"] + departures[:, None], turns["ends"] + departures[:, None]

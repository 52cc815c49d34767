"""When cars pass each junction: they book slots of the cycle there, first come first served."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Indices, Mask, Records
from vkcity.sim.cars import slots
from vkcity.sim.cars.network import NOTHING, ZONE, DrivingNetwork
from vkcity.sim.cars.occupancy import Occupancy
from vkcity.sim.cars.queues import Queues
from vkcity.sim.cars.slots import SLOT, SLOTS, SlotCounts

NOBODY = np.iinfo(np.intp).max


class Requests(NamedTuple):
    """Passages that drivers ask for, one after another."""

    turns: Records  # TURN
    ready: Indices  # The millisecond at which each turn could begin, if the car did not wait at its hold.
    counts: Indices  # The number of turns in each passage.

    def chosen(self, which: Mask) -> "Requests":
        own = np.flatnonzero(which.repeat(self.counts))
        return Requests(self.turns.take(own), self.ready[own], self.counts[which])

    @property
    def starts(self) -> tuple[Indices, Indices]:
        """The hold that each passage leaves, and when the car gets there."""
        first = np.cumsum(self.counts) - self.counts
        return self.turns["source"][first], self.ready[first]

    @property
    def ends(self) -> tuple[Indices, Indices]:
        """The hold that each leads to, and when the car could get there."""
        last = np.cumsum(self.counts) - 1
        return self.turns["target"][last], self.ready[last] + self.turns["time"][last]


class Reservations:
    """The slots in which each resource is taken, beginning with those of the cars that are booked already."""

    def __init__(self, network: DrivingNetwork, booked: Queues | None) -> None:
        self._rivals, self._occupancy = network.rivals, Occupancy(network)
        resources = np.arange(max(network.rivals.max(), network.turns["claims"].max()) + 1)
        self._claimed = SlotCounts(np.where(resources == NOTHING, 0, 1))
        self._first_asking = np.full(len(resources), NOBODY)
        if booked:
            turn, departure = booked.passages
            self._claim(network.turns.take(turn), departure, 1)
            self._occupancy.add_arrivals(booked.run, departure + booked.time, 1)
            self._occupancy.add_waits(booked.run, departure + booked.time, booked.wait // SLOT, 1)

    def are_undisputed(self, requests: Requests) -> Mask:
        """For each passage, whether none before it claims what it needs. Such ones can be booked together."""
        asking, claims = self._first_asking, requests.turns["claims"]
        passage = np.arange(len(requests.counts)).repeat(requests.counts)
        np.minimum.at(asking, claims.ravel(), passage.repeat(claims.shape[1]))
        asking[NOTHING] = NOBODY
        needed = np.concatenate([claims[:, :ZONE].T, self._rivals[requests.turns["zone"]].T])
        is_disputed = asking[needed].min(axis=0) < passage
        asking[claims] = NOBODY
        return np.bincount(passage, is_disputed) == 0

    def book(self, requests: Requests) -> Indices:
        """Book each passage in its first gap. Returns the slots that each waits, or SLOTS if none fits."""
        (turns, ready, counts), full = requests, self._claimed.full
        taken = full[turns["claims"]]
        taken[:, ZONE] = np.bitwise_or.reduce(full[self._rivals[turns["zone"]].T])
        barred = slots.clashes(taken, turns["begins"] + ready[:, None], turns["ends"] + ready[:, None])
        barred = np.bitwise_or.reduce(barred.T) | slots.earlier(turns["closed"], ready // SLOT)
        barred = np.bitwise_or.reduceat(barred, np.cumsum(counts) - counts)
        waits = slots.first_outside(barred | self._occupancy.barred(*requests.ends))
        waits[waits > self._occupancy.longest_waits(*requests.starts)] = SLOTS
        self._enter(requests.chosen(waits < SLOTS), waits[waits < SLOTS], 1)
        return waits

    def cancel(self, requests: Requests, waits: Indices) -> None:
        self._enter(requests, waits, -1)

    def _enter(self, requests: Requests, waits: Indices, change: int) -> None:
        self._claim(requests.turns, requests.ready + SLOT * waits.repeat(requests.counts), change)
        self._occupancy.add_waits(*requests.starts, waits, change)
        hold, arrival = requests.ends
        self._occupancy.add_arrivals(hold, arrival + SLOT * waits, change)

    def _claim(self, turns: Records, departures: Indices, change: int) -> None:
        first, last = ((turns[name] + departures[:, None]).ravel() // SLOT for name in ("begins", "ends"))
        self._claimed.add(turns["claims"].ravel(), first, last + 1, change)

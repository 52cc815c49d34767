"""How many cars are on each short run in each slot, so that no queue is booked that would not fit on it."""

import numpy as np

from vkcity.arrays import Indices
from vkcity.sim.cars import slots
from vkcity.sim.cars.network import LAG, DrivingNetwork
from vkcity.sim.cars.slots import SLOT, SlotCounts, Slots, milliseconds
from vkcity.sim.layouts import SPACING

LONGEST_QUEUE = 8  # Cars. A run with room for more is not counted.


class Occupancy:
    """A car takes a place from the run's entry until the queue behind it has moved up.

    Arrivals are the milliseconds at which cars would reach the hold, and waits are in slots. This is an
    estimate: `Queues.spare_room` has the last word.
    """

    def __init__(self, network: DrivingNetwork) -> None:
        runs = network.runs
        places = (runs["room"] // SPACING).astype(np.intp) + 1
        self._cars = SlotCounts(places * ((places <= LONGEST_QUEUE) & ~runs["is_outside"]))
        # The milliseconds for which a car that does not wait takes a place, before its arrival and after it.
        self._before, self._after = (
            runs["time"].copy(),
            LAG * places + milliseconds(SPACING / runs["slowest"]),
        )

    def barred(self, run: Indices, arrival: Indices) -> Slots:
        """The delays, in slots, with which each car would find its run full."""
        barred = self._cars.full[run]
        own = np.flatnonzero(barred)
        run, arrival = run[own], arrival[own]
        barred[own] = slots.clashes(barred[own], arrival - self._before[run], arrival + self._after[run])
        return barred

    def longest_waits(self, run: Indices, arrival: Indices) -> Indices:
        """How long each car can wait before its place is needed."""
        return slots.first_outside(~slots.earlier(self._cars.full[run], self._end(run, arrival)))

    def add_arrivals(self, run: Indices, arrival: Indices, change: int) -> None:
        self._cars.add(run, (arrival - self._before[run]) // SLOT, self._end(run, arrival), change)

    def add_waits(self, run: Indices, arrival: Indices, wait: Indices, change: int) -> None:
        end = self._end(run, arrival)
        self._cars.add(run, end, end + wait, change)

    def _end(self, run: Indices, arrival: Indices) -> Indices:
        """The first slot in which a car that does not wait has freed its place."""
        return (arrival + self._after[run]) // SLOT + 1

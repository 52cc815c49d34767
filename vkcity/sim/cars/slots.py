"""Sets of moments in the signal cycle, as words with a bit for each slot. Times are whole milliseconds."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Indices
from vkcity.model.polygons import spread
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

SLOTS = 64
CYCLE = round(1000 * SIGNAL_PERIOD)
SLOT = CYCLE // SLOTS
ONE, ALWAYS = np.uint64(1), ~np.uint64(0)

Slots = NDArray[np.uint64]


def milliseconds(seconds: ArrayLike) -> Indices:
    return np.ceil(np.multiply(seconds, 1000)).astype(np.intp)


def touched(begins: Indices, ends: Indices) -> Slots:
    """The slots that each interval reaches into."""
    first = begins // SLOT
    return earlier(ALWAYS >> (SLOTS - 1 - (ends // SLOT - first)).clip(0).astype(np.uint64), -first)


def clashes(taken: Slots, begins: Indices, ends: Indices) -> Slots:
    """The delays, in slots, with which each interval would reach into its taken slots."""
    first = begins // SLOT
    found, more, spanned = earlier(taken, first), ends // SLOT - first, 1
    while more.any():
        step = np.minimum(more, spanned)
        found |= earlier(found, step)
        more, spanned = more - step, 2 * spanned
    return found


def first_outside(slots: Slots) -> Indices:
    """The lowest slot that is not in each set, or SLOTS if there is none."""
    return np.bitwise_count(slots & ~(slots + ONE)).astype(np.intp)


def earlier(slots: Slots, count: Indices) -> Slots:
    """The same moments, counted from so many slots into the cycle."""
    shift = (count & SLOTS - 1).view(np.uint64)
    return slots >> shift | slots << SLOTS - shift


class SlotCounts:
    """How many cars use each of some resources in each slot, and when that is as many as it takes."""

    def __init__(self, capacities: Indices) -> None:
        """A resource with a capacity of 0 is not counted, and is never full."""
        self._capacities, self._cars = capacities.astype(np.int8), np.zeros((len(capacities), SLOTS), np.int8)
        self.full: Slots = np.zeros(len(capacities), np.uint64)

    def add(self, resource: Indices, first: Indices, end: Indices, change: int) -> None:
        """Add a car to each resource from a first slot up to an end. A change of -1 takes it away."""
        counted = np.flatnonzero((self._capacities[resource] > 0) & (end > first))
        resource, first = resource[counted], first[counted]
        own, number = spread(end[counted] - first)
        np.add.at(
            self._cars.ravel(), resource[own] * SLOTS + (first[own] + number & SLOTS - 1), np.int8(change)
        )
        is_full = self._cars.take(resource, axis=0) >= self._capacities[resource, None]
        self.full[resource] = np.packbits(is_full.ravel(), bitorder="little").view("<u8")

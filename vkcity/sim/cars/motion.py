"""From departures to motion: cars drive at the limit or stand in a queue, and that is then smoothed.

Every car's odometer is averaged over the same few seconds. That bounds their acceleration, and keeps apart
those that were apart.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.grouping import chains
from vkcity.model.polygons import spread, starts_of
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.cars.queues import Queues
from vkcity.sim.cars.slots import CYCLE
from vkcity.sim.layouts import (
    AXLE,
    BEAT,
    BEATS,
    FOLLOWER,
    IN_A_TUNNEL,
    IN_THE_OPEN,
    LEG,
    MOTION,
    OFF_THE_MAP,
    SMOOTHING,
)

BEAT_TIME = CYCLE // BEATS  # Milliseconds.


def make_fleet(queues: Queues) -> tuple[Fleet, Indices]:
    """With a car for each cycle that each circuit takes. Also returns the booked turn before each leg."""
    circuits = _CarCircuits(queues)
    distance, speed, acceleration = _smoothed(circuits.odometers(), circuits.cycles, circuits.laps)
    legs, begins = circuits.legs()
    counts, starts = BEATS * circuits.cycles, circuits.leg_starts
    # Odometers follow the middle of a car from its first hold, and legs count from the end of that run.
    rear = distance - (circuits.approach + AXLE).repeat(counts)
    origin, lap = begins[starts[:-1]].repeat(counts), circuits.laps.repeat(counts)
    outside = np.flatnonzero((rear < origin) | (rear >= origin + lap))
    rear[outside] -= np.copysign(lap[outside], rear[outside] - origin[outside])
    leg = np.interp(rear, begins, np.arange(len(begins))).astype(np.intp)
    leg = leg.clip(starts[:-1].repeat(counts), (starts[1:] - 1).repeat(counts))
    motions = np.zeros(len(leg), MOTION)
    motions["leg"], motions["along"] = leg, rear - begins[leg]
    motions["speed"], motions["acceleration"] = speed, acceleration

    circuit, number = spread(circuits.cycles)
    cars = np.zeros(len(circuit), FOLLOWER)
    cars["first_key"], cars["cycles"] = BEATS * starts_of(circuits.cycles)[circuit], circuits.cycles[circuit]
    cars["keys"] = BEATS * cars["cycles"]
    cars["ahead"] = (BEATS * number - circuits.first_beat[circuit]) % cars["keys"]
    return Fleet(queues.network.curves.pieces, legs, motions, cars), circuits.booked


class _CarCircuits:
    """All circuits, laid end to end in time and in distance. Each starts as its car leaves a hold."""

    def __init__(self, queues: Queues) -> None:
        self._queues, self._network = queues, network = queues, queues.network
        self._order, starts = order, _ = chains(queues.following)
        turns, runs = network.turns.take(queues.passages.turn[order]), network.runs
        turn, place = spread(counts := 1 + runs["pieces"][turns["target"]])
        first_piece = runs["first_piece"][turns["target"]]
        self._piece = np.where(place, first_piece[turn] + place - 1, turns["piece"][turn])
        self.booked = order[turn]
        self._ends = np.cumsum(counts)  # Of each turn's pieces, with those of the run beyond.
        self._distances = np.append(0, np.cumsum(network.covered[self._piece]))
        self._arrivals = np.cumsum(queues.time[order] + queues.wait[order]) - queues.wait[order]
        self.leg_starts = starts_of(counts)[starts]
        self.laps = np.diff(self._distances[self.leg_starts])
        self.cycles = np.add.reduceat((queues.time + queues.wait)[order], starts[:-1]) // CYCLE
        self.approach = runs["approach"][turns["source"][starts[:-1]]]
        self.first_beat = -(-queues.passages.departure[order[starts[:-1]]] // BEAT_TIME)
        self._delay = self.first_beat * BEAT_TIME - queues.passages.departure[order[starts[:-1]]]

    def odometers(self) -> Floats:
        """Each circuit's at every beat of its lap, before smoothing."""
        queues, waits, ends = self._queues, self._queues.wait[self._order], self._ends
        # First as if each car drove to the hold, and stood there.
        slowing, run = queues.slowing(), queues.run[self._order]
        stretches = slowing[run].repeat(np.diff(ends, prepend=0))
        stretches[np.append(0, ends[:-1])] = 0  # Junctions are passed as they were booked.
        times = self._network.times[self._piece] * (1 + stretches)
        standing = waits - (slowing * self._network.runs["time"])[run]
        times = np.append(0, np.cumsum(np.insert(times, ends, standing)))
        beats = np.arange(BEATS * self.cycles.sum()) * BEAT_TIME + self._delay.repeat(BEATS * self.cycles)
        found = np.interp(beats, times, np.insert(self._distances, ends, self._distances[ends]))

        # Then those that meet a queue are held back behind it.
        held = np.flatnonzero((queues.spare_room < self._network.runs["room"][queues.run])[self._order])
        after, leaving = self._order[held], (self._arrivals + waits)[held]
        entering = self._arrivals[held] - self._network.runs["time"][queues.run[after]]
        first, end = np.searchsorted(beats, [entering, leaving])
        own, number = spread(end - first)
        beat = first[own] + number
        queued = self._distances[ends[held]][own] - queues.metres_back(after[own], leaving[own] - beats[beat])
        found[beat] = np.minimum(found[beat], queued)
        return found

    def legs(self) -> tuple[Records, Floats]:
        """A LEG for each piece in turn, and the distance at which each begins."""
        network, legs = self._network, np.zeros(len(self._piece), LEG)
        length = network.curves.length[self._piece]
        places = np.where(network.curves.in_tunnel, IN_A_TUNNEL, IN_THE_OPEN)
        legs["place"] = np.where(network.is_shown, places, OFF_THE_MAP)[self._piece]
        legs["piece"], legs["span"] = self._piece, length
        legs["following"] = np.arange(len(legs)) + 1
        legs["following"][self.leg_starts[1:] - 1] = self.leg_starts[:-1]
        return legs, np.cumsum(length) - length


def _smoothed(odometers: Floats, cycles: Indices, laps: Floats) -> tuple[Floats, Floats, Floats]:
    """The distance and speed at each beat, and the acceleration until the next, of a quadratic spline."""
    rows, half, starts = odometers.reshape(-1, BEATS), SMOOTHING // 2, starts_of(cycles)
    first, last = starts[:-1], starts[1:] - 1
    before, after = np.roll(rows[:, -half:], 1, axis=0), np.roll(rows[:, : half + 1], -1, axis=0)
    before[first], after[last] = rows[last, -half:] - laps[:, None], rows[first, : half + 1] + laps[:, None]
    padded = np.hstack([before, rows, after])
    speed = (padded[:, SMOOTHING:] - padded[:, :-SMOOTHING]) / (SMOOTHING * BEAT)
    sums = sum(padded[:, shift : shift + BEATS] for shift in range(SMOOTHING))
    distance = sums / SMOOTHING + speed[:, :-1] * (BEAT / 2)
    return distance.ravel(), speed[:, :-1].ravel(), np.diff(speed).ravel() / BEAT

"""Booked passages. A passage is the turns from one hold to the next, between which no car can wait."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points
from vkcity.model.polygons import starts_of
from vkcity.sim.cars.network import DrivingNetwork

ROOM_TO_SWAP = 42.0  # Metres. On a shorter run, a car could not wait for the departure of another.
SPARING = 5.0  # Metres of detour in the search for a path to drop, to keep one metre of street in use.


class Passages(NamedTuple):
    """One after another, turn by turn. A car takes each in every cycle."""

    turn: Indices
    departure: Indices  # The moment of the cycle at which each turn is begun.

    def balanced(self, network: DrivingNetwork, unwanted: Indices | None = None) -> "Passages":
        """Without those of the unwanted turns, and a few more, so that as many leave each hold as come.

        They are dropped by the trip: one driver's passages from a hold with room for a queue to the next.
        """
        runs = network.runs
        source, target = (network.turns[end][self.turn] for end in ("source", "target"))
        is_first = (runs["holds"] & (runs["room"] >= ROOM_TO_SWAP))[source] | (source != np.roll(target, 1))
        is_first[:1] = True
        trip = np.cumsum(is_first) - 1
        kept = np.ones(np.count_nonzero(is_first), bool)
        if unwanted is not None:
            kept[trip[unwanted]] = False
        is_sole = np.bincount(target)[target] == 1
        losses = SPARING * np.bincount(trip, runs["room"][target] * is_sole).astype(float)
        _balance(source[is_first], target[np.roll(is_first, -1)], losses, kept, runs["end"])
        return Passages(self.turn[kept[trip]], self.departure[kept[trip]])


NO_PASSAGES = Passages(*np.zeros((2, 0), np.intp))


def _balance(source: Indices, target: Indices, losses: Floats, kept: Mask, places: Points) -> None:
    """Clears `kept` along a path from each vertex that too many edges leave to one that too few do.

    Each is found by a best-first search towards the nearest such vertex, which avoids edges with high losses.
    """
    count = len(places)
    surplus = np.bincount(source[kept], minlength=count) - np.bincount(target[kept], minlength=count)
    short, leaving = np.flatnonzero(surplus < 0), np.argsort(source, kind="stable").data
    starts = starts_of(np.bincount(source, minlength=count)).data
    # Memory views and lists are far quicker than arrays to read one item at a time.
    targets, loss_of, is_kept, at = target.data, losses.data, kept.data, places.tolist()
    for start in np.arange(count).repeat(surplus.clip(0)).tolist():
        goal = at[short[np.where(surplus[short] < 0, np.abs(places[short] - at[start]), np.inf).argmin()]]
        reached_by, frontier, vertex, lost = {start: -1}, list[tuple[float, int, float]](), start, 0.0
        while surplus[vertex] >= 0:
            for edge in leaving[starts[vertex] : starts[vertex + 1]]:
                if is_kept[edge] and (onward := targets[edge]) not in reached_by:
                    reached_by[onward], loss = edge, lost + loss_of[edge]
                    heappush(frontier, (abs(at[onward] - goal) + loss, onward, loss))
            _, vertex, lost = heappop(frontier)
        surplus[vertex] += 1
        while vertex != start:
            is_kept[reached_by[vertex]], vertex = False, int(source[reached_by[vertex]])

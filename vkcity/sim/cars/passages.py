"""Booked passages. A passage is the turns from one hold to the next, between which no car can wait."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Indices, Mask
from vkcity.model.plane import Points
from vkcity.model.polygons import starts_of
from vkcity.sim.cars.network import DrivingNetwork


class Passages(NamedTuple):
    """One after another, turn by turn. A car takes each in every cycle."""

    turn: Indices
    departure: Indices  # The moment of the cycle at which each turn is begun.

    def balanced(self, network: DrivingNetwork, unwanted: Indices | None = None) -> "Passages":
        """Without those of the unwanted turns, and a few more, so that as many leave each hold as come."""
        source, target = (network.turns[end][self.turn] for end in ("source", "target"))
        holds = network.runs["holds"]
        passage, source, target = np.cumsum(holds[source]) - 1, source[holds[source]], target[holds[target]]
        kept = np.ones(len(source), bool)
        if unwanted is not None:
            kept[passage[unwanted]] = False
        _balance(source, target, kept, network.runs["end"])
        return Passages(self.turn[kept[passage]], self.departure[kept[passage]])


NO_PASSAGES = Passages(*np.zeros((2, 0), np.intp))


def _balance(source: Indices, target: Indices, kept: Mask, places: Points) -> None:
    """Takes from `kept` a short path from each vertex that too many edges leave to one that too few do.

    Each is found by a best-first search towards the nearest such vertex.
    """
    surplus = np.bincount(source[kept], minlength=len(places)) - np.bincount(
        target[kept], minlength=len(places)
    )
    leaving, starts = (
        np.argsort(source, kind="stable").data,
        starts_of(np.bincount(source, minlength=len(places))).data,
    )
    targets, is_kept, spare, short, at = (
        target.data,
        kept.data,
        surplus.data,
        np.flatnonzero(surplus < 0),
        places.tolist(),
    )
    for start in np.arange(len(places)).repeat(surplus.clip(0)).tolist():
        goal = at[short[np.where(surplus[short] < 0, np.abs(places[short] - at[start]), np.inf).argmin()]]
        reached_by, frontier = {start: -1}, [(0.0, start)]
        while spare[vertex := heappop(frontier)[1]] >= 0:
            for edge in leaving[starts[vertex] : starts[vertex + 1]]:
                if is_kept[edge] and (onward := targets[edge]) not in reached_by:
                    reached_by[onward] = edge
                    heappush(frontier, (abs(at[onward] - goal), onward))
        spare[vertex] += 1
        while vertex != start:
            is_kept[reached_by[vertex]], vertex = False, int(source[reached_by[vertex]])

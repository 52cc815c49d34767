"""Which turn a driver takes: the cheapest, counting the turns that will follow it.

A run costs more the busier it is for its kind of road, and least while no car uses it. So traffic spreads
over all streets, and is thickest on the main roads. Costs further on are found by value iteration, a few
sweeps in each round. A cost of 1 is that of one more car a cycle on a byway.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.sim.cars.network import DrivingNetwork

FLOWS = np.array([1.0, 1.8, 4.0, 5.0, 14.0])  # By Road: the cars in a lane, for each one in a byway's.
SWEEPS = 2
DISCOUNT = 0.8  # The weight of the turn after next, to a roaming driver, if the next one's is 1.
SHORTEST_STREET = 30.0  # Metres of room. A run with less and no hold is part of a junction.

TURNING_COST = 0.5  # For each radian.
UNUSED_COST = -5.0  # For a street that no car uses yet.
REFUSAL_COST = 5.0  # For a turn, each time that it had no slot.
RETURNING_COST = 0.7  # For each turn on the way to a vacancy, and as much again if other cars go that way.
UNREACHABLE = 1e9


class Router:
    """It learns how busy each run is, and which turns have no slots left."""

    def __init__(self, network: DrivingNetwork, booked: Indices) -> None:
        runs, turns = network.runs, network.turns
        self._source, self._target = turns["source"].copy(), turns["target"].copy()
        self._tolls = TURNING_COST * turns["bend"]
        self._cost_of_a_car = ~runs["is_outside"] / FLOWS[runs["kind"]]
        self._cost_unused = UNUSED_COST * (runs["holds"] | (runs["room"] > SHORTEST_STREET))
        self._loads = np.bincount(self._target[booked], minlength=len(runs))  # Cars in each cycle.
        self._roaming_on, self._returning_on = np.zeros((2, len(runs)))  # The least cost from each run on.

    def roaming_costs(self) -> Floats:
        """What each turn costs a driver who is going nowhere in particular."""
        entering = self._loads * self._cost_of_a_car + (self._loads == 0) * self._cost_unused
        return self._swept(entering, DISCOUNT, self._roaming_on)

    def returning_costs(self, is_vacant: Mask) -> Floats:
        """What each turn costs on the way to the nearest vacant run."""
        entering = RETURNING_COST * (1 + (self._loads > 0)) + self._loads * self._cost_of_a_car / 2
        return self._swept(entering, ~is_vacant, self._returning_on)

    def note_taken(self, turns: Indices, change: int = 1) -> None:
        np.add.at(self._loads, self._target[turns], change)

    def note_refused(self, turns: Indices, shares: Floats) -> None:
        """Drivers gave these turns up again, and each has a share of the blame."""
        self.note_taken(turns, -1)
        np.add.at(self._tolls, turns, REFUSAL_COST * shares)

    def _swept(self, entering: Floats, weight: Mask | float, onward: Floats) -> Floats:
        """Each turn's toll, the cost of entering its target, and the weighted cost from there on.

        `onward` is updated in place, for the next round.
        """
        for _ in range(SWEEPS):
            costs = self._tolls + (entering + weight * onward).take(self._target)
            onward.fill(UNREACHABLE)
            np.minimum.at(onward, self._source, costs)
        return costs

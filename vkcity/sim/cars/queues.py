"""Who waits behind whom. No car overtakes, so a hold's departures go to its cars in the order that they come.

That joins the passages into closed circuits, each of which takes a whole number of cycles.
"""

from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.polygons import spread
from vkcity.sim.cars.network import LAG, DrivingNetwork
from vkcity.sim.cars.passages import Passages
from vkcity.sim.cars.slots import CYCLE
from vkcity.sim.layouts import SPACING

BORDER_SLACK = 1500  # Milliseconds by which a car may pass the border earlier or later than booked.
COASTING = 0.8  # The share of a run's shortest wait that its cars spend by driving slowly.
MOST_SLOWING = 1.2  # The most that this adds to the run's time, as a share of it.
CRAWLING_GAP = SPACING + 1.0  # The least metres between the middles of cars that drive slowly.


class Queues:
    """For balanced passages. `extra` says how many more cars than these need stand in each run's queue.

    Its arrays have an entry for each of their turns.
    """

    def __init__(self, network: DrivingNetwork, passages: Passages, extra: Indices | None = None) -> None:
        self.network, self.passages = network, passages
        turn, departure = passages
        source = network.turns["source"][turn]
        self.run = network.turns["target"][turn]  # The run that a car comes to,
        self.time = network.turns["time"][turn]  # and the milliseconds that it needs to its hold.

        # The turns that leave holds and those that come to them, by hold and then by time.
        holds, arrival = network.runs["holds"], (departure + self.time) % CYCLE
        exits, entries = np.flatnonzero(holds[source]), np.flatnonzero(holds[self.run])
        exits = exits[np.argsort(source[exits] * CYCLE + departure[exits], kind="stable")]
        entries = entries[np.argsort(self.run[entries] * CYCLE + arrival[entries], kind="stable")]
        run, every = source[exits], np.arange(len(exits))
        starts = np.flatnonzero(np.diff(run, prepend=-1))
        queue, rank = spread(counts := np.diff(starts, append=len(run)))
        first, count = starts[queue], counts[queue]

        # A hold's n-th arrival takes its (n + shift)-th departure, by the least shift that all can make.
        soonest = np.searchsorted(run * CYCLE + departure[exits], run * CYCLE + arrival[entries])
        shift = np.maximum.reduceat(soonest - every, starts)[queue] + (0 if extra is None else extra[run])
        cycles, taken = np.divmod(rank + shift, count)
        self.following = np.arange(len(turn)) + 1  # The turn that a car takes after each,
        self.wait = np.zeros(len(turn), np.intp)  # and the milliseconds that it loses before that.
        self.following[entries] = exits[first + taken]
        self.wait[entries] = departure[self.following[entries]] + cycles * CYCLE - arrival[entries]
        self._entries, self._starts, self._exit = entries, starts, np.zeros(len(turn), np.intp)
        self._exit[entries] = first + taken

        # A queue moves up by a car at each departure, and later by LAG for each place back (Newell 2002).
        # With that lag taken out of the times, one curve of cumulative departures serves all its cars.
        # The curves of all holds lie end to end, a cycle apart, so that one interpolation reads any of them.
        moving_up = network.turns["moving_up"][turn[exits]]
        lag = LAG * (moving_up > 0)
        self._leaves = departure[exits] - departure[exits[first]] - rank * lag
        self._origin, self._period, self._flow = queue * CYCLE, CYCLE - count * lag, count
        self._times = ((self._origin + self._leaves)[:, None] + moving_up[:, None] * (0, 1)).ravel()
        self._departed = (every[:, None] + (0, 1)).ravel()

    @property
    def cars(self) -> int:
        """How many are on the map at time 0, not counting any that are just coming or going."""
        network, (turn, departure) = self.network, self.passages
        piece, lasts = network.turns["piece"][turn], self.time + self.wait
        away = np.where(network.runs["is_outside"][self.run], lasts, network.times[piece])
        leaves, returns = departure - BORDER_SLACK, departure + away + BORDER_SLACK
        return int(
            lasts.sum() // CYCLE - (returns // CYCLE - leaves // CYCLE)[~network.is_shown[piece]].sum()
        )

    def slowing(self) -> Floats:
        """For each run, the share of its time that cars add by driving slowly, where all must wait anyway."""
        runs, entries, starts = self.network.runs, self._entries, self._starts
        run, arrival = self.run[entries[starts]], (self.passages.departure + self.time)[entries] % CYCLE
        gaps = np.diff(arrival, prepend=0)
        gaps[starts] = arrival[starts] + CYCLE - arrival[np.append(starts[1:], len(entries)) - 1]
        closest = np.minimum.reduceat(gaps, starts) / 1000 * runs["slowest"][run] / CRAWLING_GAP - 1
        waited = COASTING * np.minimum.reduceat(self.wait[entries], starts) / runs["time"][run].clip(1)
        found = np.zeros(len(runs))
        found[run] = np.minimum(closest, waited).clip(0, MOST_SLOWING)
        return found

    def metres_back(self, after: Indices, early: Indices) -> Floats:
        """For cars that came by the turns `after`, how far the queue keeps them from the hold, `early`
        milliseconds before they leave there."""
        own = self._exit[after]
        cycles, within = np.divmod(self._leaves[own] - early, self._period[own])
        gone = np.interp(self._origin[own] + within, self._times, self._departed)
        return SPACING * (own - gone - cycles * self._flow[own])

    @cached_property
    def spare_room(self) -> Floats:
        """For each turn, the metres that its car finds free behind the queue beyond. Below 0, none."""
        runs = self.network.runs
        after = np.flatnonzero((self.wait > 0) & ~runs["is_outside"][self.run])
        room = runs["room"][self.run]
        room[after] -= self.metres_back(after, runs["time"][self.run[after]] + self.wait[after])
        return room

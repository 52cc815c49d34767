"""Finds passages to book, by sending drivers through the town.

Each starts at a hold, its home, and so leaves a vacancy there: a departure that no car arrives for. It roams
from hold to hold, and at last fills the nearest vacancy. All advance together, by a turn in each round. On
reaching a hold a driver books the passage that led there, or goes back to try another if that has no slot.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Seeds
from vkcity.model.polygons import spread
from vkcity.sim.cars.homes import choose_homes
from vkcity.sim.cars.network import DrivingNetwork
from vkcity.sim.cars.passages import NO_PASSAGES, Passages
from vkcity.sim.cars.queues import Queues
from vkcity.sim.cars.reservations import Requests, Reservations
from vkcity.sim.cars.routing import Router
from vkcity.sim.cars.slots import CYCLE, SLOT, SLOTS
from vkcity.util.hashing import derive, scramble

TURNS = 40  # About how many a driver takes,
RETURNING = 0.18  # and the share of those that are on its way to a vacancy.
FEWEST_DRIVERS = 10  # Even in a small town,
FEWEST_CARS = 5  # if each has this many cars to find ways for.
ROAMING_ROUNDS, RETURNING_ROUNDS = 60, 80  # At most.
CONGESTED = 0.3  # Roaming ends early once so many requests are refused for each that is granted.
# Returning ends early if less than this share of the drivers finish in so many rounds. The ways of the rest
# are cut short.
FEWEST_FINISHING, PATIENCE = 0.12, 15
LONGEST_RETREAT = 4  # The most passages that a driver cancels after a refusal.

OPTIONS = 6  # The most turns that a driver weighs at once.
NOISE = 0.6  # The most that chance adds to the cost of each.
CIRCLING_COST = 1e5  # Of coming back to a run within one passage, such as for a second lap of a roundabout.
LONGEST_LAP = 24  # The turns that a driver remembers for that.


def add_passages(network: DrivingNetwork, booked: Queues | None, cars: float, seed: Seeds) -> Passages:
    """Those that are booked, and more that keep about so many more cars on the map, if there are slots."""
    usual = cars / (TURNS * network.cars_by_run().mean())
    count = int(max(usual, min(FEWEST_DRIVERS, cars / FEWEST_CARS))) + 1
    homes = choose_homes(network.runs, booked.run if booked else np.zeros(0, np.intp), count, seed)
    drivers = _Drivers(network, booked, homes, derive(seed, np.arange(len(homes))))
    for _ in range(ROAMING_ROUNDS):
        drivers.roam()
        if drivers.cars >= (1 - RETURNING) * cars or drivers.is_congested:
            break
    still_out: list[int] = []
    for _ in range(RETURNING_ROUNDS):
        still_out.append(drivers.go_back())
        finished = still_out[-PATIENCE - 1] - still_out[-1] if len(still_out) > PATIENCE else len(homes)
        if not still_out[-1] or finished < FEWEST_FINISHING * len(homes):
            break
    return drivers.passages().balanced(network)


class _Drivers:
    """Each is choosing the turns of a passage, asking to book them, or done."""

    def __init__(self, network: DrivingNetwork, booked: Queues | None, homes: Indices, ids: Seeds) -> None:
        self._network, self._ids = network, ids
        self._earlier = booked.passages if booked else NO_PASSAGES
        self._router, self._reservations = Router(network, self._earlier.turn), Reservations(network, booked)
        # By driver and step:
        shape = len(ids), ROAMING_ROUNDS + RETURNING_ROUNDS + 1
        self._run = np.zeros(shape, np.intp)  # the run that it leaves,
        self._turn = np.zeros(shape, np.intp)  # the turn that it takes,
        self._ready = np.zeros(shape, np.intp)  # when it could do so,
        self._wait = np.zeros(shape, np.intp)  # the slots that it waits, if that starts a passage,
        self._first = np.zeros(shape, np.intp)  # and the step with which its passage starts.
        # By driver: the steps that it has chosen, those that it has booked, the most that it has ever
        # booked, and how often it has been refused since then.
        self._chosen, self._booked, self._furthest, self._refusals = np.zeros((4, len(ids)), np.intp)
        self._choosing, self._asking = np.arange(len(ids)), np.zeros(0, np.intp)
        self._round = self._granted = self._refused = 0
        self.cars = 0.0  # That their passages keep on the map.

        self._run[:, 0], self._ready[:, 0] = homes, ids % CYCLE
        self._vacancies = np.bincount(homes, minlength=len(network.runs))
        self._salts = derive(np.arange(shape[1])[:, None], np.arange(OPTIONS))

    @property
    def is_congested(self) -> bool:
        return self._refused > CONGESTED * self._granted + len(self._ids)

    def roam(self) -> None:
        self._advance(self._router.roaming_costs())

    def go_back(self) -> int:
        """Those who are at vacancies fill them, and the rest drive on. Returns how many those are."""
        own = self._choosing
        run = self._run[own, self._chosen[own]]
        found = np.flatnonzero(self._vacancies[run])
        hold, first = np.unique(run[found], return_index=True)
        self._vacancies[hold] -= 1
        self._choosing = np.delete(own, found[first])
        if still_out := len(self._choosing) + len(self._asking):
            self._advance(self._router.returning_costs(self._vacancies > 0))
        return still_out

    def passages(self) -> Passages:
        """The earlier ones, and then those of each driver."""
        driver, step = spread(self._booked)
        departure = (self._ready[driver, step] + SLOT * self._wait[driver, self._first[driver, step]]) % CYCLE
        turn = np.append(self._earlier.turn, self._turn[driver, step])
        return Passages(turn, np.append(self._earlier.departure, departure))

    def _advance(self, costs: Floats) -> None:
        """Those who are choosing take a turn, and those who reach a hold ask to book."""
        own, turns = self._choosing, self._network.turns
        step, turn = self._chosen[own], self._cheapest(own, costs)
        target = turns["target"][turn]
        self._turn[own, step], self._run[own, step + 1] = turn, target
        self._first[own, step] = self._booked[own]
        self._ready[own, step + 1] = self._ready[own, step] + turns["time"][turn]
        self._chosen[own] += 1
        self._router.note_taken(turn)
        holds = self._network.runs["holds"][target]
        self._choosing, self._asking = own[~holds], np.append(self._asking, own[holds])
        self._round += 1
        if len(self._asking):
            self._book()

    def _cheapest(self, own: Indices, costs: Floats) -> Indices:
        """The best of OPTIONS turns for each driver. Some come twice if its run has fewer."""
        runs, step, first = self._network.runs, self._chosen[own], self._booked[own]
        rolls, run = scramble(self._ids[own, None] ^ self._salts[self._round]), self._run[own, step, None]
        options = runs["first_turn"][run] + (rolls[:, :1] + np.arange(OPTIONS)) % runs["turns"][run]
        costs = costs[options] + rolls * (NOISE / 2**32)
        if len(within := np.flatnonzero(step > first)):
            recent = np.maximum(step[within, None] - np.arange(LONGEST_LAP), first[within, None] + 1)
            passed = self._run[own[within, None], recent]
            target = self._network.turns["target"][options[within]]
            costs[within] += CIRCLING_COST * (target[..., None] == passed[:, None]).any(axis=2)
        return options[np.arange(len(own)), costs.argmin(axis=1)]

    def _book(self) -> None:
        """Those who are asking get an answer, unless one before them asks for the same in this round."""
        requests = self._requests(*self._unbooked(self._asking))
        is_served = self._reservations.are_undisputed(requests)
        own, self._asking = self._asking[is_served], self._asking[~is_served]
        waits = self._reservations.book(requests.chosen(is_served))
        self._grant(own[waits < SLOTS], waits[waits < SLOTS])
        if len(refused := own[waits == SLOTS]):
            self._refuse(refused)
        self._choosing = np.append(self._choosing, own)

    def _grant(self, own: Indices, waits: Indices) -> None:
        self._wait[own, self._booked[own]] = waits
        self._ready[own, self._chosen[own]] += SLOT * waits
        self.cars += self._cars_on(*self._unbooked(own))
        self._booked[own] = self._chosen[own]
        self._refusals[own] *= self._booked[own] <= self._furthest[own]
        self._furthest[own] = np.maximum(self._furthest[own], self._booked[own])
        self._granted += len(own)

    def _refuse(self, own: Indices) -> None:
        """These drivers cancel a passage for each refusal since they last got further, and choose again."""
        self._give_up(own)
        self._refused += len(own)
        self._refusals[own] += 1
        depth = np.minimum(self._refusals[own], LONGEST_RETREAT)
        for level in range(depth.max()):
            back = own[depth > level]
            self._booked[back] = self._first[back, np.maximum(self._booked[back] - 1, 0)]
        if len(own := own[self._booked[own] < self._chosen[own]]):
            driver, step = self._unbooked(own)
            waits = self._wait[driver, step][self._first[driver, step] == step]
            self._reservations.cancel(self._requests(driver, step), waits)
            self.cars -= self._cars_on(driver, step)
            self._give_up(own)

    def _give_up(self, own: Indices) -> None:
        """These drivers forget the turns that they have not booked, and all learn to avoid those."""
        driver, step = self._unbooked(own)
        self._router.note_refused(self._turn[driver, step], 1 / (self._chosen - self._booked)[driver])
        self._chosen[own] = self._booked[own]

    def _unbooked(self, own: Indices) -> tuple[Indices, Indices]:
        """The driver and step of each turn that these have chosen and not booked."""
        owner, number = spread(self._chosen[own] - self._booked[own])
        return own[owner], self._booked[own][owner] + number

    def _requests(self, driver: Indices, step: Indices) -> Requests:
        counts = np.diff(np.flatnonzero(self._first[driver, step] == step), append=len(step))
        return Requests(self._network.turns.take(self._turn[driver, step]), self._ready[driver, step], counts)

    def _cars_on(self, driver: Indices, step: Indices) -> float:
        """How many cars these steps keep on the map, if each is taken in every cycle."""
        is_shown = self._network.is_shown[self._network.turns["piece"][self._turn[driver, step]]]
        return float((self._ready[driver, step + 1] - self._ready[driver, step])[is_shown].sum() / CYCLE)

"""Finds passages to book. Drivers roam from hold to hold, and then each fills the vacancy that one left.

All advance together, by a turn in each round. At a hold a driver books the passage that it has just chosen,
or goes back to try another if that has no slot.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Seeds
from vkcity.model.polygons import spread
from vkcity.sim.cars.network import DrivingNetwork
from vkcity.sim.cars.passages import Passages
from vkcity.sim.cars.reservations import Reservations
from vkcity.sim.cars.routing import OPTIONS, WHIM, Router
from vkcity.sim.cars.slots import ALWAYS, CYCLE, SLOT, SLOTS
from vkcity.util.hashing import choose, derive, scramble, uniform
from vkcity.world.roads.sections import Road

TURNS = 48  # About how many a driver takes,
RETURNING = 0.1  # and the least share of those that are on its way back.
FEWEST_DRIVERS, FEWEST_CARS = 10, 5  # A small town has so many, if each has so many cars to find ways for.
MOST_ROUNDS = 120  # Of roaming, and again of returning.
ROUNDS_A_GOAL = 16
CONGESTED = 0.15  # Roaming ends early once so many requests are refused for each that is granted.
STRAGGLERS = 0.2  # The share of drivers who are not waited for long. Their ways are cut short.
TRIES = 3  # After so many refusals in a row, a driver gives up the passage that brought it there.
HOMES = np.array([0.5, 2.0, 0.02, 0.02, 0.02])  # How likely a driver is to start on each kind of Road.
AT_LIGHTS = 3.0  # How much likelier at a light, where it is less odd for the one who takes its place to wait.
ON_MOTORWAYS = 8.0  # How likely to start off the map, for each run of a motorway.
THROUGH_SHARE = 0.5  # Of the drivers who start in town. They go far, by main roads.
ROAMING = 400.0, 1000.0  # From home, along each axis: for other drivers, and for those.
ROAMING_SHARE = 0.8  # Of the streets' spread. Goals beyond a small town would jam the roads at its rim.
CIRCLING = 1e5  # Metres of detour to avoid a second lap of a roundabout.


def add_passages(network: DrivingNetwork, booked: Passages, cars: float, seed: Seeds) -> Passages:
    """With more that keep about so many more cars on the map, if the junctions have room."""
    usual = cars / (TURNS * network.cars_by_run().mean())
    ids = derive(seed, np.arange(int(max(usual, min(FEWEST_DRIVERS, cars / FEWEST_CARS))) + 1))
    drivers = _Drivers(network, booked, ids)
    for _ in range(MOST_ROUNDS):
        drivers.roam()
        if drivers.cars >= (1 - RETURNING) * cars or drivers.is_congested:
            break
    for number in range(MOST_ROUNDS):
        if drivers.go_back() <= STRAGGLERS * len(ids) * (number >= MOST_ROUNDS // 4):
            break
    return Passages(*map(np.concatenate, zip(booked, drivers.passages(), strict=True))).balanced(network)


def _appeal(network: DrivingNetwork) -> Floats:
    """How likely a driver is to start at each run. Those of motorways and of borders start off the map."""
    runs = network.runs
    is_driven = runs["turns"] > 0
    appeal = HOMES[runs["kind"]] * np.where(runs["red"], AT_LIGHTS, 1) * runs["holds"] * is_driven
    motorways = np.count_nonzero(is_driven & (runs["kind"] == Road.MOTORWAY))
    appeal[runs["is_outside"]] = runs["turns"][-1] + ON_MOTORWAYS * motorways
    return appeal * is_driven


class _Drivers:
    """Each is choosing the turns of a passage, asking to book them, or done."""

    def __init__(self, network: DrivingNetwork, booked: Passages, ids: Seeds) -> None:
        self._turns, self._holds, runs = network.turns, network.runs["holds"].copy(), network.runs
        self._router, self._reservations = Router(network, booked.turn), Reservations(network, booked)
        self._ids, self._round, self._is_shown = ids, 0, network.is_shown[network.turns["piece"]]
        # By driver and step: the run that it leaves, the turn that it takes, when it is ready to and when it
        # does, and the step with which that passage starts.
        history = np.zeros((5, len(ids), 2 * MOST_ROUNDS + 1), np.intp)
        self._run, self._turn, self._ready, self._departure, self._first = history
        self._steps, self._booked, self._refusals = np.zeros((3, len(ids)), np.intp)
        self._choosing, self._asking, self.cars = np.arange(len(ids)), np.zeros(0, np.intp), 0.0
        start = self._run[:, 0] = choose(ids, "home", np.arange(len(runs)), _appeal(network))
        self._ready[:, 0], self._vacancies = ids % CYCLE, np.bincount(start, minlength=len(runs))
        self._is_passing, self._home = runs["is_outside"][start], runs["end"][start]
        self._is_through = self._is_passing | (uniform(ids, "through") < THROUGH_SHARE)
        if self._is_passing.any():
            exits = runs["end"][self._turns["source"][runs["is_outside"][self._turns["target"]]]]
            self._home[self._is_passing] = choose(ids[self._is_passing], "exit", exits)
        farthest = ROAMING_SHARE * np.std(runs["end"][runs["turns"] > 0])
        self._roaming = np.minimum(np.take(ROAMING, self._is_through), farthest) * ~self._is_passing
        self._salts, self._goal = derive(np.arange(history.shape[2])[:, None], np.arange(OPTIONS)), self._home
        self._granted = self._refused = 0

    @property
    def is_congested(self) -> bool:
        return self._refused > CONGESTED * self._granted + len(self._ids) + TRIES

    def roam(self) -> None:
        if self._round % ROUNDS_A_GOAL == 0:
            x, z = uniform(derive(self._round, [[0], [1]], self._ids), "goal", -1, 1)
            self._goal = self._home + (x + 1j * z) * self._roaming
        own, (run, options) = self._choosing, self._options()
        self._advance(options, self._router.towards(self._goal[own], run, options, self._is_through[own]))

    def go_back(self) -> int:
        """Each stops at a hold that one started from and none has filled. Returns how many were still out."""
        own = self._choosing
        run = self._run[own, self._steps[own]]
        found = np.flatnonzero(self._vacancies[run])
        hold, first = np.unique(run[found], return_index=True)
        self._vacancies[hold] -= 1
        self._choosing = np.delete(own, found[first])
        if out := len(self._choosing) + len(self._asking):
            options = self._options()[1]
            self._advance(options, self._router.towards_vacancy(self._vacancies > 0, options))
        return out

    def passages(self) -> Passages:
        booked = np.arange(self._turn.shape[1]) < self._booked[:, None]
        return Passages(self._turn[booked], self._departure[booked] % CYCLE)

    def _options(self) -> tuple[Indices, Indices]:
        """The run of each driver who is not waiting for a booking, and some turns from it."""
        own, self._round = self._choosing, self._round + 1
        self._rolls = scramble(self._ids[own, None] ^ self._salts[self._round])
        run = self._run[own, self._steps[own]]
        return run, self._router.options(run, self._rolls[:, 0].astype(np.intp))

    def _advance(self, options: Indices, costs: Floats) -> None:
        """Those who are choosing take their cheapest options, and those who reach a hold ask to book."""
        own, target = self._choosing, self._router.target
        step, first = self._steps[own], self._booked[own]
        costs += self._rolls * (WHIM / 2**32)
        if len(within := np.flatnonzero(step > first)):
            joined = self._run[own[within], first[within] + 1, None]
            costs[within] += CIRCLING * (target[options[within]] == joined)
        turn = options[np.arange(len(own)), costs.argmin(axis=1)]
        self._turn[own, step], self._first[own, step], self._run[own, step + 1] = turn, first, target[turn]
        self._ready[own, step + 1] = self._ready[own, step] + self._turns["time"][turn]
        self._steps[own] += 1
        holds = self._holds[target[turn]]
        self._choosing, self._asking = own[~holds], np.append(self._asking, own[holds])
        if len(self._asking):
            self._book()

    def _book(self) -> None:
        """A driver waits for a later round if one before it asks for the same."""
        own = self._asking
        owner, number = spread(counts := self._steps[own] - self._booked[own])
        driver, step = own[owner], self._booked[own][owner] + number
        turns = self._turns.take(turn := self._turn[driver, step])
        is_served = self._reservations.are_undisputed(turns, owner)
        now = np.flatnonzero(is_served[owner])
        self._asking, own, counts = own[~is_served], own[is_served], counts[is_served]
        driver, step, turn, turns = driver[now], step[now], turn[now], turns.take(now)
        ready, target = self._ready[driver, step], turns["target"]
        turns["closed"][self._router.is_full(target) & (self._vacancies[target] == 0)] = ALWAYS
        delays = self._reservations.book(turns, ready, counts)
        self._departure[driver, step] = ready + SLOT * delays.repeat(counts)
        is_booked = delays < SLOTS
        booked, moved = is_booked.repeat(counts), own[is_booked]
        self._booked[moved] = self._steps[moved]
        self._ready[moved, self._steps[moved]] += SLOT * delays[is_booked]
        self._count(driver[booked], step[booked], 1)
        self._refusals[own] = (self._refusals[own] + 1) * ~is_booked
        self._granted, self._refused = self._granted + len(moved), self._refused + len(own) - len(moved)
        if not is_booked.all():
            self._router.note_refused(turn[~booked], counts.repeat(counts)[~booked] ** -2.0)
            if len(stuck := own[~is_booked & (self._refusals[own] % TRIES == 0) & (self._booked[own] > 0)]):
                self._retreat(stuck)
        self._steps[own] = self._booked[own]
        self._choosing = np.append(self._choosing, own)

    def _retreat(self, own: Indices) -> None:
        """These drivers cancel their last passages."""
        first = self._first[own, self._booked[own] - 1]
        owner, number = spread(self._booked[own] - first)
        driver, step = own[owner], first[owner] + number
        self._reservations.cancel(self._turns.take(self._turn[driver, step]), self._departure[driver, step])
        self._count(driver, step, -1)
        self._router.note_trap(self._run[own, self._booked[own]])
        self._booked[own] = first

    def _count(self, driver: Indices, step: Indices, change: int) -> None:
        """Add these steps to the cars on the map and to the loads of their runs, or take them away."""
        turn, lasts = self._turn[driver, step], self._ready[driver, step + 1] - self._ready[driver, step]
        self.cars += change * lasts[self._is_shown[turn]].sum() / CYCLE
        self._router.note_booked(turn, change)

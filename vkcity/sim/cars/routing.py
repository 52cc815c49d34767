"""Which turn a driver takes: the one that leads nearest to its goal, for its toll and its traffic."""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points
from vkcity.sim.cars.network import DrivingNetwork
from vkcity.sim.layouts import SPACING
from vkcity.world.roads.sections import Road

OPTIONS = 6  # The most turns that a driver weighs at once.
BUSIEST = np.array([6, 6, 6, 8, 12])  # By Road: the cars that a run takes in a cycle, if it has the room.
UNLIT_TURNOVER = 3  # Where there is no light, so many cars a cycle can wait in the same place.
SWEEPS = 2  # Turns by which the way to a vacancy is traced back in each round.
# The rest are metres of detour. These are to avoid each kind of Road, on a local trip and on a long one.
TOLLS = np.array([(30, 220), (0, 200), (40, 30), (-60, -150), (200, -100)], float)
TURNING_TOLL = 100.0  # To avoid each radian of turning,
CROWDING, FULL = 450.0, 2000.0  # a run that is nearly as busy as it can be, and one that is,
REFUSAL = 2000.0  # or a passage, for each time that it had no slot.
NOVELTY, BORDER_NOVELTY = 150.0, 500.0  # To use a run that nobody does yet, or such a one at the border.
WHIM = 90.0  # At most, for no reason.
TURN_LENGTH, UNREACHABLE = 200.0, 1e12  # What each turn costs on the way to a vacancy, and having none.


class Router:
    """It learns which runs are busy, and which turns are full."""

    def __init__(self, network: DrivingNetwork, booked: Indices) -> None:
        runs, turns, is_outside = network.runs, network.turns, network.runs["is_outside"]
        self._source, self.target = source, target = turns["source"].copy(), turns["target"].copy()
        self._first_turn, self._choices = runs["first_turn"].copy(), runs["turns"].copy()
        self._toll, self._road_tolls = TURNING_TOLL * turns["bend"], TOLLS[runs["kind"]]
        self._is_motorway = runs["kind"] == Road.MOTORWAY
        self._leads_to = runs["end"][np.where(is_outside[target], source, target)]
        places = (runs["room"] // SPACING + 1) * np.where(runs["red"], 1, UNLIT_TURNOVER)
        self._most = np.where(runs["holds"], np.minimum(places, BUSIEST[runs["kind"]]), BUSIEST.max())
        self._loads, self._to_vacancy = np.zeros((2, len(runs)))
        self._crowding, self._most[is_outside] = np.full(len(runs), -NOVELTY), np.inf
        for borders in (source[is_outside[target]], target[is_outside[source]]):
            self._crowding[borders] = -BORDER_NOVELTY
        self.note_booked(booked)

    def options(self, run: Indices, rolls: Indices) -> Indices:
        """N x OPTIONS turns from each run. Some come twice if it has fewer. The rolls choose among more."""
        return self._first_turn[run, None] + (rolls[:, None] + np.arange(OPTIONS)) % self._choices[run, None]

    def towards(self, goal: Points, run: Indices, options: Indices, is_through: Mask) -> Floats:
        """What each option costs a driver with a goal. Through traffic heeds none on a motorway."""
        beyond, distances = self.target[options], np.abs(self._leads_to[options] - goal[:, None])
        distances[is_through & self._is_motorway[run]] = 0
        tolls = self._toll[options] + self._road_tolls[beyond, is_through[:, None].view(np.uint8)]
        return distances + tolls + self._crowding[beyond]

    def towards_vacancy(self, is_vacant: Mask, options: Indices) -> Floats:
        """What each option costs on the way to the nearest vacant run, by value iteration over the rounds."""
        entering = TURN_LENGTH + np.maximum(self._crowding, 0)
        for _ in range(SWEEPS):
            costs = self._toll + (entering + self._to_vacancy * ~is_vacant).take(self.target)
            self._to_vacancy.fill(UNREACHABLE)
            np.minimum.at(self._to_vacancy, self._source, costs)
        return costs[options]

    def is_full(self, runs: Indices) -> Mask:
        return self._loads[runs] >= self._most[runs]

    def note_booked(self, turns: Indices, change: int = 1) -> None:
        np.add.at(self._loads, run := self.target[turns], float(change))
        self._update(run)

    def note_trap(self, runs: Indices) -> None:
        """These take no more cars, since one more found no way on."""
        self._most[runs] = self._loads[runs].clip(0.5)
        self._update(runs)

    def note_refused(self, turns: Indices, shares: Floats) -> None:
        np.add.at(self._toll, turns, REFUSAL * shares)

    def _update(self, runs: Indices) -> None:
        share = self._loads[runs] / self._most[runs]
        self._crowding[runs] = CROWDING * share**4 + FULL * (share >= 1)

"""A building's timetable, which repeats in rounds. The user's presses change the round that they fall in."""

import math
from dataclasses import dataclass

from vkcity.sim.indoors.lifts import Lift, LiftRun
from vkcity.sim.indoors.routine import PERIOD
from vkcity.util.hashing import uniform
from vkcity.world.interiors.plan import BuildingPlan

BEGUN = (0.2, 0.6)  # The share of a round that has passed at time 0.


@dataclass(frozen=True, eq=False)
class Round:
    start: float
    laps: int  # PERIODs. Presses can keep the lifts busy for more than one; riders still go just once.
    runs: list[LiftRun]

    @property
    def period(self) -> float:
        return self.laps * PERIOD


class IndoorTimetable:
    def __init__(self, plan: BuildingPlan, lifts: list[Lift], hour: float, has_people: bool) -> None:
        runs = [lift.run(hour) if has_people else LiftRun(lift, []) for lift in lifts]
        self._riders = {run.lift: run.service.riders for run in runs}
        start = -round(PERIOD * float(uniform(plan.id, "round", *BEGUN)))
        self.usual = Round(start, 1, runs)
        self._changed: list[Round] = []
        self._presses = 0

    def at(self, time: float) -> Round:
        if self._presses != (count := sum(len(lift.presses) for lift in self._riders)):
            self._presses, self._changed = count, []
            for pressed in sorted(call.time for lift in self._riders for call in lift.presses):
                if not self._changed or pressed >= self._changed[-1].start + self._changed[-1].period:
                    self._changed.append(self._with_presses(pressed))
        return next((own for own in self._changed if 0 <= time - own.start < own.period), self.usual)

    def _with_presses(self, first: float) -> Round:
        """The round that holds a press. It lasts until a period ends with every lift at rest."""
        start = self.usual.start + (first - self.usual.start) // PERIOD * PERIOD
        laps, needed = 0, 1
        while laps < needed:
            laps, runs = needed, []
            for lift, riders in self._riders.items():
                presses = [call._replace(time=call.time - start) for call in lift.presses]
                presses = [call for call in presses if 0 <= call.time < laps * PERIOD]
                runs.append(LiftRun(lift, riders, presses))
            needed = math.ceil(max(run.service.end for run in runs) / PERIOD)
        return Round(start, laps, runs)

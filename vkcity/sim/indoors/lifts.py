"""A building's lifts: where they are, who rides them, and what they do in each round of the timetable."""

import bisect
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.sim.indoors.dispatch import ACCELERATION, LONGEST_WALK, SLIDE, Call, Rider, Service, ramp_time
from vkcity.sim.indoors.routine import PERIOD, dice, person_id, shares
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Use
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.openness import is_lift
from vkcity.world.interiors.plan import BuildingPlan

SPEEDS, SECONDS_TO_TOP = (1.5, 6.0), 25.0
PARTIES, PARTY_GAP = 3, 3.0  # Of two riders each, and the seconds between those two.
FIRST_CALLS = 170.0  # Seconds over which the calls out are spread.
STAYS = (170.0, 50.0)  # The least seconds until the call back, and their spread.
BETWEEN_OFFICES = 0.3  # The share of an office's riders who go to another floor and not to the street.
RAMP_STEPS = 6
CAR_HALF_WIDTH, CAR_FRONT, CAR_BACK, CAR_HEIGHT = 0.93, 0.16, 2.08, 2.25  # Depths are from the wall's middle.


class Shaft(NamedTuple):
    """In the building's frame. A place by a lift is `aside + 1j * out`, from the middle of its doorway."""

    door: complex
    out: complex

    def point(self, place: complex) -> complex:
        return self.door + place * self.out / 1j


class LiftState(NamedTuple):
    height: float  # The world's y of the car's floor.
    floor: int  # On its displays.
    doors: float  # From 0, shut, to 1.
    called: list[int]  # The floors whose call buttons are lit,
    chosen: list[int]  # and those that are lit in the car.


class Lift:
    def __init__(self, plan: BuildingPlan, shaft: Shaft, floors: range, number: int) -> None:
        self.plan, self.shaft, self.floors = plan, shaft, floors
        self.id = int(derive(plan.id, "lift", number)) or 1
        self.speed = float(np.clip(len(floors) * plan.floor_height / SECONDS_TO_TOP, *SPEEDS))
        self.presses: list[Call] = []  # The user's, in order, at the world's times.

    def button(self, floor: int, inside: bool) -> int:
        """The id in `Frame.instance` of a floor's button: in the car, or on its landing."""
        if floor not in self.floors:
            raise InputError(f"This lift serves floors {self.floors[0]} to {self.floors[-1]}, not {floor!r}.")
        return self.buttons[bool(inside)][self.floors.index(floor)]

    @cached_property
    def buttons(self) -> list[list[int]]:
        return np.maximum(derive(self.id, "button", [[0], [1]], np.array(self.floors)), 1).tolist()

    def point(self, aside: float, out: float, height: float = 0.0) -> Floats:
        """The world point `aside` and `out` metres from mid-doorway. The car is at negative `out`."""
        place = self.shaft.point(complex(aside, out))
        return np.insert(self.plan.frame.to_world((place.real, place.imag)), 1, height)

    def holds(self, point: Floats) -> bool:
        """Whether a point is over or under the car."""
        place = (complex(*self.plan.frame.to_local(point[::2])) - self.shaft.door) * 1j / self.shaft.out
        return abs(place.real) < CAR_HALF_WIDTH and 0 < -place.imag < CAR_BACK

    def run(self, hour: float) -> "LiftRun":
        """Its round with the riders of an hour, less those that it cannot bring back in a PERIOD."""
        found, travelling = [], shares(self.plan.use, hour)[1]
        rolls = dice(self.id, "riders", shape=(PARTIES, 7))
        for party, (goes, home, other, kind, visits, time, stay) in enumerate(rolls):
            first, second = (1 + int(roll * self.floors[-1]) for roll in (home, other))
            second *= self.plan.use is Use.OFFICES and kind < BETWEEN_OFFICES and first != second
            floors = (second, first) if visits < 1 / 2 else (first, second)
            for member in range(2 * (goes < travelling)):
                out = LONGEST_WALK + (party + time) / PARTIES * FIRST_CALLS + member * PARTY_GAP
                back = out + STAYS[0] + stay * STAYS[1]
                found.append(Rider(person_id(self.id, party, member), floors, (out, back)))
        while (run := LiftRun(self, found)).service.end > PERIOD:
            found = found[:-1]
        return run


class LiftRun:
    """One lift in one round, in seconds from its start."""

    def __init__(self, lift: Lift, riders: Sequence[Rider], presses: Sequence[Call] = ()) -> None:
        self.lift, self.service = lift, Service(lift.plan.floor_height, lift.speed, riders, presses)
        self.heights = [(0.0, lift.plan.level(0))]  # (time, y) keys, interpolated linearly.
        for stop in self.service.stops:
            before, goal = self.heights[-1][1], lift.plan.level(stop.floor)
            ramp = np.linspace(0, ramp_time(abs(goal - before), lift.speed), RAMP_STEPS + 1).tolist()
            covered = [math.copysign(ACCELERATION * time**2 / 2, goal - before) for time in ramp]
            steps = list(zip(ramp, covered, strict=True)) if goal != before else []
            self.heights += [(stop.departs + time, before + way) for time, way in steps]
            slowing = max(self.heights[-1][0], 0)  # Rounding must not put the second half before the first.
            self.heights += [(max(stop.arrives - time, slowing), goal - way) for time, way in steps[::-1]]

    def openings(self, floor: int | None = None) -> list[tuple[float, int]]:
        """(time, share open) keys for the doors of one landing, or with None for those of the car."""
        found = [(0.0, 0)]
        for stop in self.service.stops:
            if stop.closes > stop.arrives and floor in (None, stop.floor):
                found += [(stop.arrives, 0), (stop.arrives + SLIDE, 1)]
                found += [(stop.closes, 1), (stop.closes + SLIDE, 0)]
        return found

    @cached_property
    def displayed(self) -> list[tuple[float, int]]:
        """(time, floor) keys for the displays, which change as the car passes half way between floors."""
        plan, found = self.lift.plan, [(0.0, 0)]
        for (start, low), (end, high) in pairwise(self.heights):
            goal = round((high - plan.level(0)) / plan.floor_height)
            while (floor := found[-1][1]) != goal:
                following = floor + (1 if goal > floor else -1)
                half_way = (plan.level(floor) + plan.level(following)) / 2
                found.append((start + (end - start) * (half_way - low) / (high - low), following))
        return found

    def lit(self, floor: int, inside: bool) -> list[tuple[float, float]]:
        """The (start, end) times during which one button is lit."""
        own = ((call, end) for call, end in self.service.answered if call[1:3] == (floor, inside))
        return merged([(call.time, end) for call, end in own])

    def state(self, time: float) -> LiftState:
        height, doors = (float(np.interp(time, *np.transpose(k))) for k in (self.heights, self.openings()))
        lit = {call[1:3] for call, end in self.service.answered if call.time <= time < end}
        called, chosen = (sorted(floor for floor, own in lit if own == inside) for inside in (False, True))
        floor = self.displayed[bisect.bisect(self.displayed, (time, math.inf)) - 1][1]
        return LiftState(height, floor, doors, called, chosen)


def merged(spans: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    found: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def shafts_of(layout: FloorPlan) -> dict[Shaft, int]:
    """A floor's lift shafts, each with the number of its door."""
    found = {}
    for number, door in enumerate(layout.doors):
        if is_lift(layout, door):
            out = door.way_into(door.outer) * (1 if door.wall.axis else 1j)
            found[Shaft(complex(*(round(at, 4) for at in door.centre)), out)] = number
    return found


def lifts_of(plan: BuildingPlan) -> list[Lift]:
    """A building's lifts. Each serves the unbroken run of floors from 0 where its shaft has a door."""
    if not plan.floors or not (grounded := shafts_of(plan.floors[0])):
        return []
    shafts = {layout: shafts_of(layout) for layout in set(plan.floors.values())}
    lifts = []
    for number, shaft in enumerate(grounded):
        served = {floor for floor, layout in plan.floors.items() if shaft in shafts[layout]}
        end = next(floor for floor in range(len(served) + 1) if floor not in served)
        if end > 1:
            lifts.append(Lift(plan, shaft, range(min(served), end), number))
    return lifts

"""When the first car of a platoon passes each stop line, on a lap that takes whole signal cycles.

A platoon sets out on each circuit in every cycle. Each of its other cars does just what the first did, a
little later and a little farther back, so they queue, pull away in turn, and never meet.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.sim.commuters.circuits import Circuits
from vkcity.sim.commuters.legs import APPROACH, ROLLING, STOPPED, Course, Phases, is_held
from vkcity.util.hashing import uniform
from vkcity.world.roads import sections, signals
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import NOSE, RED_AT, SIGNAL_PERIOD, SIGNAL_TICK

TURNS = 3  # In each cycle, for each road at a crossing without signals.
SPARE = 0.3  # Seconds before red by which a platoon is over the line.
GRACE = 0.6  # Seconds that the other road's first car takes, at the least, from its line to the junction.
REACTION = 0.7  # Seconds.
WAY_WIDTH = sections.LANE_WIDTH + NOSE  # A car this far from the middle of a crossing is in nobody's way.
ATTEMPTS, SLOWING = 40, 0.012  # Each try at closing a lap is driven this much slower than the one before.
FIRST_STRETCH = (1.0, 1.1)
USUAL_WAITS = {True: 24.0, False: 5.0}  # The longest that looks natural, at signals and without.
LONGEST_WAIT = 29.0  # After a longer one the next platoon might be too near.


class Laps(NamedTuple):
    """The first four fields go by circuit, and the others by leg. A circuit with no cycles is not driven."""

    cycles: Indices
    first_leg: Indices
    setting_out: Floats  # The moment of the cycle at which the lap begins, from rest.
    stretch: Floats  # The factor by which all of its driving takes longer.
    begins: Indices  # ROLLING or STOPPED.
    wait: Floats  # At its end.


class StopLine(NamedTuple):
    """A stop line and the leg after it. Lists are indexed by ROLLING and STOPPED."""

    period: float  # Seconds from one of its road's turns to the next. Infinite if cars never wait there.
    head_start: float
    opens: list[float]  # The first moment of the period at which a platoon may pass.
    closes: float  # The moment by which the first car must have driven on from the line
    clearing: list[float]  # for this many seconds.
    seconds: list[list[float]]


def schedule(
    roads: RoadNetwork, circuits: Circuits, course: Course, phases: Phases, tails: Floats, lags: Floats
) -> Laps:
    """`tails` and `lags` say, for each leg, by how many metres and seconds a platoon's last car is behind."""
    lines = _lines(roads, circuits, course, phases, tails, lags)
    count, legs = len(circuits.ids), len(course.leg)
    (cycles, first_legs), (moments, ones) = np.zeros((2, count), np.intp), np.ones((2, count))
    laps = Laps(cycles, first_legs, moments, ones, np.zeros(legs, np.intp), np.zeros(legs))
    bounds, stretches = circuits.starts.tolist(), uniform(circuits.ids, "pace", *FIRST_STRETCH).tolist()
    for number, (first, end) in enumerate(pairwise(bounds)):
        if lap := _close(lines[first:end], stretches[number]):
            laps.cycles[number], laps.first_leg[number] = lap.cycles, first + lap.first
            laps.setting_out[number], laps.stretch[number] = lap.setting_out, lap.stretch
            laps.begins[first:end], laps.wait[first:end] = lap.begins, lap.waits
    return laps


def _lines(
    roads: RoadNetwork, circuits: Circuits, course: Course, phases: Phases, tails: Floats, lags: Floats
) -> list[StopLine]:
    held, crossed = is_held(roads, circuits), circuits.is_crossed
    period = np.where(held, SIGNAL_PERIOD, np.where(crossed, SIGNAL_PERIOD / TURNS, np.inf))
    phase = roads.edges["phase"][circuits.lanes.edge]
    # An odd number of TURNS keeps the two roads half a period apart.
    head_start = signals.head_start(roads, circuits.lanes.nodes[:, 1], phase) * SIGNAL_TICK
    middle = APPROACH + course.span / 2
    # A platoon is slowest if it stops at the next line, and quickest if it does not.
    to_enter = phases.time_to(middle - WAY_WIDTH)[:, ROLLING]
    to_cross = phases.time_to(middle + WAY_WIDTH + tails).max(axis=1)
    to_pass = phases.time_to(NOSE + tails).max(axis=1)
    closes = np.where(held, RED_AT - SPARE, period / 2) - lags
    to_cross_held = to_cross - (SIGNAL_PERIOD / 2 + REACTION + GRACE - RED_AT + SPARE)
    clearing = np.where(held, np.maximum(to_pass, crossed * to_cross_held), to_cross)
    opens = np.where(held, REACTION, -to_enter)
    seconds = phases.seconds().sum(axis=-1).transpose(2, 0, 1)
    columns = period, head_start, opens.T, closes, clearing.T, seconds
    return list(map(StopLine, *(column.tolist() for column in columns)))


class Lap(NamedTuple):
    last_wait: float
    cycles: int
    first: int
    setting_out: float
    stretch: float
    begins: list[int]
    waits: list[float]


def _close(lines: list[StopLine], stretch: float) -> Lap | None:
    """A lap whose closing wait looks natural, by trying each line as the start at ever slower paces."""
    shortest = min(line.period for line in lines)
    is_signalled = any(line.period == SIGNAL_PERIOD for line in lines)
    firsts = [
        at for at, line in enumerate(lines) if line.period == (SIGNAL_PERIOD if is_signalled else shortest)
    ]
    best = None
    for attempt in range(ATTEMPTS):
        lap = _try(lines, firsts[attempt % len(firsts)], stretch + SLOWING * attempt)
        if lap and lap.last_wait <= USUAL_WAITS[is_signalled]:
            return lap
        if lap and lap.last_wait < (best.last_wait if best else LONGEST_WAIT):
            best = lap
    return best


def _try(lines: list[StopLine], first: int, stretch: float) -> Lap | None:
    count, line = len(lines), lines[first]
    begins, waits = [STOPPED] * count, [0.0] * count
    time = setting_out = (line.opens[STOPPED] - line.head_start) % SIGNAL_PERIOD
    if _delay(line, STOPPED, time, stretch) > LONGEST_WAIT:
        return None
    for at in range(first - count, first - 1):
        seconds, line = lines[at].seconds[begins[at]], lines[at + 1]
        if not _delay(line, ROLLING, time + stretch * seconds[ROLLING], stretch):
            time, begins[at + 1] = time + stretch * seconds[ROLLING], ROLLING
            continue
        time += stretch * seconds[STOPPED]
        waits[at] = _delay(line, STOPPED, time, stretch)
        if waits[at] > LONGEST_WAIT:
            return None
        time += waits[at]
    time += stretch * lines[first - 1].seconds[begins[first - 1]][STOPPED]
    waits[first - 1] = (setting_out - time) % SIGNAL_PERIOD
    cycles = round((time + waits[first - 1] - setting_out) / SIGNAL_PERIOD)
    return Lap(waits[first - 1], cycles, first, setting_out, stretch, begins, waits)


def _delay(line: StopLine, state: int, time: float, stretch: float) -> float:
    """Seconds until a platoon may pass. It is infinite if the platoon is too slow ever to pass."""
    if line.period == math.inf:
        return 0.0
    window = line.closes - stretch * line.clearing[state] - line.opens[state]
    if window < 0:
        return math.inf
    since = (time + line.head_start - line.opens[state]) % line.period
    return 0.0 if since <= window else line.period - since

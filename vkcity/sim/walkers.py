"""Errands as a timetable. Someone sets out on an errand in every signal cycle, so all cycles look alike."""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Seeds
from vkcity.model.plane import lift, unit
from vkcity.model.polygons import spread, starts_of
from vkcity.model.skeletons import STRIDE
from vkcity.sim.cars.crossings import Crossings
from vkcity.sim.errands import Errands
from vkcity.sim.layouts import FOLLOWER, KEY
from vkcity.sim.pavements import Pavements, StreetDoors
from vkcity.sim.spacing import seconds_of, space_out
from vkcity.sim.timetables import FULL, SHOWN, Timetable
from vkcity.sim.waypoints import Waypoints, crossed_halves, waypoints_of
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

PARTY = 12  # The fewest people on one errand. It has one for each signal cycle that it takes.
STAY, STAY_A_METRE = 30.0, 1.9  # The least seconds in a building: to go up its stair and come down again.
EASING = 0.45
SHORTEST_LEG = 1e-3


def walk(
    errands: Errands, pavements: Pavements, doors: StreetDoors, count: int
) -> tuple[Timetable, Crossings]:
    """A timetable for `count` people, at most PARTY times the errands, and their crossings of roads."""
    waypoints = waypoints_of(errands, pavements, doors)
    stays = STAY + STAY_A_METRE * doors.depth[errands.doors]
    wanted = _parties(errands.ids, _clock(waypoints, stays)[2], count) > 0  # Spacing changes little of that.
    waypoints = _of_errands(waypoints, wanted)[0]
    space_out(waypoints)
    arrival, departure, cycles = _clock(waypoints, stays[wanted])
    parties = _parties(errands.ids[wanted], cycles, count)
    cycles, (waypoints, kept) = np.maximum(cycles, parties), _of_errands(waypoints, parties > 0)
    sizes = cycles[parties > 0], parties[parties > 0]
    timetable = _timetable(waypoints, arrival[kept], departure[kept], *sizes)
    waits = np.flatnonzero(~np.isnan(waypoints.gate) & ~waypoints.indoors)
    place, halves = waypoints.place[waits], crossed_halves(waypoints.strand[waits])
    velocity = unit(waypoints.place[waits + 1] - place) * waypoints.speed[waits]
    return timetable, Crossings(halves, place, velocity, waypoints.gate[waits])


def _of_errands(waypoints: Waypoints, which: Mask) -> tuple[Waypoints, Indices]:
    """The waypoints of the chosen errands, with their trips renumbered, and the rows that they were in."""
    rows = np.flatnonzero(which.repeat(2)[waypoints.trip])
    kept = Waypoints._make(column.take(rows) for column in waypoints)
    return kept._replace(trip=(which.repeat(2).cumsum() - 1)[kept.trip]), rows


def _clock(waypoints: Waypoints, stays: Floats) -> tuple[Floats, Floats, Indices]:
    """When each waypoint is reached and left, and the cycles that each errand takes.

    A gate resets the clock, so no wait depends on another. `stays` are the least at each end of each errand.
    """
    errand, gate, seconds = waypoints.trip // 2, waypoints.gate, seconds_of(waypoints)
    trips = starts_of(np.bincount(waypoints.trip))
    first, back, last = trips[:-1:2], trips[1::2], trips[2::2] - 1
    seconds[last] = 0
    unhindered, gated = np.cumsum(seconds) - seconds, np.flatnonzero(~np.isnan(gate))
    wait = np.zeros(len(seconds))
    wait[gated[1:]] = np.diff(gate[gated] - unhindered[gated]) % SIGNAL_PERIOD
    wait[first], wait[back] = 0, stays[:, 1] + (wait[back] - stays[:, 1]) % SIGNAL_PERIOD
    taken = np.add.reduceat(seconds + wait, first) + stays[:, 0]
    cycles = (taken // SIGNAL_PERIOD).astype(np.intp) + 1
    wait[back] += np.maximum(PARTY - cycles, 0) // 2 * SIGNAL_PERIOD
    cycles = np.maximum(cycles, PARTY)
    departure = unhindered + np.cumsum(wait)
    departure += (gate[first] - departure[first])[errand]
    return departure - wait, departure, cycles


def _parties(ids: Seeds, cycles: Indices, count: int) -> Indices:
    """How many people go on each errand. Errands fill in random order, and the rest join full ones."""
    order, parties = np.argsort(ids, kind="stable"), np.zeros_like(cycles)
    full = order[: max(np.count_nonzero(np.cumsum(cycles[order]) <= count), 1)]
    parties[full] = np.minimum(cycles[full], count)
    parties += np.bincount(np.resize(full, count - parties.sum()), minlength=len(parties))
    return parties


def _timetable(
    waypoints: Waypoints, arrival: Floats, departure: Floats, cycles: Indices, parties: Indices
) -> Timetable:
    errand = waypoints.trip // 2
    starts = starts_of(np.bincount(errand))
    step = np.diff(waypoints.place, append=waypoints.place[-1])
    step[starts[1:] - 1] = 0
    walked = np.abs(step)
    departure[starts[1:] - 1] = arrival[starts[:-1]] + cycles * SIGNAL_PERIOD

    # A waypoint where people stop is two keys: the wait, and the leg after it.
    owner, second = spread(1 + (departure > arrival))
    moves = (second == 1) | (departure == arrival)[owner]
    moves &= walked[owner] > SHORTEST_LEG
    shown = moves | ~waypoints.indoors[owner]
    keys = np.zeros(len(owner), KEY)
    keys["position"] = lift(waypoints.place, waypoints.height)[owner]
    keys["time"] = np.where(second, departure[owner], arrival[owner])
    paces = np.cumsum(walked) - walked
    keys["heading"], keys["phase"] = np.angle(step)[owner], ((paces - paces[starts[errand]]) / STRIDE)[owner]
    keys["easing"] = np.clip(np.diff(keys["time"], append=0), SHORTEST_LEG, EASING)
    keys["pose"][:, 0], keys["pose"][:, 3] = FULL * (moves | ~shown), SHOWN * shown

    key_starts, (own, member) = np.searchsorted(owner, starts), spread(parties)
    followers = np.zeros(len(own), FOLLOWER)
    followers["first_key"], followers["keys"] = key_starts[own], np.diff(key_starts)[own]
    followers["cycles"], followers["ahead"] = cycles[own], member * cycles[own] // parties[own] + own % PARTY
    return Timetable(keys, followers)

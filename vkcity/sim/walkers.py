"""Errands as a timetable. People wait to cross a road at one moment of each signal cycle."""

from typing import NamedTuple

import numpy as np

from vkcity.sim.errands import MOST_POINTS, Errands
from vkcity.sim.layouts import FOLLOWER, KEY
from vkcity.sim.network import Crossings
from vkcity.sim.pavements import NOWHERE, Doors, Pavements
from vkcity.sim.timetables import FULL, SHOWN, Timetable
from vkcity.world.buildings import KERB_HEIGHT
from vkcity.world.city import signals
from vkcity.world.city.plane import Floats, Indices, Mask, Points, Seeds, lift
from vkcity.world.hashing import derive, uniform
from vkcity.world.joints import STRIDE
from vkcity.world.polygons import spread, starts_of
from vkcity.world.signal_cycle import CROSSING_MIDDLE, SIGNAL_PERIOD, SIGNAL_TICK

PARTY = 12  # People on one errand, each at least a signal cycle behind the last.
SPEEDS = (1.15, 1.6)
WALKING_LINE = 0.69  # As a share of the pavement from the kerb: behind the trees and the shelters.
KEEPING_RIGHT = (0.03, 0.17)
FROM_KERB = (0.45, 1.0)  # Where people wait.
KERB_STEP = 0.25  # They step down or up within this much of the kerb.
CROSSING_SPREAD = 1.2
DAWDLE = 1.2  # The most seconds that anyone takes to set off.
LONGEST_CROSSING = 17.0  # Seconds. People hurry over a wider road.
INDOORS = 0.5  # How far inside its door a person leaves sight.
EASING = 0.45
SHORTEST_LEG = 1e-3


class Waypoints(NamedTuple):
    """Trip by trip. Each errand has two: there and back."""

    trip: Indices
    place: Points
    height: Floats
    speed: Floats  # From here on.
    gate: Floats  # The moment of the cycle at which people leave here; NaN where they do not stop.
    indoors: Mask


def walk(errands: Errands, pavements: Pavements, doors: Doors, count: int) -> tuple[Timetable, Crossings]:
    ids = derive(errands.ids[:, None], (0, 1)).ravel()
    trip, points = _there_and_back(errands)
    speed = np.repeat(uniform(errands.ids, "speed", *SPEEDS), 2)
    ends = np.stack([errands.doors, errands.doors[:, ::-1]], axis=1).reshape(-1, 2)
    streets, crossings, shares = _street_waypoints(pavements, trip, points, ids[trip], speed[trip])
    firsts = starts_of(np.bincount(trip))
    leaving = _door_waypoints(pavements, doors, ends[:, 0], shares[firsts[:-1]], speed, ids)
    entering = _door_waypoints(pavements, doors, ends[:, 1], shares[firsts[1:] - 1], speed, None)
    joined = [np.concatenate(column) for column in zip(leaving, streets, entering, strict=True)]
    order = np.argsort(joined[0], kind="stable")
    return _timetable(Waypoints(*(column[order] for column in joined)), count), crossings


def _there_and_back(errands: Errands) -> tuple[Indices, Indices]:
    rows = np.stack([errands.points, errands.points[:, ::-1]], axis=1).ravel()
    taken = np.flatnonzero(rows != NOWHERE)
    return taken // MOST_POINTS, rows[taken]


def _door_waypoints(
    pavements: Pavements, doors: Doors, door: Indices, share: Floats, speed: Floats, leaving: Seeds | None
) -> Waypoints:
    """From inside to the pavement for trips with these ids, or from the pavement to inside."""
    inside = doors.point[door] - doors.outward[door] * INDOORS
    foot = pavements.at(doors.pavement[door], doors.along[door], share)
    gate = np.full((len(door), 2), np.nan)
    if leaving is not None:
        gate[:, 0] = uniform(leaving, "leaving", 0, SIGNAL_PERIOD)
    places = np.stack([foot, inside] if leaving is None else [inside, foot], axis=1).ravel()
    indoors = np.tile([leaving is not None, leaving is None], len(door))
    trip = np.repeat(np.arange(len(door)), 2)
    return Waypoints(trip, places, np.full(len(trip), KERB_HEIGHT), speed[trip], gate.ravel(), indoors)


def _street_waypoints(
    pavements: Pavements, trip: Indices, point: Indices, ids: Seeds, speed: Floats
) -> tuple[Waypoints, Crossings, Floats]:
    """Also the share of the pavement at which each point is passed."""
    goes_on = np.append(trip[1:] == trip[:-1], False)
    following = np.where(goes_on, np.roll(point, -1), point ^ 3)
    sets_out, crosses = following == point ^ 3, following == point ^ 1
    keeps = (sets_out.astype(np.intp) - np.roll(sets_out, 1)) * (2 * (point % 2) - 1)
    share = WALKING_LINE + keeps * uniform(ids, "line", *KEEPING_RIGHT)
    along = CROSSING_MIDDLE + uniform(ids, "crossing", -CROSSING_SPREAD, CROSSING_SPREAD)
    place = pavements.at(point, along, share)

    counts = np.where(crosses, 5, np.where(sets_out, 1, 2))
    owner, first = np.repeat(np.arange(len(point)), counts), starts_of(counts)[:-1]
    height, gate = np.full(len(owner), KERB_HEIGHT), np.full(len(owner), np.nan)
    found = Waypoints(trip[owner], place[owner], height, speed[owner], gate, np.zeros(len(owner), bool))
    turns = np.flatnonzero(~crosses & ~sets_out)
    found.place[first[turns] + 1] = pavements.corner(
        point[turns], point[turns + 1], place[turns], place[turns + 1]
    )
    crossings = _cross(found, first[crosses] + 1, pavements, point[crosses], along[crosses], ids[crosses])
    return found, crossings, share


def _cross(
    found: Waypoints, first: Indices, pavements: Pavements, point: Indices, along: Floats, ids: Seeds
) -> Crossings:
    """Fill in four waypoints from `first`: where to wait, in each gutter, and on the far kerb."""
    streets, node, inward = pavements.streets, pavements.node[point], pavements.inward[point]
    near, far = pavements.at(point, along, 0.0), pavements.at(point ^ 1, along, 0.0)
    waiting = near + inward * uniform(ids, "from kerb", *FROM_KERB)
    step, rows = inward * KERB_STEP, first[:, None] + np.arange(4)
    found.place[rows] = np.stack([waiting, near - step, far + step, far - step], axis=1)
    found.height[rows[:, 1:3]] = 0
    speed = np.maximum(found.speed[first], np.abs(far - waiting) / LONGEST_CROSSING)
    found.speed[rows] = speed[:, None]
    # With signals, an arm is crossed while the other phase has green. Without, all are crossed at once.
    phase = streets.edges["phase"][point // 4] * streets.nodes["signalled"][node]
    start = SIGNAL_PERIOD / 2 - signals.head_start(streets, node, phase) * SIGNAL_TICK
    found.gate[first] = gate = (start + uniform(ids, "dawdle", 0, DAWDLE)) % SIGNAL_PERIOD
    return Crossings(point // 2, waiting, -inward * speed, gate)


def _timetable(waypoints: Waypoints, count: int) -> Timetable:
    errand = waypoints.trip // 2
    starts = starts_of(np.bincount(errand))
    step = np.diff(waypoints.place, append=waypoints.place[-1])
    step[starts[1:] - 1] = 0
    walked = np.abs(step)
    arrival, departure = _clock(walked / waypoints.speed, waypoints.gate, errand, starts)
    cycles = np.maximum((arrival[starts[1:] - 1] - arrival[starts[:-1]]) // SIGNAL_PERIOD + 1, PARTY)
    departure[starts[1:] - 1] = arrival[starts[:-1]] + cycles * SIGNAL_PERIOD

    # A waypoint where people stop is two keys: the wait, and the leg after it.
    owner, second = spread(1 + (departure > arrival))
    moves = (second == 1) | (departure == arrival)[owner]
    moves &= walked[owner] > SHORTEST_LEG
    keys = np.zeros(len(owner), KEY)
    keys["position"] = lift(waypoints.place, waypoints.height)[owner]
    keys["time"] = np.where(second, departure[owner], arrival[owner])
    paces = np.cumsum(walked) - walked
    keys["heading"], keys["phase"] = np.angle(step)[owner], ((paces - paces[starts[errand]]) / STRIDE)[owner]
    keys["easing"] = np.clip(np.diff(keys["time"], append=0), SHORTEST_LEG, EASING)
    keys["pose"][:, 0], keys["pose"][:, 3] = FULL * moves, SHOWN * (moves | ~waypoints.indoors[owner])

    key_starts = np.searchsorted(owner, starts)
    own, member = np.divmod(np.arange(count), PARTY)
    followers = np.zeros(count, FOLLOWER)
    followers["first_key"], followers["keys"] = key_starts[own], np.diff(key_starts)[own]
    followers["cycles"], followers["ahead"] = cycles[own], member * cycles[own] // PARTY + own % PARTY
    return Timetable(keys, followers)


def _clock(seconds: Floats, gate: Floats, errand: Indices, starts: Indices) -> tuple[Floats, Floats]:
    """When each waypoint is reached and left. A gate resets the clock, so no wait depends on another."""
    unhindered, gated = np.cumsum(seconds) - seconds, np.flatnonzero(~np.isnan(gate))
    wait = np.zeros(len(seconds))
    wait[gated[1:]] = np.diff(gate[gated] - unhindered[gated]) % SIGNAL_PERIOD
    wait[starts[:-1]] = 0
    departure = unhindered + np.cumsum(wait)
    departure += (gate[starts[:-1]] - departure[starts[:-1]])[errand]
    return departure - wait, departure

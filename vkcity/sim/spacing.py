"""Keeps pedestrians apart: each has a place of its own at the kerb, and a moment of its own to set off.

All errands repeat in every signal cycle, so times are compared within one. A stretch is the part of a trip
from one gate to the next, and all of it moves in time with its gate.
"""

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.grouping import ranks
from vkcity.model.plane import unit
from vkcity.sim.pavements import NOWHERE
from vkcity.sim.waypoints import ABREAST, DOOR, FILE, STRANDS, Waypoints
from vkcity.util.hashing import uniform
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

HEADWAY = 0.55  # The least seconds between two in a lane,
GIVING_WAY = 2.6  # and between one who goes in at a door and one who comes out.
MARGIN = 0.05  # Added to a delay that makes up either.
DAWDLE = 0.6  # The most seconds that the first of a file takes to set off,
FOLLOWING = 0.25  # the least that each of the others takes after the one before,
LONGEST_DELAY = 5.0  # and the most that anyone lets pass of the green.
MOST_ROWS = 4
PASSES = 14


def seconds_of(waypoints: Waypoints) -> Floats:
    """Seconds from each waypoint to the next."""
    return np.abs(np.diff(waypoints.place, append=waypoints.place[-1])) / waypoints.speed


def space_out(waypoints: Waypoints) -> None:
    """Delay the gates and move the waiting places, in place, until people keep clear of one another."""
    is_gate = ~np.isnan(waypoints.gate)
    gates, stretch = np.flatnonzero(is_gate), np.cumsum(is_gate) - 1
    ahead, behind = (stretch[own] for own in _line_up(waypoints, _passing(waypoints, gates, stretch)))
    at_door = waypoints.indoors[gates]
    delays = uniform(waypoints.strand[gates], "dawdle", 0, DAWDLE)
    longest = np.where(at_door, np.inf, LONGEST_DELAY)

    entries = np.flatnonzero((waypoints.strand != NOWHERE) & (waypoints.strand % len(STRANDS) != FILE))
    starts = (_passing(waypoints, gates, stretch) - waypoints.lead)[entries]
    strand, owner = waypoints.strand[entries], stretch[entries]
    leaves = is_gate[entries] & (strand % len(STRANDS) == DOOR)
    strand = np.unique(strand, return_inverse=True)[1]
    checked = np.full(len(gates), np.nan)
    for _ in range(PASSES):
        for _ in range(MOST_ROWS - 1):
            delays[behind] = np.maximum(delays[behind], delays[ahead] + FOLLOWING)
        stirred, checked = np.bincount(strand, (delays != checked)[owner]) > 0, delays.copy()
        if not len(rows := np.flatnonzero(stirred[strand])):
            break
        *pairs, gap = _neighbours(strand[rows], (starts[rows] + delays[owner[rows]]) % SIGNAL_PERIOD)
        first, second = (rows[own] for own in pairs)
        needed = np.where(leaves[first] == leaves[second], HEADWAY, GIVING_WAY)
        close = (gap < needed) & (owner[first] != owner[second])
        one, other, gap, needed = owner[first[close]], owner[second[close]], gap[close], needed[close]
        # The later one waits, unless only the earlier one has the time to.
        spare = longest - delays
        swapped = (spare[other] < spare[one]) & (at_door[one] | (spare[other] < needed - gap))
        more = np.zeros(len(gates))
        np.maximum.at(more, np.where(swapped, one, other), needed + np.where(swapped, gap, -gap) + MARGIN)
        delays += more * (more <= spare)
    waypoints.gate[gates] = (waypoints.gate[gates] + delays) % SIGNAL_PERIOD


def _passing(waypoints: Waypoints, gates: Indices, stretch: Indices) -> Floats:
    """The time at which each waypoint is left."""
    seconds = seconds_of(waypoints)
    unhindered = np.cumsum(seconds) - seconds
    return unhindered + (waypoints.gate - unhindered)[gates][stretch]


def _line_up(waypoints: Waypoints, times: Floats) -> tuple[Indices, Indices]:
    """Each who comes to a file stands behind those already there. Returns the pairs of one and the next."""
    waits = np.flatnonzero((waypoints.strand != NOWHERE) & (waypoints.strand % len(STRANDS) == FILE))
    arrival = (times[waits - 1] + seconds_of(waypoints)[waits - 1] - times[waits]) % SIGNAL_PERIOD
    waits = waits[np.argsort(arrival, kind="stable")]
    waits = waits[np.argsort(waypoints.strand[waits], kind="stable")]
    row = ranks(waypoints.strand[waits]) % MOST_ROWS
    waypoints.place[waits] += unit(waypoints.place[waits] - waypoints.place[waits + 1]) * row * ABREAST
    return waits[np.flatnonzero(row) - 1], waits[row > 0]


def _neighbours(strand: Indices, moment: Floats) -> tuple[Indices, Indices, Floats]:
    """Each entry, the next of its strand round the cycle, and the seconds between them."""
    order = np.argsort(strand * SIGNAL_PERIOD + moment)
    firsts = np.flatnonzero(np.diff(strand[order], prepend=NOWHERE))
    following = np.roll(order, -1)
    following[np.roll(firsts, -1) - 1] = order[firsts]
    return order, following, (moment[following] - moment[order]) % SIGNAL_PERIOD

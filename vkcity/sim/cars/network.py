"""The runs and turns with their times, and what a car must book to take each turn."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.grouping import components, is_on_cycle, ranks
from vkcity.model.plane import from_pairs
from vkcity.model.polygons import spread, starts_of
from vkcity.sim.cars import curves, slots
from vkcity.sim.cars.crossings import Crossings
from vkcity.sim.cars.curves import Curves
from vkcity.sim.cars.runs import NO_ZONE, RunGraph, find_runs
from vkcity.sim.cars.slots import CYCLE, SLOT, milliseconds
from vkcity.sim.layouts import BEAT, SMOOTHING, SPACING
from vkcity.world.roads.lanes import HAIRPIN
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import CROSSING_DEPTH, CROSSING_MIDDLE, NOSE

# What a car claims on a turn. It keeps its distance from the car ahead at three points: the hold, where the
# turns from there part, and the entry of the next run. It also keeps out those who would cross its zone.
HOLD, PARTING, ENTRY, ZONE = CLAIMS = range(4)
# Resources are numbered: first one that is always free, then the three points of each run, then the zones.
NOTHING, POINTS_OF_A_RUN = 0, 3
TURN = np.dtype([
    ("source", "i8"),
    ("target", "i8"),
    ("piece", "i8"),
    ("time", "i8"),  # Milliseconds from the source's hold to the target's.
    ("moving_up", "i8"),  # Those that a queue behind it takes to advance by a car.
    ("closed", "u8"),  # The slots in which no car may set off on it.
    ("claims", "i8", len(CLAIMS)),  # The resources that a car on it takes,
    ("begins", "i8", len(CLAIMS)),  # from so many milliseconds after it sets off,
    ("ends", "i8", len(CLAIMS)),  # until so many.
    ("zone", "i8"),  # Its row of `rivals`.
    ("bend", "f8"),  # Radians.
    ("is_swept", "?"),
], align=True)  # fmt: skip

LAG = 625  # Milliseconds after which a car does what the car ahead did.
USUAL_DELAYS = 9000, 2000  # Milliseconds that a junction takes, with a hold and without.
TIGHTEST = 1.15  # The least radius of a hairpin. In a tighter one, a car would spin on the spot.
EASE = 6.0  # Metres before and after a bend for which cars keep to its speed.
SWEPT_MARGIN, CROSSROADS_MARGIN = 0.4, 0.15  # Seconds that a zone is claimed before and after a car is in it.
PULLING_AWAY, STOPPING = 1.0, 0.4  # Seconds by which smoothing makes a car early as it starts, or late.
AFTER_GREEN, BEFORE_RED, FOR_PEOPLE = 1.6, 0.3, 0.6  # Seconds of margin at lights, and at crossings.


class DrivingNetwork(NamedTuple):
    runs: Records  # RUN. One with no turns is not driven.
    turns: Records  # TURN, in order of their sources. Each lies on some circuit.
    curves: Curves  # Those of each run in a row, and then those of the turns.
    is_shown: Mask  # For each curve, whether it is on the map,
    covered: Floats  # the metres that it adds between one hold and the next,
    times: Indices  # and the milliseconds that those take.
    rivals: Indices  # A row for each zone, of the resources that must be free for a car to enter it.

    def cars_by_run(self) -> Floats:
        """About how many cars are on each driven run or in its junction, if one passes in every cycle."""
        runs = self.runs.compress(self.runs["turns"] > 0)
        return (runs["time"] * ~runs["is_outside"] + np.where(runs["holds"], *USUAL_DELAYS)) / CYCLE


def make_network(roads: RoadNetwork, edges: Mask, crossings: Crossings) -> DrivingNetwork | None:
    """The network of the chosen edges, or None if a car could not keep driving anywhere on them."""
    if not (graph := find_runs(roads, edges, crossings)):
        return None
    runs, source, target = graph.runs, graph.source, graph.target
    of_runs, of_turns = graph.of_runs, graph.of_turns
    within = _within_room(runs, of_runs)
    between = runs["approach"][source] + of_turns.length + runs["entry"][target]
    every, covered = curves.joined(of_runs, of_turns), np.append(within, between)
    times, turns = milliseconds(covered / every.speed), np.zeros(len(source), TURN)
    runs["time"] = np.add.reduceat(times[: len(within)], runs["first_piece"])
    turns["source"], turns["target"], turns["piece"] = source, target, len(within) + np.arange(len(source))
    turns["time"], turns["closed"] = times[len(within) :] + runs["time"][target], _closed(graph)
    leaving, arriving = (from_pairs(of_turns.pieces[name]) for name in ("start_heading", "end_heading"))
    turns["bend"] = np.abs(np.angle(arriving.astype(complex) / leaving))
    _keep_distance(turns, graph, between)
    rivals = _claim_zones(turns, graph)

    is_too_tight = (turns["bend"] > HAIRPIN) & (of_turns.length < TIGHTEST * turns["bend"])
    kept = np.flatnonzero((turns["closed"] != slots.ALWAYS) & ~is_too_tight)
    kept = kept[is_on_cycle(source[kept], target[kept], len(runs))]  # Any other would lead a car into a trap.
    kept = kept[np.argsort(source[kept], kind="stable")]
    runs["turns"] = np.bincount(source[kept], minlength=len(runs))
    runs["first_turn"] = starts_of(runs["turns"])[:-1]
    runs["island"] = components(np.column_stack([source[kept], target[kept]]), len(runs))
    if not runs["holds"][source[kept]].any():
        return None
    is_shown = np.append(~runs["is_outside"].repeat(runs["pieces"]), graph.zoning["zone"] != NO_ZONE)
    return DrivingNetwork(runs, turns.take(kept), every, is_shown, covered, times, rivals)


def _within_room(runs: Records, of_runs: Curves) -> Floats:
    """The metres that cars drive at each piece's speed, between its run's entry and its hold."""
    run, place = spread(runs["pieces"])
    length, ends = of_runs.length, np.cumsum(of_runs.length)
    ends -= (ends - length)[runs["first_piece"]][run] + runs["entry"][run]
    # Lanes and bends alternate. Each bend takes some metres from the lanes on both sides of it.
    ease = np.minimum(length / 2, EASE)
    ends += np.where(place % 2, np.roll(ease, -1), -ease * (place < runs["pieces"][run] - 1))
    ends = ends.clip(0, runs["room"][run])
    return ends - np.roll(ends, 1) * (place > 0)


def _closed(graph: RunGraph) -> slots.Slots:
    """The slots in which a car that set off on each turn would meet a red light or people."""
    runs, source, target = graph.runs, graph.source, graph.target
    span, speed = graph.of_turns.length, graph.of_turns.speed
    reach = (NOSE + CROSSING_DEPTH / 2) / speed + FOR_PEOPLE
    first = (runs["approach"][source] - CROSSING_MIDDLE) / speed  # Seconds to the middle of each crossing.
    second = first + (span + 2 * CROSSING_MIDDLE) / speed
    hindrances = (
        (runs["red"][source], np.full(len(speed), -AFTER_GREEN), NOSE / speed + BEFORE_RED),
        (runs["people"][source, 1], first - reach - PULLING_AWAY, first + reach),
        (runs["people"][target, 0], second - reach, second + reach + STOPPING),
    )
    found = np.zeros(len(source), np.uint64)
    for taken, begins, ends in hindrances:
        own = np.flatnonzero(taken)
        found[own] |= slots.clashes(taken[own], milliseconds(begins[own]), milliseconds(ends[own]) + SLOT - 1)
    return found


def _keep_distance(turns: Records, graph: RunGraph, between: Floats) -> None:
    """Fill in the claims that keep a car from the one ahead. It is `between` metres from hold to entry."""
    runs, source, target = graph.runs, graph.source, graph.target
    span, speed = graph.of_turns.length + graph.zoning["onward"], graph.of_turns.speed
    shortest, longest = np.full(len(runs), np.inf), np.zeros(len(runs))
    np.minimum.at(shortest, source, span)
    np.maximum.at(longest, source, span)
    parting = (runs["approach"] + np.maximum(shortest, longest / 2))[source]
    for claim, run, mark in ((HOLD, source, 0), (PARTING, source, parting), (ENTRY, target, between)):
        passing = milliseconds(SPACING / np.minimum(speed, runs["slowest"][run]))
        turns["claims"][:, claim] = (1 + POINTS_OF_A_RUN * run + claim) * ~runs["is_outside"][run]
        turns["begins"][:, claim] = begins = milliseconds(mark / speed)
        turns["ends"][:, claim] = begins + LAG + passing
    turns["moving_up"] = (turns["ends"][:, HOLD] - LAG) * ~runs["is_outside"][source]


def _claim_zones(turns: Records, graph: RunGraph) -> Indices:
    """Fill in the turns' claims on their zones. Returns the zones' rivals, with a last row of none."""
    runs, source, zoning = graph.runs, graph.source, graph.zoning
    first_zone = 1 + POINTS_OF_A_RUN * len(runs)
    reached, left = (runs["approach"][source] + zoning["extent"].T) / graph.of_turns.speed
    # From a standstill, a car gathers speed over the time that smoothing takes, half of it before it is due.
    pulling_away = np.sqrt(2 * SMOOTHING * BEAT * reached.clip(0)) - SMOOTHING * BEAT / 2
    reached = np.where(runs["holds"][source] & (reached < SMOOTHING * BEAT / 2), pulling_away, reached)
    turns["zone"], turns["is_swept"] = zoning["zone"], zoning["is_swept"]
    margin = np.where(zoning["is_swept"], SWEPT_MARGIN, CROSSROADS_MARGIN)
    turns["claims"][:, ZONE] = np.where(zoning["zone"] == NO_ZONE, NOTHING, first_zone + zoning["zone"])
    turns["begins"][:, ZONE] = milliseconds(reached - margin)
    turns["ends"][:, ZONE] = milliseconds(left + margin)
    zone, rival = graph.conflicts.T
    place = ranks(zone)
    rivals = np.full((zoning["zone"].max(initial=0) + 2, place.max(initial=0) + 1), NOTHING)
    rivals[zone, place] = first_zone + rival
    return rivals

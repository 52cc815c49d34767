"""A step of the traffic in NumPy: what `sim/drive.comp` and `sim/admit.comp` must agree with."""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.sim import layouts as sim
from vkcity.sim.fleet import State
from vkcity.sim.layouts import ACCELERATION, BRAKING, NOBODY, SLACK, SPACING, STEP
from vkcity.sim.network import DrivingTables
from vkcity.util.hashing import GOLDEN_RATIO, scramble
from vkcity.world.roads.signal_cycle import CROSSING_DEPTH, CROSSING_MIDDLE, NOSE, RED_AT, SIGNAL_PERIOD

TOP_RANK = (NOBODY >> sim.CAR_BITS) - 1


def safe_speed(gap: Floats, its_speed: Floats | float = 0.0) -> Floats:
    gap, lag = np.maximum(gap, 0), BRAKING * sim.REACTION
    return np.minimum(np.sqrt(lag**2 + its_speed**2 + 2 * BRAKING * gap) - lag, gap / STEP)


def seconds_for(distance: Floats, speed: Floats, limit: Floats) -> Floats:
    distance, speed = np.maximum(distance, 0), np.minimum(speed, limit)
    reached = np.minimum(np.sqrt(speed**2 + 2 * ACCELERATION * distance), limit)
    gaining = (reached - speed) / ACCELERATION
    return gaining + (distance - (speed + reached) / 2 * gaining) / limit


def mixed(seed: int, key: int) -> int:
    """What `derive` in hash.glsl gives."""
    return int(scramble(np.array([(seed ^ key) + GOLDEN_RATIO]).astype(np.uint32))[0])


class Step:
    """Takes step `number` from the state `before`, and leaves the result in `after`."""

    def __init__(self, network: DrivingTables, before: State, number: int) -> None:
        self.network, self.number, self.now = network, number, number % sim.CYCLE_STEPS * STEP
        self.after = State(*(array.copy() for array in before))
        self.old = before.motions.reshape(2, -1)[1 - number % 2]
        self.new = self.after.motions.reshape(2, -1)[number % 2]
        self.courses, self.queues, self.junctions = before.courses, before.queues, before.junctions
        self.lanes, self.wished = network.lanes[self.courses["lane"]], network.turns[self.old["wish"]]
        self.along = self.old["odometer"] - self.courses["origin"]
        self.to_hold, self.limit = self.lanes["hold"] - self.along, self.lanes["limit"] * self.courses["pace"]
        self.new[:] = self.old
        is_inside = self.along < NOSE - sim.SHORT_OF_LINE
        self._move(is_inside)
        self._settle_junctions(is_inside, self._bidders(is_inside))

    def _to_red(self, turns: Records) -> Floats:
        return np.where(turns["signal"] < 0, np.inf, RED_AT - (self.now + turns["signal"]) % SIGNAL_PERIOD)

    def _behind(self, other: Indices, origin: Floats, until: Floats | float) -> Floats:
        its = self.old[other % len(self.old)]
        speed = safe_speed(its["odometer"] - origin - self.along - SPACING, its["speed"])
        return np.where((other != NOBODY) & (its["odometer"] < until), speed, np.inf)

    def _move(self, is_inside: Mask) -> None:
        courses, speed, turns = self.courses, self.old["speed"], self.network.turns[self.courses["turn"]]
        to_turn = -self.along - turns["span"]
        to_line = to_turn - turns["approach"] + NOSE
        curve = np.sqrt(turns["limit"] ** 2 + 2 * BRAKING * np.maximum(to_turn, 0))
        is_caught = (to_line > 0) & (self._to_red(turns) <= 0)
        through = np.where(is_caught, safe_speed(to_line - sim.SHORT_OF_LINE), curve)
        is_late = self._to_red(turns) < seconds_for(to_line, speed, turns["limit"]) + sim.LAST_SLACK
        stopping = safe_speed(to_line - NOSE - sim.SHORT_OF_LINE)
        through = np.where(is_late & (to_line > NOSE), stopping, through)
        limits = [
            speed + ACCELERATION * STEP,
            np.maximum(self.limit, speed - BRAKING * STEP),
            safe_speed(self.to_hold),
            self._behind(courses["leader"], courses["leader_origin"], np.inf),
            self._behind(courses["parting"], courses["parting_origin"], courses["parting_until"]),
            np.where(is_inside, through, np.inf),
        ]
        self.new["speed"] = np.min(limits, axis=0)
        self.new["odometer"] += self.new["speed"] * STEP

    def _meets_people(self, busy: Indices, distance: Floats, slowest: Floats) -> Mask:
        reach, rate, speed = NOSE + CROSSING_DEPTH / 2, sim.BUSY_SLOTS / SIGNAL_PERIOD, self.old["speed"]
        fastest = np.maximum(self.wished["limit"], self.limit)
        first = np.floor((self.now + seconds_for(distance - reach, speed, fastest)) * rate)
        last = np.floor((self.now + seconds_for(distance + reach, speed, slowest) + SLACK) * rate)
        slots = np.arange(sim.BUSY_SLOTS)[:, None]
        passing = (slots - first) % sim.BUSY_SLOTS <= last - first
        return (busy >> slots & passing).sum(axis=0) > 0

    def _has_room(self, distance: Floats) -> Mask:
        queues = self.queues[self.wished["target"]]
        last, load = self.old[queues["last"] % len(self.old)], queues["entered"] - queues["left"]
        along = np.where(queues["last"] == NOBODY, np.inf, last["odometer"] - queues["last_origin"])
        is_clear = (along > sim.PAST_CROSSING) | (last["speed"] > sim.ROLLING) | (load == 0)
        return (load < self.wished["capacity"]) & is_clear & (along + distance >= SPACING)

    def _bidders(self, is_inside: Mask) -> Mask:
        turns, speed, queues = self.wished, self.old["speed"], self.queues[self.courses["lane"]]
        is_first = queues["left"] == self.courses["ticket"]
        loads = queues["entered"] - queues["left"]
        self.after.queues["load"][self.courses["lane"][is_first]] = loads[is_first]
        to_turn, slowest = self.to_hold + turns["approach"], np.minimum(turns["limit"], self.limit)
        braking = speed * (speed / 2 / BRAKING + sim.REACTION)
        asks = is_first & ~is_inside & (self.to_hold < braking + sim.LOOKAHEAD)
        asks &= self._to_red(turns) >= seconds_for(self.to_hold + NOSE, speed, slowest) + SLACK
        may_go = self._has_room(to_turn + turns["span"])
        may_go &= ~self._meets_people(turns["busy_before"], to_turn - CROSSING_MIDDLE, slowest)
        may_go &= ~self._meets_people(turns["busy_after"], to_turn + turns["span"] + CROSSING_MIDDLE, slowest)
        self.new["waited"] += asks
        waited, first = self.new["waited"], self.lanes["first_turn"]
        gives_up = asks & ~may_go & (waited >= sim.PATIENCE) & (waited % sim.RETRY_STEPS == 0)
        self.new["wish"] = first + (self.old["wish"] - first + gives_up) % self.lanes["turns"]
        return asks & may_go

    def _settle_junctions(self, is_inside: Mask, bids: Mask) -> None:
        inside, junctions = self.network.turns[self.courses["turn"][is_inside]], self.after.junctions
        junctions["held"] = 0
        np.bitwise_or.at(junctions["held"], inside["junction"], inside["claim"])
        junctions["busy_for"] *= junctions["held"] > 0
        seen = self.junctions[self.wished["junction"]]
        may_follow = (seen["held"] & self.wished["conflicts"] == 0) & (seen["busy_for"] - 1 < sim.PLATOON)
        rank = np.where(may_follow, TOP_RANK, np.minimum(self.new["waited"], TOP_RANK - 1)).astype(np.intp)
        bidders = np.flatnonzero(bids)[np.argsort(-rank[bids], kind="stable")]
        for car in bidders[np.unique(self.wished["junction"][bidders], return_index=True)[1]].tolist():
            turn = self.wished[car]
            if not junctions["held"][turn["junction"]] & turn["conflicts"]:
                junctions["held"][turn["junction"]] |= turn["claim"]
                self._admit(car, turn)
        junctions["busy_for"] += junctions["held"] > 0

    def _admit(self, car: int, turn: np.void) -> None:
        old, queues = self.courses[car], self.after.queues
        source, target = queues[turn["source"]], queues[turn["target"]]
        advance = self.lanes["hold"][car] + turn["approach"] + turn["span"]
        origin, leader = old["origin"] + advance, (target["last"], target["last_origin"])
        parting = old["leader"], old["leader_origin"] + advance, source["clear_at"]
        place = turn["target"], self.old["wish"][car], origin, target["entered"]
        self.after.courses[car] = (*place, *leader, *parting, old["home"], old["pace"])
        target["entered"], target["last"], target["last_origin"] = target["entered"] + 1, car, origin
        source["left"], source["clear_at"] = source["left"] + 1, origin + NOSE
        self.new["wish"][car] = self._choose(car, self.network.lanes[turn["target"]])
        self.new["waited"][car] = 0

    def _choose(self, car: int, lane: np.void) -> int:
        head_start = int(scramble(np.array([car], np.uint32))[0]) % sim.TRIP_STEPS
        trip = mixed(car, (self.number + head_start) // sim.TRIP_STEPS)
        stray = np.array([trip & 255, trip >> 8 & 255]) / 255 * 2 - 1
        goal = self.courses["home"][car] + stray * self.network.roaming
        numbers = range(lane["first_turn"], lane["first_turn"] + lane["turns"])
        turns = self.network.turns[numbers]
        whims = [mixed(trip ^ self.number, each) & 255 for each in numbers]
        crowding = self.after.queues["load"][turns["target"]] / np.minimum(turns["capacity"], sim.CROWD)
        costs = np.hypot(*(turns["leads_to"] - goal).T) + turns["toll"] + sim.CROWDING * crowding
        return numbers[np.argmin(costs + sim.WHIM * np.array(whims) / 255)]

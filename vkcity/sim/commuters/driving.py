"""The timetabled cars of some circuits: how many drive each, and where and when."""

from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.plane import lift, pairs
from vkcity.model.polygons import spread
from vkcity.sim.commuters.circuits import Circuits
from vkcity.sim.commuters.laps import WAY_WIDTH, schedule
from vkcity.sim.commuters.legs import APPROACH, Phases, drive, lay_out
from vkcity.sim.layouts import BEND, PACE, RIDER, SPACING
from vkcity.sim.rides import Rides
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road

RING_PLATOONS = (3, 4)
PAIRED_SHARE = 0.6  # Of the local circuits that take no byway. The others' cars go singly.
LAGS = (0.7, 1.4)  # Seconds after the car before it, at which each of a platoon does the same.
SHORTEST_PACE = 1e-4  # Seconds.


class Driving:
    def __init__(self, roads: RoadNetwork, circuits: Circuits) -> None:
        self.circuits, self.course = circuits, lay_out(roads, circuits)
        self._owner, self._following = owner, following = circuits.owner, circuits.following
        self._platoons = self._platoon_sizes(roads)
        gaps = uniform(derive(circuits.ids[:, None], np.arange(max(RING_PLATOONS))), "lag", *LAGS)
        self._lags = np.cumsum(gaps, axis=1) - gaps[:, :1]
        self._tails: Floats = np.multiply((self._platoons - 1)[owner], SPACING)
        self._last_lags = self._lags[owner, self._platoons[owner] - 1]
        phases = drive(self.course, following, self._tails)
        self._laps = laps = schedule(roads, circuits, self.course, phases, self._tails, self._last_lags)
        self.is_driven, stretch = laps.cycles[owner] > 0, laps.stretch[owner, None]
        length, speed, rate = (
            each[laps.begins, laps.begins[following], np.arange(len(owner))] for each in phases
        )
        self._phases = Phases(length, speed / stretch, rate / stretch**2)

    def rides(self, origin: complex) -> tuple[Rides, Seeds]:
        """The cars' tables, with positions relative to an origin, and each car's id."""
        laps, driven = self._laps, self._laps.cycles > 0
        bends, bend_counts = self._bends(origin)
        paces, pace_counts = self._paces()
        circuit, member = spread(laps.cycles * self._platoons)
        platoon, place = np.divmod(member, self._platoons[circuit])
        riders = np.zeros(len(circuit), RIDER)
        riders["first_bend"] = (np.cumsum(bend_counts * driven) - bend_counts)[circuit]
        riders["first_pace"] = (np.cumsum(pace_counts) - pace_counts)[circuit]
        riders["bends"], riders["paces"] = bend_counts[circuit] - 1, pace_counts[circuit]
        riders["cycles"], riders["ahead"] = laps.cycles[circuit], platoon
        riders["lag"] = laps.setting_out[circuit] + self._lags[circuit, place]
        riders["back"] = place * SPACING
        ids = np.maximum(derive(self.circuits.ids[circuit], member), 1)
        return Rides(bends[np.repeat(driven, bend_counts)], paces, riders), ids

    def passing(self, first: Floats, last: Floats) -> tuple[Floats, Floats]:
        """When each leg's platoon has a car's middle between these distances along it: from, and until.

        Distances are from the leg's start, and times are in any cycle.
        """
        following, leg = self._following, self.course.leg
        departure = self._departures + self._laps.setting_out[self._owner]
        beyond = last + self._tails - leg
        next_leg = Phases(*(each[following] for each in self._phases))
        later = np.where(beyond >= 0, self._laps.wait + next_leg.time_to(beyond), 0)
        until = self._phases.time_to(last + self._tails) + later + self._last_lags
        return departure + self._phases.time_to(first), departure + until

    def _platoon_sizes(self, roads: RoadNetwork) -> Indices:
        """Cars in each circuit's platoons: no more than can queue at any line and block no other circuit."""
        circuits, firsts = self.circuits, self.circuits.starts[:-1]
        is_urban = np.minimum.reduceat(roads.edges["kind"][circuits.lanes.edge], firsts) > Road.BYWAY
        paired = is_urban & (uniform(circuits.ids, "paired") < PAIRED_SHARE)
        wanted = np.where(circuits.is_ring, choose(circuits.ids, "platoon", RING_PLATOONS), 1 + paired)
        kept_clear = np.where(circuits.is_crossed, APPROACH + self.course.span / 2 + WAY_WIDTH, SPACING)
        room = np.minimum.reduceat(self.course.leg - kept_clear, firsts)
        return np.minimum(wanted, 1 + room // SPACING).astype(np.intp)

    def _before(self, values: Floats) -> Floats:
        """For each leg, the sum over those of its circuit that are listed before it."""
        sums = np.cumsum(values) - values
        return sums - sums[self.circuits.starts[self._owner]]

    def _since_setting_out(self, values: Floats) -> Floats:
        """For each leg, the sum over those that its lap takes before it."""
        before, first = self._before(values), self._laps.first_leg[self._owner]
        whole = np.add.reduceat(values, self.circuits.starts[:-1])[self._owner]
        return before - before[first] + whole * (np.arange(len(values)) < first)

    @cached_property
    def _departures(self) -> Floats:
        return self._since_setting_out(self._phases.seconds().sum(axis=1) + self._laps.wait)

    def _bends(self, origin: complex) -> tuple[Records, Indices]:
        """A BEND for both ends of each curve and for the circuit's first again, and each circuit's count."""
        course, following, starts = self.course, self._following, self.circuits.starts
        along = self._before(course.leg)
        bends = np.zeros((len(along), 2), BEND)
        bends["position"], heading = course.curve - lift(origin, 0.0), self.circuits.lanes.heading
        bends["heading"] = pairs(np.stack([heading, heading[following]], axis=1))
        bends["along"] = along[:, None] + course.marks - course.marks[starts[self._owner], :1]
        bends["level"][:, 1] = np.stack(
            [course.span - course.marks[:, 1], course.marks[following, 0]], axis=1
        )
        closing = bends[starts[:-1], 0]
        closing["along"] = np.add.reduceat(course.leg, starts[:-1])
        return np.insert(bends.ravel(), 2 * starts[1:], closing), 2 * np.diff(starts) + 1

    def _paces(self) -> tuple[Records, Indices]:
        phases, laps, owner = self._phases, self._laps, self._owner
        length, speed, rate = (np.pad(each, ((0, 0), (0, 1))) for each in phases)
        seconds = np.column_stack([phases.seconds(), laps.wait])
        legs = self.course.leg
        along = self._before(legs)[laps.first_leg[owner]] + self._since_setting_out(legs)
        paces = np.zeros(seconds.shape, PACE)
        paces["time"] = self._departures[:, None] + np.cumsum(seconds, axis=1) - seconds
        along -= APPROACH + self.course.marks[self.circuits.starts[owner], 0]
        paces["along"] = along[:, None] + np.cumsum(length, axis=1) - length
        paces["speed"], paces["acceleration"] = speed, rate
        order = np.lexsort((self._departures, owner))
        kept = ((seconds > SHORTEST_PACE) & self.is_driven[:, None])[order]
        return paces[order][kept], np.add.reduceat(kept.sum(axis=1), self.circuits.starts[:-1])

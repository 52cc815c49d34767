"""Cars on circuits, as tables from which any time is read at once. `agents/ride.comp` reads them too."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.plane import Points, from_pairs, lerp, lift, unit
from vkcity.sim.layouts import AXLE
from vkcity.sim.timetables import AgentPlaces, cycle_at, last_not_after
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

BULGE = 8.0  # Metres by which a curve may pass the ends of the lanes that it joins.


class Rides(NamedTuple):
    bends: Records  # BEND. Each circuit's last is its first again.
    paces: Records  # PACE, of the first car of each circuit's platoons.
    riders: Records  # RIDER

    def places(self, time: float) -> AgentPlaces:
        (cycle, since), riders = cycle_at(time), self.riders
        cycles = riders["cycles"].astype(np.intp)
        own = (cycle + riders["ahead"].astype(np.intp)) % cycles * SIGNAL_PERIOD + since - riders["lag"]
        own %= cycles * SIGNAL_PERIOD
        pace = self.paces.take(last_not_after(self.paces["time"], riders["first_pace"], riders["paces"], own))
        elapsed = own - pace["time"]
        covered = (pace["speed"] + pace["acceleration"] * elapsed / 2) * elapsed
        along = pace["along"] + covered - riders["back"]
        point, heading = self._on_curve(along)
        rear, front = (self._height(along + way) for way in (-AXLE, AXLE))
        position, grade = lift(point, (rear + front) / 2), (front - rear) / (2 * AXLE)
        return AgentPlaces(position, heading, grade, np.ones(len(riders), bool))

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box round each rider's circuit."""
        firsts, circuit = np.unique(self.riders["first_bend"], return_inverse=True)
        points, margin = self.bends["position"].astype(np.float64), np.array([BULGE, 0, BULGE])
        low, high = np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)
        return low[circuit] - margin, high[circuit] + margin

    def _between(self, along: Floats) -> tuple[Records, Records, Floats, Floats]:
        """The bends before and after each rider's distance, the metres from the first, and those between."""
        first, count = self.riders["first_bend"], self.riders["bends"]
        along = along % self.bends["along"][first + count]
        bend = last_not_after(self.bends["along"], first, count, along)
        start, end = self.bends.take(bend), self.bends.take(bend + 1)
        return start, end, along - start["along"], end["along"].astype(np.float64) - start["along"]

    def _height(self, along: Floats) -> Floats:
        start, end, past, length = self._between(along)
        share = (past - start["level"][:, 0]) / (length - start["level"].sum(axis=1))
        return lerp(start["position"][:, 1].astype(np.float64), end["position"][:, 1], share.clip(0, 1))

    def _on_curve(self, along: Floats) -> tuple[Points, Points]:
        start, end, past, length = self._between(along)
        t, first, last = past / length, start["position"].astype(np.float64), end["position"]
        origin, chord = from_pairs(first[:, ::2]), from_pairs((last - first)[:, ::2])
        leaving, arriving = (length * from_pairs(each["heading"]) - chord for each in (start, end))
        swerve = (1 - t) * leaving - t * arriving
        tangent = chord + (1 - 2 * t) * swerve - t * (1 - t) * (leaving + arriving)
        return origin + t * (chord + (1 - t) * swerve), unit(tangent)

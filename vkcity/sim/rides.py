"""Cars on circuits, as tables from which any time is read at once. `agents/ride.comp` reads them too."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.plane import Points, from_pairs, lerp, lift, unit
from vkcity.sim.timetables import cycle_at, last_not_after
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

BULGE = 8.0  # Metres by which a curve may pass the ends of the lanes that it joins.


class Rides(NamedTuple):
    bends: Records  # BEND. Each circuit's last is its first again.
    paces: Records  # PACE, of the first car of each circuit's platoons.
    riders: Records  # RIDER

    def places(self, time: float) -> tuple[Floats, Points, Mask]:
        """Positions, headings, and whether each is in sight."""
        (cycle, since), riders = cycle_at(time), self.riders
        cycles = riders["cycles"].astype(np.intp)
        own = (cycle + riders["ahead"].astype(np.intp)) % cycles * SIGNAL_PERIOD + since - riders["lag"]
        own %= cycles * SIGNAL_PERIOD
        pace = self.paces.take(last_not_after(self.paces["time"], riders["first_pace"], riders["paces"], own))
        elapsed = own - pace["time"]
        covered = (pace["speed"] + pace["acceleration"] * elapsed / 2) * elapsed
        along = pace["along"] + covered - riders["back"]
        along %= self.bends["along"][riders["first_bend"] + riders["bends"]]
        bend = last_not_after(self.bends["along"], riders["first_bend"], riders["bends"], along)
        return *self._on_curve(bend, along), np.ones(len(riders), bool)

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box round each rider's circuit."""
        firsts, circuit = np.unique(self.riders["first_bend"], return_inverse=True)
        points, margin = self.bends["position"].astype(np.float64), np.array([BULGE, 0, BULGE])
        low, high = np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)
        return low[circuit] - margin, high[circuit] + margin

    def _on_curve(self, bend: Indices, along: Floats) -> tuple[Floats, Points]:
        start, end = self.bends.take(bend), self.bends.take(bend + 1)
        length = end["along"].astype(np.float64) - start["along"]
        t = (along - start["along"]) / length
        first, last = start["position"].astype(np.float64), end["position"]
        origin, chord = from_pairs(first[:, ::2]), from_pairs((last - first)[:, ::2])
        leaving, arriving = (length * from_pairs(each["heading"]) - chord for each in (start, end))
        swerve = (1 - t) * leaving - t * arriving
        tangent = chord + (1 - 2 * t) * swerve - t * (1 - t) * (leaving + arriving)
        return lift(origin + t * (chord + (1 - t) * swerve), lerp(first[:, 1], last[:, 1], t)), unit(tangent)

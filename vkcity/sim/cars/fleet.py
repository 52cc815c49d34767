"""A town's cars, as tables from which any time is read at once. `agents/place_cars.comp` reads them too."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.plane import Points, from_pairs, lift
from vkcity.sim.cars.curves import TINY, points_on
from vkcity.sim.layouts import AXLE, BEAT, BEATS, OFF_THE_MAP
from vkcity.sim.timetables import AgentPlaces, cycle_at

BULGE = 20.0  # Metres by which a curve may pass its ends.


class Fleet(NamedTuple):
    pieces: Records  # PIECE
    legs: Records  # LEG, circuit by circuit.
    motions: Records  # MOTION: those of each circuit's lap, beat by beat.
    cars: Records  # FOLLOWER. Its keys are motions, and it is so many beats ahead.

    def places(self, time: float) -> AgentPlaces:
        return self.places_after(*self._motions_at(time))

    def places_after(self, motions: Records, since: Floats | float) -> AgentPlaces:
        """Of cars so many seconds into their beats. Each points from its rear axle to its front one."""
        leg, along = self._advanced(motions["leg"].astype(np.intp), _covered(motions, since))
        (rear, low), is_shown = self._point(leg, along), self.legs["place"][leg] != OFF_THE_MAP
        leg, along = self._advanced(leg, along + 2 * AXLE)
        (front, high), is_shown = self._point(leg, along), is_shown & (self.legs["place"][leg] != OFF_THE_MAP)
        base = np.maximum(np.abs(front - rear), TINY)
        return AgentPlaces(
            lift((rear + front) / 2, (low + high) / 2), (front - rear) / base, (high - low) / base, is_shown
        )

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box round all the roads that cars are seen on."""
        pieces = self.pieces.compress(
            np.bincount(self.legs["piece"], self.legs["place"] != OFF_THE_MAP, len(self.pieces)) > 0
        )
        ends, heights = np.hstack([pieces["start"].T, pieces["end"].T], dtype=float).copy(), pieces["heights"]
        low, high = ends.min(axis=1) - BULGE, ends.max(axis=1) + BULGE
        return np.insert(low, 1, heights.min()), np.insert(high, 1, heights.max())

    def near(self, time: float, place: complex, radius: float) -> Mask:
        """Whether each car may be within `radius` metres of a place, in a third of the time of `places`."""
        motions, since = self._motions_at(time)
        start = from_pairs(self.pieces["start"].take(self.legs["piece"][motions["leg"]], axis=0))
        return np.abs(start - place) < radius + 1.5 * (_covered(motions, since) + 2 * AXLE)

    def _motions_at(self, time: float) -> tuple[Records, float]:
        """Each car's at the start of the beat, and the seconds since."""
        (cycle, since), cars = cycle_at(time), self.cars
        beat, since = divmod(since, BEAT)
        own = cycle % cars["cycles"].astype(np.intp) * BEATS + int(beat) + cars["ahead"]
        return self.motions.take(cars["first_key"] + own % cars["keys"]), since

    def _advanced(self, leg: Indices, along: Floats) -> tuple[Indices, Floats]:
        leg, along, lengths = leg.copy(), along.copy(), self.legs["span"]
        past = np.flatnonzero(along > lengths[leg])
        while len(past):
            along[past] -= lengths[leg[past]]
            leg[past] = self.legs["following"][leg[past]]
            past = past[along[past] > lengths[leg[past]]]
        return leg, along

    def _point(self, leg: Indices, along: Floats) -> tuple[Points, Floats]:
        legs = self.legs.take(leg)
        return points_on(self.pieces.take(legs["piece"]), legs["span"], along)


def _covered(motions: Records, since: Floats | float) -> Floats:
    """The metres from the start of each one's leg to the rear axle. They may be past the leg's end."""
    speed = motions["speed"] + motions["acceleration"].astype(np.float64) * (since / 2)
    return motions["along"] + speed * since

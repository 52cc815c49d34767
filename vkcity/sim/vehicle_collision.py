"""Moving cars as a walker meets them: rectangles on the road. Places in the plan are x + iz."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.plane import unit
from vkcity.model.rotations import headings_of
from vkcity.scene.camera import Point
from vkcity.sim.cars.curves import FASTEST
from vkcity.sim.simulation import Simulation

FARTHEST = 40.0  # Metres. Cars are looked for again before one could come from this far.
BELOW, ABOVE = 1.5, 1.0  # Feet farther than this under a car's wheels, or over them, are on another level.


class CarOutline(NamedTuple):
    middle: complex
    heading: complex
    half: complex  # Half its length and half its width, each plus the walker's radius.
    height: float  # The y of the middle of its underside.

    def ways_out(self, place: complex, y: float) -> list[complex]:
        """From a place inside it, the moves out by its nearer side, its farther side and its nearer end."""
        own, half = (place - self.middle) / self.heading, self.half
        if abs(own.real) >= half.real or abs(own.imag) >= half.imag or not -BELOW < y - self.height < ABOVE:
            return []
        side, end = math.copysign(half.imag, own.imag), math.copysign(half.real, own.real)
        return [
            move * self.heading for move in (1j * (side - own.imag), 1j * (-side - own.imag), end - own.real)
        ]


class VehicleCollision:
    """Finding the cars is put off for as long as none can have come near."""

    def __init__(self, simulation: Simulation, radius: float) -> None:
        self._simulation, self._radius = simulation, radius
        self._bodies: list[CarOutline] = []
        self._time, self._feet, self._gap = math.inf, (0.0, 0.0, 0.0), 0.0

    def ways_out(self, feet: NDArray[np.float64]) -> list[complex]:
        """The moves out of a car that the feet are in, or none if they are in no car."""
        x, y, z = feet.tolist()
        since, moved = abs(self._simulation.time - self._time), math.dist((x, y, z), self._feet)
        if moved + FASTEST * since < self._gap:
            return []
        if since or moved > FARTHEST:
            self._look((x, y, z))
        return next(filter(None, (body.ways_out(complex(x, z), y) for body in self._bodies)), [])

    def _look(self, feet: Point) -> None:
        cars = self._simulation.cars_near(feet, 2 * FARTHEST)
        middles, heights, headings = (
            cars["position"][:, ::2] @ (1, 1j),
            cars["position"][:, 1],
            unit(headings_of(cars)),
        )
        own, halves = (complex(*feet[::2]) - middles) / headings, cars["size"][:, ::2] / 2 + self._radius
        gaps = np.max(
            [abs(own.real) - halves[:, 0], abs(own.imag) - halves[:, 1], abs(heights - feet[1]) - BELOW],
            axis=0,
        )
        near = np.flatnonzero(gaps < FARTHEST)
        columns = middles[near], headings[near], halves[near] @ (1, 1j), heights[near]
        self._bodies = list(map(CarOutline, *(column.tolist() for column in columns)))
        self._time, self._feet, self._gap = self._simulation.time, feet, float(gaps.min(initial=FARTHEST))

"""Moving cars as a walker meets them: rectangles on the road. Places in the plan are x + iz."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.rotations import headings_of
from vkcity.sim.simulation import Simulation
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground

FASTEST_CAR = 18.0  # Metres a second.
FARTHEST = 20.0  # Metres. Cars are looked for again before one could come from this far.
ROAD_LEVEL = 2 / 3 * KERB_HEIGHT  # Feet farther than this from the ground are off the road.


class CarOutline(NamedTuple):
    middle: complex
    heading: complex
    half: complex  # Half its length and half its width, each plus the walker's radius.

    def ways_out(self, place: complex) -> list[complex]:
        """From a place inside it, the moves out by its nearer side, its farther side and its nearer end."""
        own, half = (place - self.middle) / self.heading, self.half
        if abs(own.real) >= half.real or abs(own.imag) >= half.imag:
            return []
        side, end = math.copysign(half.imag, own.imag), math.copysign(half.real, own.real)
        return [
            move * self.heading for move in (1j * (side - own.imag), 1j * (-side - own.imag), end - own.real)
        ]


class VehicleCollision:
    """Finding the cars means waiting for the GPU, so it is put off for as long as none can have come near."""

    def __init__(self, simulation: Simulation, ground: Ground, radius: float) -> None:
        self._simulation, self._ground, self._radius = simulation, ground, radius
        self._bodies: list[CarOutline] = []
        self._time, self._place, self._gap = math.inf, 0j, 0.0

    def ways_out(self, feet: NDArray[np.float64]) -> list[complex]:
        """The moves out of a car that the feet are in, or none if they are in no car."""
        x, y, z = feet.tolist()
        if abs(y - float(self._ground.height(x, z))) > ROAD_LEVEL:
            return []
        place, since = complex(x, z), abs(self._simulation.time - self._time)
        if (moved := abs(place - self._place)) + FASTEST_CAR * since < self._gap:
            return []
        if since or moved > FARTHEST:
            self._look(self._simulation.cars_near((x, y, z), 2 * FARTHEST), place)
        return next(filter(None, (body.ways_out(place) for body in self._bodies)), [])

    def _look(self, cars: NDArray[np.void], place: complex) -> None:
        middles, headings = cars["position"][:, ::2] @ (1, 1j), headings_of(cars)
        own, halves = (place - middles) / headings, cars["size"][:, ::2] / 2 + self._radius
        gaps = np.maximum(abs(own.real) - halves[:, 0], abs(own.imag) - halves[:, 1])
        near = np.flatnonzero(gaps < FARTHEST)
        columns = middles[near], headings[near], halves[near] @ (1, 1j)
        self._bodies = list(map(CarOutline, *(column.tolist() for column in columns)))
        self._time, self._place, self._gap = self._simulation.time, place, float(gaps.min(initial=FARTHEST))

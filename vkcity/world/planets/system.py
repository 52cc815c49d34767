"""The planets of a scene, and where they are.

Coordinates are fixed to the first planet, with its centre at the origin and its north pole along +Y, so that
a camera on its ground stays there. The sun and the other planets move about it, in the plane y = 0.
"""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.scene.planets import Planet
from vkcity.world.planets.kinds import KINDS, Kind
from vkcity.world.planets.relief import DEEPEST, Relief, heights, relief_seed
from vkcity.world.planets.site import find_range

MOUNTAIN_SHARE = 1 / 600  # Of the radius, unless the scene says.
STEEPNESS = 0.15  # The mountains' height over the width of their ranges, on a planet of any size.
RELIEF_MATTERS = (
    4.0  # Altitudes are from the ground up to this many mountains high, and from sea level at twice that.
)
NOON, RADIANS_AN_HOUR = 12.0, math.tau / 24


class Body(NamedTuple):
    name: str
    settings: Planet
    kind: Kind
    relief: Relief

    @property
    def lowest(self) -> float:
        """No part of the surface is nearer the centre, in metres."""
        return self.settings.radius * (1 + (0 if self.kind.palette.sea else DEEPEST * self.relief.height))

    def elevations(self, directions: Floats, octaves: int) -> Floats:
        """Metres from the sphere up to the ground, or to the sea where that covers it."""
        radius = self.settings.radius
        return np.maximum(heights(self.relief, directions, octaves) * radius, self.lowest - radius)

    @property
    def octaves(self) -> int:
        """As many as shape the ground to about a metre."""
        return round(math.log2(self.settings.radius)) + 1


class Places(NamedTuple):
    centres: Floats
    hubs: Floats  # What each goes round.
    sun: Floats
    turn: float  # Radians by which the stars have turned about +Y.


class Standing(NamedTuple):
    """Where an eye is from each planet's centre, and the planet nearest to it."""

    ups: Floats
    distances: Floats
    planet: int
    altitude: float  # Above its ground, and negative under it.


def make_body(seed: int, name: str, planet: Planet) -> Body:
    kind = KINDS[planet.kind]
    height = planet.mountains / planet.radius if planet.mountains else MOUNTAIN_SHARE
    ranges = math.log2(STEEPNESS / height)
    return Body(
        name,
        planet,
        kind,
        Relief(relief_seed(seed, name), height, kind.land, kind.mountains, ranges, kind.craters),
    )


def level_direction(longitude: float) -> Floats:
    """Longitude grows eastwards from +Z."""
    return np.array([math.sin(longitude), 0.0, math.cos(longitude)])


class System:
    def __init__(self, seed: int, planets: Mapping[str, Planet]) -> None:
        self.bodies = [make_body(seed, name, planet) for name, planet in planets.items()]
        self.home = self.bodies[0]
        self.radii = np.array([planet.radius for planet in planets.values()])
        self.orbits = np.array([planet.orbit for planet in planets.values()])
        self._periods = np.array([planet.period for planet in planets.values()])
        self._phases = np.radians([planet.phase for planet in planets.values()])
        self._hosts = np.array(
            [[moon.around == name for name in planets] for moon in planets.values()], float
        )
        # A frame asks the same more than once.
        self.places = lru_cache(2)(self._places)
        self.standing = lru_cache(2)(self._standing)
        self._elevation = lru_cache(2)(self._find_elevation)

    @cached_property
    def site(self) -> Floats:
        """The direction of the mountains that the tour lands in. `sky.hour` is their local time."""
        return find_range(self.home.relief)

    @cached_property
    def longitude(self) -> float:
        return math.atan2(self.site[0], self.site[2])

    def _places(self, time: float, hour: float) -> Places:
        # As complex numbers, z + ix, whose angle is the longitude.
        arms = self.orbits * np.exp(1j * (self._phases + math.tau * (time % self._periods / self._periods)))
        hubs = self._hosts @ arms
        home = hubs[0] + arms[0]
        turn = self.longitude - (hour - NOON) * RADIANS_AN_HOUR - np.angle(-home)
        turned = (np.concatenate([hubs + arms, hubs, [0]]) - home) * np.exp(1j * turn)
        points = np.zeros((len(turned), 3))
        points[:, 0], points[:, 2] = turned.imag, turned.real
        return Places(points[: len(arms)], points[len(arms) : -1], points[-1], float(turn))

    def _standing(self, eye: tuple[float, float, float], time: float, hour: float) -> Standing:
        offsets = eye - self.places(time, hour).centres
        offsets[~offsets.any(1), 1] = 1.0  # At a planet's very centre, up is north.
        distances = np.sqrt((offsets * offsets).sum(1))
        ups, planet = offsets / distances[:, None], int((distances - self.radii).argmin())
        altitude = distances[planet] - self.radii[planet]
        # From far above, the ground's own height hardly counts, and finding it is most of Python's frame.
        nearness = min(
            2 - altitude / (RELIEF_MATTERS * self.radii[planet] * self.bodies[planet].relief.height), 1
        )
        if nearness > 0:
            altitude -= nearness * self._elevation(planet, *ups[planet].tolist())
        return Standing(ups, distances, planet, float(altitude))

    def _find_elevation(self, planet: int, *up: float) -> float:
        body = self.bodies[planet]
        return float(body.elevations(np.array(up), body.octaves))

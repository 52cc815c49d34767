"""The planets of a scene, and where they are.

Coordinates are fixed to the first planet, with its centre at the origin and its north pole along +Y, so that
a camera on its ground stays there. The sun and the other planets move about it, in the plane y = 0.

Per-frame work uses plain floats: for so few planets, NumPy's call overhead outweighs the arithmetic.
"""

import cmath
import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.scene.camera import Point
from vkcity.scene.planets import Planet
from vkcity.world.planets.kinds import KINDS, PlanetKind
from vkcity.world.planets.relief import DEEPEST, Relief, heights, relief_seed
from vkcity.world.planets.site import find_range

MOUNTAIN_SHARE = 1 / 600  # Of the radius, unless the scene says.
STEEPNESS = 0.15  # The mountains' height over the width of their ranges, on a planet of any size.
RELIEF_MATTERS = 4.0  # Mountain heights. Altitude is from the ground below this, and sea level at twice it.
NOON, RADIANS_AN_HOUR = 12.0, math.tau / 24


class Body(NamedTuple):
    name: str
    settings: Planet
    kind: PlanetKind
    relief: Relief

    @property
    def lowest(self) -> float:
        """A lower bound, in metres, on the surface's distance from the centre."""
        return self.settings.radius * (1 + (0 if self.kind.palette.sea else DEEPEST * self.relief.height))

    def elevations(self, directions: Floats, octaves: int) -> Floats:
        """Metres from the sphere up to the ground, or to the sea where that covers it."""
        radius = self.settings.radius
        return np.maximum(heights(self.relief, directions, octaves) * radius, self.lowest - radius)

    @property
    def octaves(self) -> int:
        """The number of noise octaves that resolves the ground to about a metre."""
        return round(math.log2(self.settings.radius)) + 1


class Ephemeris(NamedTuple):
    centres: Floats
    hubs: Floats  # The centre of each planet's orbit.
    sun: Floats
    turn: float  # Radians by which the stars have turned about +Y.


class Standing(NamedTuple):
    """An eye's unit direction and distance in metres from each planet's centre, and the nearest planet."""

    ups: Floats
    distances: tuple[float, ...]
    planet: int
    altitude: float  # Above its ground, and negative under it.


def make_body(seed: int, name: str, planet: Planet) -> Body:
    kind = KINDS[planet.kind]
    height = planet.mountains / planet.radius if planet.mountains else MOUNTAIN_SHARE
    ranges = math.log2(STEEPNESS / height)
    relief = Relief(relief_seed(seed, name), height, kind.land, kind.mountains, ranges, kind.craters)
    return Body(name, planet, kind, relief)


def level_direction(longitude: float) -> Floats:
    """The unit vector in the plane y = 0 at a longitude, in radians eastwards from +Z."""
    return np.array([math.sin(longitude), 0.0, math.cos(longitude)])


def bearing(start: Sequence[float], end: Sequence[float]) -> tuple[Point, float]:
    """The unit direction from one point to another, and the distance. Equal points give +Y and 1 m."""
    if not (distance := math.dist(start, end)):
        return (0.0, 1.0, 0.0), 1.0
    x, y, z = apart(start, end)
    return (x / distance, y / distance, z / distance), distance


def apart(start: Sequence[float], end: Sequence[float]) -> Point:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


class PlanetSystem:
    def __init__(self, seed: int, planets: Mapping[str, Planet]) -> None:
        self.bodies = [make_body(seed, name, planet) for name, planet in planets.items()]
        self.home = self.bodies[0]
        self.radii = np.array([planet.radius for planet in planets.values()])
        self.orbits = np.array([planet.orbit for planet in planets.values()])
        self._hosts = [list(planets).index(one.around) if one.around else None for one in planets.values()]
        # Cached, since a frame calls each more than once with the same arguments.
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

    def _places(self, time: float, hour: float) -> Ephemeris:
        # As complex numbers, z + ix, whose angle is the longitude.
        arms = [
            cmath.rect(one.orbit, math.radians(one.phase) + math.tau * (time % one.period / one.period))
            for _, one, _, _ in self.bodies
        ]
        hubs = [0j if host is None else arms[host] for host in self._hosts]
        home = hubs[0] + arms[0]
        turn = self.longitude - (hour - NOON) * RADIANS_AN_HOUR - cmath.phase(-home)
        spin = cmath.rect(1, turn)
        turned = [(point - home) * spin for point in (*map(complex.__add__, hubs, arms), *hubs, 0j)]
        points = np.array([(point.imag, 0.0, point.real) for point in turned])
        return Ephemeris(points[: len(arms)], points[len(arms) : -1], points[-1], turn)

    def _standing(self, eye: Point, time: float, hour: float) -> Standing:
        centres, radii = self.places(time, hour).centres.tolist(), self.radii.tolist()
        ups, distances = zip(*(bearing(centre, eye) for centre in centres), strict=True)
        altitude, planet = min((distances[at] - radius, at) for at, radius in enumerate(radii))
        # From far above, the ground's height hardly matters, and computing it dominates the frame's CPU time.
        nearness = min(2 - altitude / (RELIEF_MATTERS * radii[planet] * self.bodies[planet].relief.height), 1)
        if nearness > 0:
            altitude -= nearness * self._elevation(planet, *ups[planet])
        return Standing(np.array(ups), distances, planet, altitude)

    def _find_elevation(self, planet: int, *up: float) -> float:
        body = self.bodies[planet]
        return float(body.elevations(np.array(up), body.octaves))

"""The views of a system of planets, and the tour between them."""

import math
from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, normalised
from vkcity.scene.camera import Camera
from vkcity.world.planets.site import EYE_HEIGHT, NORTH, Lookout, find_lookout
from vkcity.world.planets.system import PlanetSystem, level_direction

TOUR_SECONDS = 120.0
ORBIT_DISTANCE, ORBIT_LATITUDE, ORBIT_FOV = 3.7, math.radians(13), 44.0  # Radii from the centre.
ORBIT_AIM = 0.45  # Radii to the side of the centre, which leaves room for the other planets.
SURFACE_FOV = 55.0
GAZE_LENGTH = 1000.0  # Metres from the eye to the target.
LEAST_CLEARANCE = 0.25  # The least height over the ground, as a share of the height above the landing site.
GLIDE = 0.8  # Metres across for each metre down.
GAZE_BELOW_HORIZON = (math.radians(3), math.radians(17))  # On the ground, and high above it.
TURNING_RADII = 0.08  # Above this altitude the camera turns from the horizon to the view from orbit.
SLOW_METRES = 30.0  # The altitude falls by equal ratios down to about here, and by equal steps below.


def ease(share: float) -> float:
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def camera_along(eye: Floats, forward: Floats, up: Floats, fov: float) -> Camera:
    return Camera(tuple(eye), tuple(eye + forward * GAZE_LENGTH), fov, tuple(up))


def across(way: Floats, axis: Floats) -> Floats:
    """The unit vector nearest to `way` that is perpendicular to a unit axis."""
    return normalised(way - axis * (way @ axis))


class Descent:
    """From the view `orbit` down to the view `surface`, and back."""

    def __init__(self, system: PlanetSystem) -> None:
        self._system, self._radius = system, system.home.settings.radius

    @cached_property
    def orbit(self) -> Camera:
        outward = level_direction(self._system.longitude)
        eye = (outward * math.cos(ORBIT_LATITUDE) + NORTH * math.sin(ORBIT_LATITUDE)) * ORBIT_DISTANCE
        target = np.cross(NORTH, outward) * ORBIT_AIM
        return Camera(tuple(eye * self._radius), tuple(target * self._radius), ORBIT_FOV)

    @cached_property
    def _lookout(self) -> Lookout:
        home = self._system.home
        return find_lookout(home.relief, self._system.site, home.octaves)

    @cached_property
    def _landing(self) -> float:
        return self._ground(self._lookout.up)

    def tour(self, seconds: float) -> Camera:
        return self.at(0.5 + 0.5 * math.cos(math.tau * (seconds % TOUR_SECONDS) / TOUR_SECONDS))

    def at(self, rise: float) -> Camera:
        """The camera part of the way up: `rise` is 0 on the ground and 1 in orbit."""
        if rise >= 1:
            return self.orbit
        highest = ORBIT_DISTANCE * self._radius - self._landing - EYE_HEIGHT
        climb = SLOW_METRES * ((1 + highest / SLOW_METRES) ** rise - 1)
        turning = TURNING_RADII * self._radius
        turned = ease(math.log(max(climb / turning, 1)) / math.log(highest / turning))

        site, ahead = self._lookout
        behind = GLIDE * climb**2 / (climb + SLOW_METRES) / (self._radius + climb)
        above = normalised(site - ahead * behind)
        up = normalised(above * (1 - turned) + normalised(self.orbit.eye) * turned)
        distance = max(self._landing + climb, self._ground(up) + climb * LEAST_CLEARANCE) + EYE_HEIGHT

        dip = math.acos(self._landing / (self._landing + climb))
        pitch = dip + np.interp(ease(2 * rise), (0, 1), GAZE_BELOW_HORIZON)
        level, (_, last_top, last_forward) = across(ahead, up), self.orbit.basis()
        gaze = level * math.cos(pitch) - up * math.sin(pitch)
        forward = normalised(gaze * (1 - turned) + last_forward * turned)
        top = (level * math.sin(pitch) + up * math.cos(pitch)) * (1 - turned) + last_top * turned
        fov = SURFACE_FOV + (ORBIT_FOV - SURFACE_FOV) * turned
        return camera_along(up * distance, forward, across(top, forward), fov)

    def _ground(self, up: Floats) -> float:
        home = self._system.home
        return self._radius + float(home.elevations(up, home.octaves))

"""Free flight among planets."""

import math
from collections.abc import Callable
from typing import cast

import numpy as np

from vkcity.app.window.controllers import BOOST, RADIANS_A_POINT, SPEED_A_NOTCH, Flying, Steering
from vkcity.arrays import Floats
from vkcity.scene.camera import MAX_COORDINATE, Camera
from vkcity.world.planets.descent import camera_along
from vkcity.world.planets.site import EYE_HEIGHT
from vkcity.world.planets.system import PlanetSystem, Standing
from vkcity.world.sources.planets import PlanetSource
from vkcity.world.world import World

FIRST_PACE, SLOWEST_PACE, FASTEST_PACE = 0.6, 0.02, 20.0  # Altitudes a second.
LEAST_ALTITUDE = 8.0  # Metres. Lower down, the speed stays as it is here.
CARRIED_RADII = 4.0  # Within this altitude, in radii, the camera moves with a planet's orbit.
UPRIGHT_RADII = 0.5  # Within this altitude, in radii, the camera levels itself to the planet.
LEVEL_TURNS = 0.8  # Past this share of the way from there to the ground, yaw is about the vertical.
RIGHTING_RATE = 4.0  # Per second.
FARTHEST = MAX_COORDINATE / 2


class Spaceflight(Flying):
    """The speed is a multiple of the altitude, and the ground stops the camera at eye height."""

    def __init__(self, camera: Camera, moment: Callable[[], tuple[float, float]]) -> None:
        """`moment` gives the world's time and hour."""
        super().__init__(camera)
        self._moment, self._pace = moment, FIRST_PACE
        self._last: tuple[Camera, tuple[float, float]] | None = None

    def update(self, world: World, steering: Steering, seconds: float) -> None:
        system, moment = cast(PlanetSource, world.source).system, self._moment()
        if self._last and self._last[0] is self.camera:
            self._carry(system, self._last[1], moment)
        standing = system.standing(self.camera.eye, *moment)
        self._pace = min(max(self._pace * SPEED_A_NOTCH**steering.wheel, SLOWEST_PACE), FASTEST_PACE)
        self.speed = self._pace * max(standing.altitude, LEAST_ALTITUDE)
        if any((*steering.move, *steering.turn)):
            nearness = max(1 - standing.altitude / (UPRIGHT_RADII * system.radii[standing.planet]), 0.0)
            right, top, forward = self._turned(standing, min(nearness, 1.0), steering.turn, seconds)
            rising = standing.ups[standing.planet] if nearness else top
            way = np.array(steering.move) @ np.array([right, rising, forward])
            metres = self.speed * (BOOST if steering.boost else 1.0) * seconds
            eye = np.clip(self.camera.eye + way * metres / max(math.hypot(*way), 1.0), -FARTHEST, FARTHEST)
            self.camera = camera_along(above_ground(system, eye, moment), forward, top, self.camera.fov)
        self._last = self.camera, moment

    def describe(self) -> str:
        return f"Flying at {self.speed / 1000:,.0f} km/s" if self.speed >= 10_000 else super().describe()

    def _carry(self, system: PlanetSystem, before: tuple[float, float], now: tuple[float, float]) -> None:
        standing = system.standing(self.camera.eye, *before)
        shift = (system.places(*now).centres - system.places(*before).centres)[standing.planet]
        if shift.any() and standing.altitude < CARRIED_RADII * system.radii[standing.planet]:
            _, top, forward = self.camera.basis()
            self.camera = camera_along(self.camera.eye + shift, forward, top, self.camera.fov)

    def _turned(
        self, standing: Standing, nearness: float, turn: tuple[float, float], seconds: float
    ) -> tuple[Floats, Floats, Floats]:
        """Right, up and forward. In space the camera turns freely, and lower down it levels itself."""
        basis, up = self.camera.basis(), standing.ups[standing.planet]
        yaw, pitch = (-points * RADIANS_A_POINT for points in turn)
        basis = rotated(basis, up if nearness > LEVEL_TURNS else basis[1], yaw)
        right, top, forward = basis = rotated(basis, basis[0], pitch)
        roll = math.atan2(up @ right, up @ top) * math.hypot(up @ right, up @ top)
        right, top, forward = rotated(basis, forward, roll * nearness * min(RIGHTING_RATE * seconds, 1.0))
        return right, top, forward


def rotated(vectors: Floats, axis: Floats, angle: float) -> Floats:
    along = np.outer(vectors @ axis, axis)
    return along + (vectors - along) * math.cos(angle) + np.cross(axis, vectors) * math.sin(angle)


def above_ground(system: PlanetSystem, eye: Floats, moment: tuple[float, float]) -> Floats:
    standing = system.standing(tuple(eye.tolist()), *moment)
    return eye + standing.ups[standing.planet] * max(EYE_HEIGHT - standing.altitude, 0.0)

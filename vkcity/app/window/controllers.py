"""Ways of moving the camera. The viewer holds one at a time."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from vkcity.scene.camera import Camera
from vkcity.world.world import World

RADIANS_A_POINT = math.radians(0.15)
STEEPEST = math.radians(89.5)
FIRST_SPEED, SLOWEST, FASTEST = 30.0, 0.5, 2000.0  # Metres a second.
SPEED_A_NOTCH = 1.25
BOOST = 4.0
TARGET_DISTANCE = 100.0  # Metres from the eye to the target.


class Steering(NamedTuple):
    """What the user asks of the camera in one frame."""

    move: tuple[float, float, float] = (0.0, 0.0, 0.0)  # Right, up and forward, each from -1 to 1.
    turn: tuple[float, float] = (0.0, 0.0)  # Points that the mouse moved, right and down.
    boost: bool = False
    wheel: float = 0.0


class Controller(Protocol):
    camera: Camera

    def update(self, world: World, steering: Steering, seconds: float) -> None: ...

    def describe(self) -> str:
        """A few words for the overlay."""


class Touring:
    """Follows the world's tour, and remembers how far it got."""

    def __init__(self, world: World, seconds: float) -> None:
        self._seconds = seconds
        self.camera = world.tour(seconds)

    def update(self, world: World, steering: Steering, seconds: float) -> None:
        self._seconds += seconds
        self.camera = world.tour(self._seconds)

    def describe(self) -> str:
        return "On the tour"


class Flying:
    """Free flight, through anything. The camera stays exactly as it was given until it is steered."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.speed = FIRST_SPEED

    def update(self, world: World, steering: Steering, seconds: float) -> None:
        self.speed = min(max(self.speed * SPEED_A_NOTCH**steering.wheel, SLOWEST), FASTEST)
        if not any((*steering.move, *steering.turn)):
            return
        right, forward = turned(self.camera, steering.turn)
        way = np.array(steering.move) @ np.array([right, (0.0, 1.0, 0.0), forward])
        metres = self.speed * (BOOST if steering.boost else 1.0) * seconds
        limit = world.source.farthest - 2 * TARGET_DISTANCE
        eye = np.clip(self.camera.eye + way * metres / max(math.hypot(*way), 1.0), -limit, limit)
        self.camera = Camera(tuple(eye), tuple(eye + TARGET_DISTANCE * np.array(forward)), self.camera.fov)

    def describe(self) -> str:
        return f"Flying at {self.speed:.{int(self.speed < 10)}f} m/s"


def turned(camera: Camera, turn: tuple[float, float]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The directions right and forward after the mouse has turned the camera, which never tips over."""
    right, _, forward = camera.basis().tolist()
    yaw = math.atan2(right[2], right[0]) + turn[0] * RADIANS_A_POINT  # Clockwise from north.
    pitch = math.atan2(forward[1], math.hypot(forward[0], forward[2])) - turn[1] * RADIANS_A_POINT
    pitch = min(max(pitch, -STEEPEST), STEEPEST)
    sine, cosine, level = math.sin(yaw), math.cos(yaw), math.cos(pitch)
    return (cosine, 0.0, sine), (sine * level, math.sin(pitch), -cosine * level)

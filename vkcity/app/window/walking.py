"""Walk mode: the camera is a walker's eye."""

import math
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from vkcity.app.window.building import in_background
from vkcity.app.window.controllers import BOOST, TARGET_DISTANCE, Steering, turned
from vkcity.errors import InputError
from vkcity.scene.camera import Camera
from vkcity.world.walking import Handle, Walker
from vkcity.world.world import World

FIRST_SPEED, SLOWEST, FASTEST = 1.8, 0.5, 8.0  # Metres a second.
SPEED_A_NOTCH = 1.15
THROW_SPEED, THROW_LIFT = 6.0, 1.5
EASING = 14.0  # Per second: how fast the eye catches up with a step.


class Walking:
    """The camera only turns until the search trees are built. If it cannot walk, it calls `give_up`."""

    def __init__(self, camera: Camera, give_up: Callable[[Exception], None]) -> None:
        self.camera, self.speed, self._give_up = camera, FIRST_SPEED, give_up
        self.handle: Handle | None = None  # What the crosshair is on.
        self._walker: Walker | None = None
        self._indexing: tuple[World, Future[object]] | None = None

    def update(self, world: World, steering: Steering, seconds: float) -> None:
        self.speed = min(max(self.speed * SPEED_A_NOTCH**steering.wheel, SLOWEST), FASTEST)
        self.handle, walker = None, self._walker_in(world)
        if not walker and not any(steering.turn):
            return
        right, forward = turned(self.camera, steering.turn)
        eye = np.array(self.camera.eye)
        if walker:
            across, _, ahead = steering.move
            speed = self.speed * (BOOST if steering.boost else 1.0) / max(math.hypot(across, ahead), 1.0)
            x, z = across * right[0] + ahead * right[2], across * right[2] - ahead * right[0]
            eye[1] += walker.ride()
            walker.move((x * speed, z * speed), seconds)
            lag = (eye[1] - walker.eye[1]) * math.exp(-EASING * seconds) * walker.on_ground
            eye, self.handle = walker.eye + np.array([0, lag, 0]), walker.handle(forward)
        self.camera = Camera(tuple(eye), tuple(eye + TARGET_DISTANCE * np.array(forward)), self.camera.fov)

    def use(self) -> None:
        if self._walker:
            self._walker.use(self.camera.basis()[2])

    def throw(self, time: float) -> None:
        if self._walker:
            forward = self.camera.basis()[2]
            self._walker.world.throw(self.camera.eye, THROW_SPEED * forward + (0, THROW_LIFT, 0), time)

    def describe(self) -> str:
        return f"Walking at {self.speed:.1f} m/s" if self._walker else "Getting ready to walk..."

    def _walker_in(self, world: World) -> Walker | None:
        """The walker in this world, or None until its search trees are ready. A new world starts afresh."""
        if not self._indexing or self._indexing[0] is not world:
            self._indexing, self._walker = (world, in_background(lambda: world.source.searcher)), None
        if not self._walker and (index := self._indexing[1]).done():
            try:
                index.result()
                self._walker = Walker(world, self.camera.eye)
            except InputError as error:
                self._give_up(error)
        return self._walker

"""A ball that the user throws. Its whole flight is worked out at once, so its place is a function of time."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.model.builder import fit, lathe
from vkcity.model.instances import Batch, Level, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.query import probes
from vkcity.util.hashing import derive
from vkcity.world.sources.source import WorldSource

GRAVITY = 9.81
RADIUS = 0.12
FASTEST = 30.0  # Metres a second, from the hand.
LONGEST_FLIGHT, LONGEST_TICK = 12.0, 1 / 30  # Seconds. Then it stays where it is.
BOUNCE, GRIP = 0.66, 0.97  # What a contact leaves of its speed across the surface, and along it.
AT_REST = 0.35  # Metres a second.
COLOUR = 0xE8621C
RINGS, SIDES = 11, 18


class Ball:
    """It bounces off the world as that stood when it was thrown. Its id follows from the edit's number."""

    def __init__(
        self, source: WorldSource, edit: int, origin: ArrayLike, velocity: ArrayLike, time: float
    ) -> None:
        origin, velocity, start = (probes.numbers(value) for value in (origin, velocity, time))
        if origin.shape != (3,) or start.ndim or not np.isfinite([*origin, start]).all():
            raise InputError("A throw takes a point (x, y, z), a velocity and a time in seconds.")
        if velocity.shape != (3,) or not math.hypot(*velocity) <= FASTEST:
            raise InputError(f"The velocity must be (x, y, z), at most {FASTEST:g} m/s.")
        self.id = int(derive(source.seed, "ball", edit)) or 1
        self._path = np.array(_fly(source, origin, velocity))
        self._path[:, 0] += start

    def centre(self, time: float) -> NDArray[np.float64] | None:
        """None before it is thrown."""
        times, *axes = self._path.T
        return np.array([np.interp(time, times, axis) for axis in axes]) if time >= times[0] else None

    def batch(self, centre: NDArray[np.float64], building_index: int) -> Batch:
        bottom, gloss = centre - (0, RADIUS, 0), pack_material(Pattern.GLOSS, COLOUR)
        ball = place([bottom], size=2 * RADIUS, material=gloss, id=self.id, label=Label.FURNITURE)
        return Batch(ball, [Level(_sphere())], building_index=building_index)


def _fly(source: WorldSource, centre: NDArray, velocity: NDArray) -> list[tuple[float, ...]]:
    """Rows of seconds, x, y and z. No tick carries it as far as its radius, so it passes through nothing."""
    path, time = [(0.0, *centre)], 0.0
    while time < LONGEST_FLIGHT:
        tick = min(LONGEST_TICK, 0.8 * RADIUS / (math.hypot(*velocity) + GRAVITY * LONGEST_TICK))
        velocity = velocity - (0, GRAVITY * tick, 0)
        centre, time, is_held = centre + velocity * tick, time + tick, False
        if hits := source.searcher.overlap(centre, RADIUS, glass=True):
            hit = min(hits, key=lambda hit: hit.distance)
            away = (centre - hit.point) / hit.distance if hit.distance else np.array(hit.normal)
            across = min(velocity @ away, 0) * away
            centre, is_held = hit.point + away * RADIUS, away[1] > 0.5
            velocity = (velocity - across) * GRIP - across * BOUNCE
        path.append((time, *centre))
        if is_held and math.hypot(*velocity) < AT_REST:
            break
    return path


@cache
def _sphere() -> Meshes:
    angles = np.linspace(0, math.pi, RINGS)
    return fit([lathe(np.column_stack([np.sin(angles).round(9), 1 - np.cos(angles)]) / 2, SIDES)])

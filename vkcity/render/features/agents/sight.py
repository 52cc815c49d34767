"""The part of the world in which agents can show: themselves, their shadows or their lamps."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Mask, normalised
from vkcity.render.context import FrameContext
from vkcity.render.features.object_shadows.layouts import (
    BELOW_DYNAMIC_CASTERS,
    DEEPER,
    DOWNHILL_DROP,
    LONGEST_VOLUME,
)
from vkcity.render.views import Size, side_planes
from vkcity.scene.camera import Camera, Point

SURROUNDINGS = (
    70.0  # Metres. Within this of the eye, an agent behind it may be in a mirror or a lamp's light.
)
FLYING = "helicopter"  # The kind whose shadow can fall far below it.
TALLEST = 5.0  # Metres, of any other agent.
GLOW_PIXELS = 12  # By which a car's lamps may shine in from outside the picture.
ALL_ROUND = (0.0,) * 12  # Sides that leave out nothing.
EYE_STEP, SIDE_STEP = 16.0, 0.1
ROUNDING = SIDE_STEP * math.sqrt(3) / 2


class Sight(NamedTuple):
    eye: Point
    sides: tuple[float, ...]  # The inward normals of the frustum's four sides, in a row.
    margin: float  # Metres outside those,
    distance: float  # and from the eye.

    @staticmethod
    def of(context: FrameContext, distance: float, heights: ArrayLike, kind: str) -> "Sight":
        """For agents that show up to `distance` metres, and whose y stays between these heights."""
        is_open = context.settings.culling == "none" or context.frozen
        sides = ALL_ROUND if is_open else _sides(context.camera, context.config.size)
        top = float(np.abs(np.subtract(heights, context.level)).max())
        top = top if kind == FLYING else min(top, DOWNHILL_DROP + TALLEST)
        drop, rise = (1 + DEEPER) * top + BELOW_DYNAMIC_CASTERS, float(context.daylight["key"][1])
        margin = max(SURROUNDINGS, drop / max(rise, 1 / LONGEST_VOLUME))
        return Sight(context.culled_for.eye, sides, margin, distance)

    def rounded(self) -> "Sight":
        """A sight that stays the same as the camera moves a little. It holds this one, given ROUNDING."""
        x, y, z = (round(part / EYE_STEP) * EYE_STEP for part in self.eye)
        sides = tuple(round(part / SIDE_STEP) * SIDE_STEP for part in self.sides)
        return Sight((x, y, z), sides, self.margin + EYE_STEP, self.distance + EYE_STEP)

    def gaps(self, centres: Floats, halves: Floats) -> Floats:
        """The metres from the eye to each box, which is given by its centre and its half sizes."""
        apart = np.maximum(np.abs(centres - self.eye) - halves, 0)
        return np.sqrt(np.einsum("ij,ij->i", apart, apart))

    def faces(self, centres: Floats, halves: Floats, rounding: float = 0.0) -> Mask:
        """Whether each box reaches within the margin of every side, whose normal may be `rounding` off."""
        sides, offsets = np.reshape(self.sides, (4, 3)).T, centres - self.eye
        slack = rounding * np.linalg.norm(np.abs(offsets) + halves, axis=1)
        return (offsets @ sides + halves @ np.abs(sides)).min(axis=1) + slack > -self.margin


@lru_cache(maxsize=1)
def _sides(camera: Camera, size: Size) -> tuple[float, ...]:
    return tuple(normalised(side_planes(camera, size, GLOW_PIXELS)[:4]).ravel().tolist())

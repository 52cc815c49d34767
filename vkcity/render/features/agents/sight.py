"""The part of the world in which agents can show: themselves, their shadows or their lamps."""

import math
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.render.context import FrameContext
from vkcity.render.features.object_shadows.layouts import BELOW_DYNAMIC_CASTERS, DEEPER, LONGEST_VOLUME
from vkcity.render.views import half_extent
from vkcity.scene.camera import Point

SURROUNDINGS = (
    70.0  # Metres. Within this of the eye, an agent behind it may be in a mirror or a lamp's light.
)
GLOW_PIXELS = 12  # By which a car's lamps may shine in from outside the picture.


class Sight(NamedTuple):
    eye: Point
    sides: Floats  # The inward normals of the frustum's four sides. Zeros leave it open all round.
    margin: float  # Metres outside those,
    distance: float  # and from the eye.

    @staticmethod
    def of(context: FrameContext, distance: float, top: float) -> "Sight":
        """For agents that show up to `distance` metres, and rise at most `top` metres from y = 0."""
        camera, (columns, rows), sides = context.culled_for, context.config.size, np.zeros((4, 3))
        if context.settings.culling != "none" and not context.frozen:
            width, height = half_extent(camera.fov, (columns, rows))
            width, height = width * (1 + 2 * GLOW_PIXELS / columns), height * (1 + 2 * GLOW_PIXELS / rows)
            across, up = 1 / math.hypot(1, width), 1 / math.hypot(1, height)
            in_view = (
                (across, 0, width * across),
                (-across, 0, width * across),
                (0, up, height * up),
                (0, -up, height * up),
            )
            sides = np.dot(in_view, camera.basis())
        drop, rise = (1 + DEEPER) * top + BELOW_DYNAMIC_CASTERS, float(context.daylight["key"][1])
        return Sight(camera.eye, sides, max(SURROUNDINGS, drop / max(rise, 1 / LONGEST_VOLUME)), distance)

    def gaps(self, centres: Floats, halves: Floats) -> Floats:
        """The metres from the eye to each box, which is given by its centre and its half sizes."""
        apart = np.maximum(np.abs(centres - self.eye) - halves, 0)
        return np.sqrt(np.einsum("ij,ij->i", apart, apart))

    def faces(self, centres: Floats, halves: Floats) -> Mask:
        """Whether each box reaches within the margin of every side."""
        return ((centres - self.eye) @ self.sides.T + halves @ np.abs(self.sides.T)).min(
            axis=1
        ) > -self.margin

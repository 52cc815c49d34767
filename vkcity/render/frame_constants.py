"""The per-frame constants that shaders read: camera rays, daylight and the eye's place in cached maps."""

import numpy as np

from vkcity.gpu.graph import FrameGraph
from vkcity.render.context import FrameContext
from vkcity.render.daylight import DAYLIGHT
from vkcity.render.layouts import CASCADES, TILE
from vkcity.render.views import Size, half_extent

WITH_FRAME = "shading/screen"  # The vertex shader for full-screen passes that read `lens` or `daylight`.
TIME_WRAP = 3600.0  # Seconds. Every animation in a shader repeats within this, so float32 stays exact enough.

LENS = np.dtype([
    ("corner", "f4", 3),  # The ray through the top left corner. Rays reach one metre along the view axis.
    ("across", "f4", 3),  # What one pixel to the right adds to a ray.
    ("down", "f4", 3),
    ("eye", "f4", 3),  # Its y counts from `level`,
    ("level", "f4"),  # the y of the world's low ground.
    ("eye_in_tile", "f4", 2),  # Its x and z, exact enough for fine patterns.
    ("size", "f4", 2),
    ("pixel", "f4"),  # A pixel's width, one metre from the eye.
    ("time", "f4"),
])  # fmt: skip

# Floats only, and at most 108 of them: fragment shaders get the record as flat inputs.
FRAME_BLOCK = np.dtype([
    ("lens", LENS),
    ("daylight", DAYLIGHT),
    ("cascades", CASCADES),
    ("eye_in_map", "f4", 2),
    ("eye_in_near", "f4", 3),  # From the middle of the sun's near layers, along the light's axes.
    ("eye_in_street", "f4", 3),  # From the middle of the street lamps' grid, and above the ground.
])  # fmt: skip


class FrameConstants:
    """Each cached map fills in its own field of `record`: where the eye is in it."""

    def __init__(self, graph: FrameGraph, size: Size) -> None:
        self._size = size
        self.record = np.zeros(1, FRAME_BLOCK)
        self.bindings = {"FrameBlock": graph.values(self.record)}

    def update(self, context: FrameContext) -> None:
        width, height = half_extent(context.camera.fov, self._size)
        right, up, forward = context.camera.basis()
        pixel = 2 * height / self._size[1]
        x, y, z = context.camera.eye
        place = (x, y - context.level, z), context.level, (x % TILE, z % TILE)
        rays = forward - right * width + up * height, right * pixel, up * -pixel
        self.record["lens"] = *rays, *place, self._size, pixel, context.time % TIME_WRAP
        self.record["daylight"] = context.daylight

"""The per-frame constants that shaders read: camera rays, daylight and the eye's place in cached maps."""

import numpy as np

from vkcity.gpu.graph import FrameGraph
from vkcity.render.context import FrameContext
from vkcity.render.daylight import DAYLIGHT
from vkcity.render.layouts import CASCADES, TILE
from vkcity.render.views import Size, half_extent, pixel_rays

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
    ("axis", "f4", 2),  # The principal point: where the view axis meets the picture, in pixels.
    ("sample_width", "f4"),  # The pixels over which to average a pattern: 1, or less in a still,
    ("footprint", "f4"),  # and that width one metre from the eye.
])  # fmt: skip

# Floats only, and at most 108 of them: fragment shaders get the record as flat inputs.
FRAME_BLOCK = np.dtype([
    ("lens", LENS),
    ("daylight", DAYLIGHT),
    ("cascades", CASCADES),
    ("eye_in_map", "f4", 2),
    ("eye_in_near", "f4", 3),  # From the middle of the sun's near layers, along the light's axes.
    ("eye_in_street", "f4", 3),  # From the middle of the street lamps' grid, and above the ground.
    # From 0 to 1, and spread evenly over a still's samples. Add it to a pixel's own random numbers, modulo 1.
    ("sample_offset", "f4", 2),
])  # fmt: skip


class FrameConstants:
    """Each cached map fills in its own field of `record`: where the eye is in it."""

    def __init__(self, graph: FrameGraph, size: Size, sample_width: float = 1.0) -> None:
        self._size, self._sample_width = size, sample_width
        self.record = np.zeros(1, FRAME_BLOCK)
        self.bindings = {"FrameBlock": graph.values(self.record)}

    def update(self, context: FrameContext) -> None:
        (width, height), shift = self._size, context.sample.shift
        pixel = 2 * half_extent(context.camera.fov, self._size)[1] / height
        x, y, z = context.camera.eye
        place = (x, y - context.level, z), context.level, (x % TILE, z % TILE)
        rays, time = pixel_rays(context.camera, self._size, shift), context.time % TIME_WRAP
        axis, widths = (width / 2 - shift[0], height / 2 - shift[1]), self._sample_width
        self.record["lens"] = *rays, *place, self._size, pixel, time, axis, widths, widths * pixel
        self.record["sample_offset"] = context.sample.offset
        self.record["daylight"] = context.daylight

"""The records and constants that the shaders of per-object shadows share with Python."""

import numpy as np

from vkcity.gpu import glsl

SMALLEST_TILE, TILE_LEVELS = 8, 8  # Texels a side, which double with each level.
TEXEL_PIXELS = 2.0  # A tile's texels are at most this wide in the picture, unless it is of the largest.
SHOWING_PIXELS = (2.0, 3.0)  # A shadow fades in as its caster's mean width grows between these, in pixels.
FORESHORTENING = (0.4, 2.0)  # The share of that width that counts when seen level, and its gain by the sine.
# A volume ends below the streets: by so many metres, and this many times as far as its caster is above them.
BELOW_DYNAMIC_CASTERS, BELOW_OTHERS, DEEPER = 0.1, 4.0, 1.1
DOWNHILL_DROP = 3.0  # Cars and people count as at most this far above them, however high the hill.
LONGEST_VOLUME = 25.0  # In heights of its caster's top. Only a sun within 3 degrees of the horizon makes one.
LEVEL_SHIFT = 28  # A sort key holds a tile's level, counted down, above a place in the page's regions.

VOLUME = np.dtype([
    ("centre", "f4", 3),  # Of its instance's box, from the eye.
    ("strength", "f4"),
    ("half_size", "f4", 3),  # Of that box, along the light's axes.
    ("reach", "f4"),  # Metres along the light at which the shadow has faded,
    ("starts", "f4", 2),  # at which the volume's upper and lower edges start,
    ("ends", "f4", 2),  # and at which they end.
    ("corner", "f4", 2),  # Of its tile, in texels.
    ("side", "f4"),
    ("spare", "f4"),
])  # fmt: skip
HEAD = np.dtype([
    ("corners", "u4"),  # The first three fields are the volumes' DRAW_COMMAND,
    ("allocated", "u4"),  # with an instance for each caster that has a tile.
    ("firsts", "u4", 3),
    ("groups", "u4", 3),  # Over the listed instances.
    ("listed", "u4"),
    ("of_level", "u4", TILE_LEVELS),
])  # fmt: skip

SHARED = """SMALLEST_TILE TILE_LEVELS TEXEL_PIXELS SHOWING_PIXELS FORESHORTENING BELOW_DYNAMIC_CASTERS
    BELOW_OTHERS DEEPER DOWNHILL_DROP LONGEST_VOLUME LEVEL_SHIFT"""


def generated() -> dict[str, str]:
    texts = glsl.named(globals(), SHARED), glsl.fetched("volume", VOLUME), glsl.struct("VolumeHead", HEAD)
    return glsl.includes({"object_shadows": texts})

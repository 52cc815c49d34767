"""Constants of the distant city, which Python and the shaders share."""

import numpy as np

WORLDS_END = 130_000.0  # Metres at which haze hides everything, for an eye below END_HEIGHT.
END_HEIGHT = 10_000.0  # Above this, that distance grows in proportion to the eye's height,
MOST_END_GROWTH = 30.0  # by at most this factor.

BOROUGH_PITCH = 5_600.0  # Metres between the downtowns of an endless city,
BOROUGH_STRAY = 0.3  # which are jittered by up to this share of it.
BOROUGH_SIZES = (0.65, 1.3)
BOROUGH_RINGS = (800.0, 1_550.0, 2_050.0, 3_300.0)  # The radii of `Rings` for a borough of size 1.
# Two octaves of noise scale the distance from downtown: REGIONS merges or shrinks boroughs, and LOBES bends
# their edges. Each is a wavelength in metres, and the least and the greatest factor.
REGIONS, LOBES = (17_000.0, 0.34, 1.2), (1_900.0, 0.66, 1.34)
UNSTRETCHED = 3_000.0  # Metres from the origin over which that noise fades in.

# How a block looks from afar: the share of it under roofs, their height in metres, and how green the rest is.
TOWER_LOOK = (0.55, 14.0, 0.1)
BLOCK_LOOK = (0.45, 24.0, 0.25)
STREET_LOOK = (0.6, 20.0, 0.55)
ROW_LOOK = (0.42, 10.0, 1.0)
HOUSE_LOOK = (0.22, 7.0, 1.0)
INDUSTRY_LOOK = (0.45, 10.0, 0.0)
LOOKS = np.array([TOWER_LOOK, BLOCK_LOOK, STREET_LOOK, ROW_LOOK, HOUSE_LOOK, INDUSTRY_LOOK])  # By Zone.

SHARED = """WORLDS_END END_HEIGHT MOST_END_GROWTH BOROUGH_PITCH BOROUGH_STRAY BOROUGH_SIZES BOROUGH_RINGS
REGIONS LOBES UNSTRETCHED TOWER_LOOK STREET_LOOK ROW_LOOK HOUSE_LOOK"""


def worlds_end(height: float) -> float:
    return WORLDS_END * min(max(height / END_HEIGHT, 1.0), MOST_END_GROWTH)

"""The light and the sky's colours at an hour of the day.

Colours are linear and already exposed for the screen, so exposure depends on the hour alone and never adapts.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

LATITUDE = math.radians(41)
DECLINATION = math.radians(8)
SOLAR_NOON = 12.3  # So the sun rises just before six and sets at a quarter to seven.
MOON = np.array([0.52, 0.56, 0.645])
MOONRISE = (
    -2.0
)  # The sun's height, in degrees, at which the moon takes over the shadows. Both are dark there.

DAYLIGHT = np.dtype([
    ("sun", "f4", 3),  # Towards it, also when it has set.
    ("key", "f4", 3),  # Towards what casts shadows: the sun or the moon.
    ("key_light", "f4", 3),
    ("zenith", "f4", 3),
    ("horizon", "f4", 3),  # Away from the sun.
    ("glow", "f4", 3),  # The horizon under the sun.
    ("skylight", "f4", 3),  # What the sky casts on a level surface.
    ("bounce", "f4", 3),  # What the ground casts upward.
    ("cloud_lit", "f4", 3),
    ("cloud_shade", "f4", 3),
    ("lamps", "f4"),  # How bright lamps and lit windows are: 0 by day, 1 at night.
    ("stars", "f4"),
    ("overcast", "f4"),  # These two are the weather's, from 0 to 1.
    ("wet", "f4"),
])  # fmt: skip

# Keyframes, by the sun's height in degrees.
PALETTES: dict[float, dict[str, ArrayLike]] = {
    -15: {
        "key_light": (.035, .050, .090), "skylight": (.026, .036, .070), "bounce": (.045, .029, .017),
        "zenith": (.002, .005, .018), "horizon": (.036, .038, .072), "glow": (.036, .038, .072),
        "cloud_lit": (.042, .040, .062), "cloud_shade": (.016, .016, .029), "lamps": 1, "stars": 1,
    },
    -8: {
        "key_light": (.018, .025, .045), "skylight": (.040, .056, .12), "bounce": (.045, .031, .022),
        "zenith": (.005, .014, .058), "horizon": (.045, .055, .125), "glow": (.20, .090, .095),
        "cloud_lit": (.08, .055, .095), "cloud_shade": (.020, .024, .055), "lamps": 1, "stars": .35,
    },
    MOONRISE: {
        "key_light": (0, 0, 0), "skylight": (.12, .14, .26), "bounce": (.07, .05, .05),
        "zenith": (.020, .055, .18), "horizon": (.17, .16, .27), "glow": (1.1, .34, .10),
        "cloud_lit": (.85, .27, .20), "cloud_shade": (.10, .085, .16), "lamps": .7, "stars": 0,
    },
    1: {
        "key_light": (1.9, .55, .14), "skylight": (.16, .19, .32), "bounce": (.11, .075, .07),
        "zenith": (.035, .10, .27), "horizon": (.30, .26, .34), "glow": (1.5, .52, .14),
        "cloud_lit": (1.4, .55, .28), "cloud_shade": (.20, .16, .25), "lamps": .35, "stars": 0,
    },
    6: {
        "key_light": (2.7, 1.25, .48), "skylight": (.19, .24, .38), "bounce": (.17, .12, .09),
        "zenith": (.04, .14, .37), "horizon": (.38, .39, .46), "glow": (1.4, .72, .27),
        "cloud_lit": (1.45, .88, .54), "cloud_shade": (.29, .27, .36), "lamps": .08, "stars": 0,
    },
    16: {
        "key_light": (2.1, 1.52, .96), "skylight": (.22, .29, .43), "bounce": (.22, .18, .14),
        "zenith": (.05, .17, .46), "horizon": (.44, .53, .66), "glow": (1.0, .83, .62),
        "cloud_lit": (1.35, 1.18, 1.0), "cloud_shade": (.40, .44, .55), "lamps": 0, "stars": 0,
    },
    40: {
        "key_light": (1.58, 1.40, 1.14), "skylight": (.23, .31, .46), "bounce": (.26, .23, .19),
        "zenith": (.05, .17, .51), "horizon": (.44, .58, .78), "glow": (.64, .71, .82),
        "cloud_lit": (1.35, 1.32, 1.28), "cloud_shade": (.46, .53, .66), "lamps": 0, "stars": 0,
    },
}  # fmt: skip


def sun_direction(hour: float) -> NDArray[np.float64]:
    angle = (hour - SOLAR_NOON) * math.tau / 24
    noonward, poleward = math.cos(DECLINATION) * math.cos(angle), math.sin(DECLINATION)
    up = noonward * math.cos(LATITUDE) + poleward * math.sin(LATITUDE)
    south = noonward * math.sin(LATITUDE) - poleward * math.cos(LATITUDE)
    return np.array([-math.cos(DECLINATION) * math.sin(angle), up, south])


@lru_cache(maxsize=8)
def daylight(hour: float) -> NDArray[np.void]:
    """One DAYLIGHT record."""
    light = np.zeros((), DAYLIGHT)
    light["sun"] = sun = sun_direction(hour)
    height = math.degrees(math.asin(sun[1]))
    light["key"] = sun if height > MOONRISE else MOON / np.linalg.norm(MOON)
    for name in PALETTES[MOONRISE]:
        channels = np.column_stack([palette[name] for palette in PALETTES.values()])
        light[name] = np.squeeze([np.interp(height, list(PALETTES), channel) for channel in channels])
    return light

"""The light and the sky's colours at an hour of the day.

Colours are linear and already exposed for the screen, so exposure depends on the hour alone and never adapts.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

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
])  # fmt: skip

HEIGHTS = (-15, -8, MOONRISE, 1, 6, 16, 40)  # Of the sun, in degrees. Each row below has a value for each.
PALETTE = {
    "key_light": [(.030, .042, .075), (.015, .020, .035), (0, 0, 0), (1.1, .34, .10), (1.9, .95, .42), (1.85, 1.42, .98), (1.62, 1.47, 1.24)],
    "zenith": [(.002, .004, .013), (.005, .012, .048), (.025, .055, .17), (.05, .10, .26), (.06, .14, .37), (.06, .17, .47), (.055, .17, .52)],
    "horizon": [(.026, .024, .042), (.040, .042, .095), (.19, .15, .24), (.36, .27, .32), (.47, .42, .45), (.48, .55, .66), (.46, .59, .78)],
    "glow": [(.026, .024, .042), (.16, .075, .085), (1.0, .33, .11), (1.5, .56, .17), (1.45, .78, .34), (1.05, .86, .64), (.66, .72, .82)],
    "skylight": [(.020, .026, .050), (.034, .046, .10), (.13, .14, .25), (.19, .20, .32), (.22, .26, .39), (.24, .31, .45), (.25, .33, .48)],
    "bounce": [(.030, .020, .012), (.030, .022, .018), (.06, .045, .05), (.11, .075, .07), (.17, .12, .09), (.22, .18, .14), (.26, .23, .19)],
    "cloud_lit": [(.028, .027, .042), (.07, .05, .085), (.85, .27, .20), (1.4, .58, .30), (1.45, .92, .60), (1.35, 1.18, 1.0), (1.35, 1.32, 1.28)],
    "cloud_shade": [(.012, .011, .019), (.018, .020, .046), (.10, .085, .16), (.21, .17, .26), (.31, .29, .38), (.40, .44, .55), (.46, .53, .66)],
    "lamps": [1, 1, 0.7, 0.35, 0.08, 0, 0],
    "stars": [1, 0.35, 0, 0, 0, 0, 0],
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
    for name, row in PALETTE.items():
        channels = np.reshape(row, (len(HEIGHTS), -1)).T
        light[name] = np.squeeze([np.interp(height, HEIGHTS, channel) for channel in channels])
    return light

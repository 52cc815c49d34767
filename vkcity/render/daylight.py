"""The light and the sky's colours for a direction of the sun.

Colours are linear and already exposed for the screen, so exposure depends on the sun alone and never adapts.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Records
from vkcity.scene.camera import Point
from vkcity.scene.particles import Weather

MOON = np.array([-0.96, 0.25, -0.12])  # Low in the west, where it lights the river in the aerial view.
MOONRISE = -2.0  # The sun's elevation, in degrees, at which the moon takes over the shadows. Both are dark.

DAYLIGHT = np.dtype([
    ("sun", "f4", 3),  # The unit vector towards the sun, even when it has set.
    ("key", "f4", 3),  # Towards what casts shadows: the sun or the moon.
    ("key_light", "f4", 3),
    ("zenith", "f4", 3),
    ("horizon", "f4", 3),  # Away from the sun.
    ("glow", "f4", 3),  # The horizon under the sun.
    ("skylight", "f4", 3),  # The sky's irradiance on a level surface.
    ("bounce", "f4", 3),  # The light that the ground reflects upward.
    ("cloud_lit", "f4", 3),
    ("cloud_shade", "f4", 3),
    ("lamps", "f4"),  # How bright lamps and lit windows are: 0 by day, 1 at night.
    ("stars", "f4"),
    ("overcast", "f4"),  # These two are the weather's, from 0 to 1.
    ("wet", "f4"),
])  # fmt: skip

# Keyframes, by the sun's elevation in degrees.
PALETTES: dict[float, dict[str, ArrayLike]] = {
    -15: {
        "key_light": (.060, .080, .125), "skylight": (.028, .048, .105), "bounce": (.070, .040, .020),
        "zenith": (.001, .008, .032), "horizon": (.052, .072, .150), "glow": (.075, .090, .175),
        "cloud_lit": (.105, .082, .095), "cloud_shade": (.020, .026, .058), "lamps": 1, "stars": 1,
    },
    -8: {
        "key_light": (0, 0, 0), "skylight": (.042, .070, .16), "bounce": (.080, .050, .030),
        "zenith": (.004, .020, .090), "horizon": (.055, .095, .23), "glow": (.40, .17, .11),
        "cloud_lit": (.17, .095, .15), "cloud_shade": (.022, .036, .095), "lamps": 1, "stars": .35,
    },
    MOONRISE: {
        "key_light": (0, 0, 0), "skylight": (.075, .115, .25), "bounce": (.07, .05, .045),
        "zenith": (.012, .050, .19), "horizon": (.14, .17, .32), "glow": (1.25, .34, .08),
        "cloud_lit": (.95, .27, .17), "cloud_shade": (.08, .08, .17), "lamps": .85, "stars": 0,
    },
    1: {
        "key_light": (2.6, .78, .18), "skylight": (.105, .16, .32), "bounce": (.085, .065, .06),
        "zenith": (.022, .085, .27), "horizon": (.23, .25, .38), "glow": (1.6, .50, .10),
        "cloud_lit": (1.5, .54, .24), "cloud_shade": (.16, .14, .25), "lamps": .55, "stars": 0,
    },
    6: {
        "key_light": (3.0, 1.40, .48), "skylight": (.14, .21, .38), "bounce": (.13, .10, .08),
        "zenith": (.03, .12, .36), "horizon": (.33, .38, .49), "glow": (1.45, .70, .22),
        "cloud_lit": (1.45, .84, .48), "cloud_shade": (.25, .25, .36), "lamps": .16, "stars": 0,
    },
    16: {
        "key_light": (2.2, 1.55, .90), "skylight": (.19, .27, .43), "bounce": (.20, .165, .13),
        "zenith": (.035, .15, .45), "horizon": (.41, .52, .68), "glow": (1.1, .83, .54),
        "cloud_lit": (1.35, 1.18, 1.0), "cloud_shade": (.40, .44, .55), "lamps": 0, "stars": 0,
    },
    40: {
        "key_light": (1.50, 1.30, 1.02), "skylight": (.18, .26, .42), "bounce": (.23, .20, .16),
        "zenith": (.035, .145, .48), "horizon": (.38, .54, .77), "glow": (.64, .71, .82),
        "cloud_lit": (1.35, 1.32, 1.28), "cloud_shade": (.46, .53, .66), "lamps": 0, "stars": 0,
    },
}  # fmt: skip

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
CLOUD_GREY = {"rain": np.array([0.80, 0.89, 1.03]), "snow": np.array([1.10, 1.17, 1.32])}
# Under full cloud each light is a grey, this many times as bright as the clear sky's own light.
GREYS = {
    "key_light": 0.25, "skylight": 1.45, "bounce": 0.7, "zenith": 0.8, "horizon": 1.15, "glow": 1.3,
    "cloud_lit": 1.25, "cloud_shade": 0.7,
}  # fmt: skip
FULL_CLOUD_AT = 0.6  # The strength from which the sky is all cloud.
FIRST_CLOUD = 0.4
GLOOM_LAMPS = 0.1  # Some lights come on by day.


@lru_cache(maxsize=8)
def clear_daylight(sun: Point) -> Records:
    light = np.zeros((), DAYLIGHT)
    light["sun"] = sun
    height = math.degrees(math.asin(sun[1]))
    light["key"] = sun if height > MOONRISE else MOON / np.linalg.norm(MOON)
    for name in PALETTES[MOONRISE]:
        channels = np.column_stack([palette[name] for palette in PALETTES.values()])
        light[name] = np.squeeze([np.interp(height, list(PALETTES), channel) for channel in channels])
    return light


@lru_cache(maxsize=8)
def daylight(sun: Point, weather: Weather) -> Records:
    """The sun's DAYLIGHT under this weather's clouds."""
    if weather.kind == "clear":
        return clear_daylight(sun)
    light = clear_daylight(sun).copy()
    cloud = np.interp(weather.strength, (0, FULL_CLOUD_AT), (FIRST_CLOUD, 1))
    grey = CLOUD_GREY[weather.kind] * (light["skylight"] @ LUMINANCE)
    for name, share in GREYS.items():
        light[name] = light[name] * (1 - cloud) + grey * share * cloud
    light["lamps"] = np.maximum(light["lamps"], GLOOM_LAMPS * cloud)
    light["stars"] = light["stars"] * (1 - cloud)
    light["overcast"], light["wet"] = cloud, cloud * (weather.kind == "rain")
    return light


@lru_cache(maxsize=8)
def are_lamps_on(sun: Point) -> bool:
    return bool(clear_daylight(sun)["lamps"] > 0)


@lru_cache(maxsize=8)
def does_sun_cast(sun: Point) -> bool:
    """Whether shadows are the sun's, and not the moon's."""
    light = clear_daylight(sun)
    return bool(light["key"][1] == light["sun"][1])

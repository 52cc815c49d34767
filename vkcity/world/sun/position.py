"""The sun's apparent position, by the low-accuracy method of Meeus, Astronomical Algorithms (1998).

It errs by about 0.01° between 1900 and 2200. Angles are in degrees until they meet a sine.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike

from vkcity.arrays import Floats

J2000 = 946_728_000.0  # Noon on 1 January 2000, in POSIX seconds.
SECONDS_A_DAY, DAYS_A_CENTURY = 86_400, 36_525
LOWEST_REFRACTED = -0.8333  # Below this true elevation, all of the sun's disc has set.


def apparent_direction(seconds: ArrayLike, longitude: float, latitude: float) -> Floats:
    """Unit vectors towards the sun as the air shows it, at POSIX times: +X east, +Y up, -Z north."""
    greenwich_angle, declination = _equatorial((np.asarray(seconds) - J2000) / SECONDS_A_DAY)
    true = local_direction(greenwich_angle + longitude, declination, latitude)
    east, up, south = np.moveaxis(true, -1, 0)
    elevation, bearing = (
        np.radians(_refracted(np.degrees(np.arcsin(up.clip(-1, 1))))),
        np.arctan2(east, south),
    )
    level = np.cos(elevation)
    return np.stack([level * np.sin(bearing), np.sin(elevation), level * np.cos(bearing)], axis=-1)


def local_direction(hour_angle: ArrayLike, declination: ArrayLike, latitude: float) -> Floats:
    """Unit vectors towards a point of the celestial sphere, from a latitude. Hour angles grow westward."""
    angle, tilt, north = np.radians(hour_angle), np.radians(declination), np.radians(latitude)
    noonward, poleward = np.cos(tilt) * np.cos(angle), np.sin(tilt)
    up = noonward * np.cos(north) + poleward * np.sin(north)
    south = noonward * np.sin(north) - poleward * np.cos(north)
    return np.stack([-np.cos(tilt) * np.sin(angle), up, south], axis=-1)


def _equatorial(days: Floats) -> tuple[Floats, Floats]:
    """The sun's hour angle at Greenwich and its declination, days after J2000 (chapters 12 and 25)."""
    centuries = days / DAYS_A_CENTURY
    mean_longitude = polyval(centuries, (280.46646, 36000.76983, 0.0003032))
    anomaly = np.radians(polyval(centuries, (357.52911, 35999.05029, -0.0001537)))
    equation_of_centre = (
        polyval(centuries, (1.914602, -0.004817, -0.000014)) * np.sin(anomaly)
        + polyval(centuries, (0.019993, -0.000101)) * np.sin(2 * anomaly)
        + 0.000289 * np.sin(3 * anomaly)
    )
    moon_node = np.radians(125.04 - 1934.136 * centuries)
    nutation, aberration = -0.00478 * np.sin(moon_node), -0.00569
    ecliptic = np.radians(mean_longitude + equation_of_centre + nutation + aberration)
    obliquity = np.radians(23.439291 - 0.0130042 * centuries + 0.00256 * np.cos(moon_node))
    right_ascension = np.degrees(np.arctan2(np.cos(obliquity) * np.sin(ecliptic), np.cos(ecliptic)))
    sidereal = 280.46061837 + 360.98564736629 * days + 0.000387933 * centuries**2
    hour_angle = sidereal + nutation * np.cos(obliquity) - right_ascension
    return hour_angle % 360, np.degrees(np.arcsin(np.sin(obliquity) * np.sin(ecliptic)))


def _refracted(elevation: Floats) -> Floats:
    """The apparent elevation at sea level, by Sæmundsson's formula (chapter 16)."""
    risen = np.maximum(elevation, LOWEST_REFRACTED)
    minutes = 1.02 / np.tan(np.radians(risen + 10.3 / (risen + 5.11)))
    return elevation + minutes.clip(0) / 60 * (elevation >= LOWEST_REFRACTED)

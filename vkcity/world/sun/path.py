"""The sun's path over a world through one day, and the time of day that a frame is drawn at."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.scene.camera import Point
from vkcity.scene.settings import SkySettings
from vkcity.world.sun.position import apparent_direction, local_direction

EQUINOX = date(2026, 3, 20)
# A world that is nowhere on Earth lies at this latitude, and its sun is highest at about this hour.
LATITUDE, SOLAR_NOON = 41.0, 12.3
DECLINATION = 8.0  # With no date either, the sun rises just before six and sets at a quarter to seven.
DEGREES_AN_HOUR, SECONDS_AN_HOUR = 15, 3600
WORKING_HOURS = (6.0, 18.6)
LOWEST_DAY_SUN = math.sin(math.radians(1.8))


class TimeOfDay(NamedTuple):
    hour: float  # On the clock.
    sun: Point  # The unit vector towards it.
    is_real: bool  # Whether that is the sun of a date, and not a generated world's fixed one.

    @property
    def is_night(self) -> bool:
        """Whether rooms are lit as at night: after dark, and outside working hours even if the sun is up."""
        return self.sun[1] < LOWEST_DAY_SUN or not WORKING_HOURS[0] < self.hour < WORKING_HOURS[1]


@dataclass(frozen=True)
class SunPath:
    """The real sun at a place on a day. With no day, it is the fixed path of a generated world."""

    day: date | None = None
    longitude: float = 0.0
    latitude: float = LATITUDE
    timezone: str = "UTC"

    def at(self, hour: float) -> TimeOfDay:
        """The sun when clocks show an hour. One that daylight saving repeats counts the first time."""
        return _time_of_day(self, hour)

    def directions(self, elapsed: ArrayLike) -> Floats:
        """Unit vectors towards the sun, so many hours after midnight. Clocks may have changed meanwhile."""
        if self.day is None:
            return local_direction(np.subtract(elapsed, SOLAR_NOON) * DEGREES_AN_HOUR, DECLINATION, LATITUDE)
        seconds = _clock(self.day, self.timezone, 0).timestamp() + np.multiply(elapsed, SECONDS_AN_HOUR)
        return apparent_direction(seconds, self.longitude, self.latitude)


def sun_path(sky: SkySettings, place: tuple[float, float] | None, own_zone: str | None) -> SunPath:
    """The path that a scene's `sky` gives at a (longitude, latitude) in a time zone, or at no place."""
    if not (place or sky.date or sky.timezone):
        return SunPath()
    day, zone = sky.date or EQUINOX, sky.timezone or own_zone or "UTC"
    return SunPath(day, *(place or (_meridian(day, zone), LATITUDE)), zone)


def _meridian(day: date, zone: str) -> float:
    """The longitude at which the mean sun is highest at SOLAR_NOON, by the zone's winter time."""
    summer_and_winter = (_clock(date(day.year, month, 1), zone, 0).utcoffset() for month in (1, 7))
    offset = min(each or timedelta() for each in summer_and_winter) / timedelta(hours=1)
    return (offset + 12 - SOLAR_NOON) * DEGREES_AN_HOUR


def _clock(day: date, zone: str, hour: float) -> datetime:
    return datetime.combine(day, time(), ZoneInfo(zone)) + timedelta(hours=hour)


@lru_cache(maxsize=8)
def _time_of_day(path: SunPath, hour: float) -> TimeOfDay:
    elapsed = hour
    if path.day:
        midnight, now = (_clock(path.day, path.timezone, each).timestamp() for each in (0, hour))
        elapsed = (now - midnight) / SECONDS_AN_HOUR
    x, y, z = path.directions(elapsed).tolist()
    return TimeOfDay(hour, (x, y, z), path.day is not None)

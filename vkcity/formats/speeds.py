"""Speed limits as maps state them: numbers with or without a unit, or the name of a country's zone."""

import math
import re
from functools import lru_cache

from vkcity.formats.heights import CACHE_SIZE

KM_AN_HOUR = 1 / 3.6  # Metres a second. All other speeds here are in km/h.
MPH = 1.609344
UNITS = {**dict.fromkeys(("", "km/h", "kmh", "kmph", "kph"), 1.0), "mph": MPH, "knots": 1.852}
SLOWEST, FASTEST = 5.0, 160.0  # Beyond these, a number is a typo.
# By `highway`, where a road states no limit.
USUAL = {
    **dict.fromkeys(("primary", "secondary", "trunk_link"), 50.0),
    **dict.fromkeys(("tertiary", "unclassified", "road", "primary_link", "secondary_link"), 40.0),
    **dict.fromkeys(("residential", "tertiary_link"), 30.0),
    "motorway": 100.0,
    "motorway_link": 60.0,
    "trunk": 70.0,
    "living_street": 15.0,
}
# A zone's limit in most countries, and then in those that differ.
ZONES = {
    **dict.fromkeys(("motorway", "none"), 130.0),
    **dict.fromkeys(("trunk", "expressway", "motorroad"), 100.0),
    "rural": 90.0,
    "urban": 50.0,
    "bicycle_road": 30.0,
    "living_street": 20.0,
    "walk": 7.0,
    "nsl_restricted": 30 * MPH,
    "nsl_single": 60 * MPH,
    "nsl_dual": 70 * MPH,
}
NATIONAL = {
    "urban": {**dict.fromkeys(("ru", "by", "kz"), 60.0), "gb": 30 * MPH},
    "rural": {
        **dict.fromkeys(("at", "de"), 100.0),
        **dict.fromkeys(("ch", "dk", "fi", "fr", "nl", "no"), 80.0),
        "se": 70.0,
        "gb": 60 * MPH,
    },
    "motorway": {
        **dict.fromkeys(("be", "ch", "es", "fi", "ie", "pt"), 120.0),
        **dict.fromkeys(("no", "ru", "se"), 110.0),
        "pl": 140.0,
        "gb": 70 * MPH,
    },
    "living_street": dict.fromkeys(("at", "de"), 7.0),
}
IN_MILES = ("gb", "us")  # For a zone that is named by its number, as in "GB:zone20".

_MEASURE = re.compile(r"(\d{1,3}(?:[.,]\d+)?)\s*([a-z/]*)")
_ZONE = re.compile(r"(?:([a-z]{2})(?:-\w+)?:)?(?:(?:zone:?)?(\d{1,3})|([a-z_]+))")


@lru_cache(CACHE_SIZE)
def parse_speed(values: frozenset[str]) -> float:
    """Metres a second for the highest of a tag's values, which are in lower case; NaN if none is a speed."""
    speeds = (speed for speed in map(_km_an_hour, values) if SLOWEST <= speed <= FASTEST)
    return max(speeds, default=math.nan) * KM_AN_HOUR


def usual_speed(highways: frozenset[str]) -> float:
    """Metres a second on the fastest of these classes of road; NaN if none is a road."""
    return max((USUAL[name] for name in highways if name in USUAL), default=math.nan) * KM_AN_HOUR


def _km_an_hour(text: str) -> float:
    if measure := _MEASURE.fullmatch(text):
        return float(measure[1].replace(",", ".")) * UNITS.get(measure[2], math.nan)
    if not (zone := _ZONE.fullmatch(text)):
        return math.nan
    country, number, name = zone.groups()
    if number:
        return float(number) * (MPH if country in IN_MILES else 1)
    return NATIONAL.get(name, {}).get(country, ZONES.get(name, math.nan))

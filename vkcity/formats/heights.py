"""Heights and numbers of floors as people type them into maps."""

import math
import re
import unicodedata
from functools import lru_cache

FOOT, INCH = 0.3048, 0.0254
MAX_HEIGHT = 1000.0  # Metres. Taller than any building: a larger value is a typo or a code for "no data".
MAX_LEVELS = 250
CACHE_SIZE = 4096  # A map repeats a few values many times.
METRES_IN = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet", "'"), FOOT),
    "cm": 0.01,
}

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?"
_MEASURE = re.compile(rf"(?:~|\+|ca?\.?|approx\.?|about)?\s*({_NUMBER})\s*([a-z']*)\.?")
_FEET_AND_INCHES = re.compile(rf"(\d+)\s*(?:'|ft|feet)[\s-]*({_NUMBER})\s*(?:\"|''|in|inch|inches)?")
_THOUSANDS = re.compile(r"[1-9],\d{3}")
# The primes and curly quotes that word processors and phones put in place of ' and ".
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u2032\u201c\u201d", "'''\"\"")


def parse_height(value: object, unit: float = 1.0) -> float:
    """Metres, or NaN if the value is not a height. `unit` is the scale for a number that names no unit."""
    heights = [_metres(text, unit) for text in _alternatives(value)]
    return max((height for height in heights if 0 < height <= MAX_HEIGHT), default=math.nan)


def parse_levels(value: object) -> float:
    """A number of floors, or NaN."""
    counts = map(_count, _alternatives(value))
    return max((count for count in counts if 0 < count <= MAX_LEVELS), default=math.nan)


def _alternatives(value: object) -> list[str]:
    """The parts of a merged value: OpenStreetMap joins them with semicolons, and osmnx lists them."""
    items = value if isinstance(value, list) else [value]
    return [part for item in items if isinstance(item, str | int | float) for part in _split(str(item))]


@lru_cache(CACHE_SIZE)
def _split(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES).lower()
    return [part.strip() for part in plain.split(";")]


@lru_cache(CACHE_SIZE)
def _metres(text: str, unit: float) -> float:
    if match := _MEASURE.fullmatch(text):
        number, name = match.groups()
        unit = METRES_IN.get(name, math.nan) if name else unit
        # "1,250 ft" groups thousands, but "6,125 m" cannot: no building is that tall.
        if _THOUSANDS.fullmatch(number) and (whole := float(number.replace(",", "")) * unit) < MAX_HEIGHT:
            return whole
        return _decimal(number) * unit
    if match := _FEET_AND_INCHES.fullmatch(text):
        return float(match[1]) * FOOT + _decimal(match[2]) * INCH
    return math.nan


@lru_cache(CACHE_SIZE)
def _count(text: str) -> float:
    return _decimal(text) if re.fullmatch(_NUMBER, text) else math.nan


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))

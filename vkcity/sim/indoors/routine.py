"""The day's routine: how full a building is at each hour, by its use, and how many change floors."""

import numpy as np

from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Use

PERIOD = 600.0  # Seconds after which a building's timetable repeats.

# At these hours: the share of the seats that are taken, and of the possible journeys that are made.
HOURS = (0, 5, 7, 8.5, 10, 12, 13, 14, 16.5, 18, 20, 22, 24)
AT_WORK = (
    (0.01, 0.01, 0.05, 0.22, 0.36, 0.3, 0.2, 0.36, 0.34, 0.18, 0.1, 0.07, 0.01),
    (0.0, 0.0, 0.4, 1.0, 0.7, 1.0, 1.0, 0.7, 0.9, 1.0, 0.4, 0.2, 0.0),
)
AT_HOME = (
    (0.04, 0.01, 0.2, 0.16, 0.1, 0.13, 0.14, 0.11, 0.14, 0.24, 0.32, 0.25, 0.04),
    (0.1, 0.0, 0.7, 1.0, 0.4, 0.5, 0.5, 0.4, 0.7, 1.0, 0.6, 0.35, 0.1),
)


def shares(use: Use, hour: float) -> tuple[float, float]:
    """The share of seats that are taken at an hour, and that of possible journeys that are made."""
    seated, travelling = AT_HOME if use in (Use.FLATS, Use.HOUSE) else AT_WORK
    return float(np.interp(hour, HOURS, seated)), float(np.interp(hour, HOURS, travelling))


def dice(*keys: int | str, shape: tuple[int, ...]) -> list:
    """Nested lists of numbers in [0, 1)."""
    return (derive(*keys, np.arange(np.prod(shape))) / 2.0**32).reshape(shape).tolist()


def person_id(*keys: int | str) -> int:
    return int(derive("person", *keys)) or 1

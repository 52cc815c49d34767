"""Building footprints as a map file gives them, whatever its format."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OSM_CREDIT = "© OpenStreetMap contributors"

Ring = NDArray[np.float64]  # N x 2, in the file's coordinates: open or closed, wound either way.


class Footprint(NamedTuple):
    polygons: list[list[Ring]]  # Each is an outline and then its holes.
    height: float  # Metres; NaN where unknown.
    levels: float  # NaN where unknown.
    kind: str  # Such as "garage"; empty where unknown.


@dataclass(frozen=True, eq=False)
class MapFile:
    name: str
    footprints: list[Footprint]
    crs: str | None  # None where the file names no coordinate system.
    credit: str | None
    skipped: Counter[str]  # Features left out, by reason.
    unreadable_heights: int

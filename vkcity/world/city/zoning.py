"""What each block is for: rings round downtown, blurred by chance, with parks and an industrial quarter."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vkcity.world.city.lattice import NORTH_BANK, RIVER_ROW, SPACING
from vkcity.world.city.plane import Floats, Indices, Mask, Points, Records, Seeds
from vkcity.world.hashing import choose, uniform
from vkcity.world.lots import Zone


class Land(IntEnum):
    """What a block is for. Those that have lots are numbered as their `Zone`."""

    TOWER = Zone.TOWER
    BLOCK = Zone.BLOCK
    STREET = Zone.STREET
    ROW = Zone.ROW
    HOUSE = Zone.HOUSE
    INDUSTRY = Zone.INDUSTRY
    PARK = 6
    PLAZA = 7
    CAR_PARK = 8
    WOOD = 9
    FIELD = 10
    RIVER = 11


RURAL = (Land.FIELD, Land.WOOD)

# Square metres of city for each of its buildings, up to the outer edge of each ring.
DOWNTOWN_AREA = 135.0
MID_RISE_AREA = 390.0
ROW_AREA = 510.0
CITY_AREA = 1_000.0
TYPICAL_COUNT = 15_000
DOWNTOWN_SHRINK = 0.2  # The exponent by which downtown's share falls as the city grows.
DISTRICT_BLUR = 0.14
BLOCK_BLUR = 0.16
RIVER_TOLL = 260.0  # The far bank counts as this much farther out, which keeps towers off it.
GREAT_PARK = (-1, -3)  # A town that reaches this cell has a park in it.
GREAT_PARK_SHARE = 0.03
SMALLEST_WITH_PARKS = 1_200.0  # The radius of a city that can spare whole districts.
SMALLEST_WITH_INDUSTRY = 450.0
INDUSTRY_DISTANCE = 0.68  # Both in radii of the city.
INDUSTRY_RADIUS = 0.24
FIRST_BLOCKS = (Land.TOWER, Land.STREET, Land.HOUSE)  # So that the smallest town is mixed too.

# For each ring, the uses of its blocks and how often each occurs.
MIXES = (
    {Land.TOWER: 88, Land.STREET: 5, Land.PLAZA: 4, Land.PARK: 3},
    {Land.STREET: 72, Land.BLOCK: 16, Land.TOWER: 4, Land.PARK: 5, Land.CAR_PARK: 2, Land.PLAZA: 1},
    {Land.ROW: 76, Land.STREET: 12, Land.BLOCK: 6, Land.PARK: 6},
    {Land.HOUSE: 91, Land.ROW: 3, Land.PARK: 3, Land.WOOD: 3},
)
INDUSTRY_MIX = {Land.INDUSTRY: 90, Land.CAR_PARK: 10}


@dataclass(frozen=True)
class Rings:
    """The outer radius of each ring."""

    downtown: float
    mid_rise: float
    rows: float
    city: float

    @staticmethod
    def for_count(count: int) -> "Rings":
        downtown = DOWNTOWN_AREA * min(1.0, (TYPICAL_COUNT / count) ** DOWNTOWN_SHRINK)
        areas = np.array([downtown, MID_RISE_AREA, ROW_AREA, CITY_AREA])
        return Rings(*np.sqrt(areas * count / np.pi))

    def centrality(self, distance: Floats) -> Floats:
        return np.interp(distance, [0, self.downtown, self.rows, self.city], [1, 0.68, 0.3, 0])

    def is_industrial(self, points: Points) -> Mask:
        """The industrial quarter lies down the river, to the east."""
        middle = INDUSTRY_DISTANCE * self.city + 1j * min(NORTH_BANK, self.rows / 2)
        return (np.abs(points - middle) < INDUSTRY_RADIUS * self.city) & (self.city > SMALLEST_WITH_INDUSTRY)

    def is_great_park(self, column: Indices, row: Indices, seed: Seeds, centre: Points) -> Mask:
        first = (column == GREAT_PARK[0]) & (row == GREAT_PARK[1])
        chosen = (uniform(seed, "park") < GREAT_PARK_SHARE) & (np.abs(centre) > self.downtown + 2 * SPACING)
        return (first | chosen) & (self.city > SMALLEST_WITH_PARKS) & (row != RIVER_ROW)


def remoteness(centres: Points, districts: Records, block_seeds: Seeds) -> Floats:
    """The distance from downtown, blurred so that no ring is a circle."""
    blur = uniform(districts["id"], "blur", -DISTRICT_BLUR, DISTRICT_BLUR)
    distance = np.abs(centres) + RIVER_TOLL * (districts["row"] > RIVER_ROW)
    return distance * (1 + blur + uniform(block_seeds, "blur", -BLOCK_BLUR, BLOCK_BLUR))


def zone(blocks: Records, districts: Records, rings: Rings) -> Indices:
    """The `Land` of each block, were the city to reach it."""
    seeds, distance = blocks["id"], blocks["remoteness"]
    ring = np.searchsorted([rings.downtown, rings.mid_rise, rings.rows], distance)
    land = np.choose(ring, [_draw(seeds, mix) for mix in MIXES])
    industrial = rings.is_industrial(blocks["kerb"].mean(axis=1))
    land[industrial] = _draw(seeds[industrial], INDUSTRY_MIX)
    river = districts["row"][blocks["district"]] == RIVER_ROW
    first = np.argsort(np.where(river, np.inf, distance), kind="stable")[: len(FIRST_BLOCKS)]
    land[first] = np.where(ring[first] == 0, Land.TOWER, FIRST_BLOCKS)
    land[districts["park"][blocks["district"]]] = Land.PARK
    land[river] = Land.RIVER
    return land


def _draw(seeds: Seeds, mix: dict[Land, int]) -> Indices:
    return choose(seeds, "land", list(mix), list(mix.values()))

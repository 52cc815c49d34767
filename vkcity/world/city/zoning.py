"""Land use: rings round downtown with randomised edges, parks and an industrial quarter."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.plane import Points
from vkcity.util.hashing import choose, uniform
from vkcity.world.city.lattice import NORTH_BANK, RIVER_ROW, SPACING
from vkcity.world.city.lots import Zone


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
RIVER_PENALTY = 260.0  # Metres added to the far bank's distance from downtown, which keeps towers off it.
GREAT_PARK = (-1, -3)  # A town that reaches this cell has a park in it.
GREAT_PARK_SHARE = 0.03
SMALLEST_WITH_PARKS = 1_200.0  # The least city radius, in metres, at which whole districts become parks.
SMALLEST_WITH_INDUSTRY = 450.0
INDUSTRY_DISTANCE = 0.68  # These three are in radii of the city.
INDUSTRY_RADIUS = 0.24
AVENUE_REACH = 0.72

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
    """The outer radius in metres of each ring of land use."""

    downtown: float
    mid_rise: float
    rows: float
    city: float
    river_penalty: float = RIVER_PENALTY

    @staticmethod
    def for_count(count: int) -> "Rings":
        downtown = DOWNTOWN_AREA * min(1.0, (TYPICAL_COUNT / count) ** DOWNTOWN_SHRINK)
        areas = np.array([downtown, MID_RISE_AREA, ROW_AREA, CITY_AREA])
        return Rings(*np.sqrt(areas * count / np.pi))

    @property
    def avenues(self) -> float:
        """Districts are bounded by avenues up to this distance, and by byways beyond."""
        return AVENUE_REACH * self.city

    def distance(self, points: Points) -> Floats:
        """Metres from the middle of downtown."""
        return np.abs(points)

    def centrality(self, points: Points) -> Floats:
        return np.interp(self.distance(points), [0, self.downtown, self.rows, self.city], [1, 0.68, 0.3, 0])

    def is_industrial(self, points: Points) -> Mask:
        """The industrial quarter lies down the river, to the east."""
        middle = INDUSTRY_DISTANCE * self.city + 1j * min(NORTH_BANK, self.rows / 2)
        return (np.abs(points - middle) < INDUSTRY_RADIUS * self.city) & (self.city > SMALLEST_WITH_INDUSTRY)

    def is_great_park(self, column: Indices, row: Indices, seed: Seeds, centre: Points) -> Mask:
        first = (column == GREAT_PARK[0]) & (row == GREAT_PARK[1])
        chosen = uniform(seed, "park") < GREAT_PARK_SHARE
        chosen &= self.distance(centre) > self.downtown + 2 * SPACING
        return (first | chosen) & (self.city > SMALLEST_WITH_PARKS) & (row != RIVER_ROW)


def remoteness(blocks: Records, centres: Points, districts: Records, rings: Rings) -> Floats:
    """Each block's distance from downtown in metres, randomised so that no ring is a circle."""
    blur = uniform(districts["id"], "blur", -DISTRICT_BLUR, DISTRICT_BLUR)[blocks["district"]]
    is_across = (districts["row"] > RIVER_ROW)[blocks["district"]]
    distance = rings.distance(centres) + rings.river_penalty * is_across
    return distance * (1 + blur + uniform(blocks["id"], "blur", -BLOCK_BLUR, BLOCK_BLUR))


def zone(blocks: Records, districts: Records, rings: Rings) -> Indices:
    """The `Land` of each block, assuming that the city extends that far."""
    seeds = blocks["id"]
    ring = np.searchsorted([rings.downtown, rings.mid_rise, rings.rows], blocks["remoteness"])
    land = np.choose(ring, [_draw(seeds, mix) for mix in MIXES])
    industrial = rings.is_industrial(blocks["kerb"].mean(axis=1))
    land[industrial] = _draw(seeds[industrial], INDUSTRY_MIX)
    land[districts["park"][blocks["district"]]] = Land.PARK
    land[(districts["row"] == RIVER_ROW)[blocks["district"]]] = Land.RIVER
    return land


def leave_open(blocks: Records, vacant: Mask) -> None:
    """Turn the `vacant` blocks that were zoned for buildings into squares and parks."""
    unfit = vacant & (blocks["land"] <= max(Zone))
    blocks["land"][unfit] = np.where(blocks["land"][unfit] <= Land.STREET, Land.PLAZA, Land.PARK)
    blocks["strips"][unfit] = 0


def _draw(seeds: Seeds, mix: dict[Land, int]) -> Indices:
    return choose(seeds, "land", list(mix), list(mix.values()))

"""A city of so many buildings: the lots nearest downtown, and the roads that they need."""

import math

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.plane import Points
from vkcity.model.polygons import members, spread, starts_of
from vkcity.util.hashing import choose, derive
from vkcity.util.threads import in_threads
from vkcity.world.city import parcels
from vkcity.world.city.districts import BLOCK, LAST, SIDE_WAY, DistrictGrid, make_blocks, make_districts
from vkcity.world.city.lattice import RIVER_ROW, SPACING, Lattice, Patch
from vkcity.world.city.lots import Zone
from vkcity.world.city.plan import Plan, turns_to_be_built
from vkcity.world.city.zoning import Land, Rings, leave_open, zone

SEARCH_MARGIN = 1.35  # Lots are looked for this far out, in radii of the city.
COUNTRY_CELLS = 6  # Cells of the usual size beyond those, in which the river still winds and woods stand.
OPEN_LAND_REACH = 0.8  # Parks and the like are laid out up to this share of the way to the last house.
COUNTRY_MIX = {Land.FIELD: 3, Land.WOOD: 2}
FIRST_BLOCKS = (Land.TOWER, Land.STREET, Land.HOUSE)  # So that the smallest town is mixed too.
BLOCKS_AT_ONCE, DISTRICTS_AT_ONCE = 4096, 384  # So that each thread's arrays stay in its cache.


class Bounded:
    """The master plan. It holds every block, and lots are made only for the parts that are asked for."""

    def __init__(self, seed: int, count: int) -> None:
        self.rings = rings = Rings.for_count(count)
        reach, turns = math.ceil(SEARCH_MARGIN * rings.city / SPACING), np.empty(0)
        while len(turns) < count:
            reach += 1
            self.lattice = Lattice(derive("city", str(seed)), reach + COUNTRY_CELLS)
            districts = make_districts(self.lattice, *Patch.about_middle(reach).cells(), rings)
            blocks = _zoned_blocks(districts, rings)
            owners, turns = _survey(blocks, self.lattice.seed)
        self._last_turn = float(np.partition(turns, count - 1)[count - 1])
        built = np.bincount(owners[turns <= self._last_turn], minlength=len(blocks))
        blocks["first_building"], blocks["buildings"] = starts_of(built)[:-1], built
        leave_open(blocks, built == 0)
        is_near = (blocks["remoteness"] < OPEN_LAND_REACH * self._last_turn) & (blocks["land"] != Land.RIVER)
        settled = blocks.take(np.flatnonzero((built > 0) | is_near))
        self._districts = _needed_roads(districts, settled, reach)
        self.blocks = _final_blocks(self._districts, settled, rings)
        self._block_starts = starts_of(np.bincount(self.blocks["district"]))
        self._building_ends = np.cumsum(self.blocks["buildings"], dtype=np.int64)
        self.extent = Patch.about_middle(reach)  # It has no district outside this.

    @property
    def built_middles(self) -> Points:
        """The middle of each block that has a building."""
        return self.blocks["inner"][self.blocks["buildings"] > 0].mean(axis=1)

    def part(self, patch: Patch) -> Plan:
        chosen = np.flatnonzero(patch.grown(1).holds(self._districts["column"], self._districts["row"]))
        blocks = self.blocks.take(members(self._block_starts, chosen))
        blocks["district"] = np.searchsorted(chosen, blocks["district"])
        grid = DistrictGrid(self._districts.take(chosen))
        return Plan(self.lattice, self.rings, patch, grid, blocks, self._last_turn)

    def whole(self) -> Plan:
        return self.part(Patch.about_middle(self.lattice.reach))

    def cell_of(self, building: int) -> tuple[int, int] | None:
        """The column and row where the building with this number stands, if there is one."""
        if not 0 <= building < self._building_ends[-1]:
            return None
        block = np.searchsorted(self._building_ends, building, side="right")
        district = self._districts[self.blocks["district"][block]]
        return int(district["column"]), int(district["row"])


def _blocks_of(districts: Records, rings: Rings) -> Records:
    """The districts' blocks, each with the use that it would have in a city that reached it."""

    def make(first: int) -> NDArray[np.uint8]:
        some = districts[first : first + DISTRICTS_AT_ONCE]
        blocks = make_blocks(DistrictGrid(some), rings)
        blocks["land"] = zone(blocks, some, rings)
        blocks["district"] += first
        return blocks.view(np.uint8)  # NumPy joins bytes many times faster than records.

    return np.concatenate(in_threads(make, range(0, len(districts), DISTRICTS_AT_ONCE))).view(BLOCK)


def _zoned_blocks(districts: Records, rings: Rings) -> Records:
    blocks = _blocks_of(districts, rings)
    land = blocks["land"]
    distance = np.where(land == Land.RIVER, np.inf, blocks["remoteness"])
    first = np.argsort(distance, kind="stable")[: len(FIRST_BLOCKS)]
    blocks["land"][first] = np.where(distance[first] <= rings.downtown, Land.TOWER, FIRST_BLOCKS)
    return blocks


def _survey(blocks: Records, seed: Seeds) -> tuple[Indices, Floats]:
    """Give the blocks their strips, and return every lot's block and its place in the order of building."""
    zoned = np.flatnonzero(blocks["land"] <= max(Zone))
    parts = np.split(zoned, range(BLOCKS_AT_ONCE, len(zoned), BLOCKS_AT_ONCE))

    def count(chosen: Indices) -> Indices:
        some = blocks.take(chosen)
        blocks["strips"][chosen] = some["strips"] = parcels.make_strips(some)
        return parcels.count_lots(some)

    def order(part: tuple[Indices, Indices]) -> Floats:
        some, (strip, number) = blocks.take(part[0]), spread(part[1].ravel())
        return turns_to_be_built(some, strip >> 2, parcels.lot_ids(some, seed, strip, number))

    counts = in_threads(count, parts)
    totals = np.concatenate(counts).sum(axis=1)
    blocks["first_lot"][zoned] = starts_of(totals)[:-1]
    return np.repeat(zoned, totals), np.concatenate(in_threads(order, zip(parts, counts, strict=True)))


def _needed_roads(districts: Records, settled: Records, reach: int) -> Records:
    """The districts that connect the settled blocks to downtown, with only the streets that pass one."""
    passes = np.zeros_like(districts["open"])
    passes[settled["district"][:, None], SIDE_WAY, settled["lines"]] = True
    districts["open"][..., 1:LAST] &= passes[..., 1:LAST]
    needed = passes.any(axis=(1, 2)).reshape(2 * reach, 2 * reach)
    needed[reach + RIVER_ROW - 1 : reach + RIVER_ROW + 1, reach - 1 : reach + 1] = True  # Downtown's bridge.
    return districts[_fill_inwards(_fill_inwards(needed).T).T.ravel()]


def _fill_inwards(needed: Mask) -> Mask:
    """Add every cell between a needed one and the middle of its column, which joins them all up."""
    before, after = np.split(needed, 2)
    return np.concatenate([np.maximum.accumulate(before), np.maximum.accumulate(after[::-1])[::-1]])


def _final_blocks(districts: Records, settled: Records, rings: Rings) -> Records:
    """The settled blocks as they were, and between them fields and woods that no street divides."""
    blocks = _blocks_of(districts, rings)
    country = choose(blocks["id"], "country", list(COUNTRY_MIX), list(COUNTRY_MIX.values()))
    blocks["land"] = np.where(districts["row"][blocks["district"]] == RIVER_ROW, Land.RIVER, country)
    same = np.searchsorted(blocks["key"], settled["key"])
    for name in ("land", "strips", "first_lot", "first_building", "buildings"):
        blocks[name][same] = settled[name]
    return blocks

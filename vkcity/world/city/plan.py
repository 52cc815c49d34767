"""The plan of a city of so many buildings: the lots nearest downtown, and the roads that they need."""

import math
from dataclasses import dataclass

import numpy as np

from vkcity.world.city import parcels
from vkcity.world.city.districts import LAST, SIDE_WAY, Grid, grid_key, make_blocks, make_districts
from vkcity.world.city.lattice import RIVER_ROW, SPACING, Lattice, cells
from vkcity.world.city.plane import Floats, Indices, Mask, Records
from vkcity.world.city.zoning import Land, Rings, zone
from vkcity.world.hashing import choose, derive, uniform
from vkcity.world.lots import Zone

SEARCH_MARGIN = 1.35  # Lots are looked for this far out, in radii of the city.
COUNTRY_CELLS = 6  # Cells of the usual size beyond those, in which the river still winds and woods stand.
RIM_THINNING = 0.25  # A house may count as this much farther out than its block, so suburbs thin out.
LATE_FOR_TERRACES = 1e-6  # Per lot, so that a street front that is left unfinished has no gaps.
OPEN_LAND_REACH = 0.8  # Parks and the like are laid out up to this share of the way to the last house.
COUNTRY_MIX = {Land.FIELD: 3, Land.WOOD: 2}


@dataclass(frozen=True, eq=False)
class Plan:
    lattice: Lattice
    rings: Rings
    grid: Grid  # Of the districts that have roads.
    blocks: Records
    lots: Records
    lot_blocks: Indices  # Which of the blocks each lot is on.

    def has_roads(self, column: Indices, row: Indices) -> Mask:
        """Whether each cell of the lattice is one of the districts."""
        districts = self.grid.districts
        return np.isin(grid_key(column, row), grid_key(districts["column"], districts["row"]), kind="table")


def make_plan(seed: int, count: int) -> Plan:
    rings, root = Rings.for_count(count), derive("city", str(seed))
    reach = math.ceil(SEARCH_MARGIN * rings.city / SPACING) + 1
    while True:
        lattice = Lattice(root, reach + COUNTRY_CELLS)
        districts = make_districts(lattice, *cells(reach), rings)
        blocks = _zoned_blocks(districts, rings)
        zoned = np.flatnonzero(blocks["land"] <= max(Zone))
        blocks["strips"][zoned] = parcels.make_strips(blocks[zoned])
        lots, strip = parcels.make_lots(blocks[zoned], root, rings)
        if len(lots) >= count:
            break
        reach += 1
    block = zoned[strip // 4]
    turn = _turn_to_be_built(lots, blocks["remoteness"][block])
    built = np.zeros(len(lots), bool)
    built[np.argsort(turn, kind="stable")[:count]] = True
    lots["party_walls"] = parcels.party_walls(lots, strip, built)
    settled = _settle(blocks, block[built], OPEN_LAND_REACH * turn[built].max())
    grid = Grid(_needed_roads(districts, settled, reach))
    final = _final_blocks(grid, settled)
    return Plan(
        lattice, rings, grid, final, lots[built], np.searchsorted(final["key"], blocks["key"][block[built]])
    )


def _zoned_blocks(districts: Records, rings: Rings) -> Records:
    blocks = make_blocks(Grid(districts))
    blocks["land"] = zone(blocks, districts, rings)
    return blocks


def _turn_to_be_built(lots: Records, remoteness: Floats) -> Floats:
    thinning = RIM_THINNING * uniform(lots["id"], "thinning") ** 2 * (lots["zone"] == Zone.HOUSE)
    return remoteness * (1 + thinning) + LATE_FOR_TERRACES * np.arange(len(lots))


def _settle(blocks: Records, built_on: Indices, radius: float) -> Records:
    """The blocks that are part of the city. One that has no room for its buildings is left open."""
    vacant = np.bincount(built_on, minlength=len(blocks)) == 0
    unfit = vacant & (blocks["land"] <= max(Zone))
    blocks["land"][unfit] = np.where(blocks["land"][unfit] <= Land.STREET, Land.PLAZA, Land.PARK)
    blocks["strips"][unfit] = 0
    return blocks[~vacant | ((blocks["remoteness"] < radius) & (blocks["land"] != Land.RIVER))]


def _needed_roads(districts: Records, settled: Records, reach: int) -> Records:
    """The districts on the way to a settled block, with only those streets that pass one."""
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


def _final_blocks(grid: Grid, settled: Records) -> Records:
    """The settled blocks as they were, and between them fields and woods that no street divides."""
    blocks = make_blocks(grid)
    country = choose(blocks["id"], "country", list(COUNTRY_MIX), list(COUNTRY_MIX.values()))
    blocks["land"] = np.where(grid.districts["row"][blocks["district"]] == RIVER_ROW, Land.RIVER, country)
    same = np.searchsorted(blocks["key"], settled["key"])
    blocks["land"][same], blocks["strips"][same] = settled["land"], settled["strips"]
    return blocks

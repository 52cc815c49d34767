"""The plan of some districts of a city. It is the same whichever others are planned with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.polygons import spread
from vkcity.util.hashing import uniform
from vkcity.world.city import parcels
from vkcity.world.city.districts import DistrictGrid, grid_key
from vkcity.world.city.lattice import Lattice, Patch
from vkcity.world.city.lots import Zone
from vkcity.world.city.zoning import Rings

RIM_THINNING = 0.25  # A house's remoteness grows by up to this share, so that the suburbs thin out.
ORDER_STEP = 1e-6  # Added for each lot along a street, so that an unfinished terrace has no gaps.


class Built(NamedTuple):
    """Lots that have buildings, in order along their strips."""

    lots: Records
    strips: Indices  # Four times the index of each one's block, plus its side.
    numbers: Indices  # Each building's number in the whole city, ascending.


@dataclass(frozen=True, eq=False)
class Plan:
    """A patch, with a margin of one district that completes the junctions on its border."""

    lattice: Lattice
    rings: Rings
    patch: Patch
    grid: DistrictGrid  # Of the districts that have roads.
    blocks: Records
    last_turn: float  # Lots whose `turns_to_be_built` is greater stay empty.

    @cached_property
    def own(self) -> Mask:
        """The districts that are not in the margin."""
        return self.patch.holds(self.grid.districts["column"], self.grid.districts["row"])

    @cached_property
    def built(self) -> Built:
        return self.built_on(self.own[self.blocks["district"]])

    def built_on(self, which: Mask) -> Built:
        chosen = np.flatnonzero(which & (self.blocks["land"] <= max(Zone)))
        blocks = self.blocks[chosen]
        lots, strip = parcels.make_lots(blocks, self.lattice.seed, self.rings)
        kept = turns_to_be_built(blocks, strip // 4, lots["id"]) <= self.last_turn
        lots["party_walls"] = parcels.party_walls(lots, strip, kept)
        block, side = np.divmod(strip[kept], 4)
        numbers = blocks["first_building"][block] + spread(np.bincount(block))[1]
        return Built(lots[kept], 4 * chosen[block] + side, numbers)

    def has_roads(self, column: Indices, row: Indices) -> Mask:
        """Whether each cell of the lattice is one of the districts."""
        districts = self.grid.districts
        return np.isin(grid_key(column, row), grid_key(districts["column"], districts["row"]))


def turns_to_be_built(blocks: Records, block: Indices, ids: Seeds) -> Floats:
    """A sort key for each lot: the lowest are built on first. All the lots of `blocks` must be given."""
    thinning = RIM_THINNING * uniform(ids, "thinning") ** 2 * (blocks["land"] == Zone.HOUSE)[block]
    order = blocks["first_lot"][block] + spread(np.bincount(block))[1]
    return blocks["remoteness"][block] * (1 + thinning) + ORDER_STEP * order

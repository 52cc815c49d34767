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

RIM_THINNING = 0.25  # A house may count as this much farther out than its block, so suburbs thin out.
LATE_FOR_TERRACES = 1e-6  # Per lot, so that a street front that is left unfinished has no gaps.


class Built(NamedTuple):
    """Lots that have buildings, in order along their strips."""

    lots: Records
    strips: Indices  # Four times the index of each one's block, plus its side.
    numbers: Indices  # Of the buildings in the whole city, ascending.


@dataclass(frozen=True, eq=False)
class Plan:
    """A patch, with a margin of one district that completes the junctions on its border."""

    lattice: Lattice
    rings: Rings
    patch: Patch
    grid: DistrictGrid  # Of the districts that have roads.
    blocks: Records
    last_turn: float  # Lots whose turn comes later stay empty.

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
        return Built(
            lots[kept],
            4 * chosen[block] + side,
            blocks["first_building"][block] + spread(np.bincount(block))[1],
        )

    def has_roads(self, column: Indices, row: Indices) -> Mask:
        """Whether each cell of the lattice is one of the districts."""
        districts = self.grid.districts
        return np.isin(grid_key(column, row), grid_key(districts["column"], districts["row"]))


def turns_to_be_built(blocks: Records, block: Indices, ids: Seeds) -> Floats:
    """For all the lots of these blocks, given the block and the id of each."""
    thinning = RIM_THINNING * uniform(ids, "thinning") ** 2 * (blocks["land"] == Zone.HOUSE)[block]
    order = blocks["first_lot"][block] + spread(np.bincount(block))[1]
    return blocks["remoteness"][block] * (1 + thinning) + LATE_FOR_TERRACES * order

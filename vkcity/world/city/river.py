"""The river: water between quay walls from horizon to horizon, with promenades where the city meets it."""

from dataclasses import dataclass

import numpy as np

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.faces import Faces
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lerp
from vkcity.util.hashing import derive
from vkcity.world.city import parks
from vkcity.world.city.lattice import RIVER_ROW, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.zoning import Land
from vkcity.world.ground import covers
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.surfaces import Surfaces, floors, labelled, solid, walls

WATER_LEVEL = -6.0
RIVER_BED = WATER_LEVEL - 0.5  # Walls and piers go this deep, to leave no crack.
HALF_WIDTH = 64.0
STATIONS = 13  # Cross-sections in a cell. The second and the last but one lie along the sides of bridges.
PROMENADE_WIDTH = 9.0
PARAPET_HEIGHT = 1.1
PARAPET_WIDTH = 0.5

WATER = pack_material(Pattern.WATER, 0x24444C)
QUAY = pack_material(Pattern.PAVING, 0x8F887A)


@dataclass(frozen=True, eq=False)
class River:
    """Cross-sections of the lattice's river row, by cell and station. Each runs due south."""

    columns: Indices
    ids: Seeds
    middle: Points
    valley: tuple[Points, Points]  # The cells' north and south edges.
    town: Indices  # The cells that have a block,
    blocks: Records  # and their blocks.

    @property
    def quays(self) -> tuple[Points, Points]:
        return self.middle - 1j * HALF_WIDTH, self.middle + 1j * HALF_WIDTH

    def town_banks(self) -> tuple[Points, Points]:
        """The north and the south bank between bridges, each as its quay's line and the pavement's."""
        inner, x = self.blocks["inner"], self.middle[self.town, 1:-1].real
        north, south = (quay[self.town, 1:-1] for quay in self.quays)
        return (
            np.stack([north, _at(x, inner[:, 0], inner[:, 1])]),
            np.stack([south, _at(x, inner[:, 3], inner[:, 2])]),
        )


def make_river(plan: Plan, patch: Patch) -> River:
    """The river across a patch, which must include the plan's own patch."""
    column = np.arange(patch.west, patch.east)
    quads = plan.lattice.quads(column, np.full_like(column, RIVER_ROW))
    blocks = plan.blocks[(plan.blocks["land"] == Land.RIVER) & plan.own[plan.blocks["district"]]]
    town = plan.grid.districts["column"][blocks["district"]] - patch.west
    west, east = quads[:, :1].real, quads[:, 1:2].real
    x = lerp(west, east, np.linspace(0, 1, STATIONS))
    x[town, 1:-1] = np.linspace(blocks["inner"][:, 0].real, blocks["inner"][:, 1].real, STATIONS - 2, axis=1)
    middle = x + 1j * plan.lattice.river(column[:, None] + (x - west) / (east - west))
    valley = _at(x, quads[:, 0], quads[:, 1]), _at(x, quads[:, 3], quads[:, 2])
    return River(column, derive(plan.lattice.seed, "river", column), middle, valley, town, blocks)


def _at(x: Floats, west: Points, east: Points) -> Points:
    """The points of each line that have these x."""
    return lerp(west[:, None], east[:, None], (x - west.real[:, None]) / (east - west).real[:, None])


def ribbon(group: Indices, left: Points, right: Points, height: float, materials: Seeds) -> Faces:
    """Level faces between pairs of polylines."""
    quads = np.stack([left[:, :-1], left[:, 1:], right[:, 1:], right[:, :-1]], axis=-1).reshape(-1, 4)
    return floors(np.repeat(group, left.shape[1] - 1), quads, height, materials)


def batches(river: River) -> list[Batch]:
    cell, (north, south) = np.arange(len(river.ids)), river.quays
    banks = [
        ribbon(cell, river.valley[0], north, covers.SHEET_HEIGHT, covers.FIELDS),
        ribbon(cell, south, river.valley[1], covers.SHEET_HEIGHT, covers.FIELDS),
        walls(cell, north[:, ::-1], RIVER_BED, covers.SHEET_HEIGHT, QUAY),
        walls(cell, south, RIVER_BED, covers.SHEET_HEIGHT, QUAY),
    ]
    for (quay, pavement), forwards in zip(river.town_banks(), (-1, 1), strict=True):
        quay, pavement, inland = quay[:, ::forwards], pavement[:, ::forwards], 1j * forwards
        wall, walk, top = quay + inland * PARAPET_WIDTH, quay + inland * PROMENADE_WIDTH, PARAPET_HEIGHT
        banks += [
            ribbon(river.town, walk, pavement, KERB_HEIGHT, parks.LAWN),
            ribbon(river.town, wall, walk, KERB_HEIGHT, covers.SQUARE),
            ribbon(river.town, quay, wall, top, QUAY),
            walls(river.town, quay, covers.SHEET_HEIGHT, top, QUAY),
            walls(river.town, wall[:, ::-1], KERB_HEIGHT, top, QUAY),
        ]
    water = Surfaces(derive(river.ids, Label.WATER), [[ribbon(cell, north, south, WATER_LEVEL, WATER)]])
    return [solid(water, Label.WATER), *labelled(Surfaces(derive(river.ids, Label.GROUND), [banks]))]

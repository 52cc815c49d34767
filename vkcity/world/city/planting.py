"""Where trees grow: along kerbs and quays, in gardens, yards and parks, and in woods."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.instances import Batch
from vkcity.model.plane import Points, cross, from_pairs, lift, unit
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.city import parks
from vkcity.world.city.kerbside import KerbUse
from vkcity.world.city.lattice import RIVER_ROW, Patch
from vkcity.world.city.lots import Zone
from vkcity.world.city.plan import Plan
from vkcity.world.city.scatter import free_room, scatter
from vkcity.world.city.zoning import Land
from vkcity.world.ground import covers
from vkcity.world.roads import sections
from vkcity.world.vegetation import trees
from vkcity.world.vegetation.trees import Species

TRUNK_FROM_KERB = 1.0
TRUNK_FROM_FENCE = 0.5
STREET_TREE_WIDTH = (0.82, 1.0)  # As shares of the widest crown that there is room for.
WIDEST_STREET_TREE = 8.0
GARDEN_TREE_WIDTH = (6.0, 9.0)
GARDENS_WITH_A_TREE = 0.65
NARROWEST_TREE = 4.5
SLENDER = 0.62  # The width of poplars and spruces, relative to the others.
SPECIES_WEIGHTS = (38, 42, 8, 12)
# For each land: the spacing of places for trees, the share of them that has one, and the widest crown.
PLANTING = {
    Land.TOWER: (12, 0.6, 7),
    Land.BLOCK: (13, 0.6, 9),
    Land.STREET: (15, 0.5, 10),
    Land.ROW: (15, 0.5, 11),
    Land.HOUSE: (17, 0.6, 13),
    Land.PARK: (16, 0.62, 15),
    Land.PLAZA: (15, 0.55, 8),
}
FOUNTAIN_CLEARING = 13.0
GROVE_SPACING = 52.0
GROVE_HEIGHT = (16.0, 23.0)
COUNTRY_GROVE_SPACING = 62.0
WOODED_COUNTRY = 0.4  # The share of cells with a wood,
WOOD_RADIUS = (0.08, 0.3)  # and its radius in cells.
WOOD_EDGE = 0.36  # From the middle of its cell: clear of any road.
GROVE_OVERLAP = 1.45


class Planted(NamedTuple):
    points: Points
    widths: Floats
    species: Indices
    ids: Seeds


def batches(*planted: Planted) -> list[Batch]:
    return trees.trees(*(np.concatenate(column) for column in zip(*planted, strict=True)))


def mixed(points: Points, widths: Floats, ids: Seeds) -> Planted:
    species = choose(ids, "species", list(Species), SPECIES_WEIGHTS)
    return Planted(points, np.where(species >= Species.POPLAR, SLENDER, 1) * widths, species, ids)


def along_kerbs(spots: Records) -> Planted:
    spots = spots[spots["use"] == KerbUse.TREE]
    room = np.minimum(2 * (sections.PAVEMENT[spots["road"]] - TRUNK_FROM_KERB), WIDEST_STREET_TREE)
    widths = room * uniform(spots["id"], "width", *STREET_TREE_WIDTH)
    points = spots["point"] + TRUNK_FROM_KERB * spots["inward"]
    return Planted(points, widths, np.full(len(spots), Species.LIME), spots["id"])


def in_gardens(lots: Records) -> Planted:
    """A tree in a back corner of some gardens, in the margin that the house leaves free."""
    lots = lots[(lots["zone"] == Zone.HOUSE) & (uniform(lots["id"], "tree") < GARDENS_WITH_A_TREE)]
    ids = derive(lots["id"], "tree")
    corner = (lots["width"] - 1j * lots["depth"]) / 2 - TRUNK_FROM_FENCE * (1 - 1j)
    points = from_pairs(lots["centre"]) + from_pairs(lots["axis"]) * corner
    return mixed(points, uniform(ids, "width", *GARDEN_TREE_WIDTH), ids)


def in_blocks(blocks: Records) -> Planted:
    """Trees on the land that the blocks' lots leave free."""
    blocks = blocks[np.isin(blocks["land"], list(PLANTING))]
    spacing, share, widest = np.array([PLANTING.get(land, (0, 0, 0)) for land in Land])[blocks["land"]].T
    places = scatter(blocks["inner"], blocks["id"], spacing, share)
    block, land = places.quad, blocks["land"][places.quad]
    room = free_room(blocks, block, places.points)
    widths = np.minimum(2 * room, widest[block] * uniform(places.ids, "width", 0.6, 1))
    gardens = (land == Land.HOUSE) & (room < GARDEN_TREE_WIDTH[0])  # Those have their own trees.
    fits = (widths > NARROWEST_TREE) & ~gardens
    from_middle = np.abs(places.points - blocks["inner"].mean(axis=1)[block])
    fits &= (land != Land.PLAZA) | (from_middle > FOUNTAIN_CLEARING)
    park = land == Land.PARK
    fits[park] &= parks.on_lawn(blocks, block[park], places.u[park], places.v[park])
    return mixed(places.points[fits], widths[fits], places.ids[fits])


def woods(blocks: Records) -> Batch:
    blocks = blocks[blocks["land"] == Land.WOOD]
    places = scatter(blocks["inner"], blocks["id"], GROVE_SPACING, stray=0)
    along, across = places.cell.T
    skew = cross(unit(along), unit(across)) ** 2
    sizes = lift((np.abs(along) + 1j * np.abs(across)) * skew, uniform(places.ids, "height", *GROVE_HEIGHT))
    return trees.groves(places.points, unit(along) * choose(places.ids, "turn", (1, -1)), sizes, places.ids)


def country_woods(plan: Plan) -> Batch:
    """A wood here and there in the cells that have no roads."""
    column, row = Patch.about_middle(plan.lattice.reach).cells()
    seeds = derive(plan.lattice.seed, "wood", column, row)
    wooded = ~plan.has_roads(column, row) & (row != RIVER_ROW) & (uniform(seeds, "wooded") < WOODED_COUNTRY)
    seeds = seeds[wooded]
    places = scatter(plan.lattice.quads(column[wooded], row[wooded]), seeds, COUNTRY_GROVE_SPACING)
    middle = uniform(seeds, "u", 0.35, 0.65) + 1j * uniform(seeds, "v", 0.35, 0.65)
    offset = places.u + 1j * places.v - middle[places.quad]
    radii = [uniform(seeds, name, *WOOD_RADIUS)[places.quad] for name in ("long", "wide")]
    inside = np.hypot(offset.real / radii[0], offset.imag / radii[1]) < 1
    inside &= np.maximum(np.abs(places.u - 0.5), np.abs(places.v - 0.5)) < WOOD_EDGE
    ids = places.ids[inside]
    sizes = lift(COUNTRY_GROVE_SPACING * GROVE_OVERLAP * (1 + 1j), uniform(ids, "height", *GROVE_HEIGHT))
    axes = np.exp(1j * uniform(ids, "turn", 0, 2 * np.pi))
    return trees.groves(places.points[inside], axes, sizes, ids, covers.SHEET_HEIGHT)

"""One building on each lot."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Mask, Records
from vkcity.model.plane import Points, from_pairs
from vkcity.model.polygons import Polygons, quarter_turn
from vkcity.scene.settings import Landmark
from vkcity.util.hashing import choose
from vkcity.world.buildings import blocks, houses, towers
from vkcity.world.buildings.elevation import doorsteps
from vkcity.world.buildings.facade_styles import FacadeStyles
from vkcity.world.buildings.landmark import most_floors_beside, office_tower
from vkcity.world.buildings.masses import TOWERS, dot
from vkcity.world.buildings.records import BUILDING, Buildings, Family, Roof
from vkcity.world.buildings.site import Site, Stack
from vkcity.world.buildings.styles import colour_in
from vkcity.world.city.lots import Zone
from vkcity.world.city.parcels import RULES
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import FLAT, Ground

FAMILY_ODDS: dict[Zone, dict[Family, float]] = {
    Zone.TOWER: {
        Family.SETBACK_TOWER: 3.4,
        Family.GLASS_SLAB: 3.6,
        Family.ROUND_TOWER: 0.9,
        Family.CHAMFERED_TOWER: 2.1,
    },
    Zone.BLOCK: {Family.L_BLOCK: 1, Family.U_BLOCK: 1, Family.COURTYARD_BLOCK: 1},
    Zone.STREET: {Family.STREET_BLOCK: 1},
    Zone.ROW: {Family.ROW_HOUSE: 1},
    Zone.HOUSE: {Family.DETACHED_HOUSE: 1},
    Zone.INDUSTRY: {Family.WAREHOUSE: 1},
}
BUILDERS: dict[Family, Callable[[Site], None]] = {
    Family.SETBACK_TOWER: towers.setback_tower,
    Family.GLASS_SLAB: towers.glass_slab,
    Family.ROUND_TOWER: towers.round_tower,
    Family.CHAMFERED_TOWER: towers.chamfered_tower,
    Family.L_BLOCK: blocks.l_block,
    Family.U_BLOCK: blocks.u_block,
    Family.COURTYARD_BLOCK: blocks.courtyard_block,
    Family.STREET_BLOCK: blocks.street_block,
    Family.ROW_HOUSE: houses.row_house,
    Family.DETACHED_HOUSE: houses.detached_house,
    Family.WAREHOUSE: blocks.warehouse,
}
ON_THE_PAVEMENT = (*TOWERS, Family.L_BLOCK, Family.COURTYARD_BLOCK, Family.STREET_BLOCK, Family.ROW_HOUSE)
LEAST_RISE = 0.4  # Metres along a front. Under this, its door stays where it is on level ground.
HIGHEST_SHOP, DEEPEST_SHOP = 2.0, 0.7  # Metres that a shop's floor may be above the pavement, and below it.
MOST_BAYS_TO_THE_END = 6  # On a longer front, the door keeps one bay from the corner.


def from_lots(
    lots: NDArray[np.void],
    landmark: Landmark | None = None,
    landmark_id: int | None = None,
    hills: Ground = FLAT,
    styles: FacadeStyles | None = None,
) -> Buildings:
    """A building inside each LOT, on ground at 0. It depends on no other lot.

    A style may change a building's height, so styles are chosen by the buildings as they are without any.
    """
    buildings = _build(lots, landmark, landmark_id, hills)
    if not styles:
        return buildings
    shapes, heights = buildings.shapes, np.zeros(len(lots))
    np.maximum.at(heights, shapes["building"], (shapes["top"] + shapes["roof_rise"]) * (shapes["floors"] > 0))
    return _build(lots, landmark, landmark_id, hills, styles.choose(buildings.records, heights - KERB_HEIGHT))


def _build(
    lots: Records,
    landmark: Landmark | None,
    landmark_id: int | None,
    hills: Ground,
    styles: Records | None = None,
) -> Buildings:
    families = _choose_families(lots)
    records = np.zeros(len(lots), BUILDING)
    stacks: list[Stack] = []
    jobs = [(build, families == family) for family, build in BUILDERS.items()]
    if landmark:
        taken = lots["id"] == landmark_id
        jobs = [
            *((build, own & ~taken) for build, own in jobs),
            (partial(office_tower, landmark=landmark), taken),
        ]
        families[taken] = Family.GLASS_SLAB
    for build, own in (job for job in jobs if job[1].any()):
        site = Site(lots, np.flatnonzero(own), most_floors_beside(landmark) if landmark else np.inf, styles)
        build(site)
        records[site.numbers] = site.records
        stacks += site.stacks
    shapes, outlines, bays = _assemble(stacks, lots)

    ground = np.searchsorted(shapes["building"], np.arange(len(lots)))
    records["id"], records["block"], records["family"] = lots["id"], lots["block"], families
    records["base"] = KERB_HEIGHT
    records["floors"] = np.bincount(shapes["building"], shapes["floors"], len(lots))
    records["entrance_edge"] += outlines.point_starts[ground]
    door_wall = outlines.points[records["entrance_edge"]] - lots["centre"]
    to_lot_line = lots["depth"] / 2 - dot(door_wall, quarter_turn(lots["axis"]))
    records["forecourt"] = to_lot_line + RULES["setback"][lots["zone"]]
    colour_in(records, shapes["roof"][ground] != Roof.FLAT)
    buildings = Buildings(records, shapes, outlines, bays)
    if not hills.is_level:
        _move_doors_uphill(buildings, np.isin(families, ON_THE_PAVEMENT) & (lots["id"] != landmark_id), hills)
        _close_shops_on_slopes(buildings, hills)
    return buildings


def _move_doors_uphill(buildings: Buildings, chosen: Mask, hills: Ground) -> None:
    """A floor is level with its door. So with that at the upper end, the pavement covers no window."""
    records, points = buildings.records, buildings.outlines.points
    wall = records["entrance_edge"]
    rise = hills.height(*points[buildings.outlines.following[wall]].T) - hills.height(*points[wall].T)
    bays = buildings.bays[wall].astype(np.int64)
    inset = bays > MOST_BAYS_TO_THE_END
    moved = chosen & (np.abs(rise) > LEAST_RISE)
    records["entrance_bay"][moved] = np.where(rise > 0, bays - 1 - inset, inset)[moved]


def _close_shops_on_slopes(buildings: Buildings, hills: Ground) -> None:
    """Shops line a front and its windowed sides. None may be out of reach, or have a buried awning."""
    records, outlines = buildings.records, buildings.outlines
    shops = np.flatnonzero(records["shops"])
    front = records["entrance_edge"][shops]
    before, after = outlines.preceding[front], outlines.following[front]
    far_ends = np.where(
        buildings.bays[[before, after]] > 0, [before, outlines.following[after]], [front, after]
    )
    rises = hills.under(from_pairs(outlines.points)[[front, after, *far_ends]])
    rises -= hills.height(*doorsteps(buildings)[shops].T)
    records["shops"][shops] = (rises.min(axis=0) > -HIGHEST_SHOP) & (rises.max(axis=0) < DEEPEST_SHOP)


def doors_on(
    lots: NDArray[np.void],
    hills: Ground,
    landmark: Landmark | None,
    landmark_id: int | None,
    styles: FacadeStyles | None = None,
) -> Points:
    """The middle of the street door of the building on each lot."""
    return from_pairs(doorsteps(from_lots(lots, landmark, landmark_id, hills, styles)))


def _choose_families(lots: NDArray[np.void]) -> NDArray[np.uint8]:
    families = np.zeros(len(lots), np.uint8)
    for zone, odds in FAMILY_ODDS.items():
        zoned = lots["zone"] == zone
        families[zoned] = choose(lots["id"][zoned], "family", list(odds), list(odds.values()))
    return families


def _assemble(stacks: list[Stack], lots: NDArray[np.void]) -> Stack:
    """All the shapes, by building and lowest first, moved from their lots' frames into the world."""
    shapes = np.concatenate([stack.shapes for stack in stacks])
    outlines = Polygons.join([stack.outlines for stack in stacks])
    order = np.lexsort((shapes["bottom"], shapes["building"]))
    bays = np.concatenate([stack.bays for stack in stacks])[outlines.edges_of(order)]
    shapes, local = shapes.take(order), outlines.take(order)

    lot = shapes["building"][local.owner]
    axis = lots["axis"].take(lot, axis=0)
    x, z = local.points.T
    turned = np.stack([x * axis[:, 0] - z * axis[:, 1], x * axis[:, 1] + z * axis[:, 0]], axis=1)
    points = lots["centre"].take(lot, axis=0) + turned
    return Stack(shapes, Polygons(points, local.ring_starts, local.polygon_starts), bays)

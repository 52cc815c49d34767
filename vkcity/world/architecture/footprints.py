"""Buildings on the footprints of a real map. All that the map does not say is guessed from size and place."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.world.architecture.bays import count_bays
from vkcity.world.architecture.styles import choose_facades, colour_in
from vkcity.world.buildings import BUILDING, KERB_HEIGHT, SHAPE, Buildings, Family, Use
from vkcity.world.hashing import derive, uniform
from vkcity.world.materials import Material
from vkcity.world.polygons import Polygons

BELIEVABLE_FLOOR = (2.4, 6.0)  # Stated levels that give floors outside this range are set aside.
NEIGHBOURHOOD = 120.0  # Buildings in a square this wide share their palettes.
# Where to look for neighbours: a fraction of the way along a wall, and metres out from it.
BESIDE = ((0.2, 0.4), (0.5, 0.4), (0.8, 0.4))
AHEAD = ((0.5, 2.0), (0.5, 6.0), (0.5, 11.0))
TOWER_HEIGHT = 55.0
HOUSE_HEIGHT, HOUSE_AREA = 11.5, 220.0
SHED_AREA, HALL_AREA = 25.0, 900.0

TOWER_FACADES = {Material.CURTAIN: 4.0, Material.STONE: 3.0, Material.BRICK: 1.5, Material.RIBBON: 1.5}
FACADES = {
    Use.OFFICES: {Material.STONE: 4.0, Material.BRICK: 3.0, Material.CONCRETE: 2.0, Material.RIBBON: 1.0},
    Use.FLATS: {Material.BRICK: 5.0, Material.STONE: 2.5, Material.PLASTER: 2.5},
    Use.HOUSE: {Material.PLASTER: 6.0, Material.BRICK: 4.0},
    Use.STORAGE: {Material.CLADDING: 1.0, Material.BRICK: 1.0},
}


def from_footprints(
    polygons: Polygons, building: ArrayLike, heights: ArrayLike, levels: ArrayLike, seed: int
) -> Buildings:
    """Extrude polygons that do not overlap, with their roofs at exactly y = height.

    `building` gives each polygon's building, ascending. `heights` and `levels` have an entry for each
    building; levels are NaN where unknown.
    """
    building, heights = np.asarray(building, np.int64), np.asarray(heights, np.float64)
    records = np.zeros(len(heights), BUILDING)
    corner = polygons.points[polygons.point_starts[np.searchsorted(building, np.arange(len(heights)))]]
    records["id"] = np.maximum(derive(seed, "footprint", np.arange(len(heights))), 1)
    records["block"] = derive(seed, "neighbourhood", *np.floor(corner / NEIGHBOURHOOD).astype(np.int64).T)
    records["family"] = Family.MAPPED
    _guess_style(records, heights, np.bincount(building, polygons.areas, len(heights)))
    _fit_floors(records, heights, np.asarray(levels, np.float64))

    shapes = np.zeros(len(polygons), SHAPE)
    shapes["building"], shapes["floors"] = building, records["floors"][building]
    shapes["bottom"], shapes["top"] = records["base"][building], heights[building]
    owner = building[polygons.owner]
    beside, ahead = np.hsplit(_neighbour_heights(polygons, shapes["top"]), [len(BESIDE)])
    open_ground = np.logical_and.accumulate(ahead == 0, axis=1).sum(axis=1)
    bays = count_bays(polygons.lengths, records["facade"][owner], records["id"][owner])
    bays[(np.median(beside, axis=1) >= heights[owner]) | (heights[owner] < BELIEVABLE_FLOOR[0])] = 0
    _place_entrances(records, polygons, owner, np.where(beside.any(axis=1), 0, bays), open_ground)
    return Buildings(records, shapes, polygons, bays)


def _guess_style(records: NDArray[np.void], heights: NDArray, areas: NDArray) -> None:
    ids, blocks, low = records["id"], records["block"], heights < HOUSE_HEIGHT
    office_odds = np.where(heights > TOWER_HEIGHT, 0.75, np.where(areas > HALL_AREA, 0.6, 0.2))
    records["use"] = np.select(
        [
            low & ((areas < SHED_AREA) | (areas > HALL_AREA)),
            low & (areas < HOUSE_AREA),
            uniform(ids, "offices") < office_odds,
        ],
        [Use.STORAGE, Use.HOUSE, Use.OFFICES],
        Use.FLATS,
    )
    for use, weights in FACADES.items():
        used = records["use"] == use
        records["facade"][used] = choose_facades(ids[used], blocks[used], weights)
    tall = heights > TOWER_HEIGHT
    records["facade"][tall] = choose_facades(ids[tall], ids[tall], TOWER_FACADES)
    records["shops"] = np.isin(records["use"], (Use.OFFICES, Use.FLATS)) & (uniform(ids, "shops") < 0.6)
    colour_in(records, np.zeros(len(records), bool))


def _fit_floors(records: NDArray[np.void], heights: NDArray, levels: NDArray) -> None:
    records["base"] = np.minimum(KERB_HEIGHT, heights / 2)
    span = heights - records["base"]
    usual = np.select(
        [records["facade"] == Material.CLADDING, records["use"] == Use.OFFICES], [6.0, 3.8], 3.2
    )
    levels = np.round(levels)
    believable = (span >= levels * BELIEVABLE_FLOOR[0]) & (span <= levels * BELIEVABLE_FLOOR[1])
    records["floors"] = np.maximum(np.where(believable, levels, np.round(span / usual)), 1)
    records["floor_height"] = span / records["floors"]


def _neighbour_heights(polygons: Polygons, tops: NDArray) -> NDArray[np.float64]:
    """For each edge, the height of what stands at each place BESIDE it and AHEAD of it, or 0."""
    import shapely

    probes = polygons.points[:, None] + (BESIDE + AHEAD) @ np.stack(
        [polygons.edges, polygons.normals], axis=1
    )
    tree = shapely.STRtree(np.asarray(shapely.points(probes.reshape(-1, 2))))
    polygon, probe = tree.query(polygons.to_shapely(), predicate="contains")
    heights = np.zeros(probes.shape[:2])
    np.maximum.at(heights.ravel(), probe, tops[polygon])
    return heights


def _place_entrances(
    records: NDArray[np.void], polygons: Polygons, owner: NDArray, free_bays: NDArray, open_ground: NDArray
) -> None:
    """In the middle of the free wall with the most open ground before it, which is likely a street."""
    outline_ends = polygons.ring_starts[polygons.polygon_starts[:-1] + 1]
    outer = np.arange(len(owner)) < outline_ends[polygons.owner]
    ranked = np.lexsort((polygons.lengths, open_ground, outer, free_bays > 0, owner))
    best = ranked[np.searchsorted(owner, np.arange(len(records)), side="right") - 1]
    records["entrance_edge"] = np.where(free_bays[best] > 0, best, -1)
    records["entrance_bay"] = free_bays[best] // 2

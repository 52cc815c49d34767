"""Buildings on the footprints of a real map. All that the map does not say is guessed from size and place."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Records
from vkcity.model.materials import Pattern
from vkcity.model.polygons import Polygons, spread
from vkcity.util.hashing import derive, uniform
from vkcity.util.threads import CHUNK, in_threads
from vkcity.world.buildings.bays import count_bays
from vkcity.world.buildings.records import BUILDING, Buildings, Family, Roof, Use, styled
from vkcity.world.buildings.regions import ARCHITECTURE, WorldRegion
from vkcity.world.buildings.rooms import LARGEST_FLOOR
from vkcity.world.buildings.storeys import LOWEST_FLOOR, fit_floors, stack_shapes
from vkcity.world.buildings.styles import choose_facades, colour_in
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import FLAT, Ground

UNKNOWN = 0xFF
VOLUME = np.dtype([
    ("building", "i8"),  # Ascending, with no number left out, and then by `bottom`.
    ("source", "i8"),  # Its building's number in the map's files, which gives its id. Edits leave it alone.
    ("bottom", "f8"),  # 0 on the ground.
    ("top", "f8"),  # Of its walls.
    ("levels", "f8"),  # NaN where unknown.
    ("roof", "u1"),
    ("rise", "f8"),
    ("ridge", "f4"),
    ("colour", "u4"),  # These two are 0 where unknown,
    ("roof_colour", "u4"),
    ("facade", "u1"),  # and these three UNKNOWN.
    ("use", "u1"),
    ("shops", "u1"),
    ("lofty", "?"),  # A church or the like, with tall floors of masonry.
])  # fmt: skip

HEAD_ROOM = 2.5  # What starts higher does not stand in the way of a door.
OVERHEAD = 12.0  # What starts lower leaves no room for lamps and trees, and doors avoid it.
HIDDEN_SHARE = 0.9  # Of its height: a wall that others cover more has no windows.
SHOP_ODDS = 0.6
NEIGHBOURHOOD = 120.0  # Buildings in a square this wide share their palettes.
# Where to look for neighbours: a fraction of the way along a wall, and metres out from it.
BESIDE = ((0.2, 0.4), (0.5, 0.4), (0.8, 0.4))
AHEAD = ((0.5, 2.0), (0.5, 6.0), (0.5, 11.0))
GRID_CELL, GRID_ROW = 4.0, 1 << 20
MOST_TESTS = 1 << 21, 8  # Of a point against a polygon: so many, and so many more for each point.
ROAD_REACHES = (16.0, 30.0)
DUG_IN_COST = 12  # Off a wall's score, if a door in it would bury the whole height. A near road adds 6.
LEVEL_WALL = 0.8  # Where the ground rises by more metres along its wall, a door is near the upper end.
TOWER_HEIGHT = 55.0
DOWNTOWN_HEIGHT = 15.0  # A large, low building near a taller one than this is no warehouse.
HOUSE_HEIGHT, HOUSE_AREA = 11.5, 220.0
SHED_AREA, HALL_AREA = 25.0, 900.0

TOWER_FACADES = {Pattern.CURTAIN: 4.0, Pattern.STONE: 3.0, Pattern.BRICK: 1.5, Pattern.RIBBON: 1.5}
NEW_TOWER_FACADES = {Pattern.CURTAIN: 5.0, Pattern.CONCRETE: 2.5, Pattern.RIBBON: 2.5}
LOFTY_FACADES = {Pattern.STONE: 1.0, Pattern.BRICK: 1.0}
STORE_FACADES = {Pattern.CLADDING: 1.0, Pattern.BRICK: 1.0}


def id_of_footprint(seed: int, source: ArrayLike) -> NDArray[np.uint32]:
    """The instance id of the building with this number in the map's files."""
    return np.maximum(derive(seed, "footprint", source), 1)


def from_footprints(
    polygons: Polygons, building: ArrayLike, heights: ArrayLike, levels: ArrayLike, seed: int
) -> Buildings:
    """Extrude polygons that do not overlap, with flat roofs at exactly their heights.

    `building` gives each polygon's building, ascending. `heights` and `levels` have an entry for each
    building; levels are NaN where unknown.
    """
    volumes = np.zeros(len(polygons), VOLUME)
    volumes["building"] = volumes["source"] = building
    volumes["top"], volumes["levels"] = (np.take(each, volumes["building"]) for each in (heights, levels))
    volumes["facade"] = volumes["use"] = volumes["shops"] = UNKNOWN
    return from_volumes(polygons, volumes, seed)


def from_volumes(
    polygons: Polygons,
    volumes: NDArray[np.void],
    seed: int,
    roads: NDArray[np.object_] | None = None,
    ground: Ground = FLAT,
    region: WorldRegion = WorldRegion.NORTH_AMERICA,
    choose_styles: Callable[[Records, Floats], Records] | None = None,
) -> Buildings:
    """Buildings on ground at 0, from a VOLUME for each polygon. No two volumes may share any space.

    Doors face the `roads`, which are shapely lines, where they can. They keep to the high side of the
    `ground`, so that little of a building is dug in once it stands there. `choose_styles` takes the
    BUILDINGs and their heights, and gives a STYLE for each.
    """
    building = volumes["building"]
    first = np.flatnonzero(np.diff(building, prepend=-1))
    bulk = polygons.areas * (volumes["top"] - volumes["bottom"])
    chief = np.lexsort((-bulk, building))[first]
    records = np.zeros(len(first), BUILDING)
    corner = polygons.points[polygons.point_starts[first]]
    records["id"] = id_of_footprint(seed, volumes["source"][first])
    records["block"] = derive(seed, "neighbourhood", *np.floor(corner / NEIGHBOURHOOD).astype(np.int64).T)
    records["family"], records["region"] = Family.MAPPED, region
    heights = np.maximum.reduceat(volumes["top"], first)
    _guess_style(records, volumes[chief], heights, np.bincount(building, bulk) / heights)
    if choose_styles:
        records["style"] = choose_styles(
            records, np.maximum.reduceat(volumes["top"] + volumes["rise"], first)
        )
        records["facade"], volumes = styled(records, "facade", records["facade"]), volumes.copy()
        volumes["colour"][records["style"]["number"][building] > 0] = 0
    colour_in(records, np.logical_or.reduceat(volumes["roof"] != Roof.FLAT, first), region)
    records["base"] = np.minimum(KERB_HEIGHT, np.minimum.reduceat(volumes["top"], first) / 2)

    owner, walls = building[polygons.owner], volumes[["bottom", "top"]][polygons.owner]
    hidden, beside, open_ground = _neighbours(polygons, volumes)
    bays = count_bays(
        polygons.lengths, records["facade"][owner], records["id"][owner], records["style"]["bay_width"][owner]
    )
    bays[hidden | (walls["top"] - walls["bottom"] < LOWEST_FLOOR)] = 0
    free_bays = np.where(beside | (walls["bottom"] > KERB_HEIGHT), 0, bays)
    if roads is not None:
        open_ground += _road_scores(polygons, free_bays * open_ground > 0, roads)
    terrain = ground.height(*polygons.points.T)
    ends = np.stack([terrain, terrain[polygons.following]], axis=1)
    dug_in = np.maximum.reduceat(terrain, polygons.point_starts[first])[owner] - ends.max(axis=1)
    open_ground -= (DUG_IN_COST * dug_in / heights[owner]).astype(np.int64)
    entered = _place_entrances(records, polygons, owner, free_bays, open_ground, bulk, np.diff(ends)[:, 0])
    fit_floors(records, volumes[np.where(records["entrance_edge"] >= 0, entered, chief)])
    return stack_shapes(records, volumes, polygons, bays)


def _guess_style(records: NDArray[np.void], told: NDArray[np.void], heights: NDArray, areas: NDArray) -> None:
    ids, blocks, low = records["id"], records["block"], heights < HOUSE_HEIGHT
    block = np.unique(blocks, return_inverse=True)[1]
    downtown = np.bincount(block, heights > DOWNTOWN_HEIGHT)[block] > 0
    hall = (areas > HALL_AREA) & ~(told["levels"] > 1) & ~downtown
    office_odds = np.where(heights > TOWER_HEIGHT, 0.75, np.where(areas > HALL_AREA, 0.6, 0.2))
    office_odds[areas > LARGEST_FLOOR] = 1
    records["use"] = np.select(
        [
            told["use"] != UNKNOWN,
            low & ((areas < SHED_AREA) | hall),
            low & (areas < HOUSE_AREA),
            uniform(ids, "offices") < office_odds,
        ],
        [told["use"], Use.STORAGE, Use.HOUSE, Use.OFFICES],
        Use.FLATS,
    )
    style = ARCHITECTURE[records["region"][0]]
    facades = {
        Use.OFFICES: style.offices,
        Use.FLATS: style.flats,
        Use.HOUSE: style.houses,
        Use.STORAGE: STORE_FACADES,
    }
    choices = [(records["use"] == use, blocks, weights) for use, weights in facades.items()]
    towers = heights > TOWER_HEIGHT
    if records["region"][0] == WorldRegion.NORTH_AMERICA:
        choices += [(towers, ids, TOWER_FACADES)]
    else:  # Towers came after the age of masonry, and those of flats look like lower blocks.
        choices += [(towers & (records["use"] != Use.FLATS), ids, NEW_TOWER_FACADES)]
    choices += [(told["lofty"], ids, LOFTY_FACADES)]
    for which, group, weights in choices:
        records["facade"][which] = choose_facades(ids[which], group[which], weights)
    records["facade"] = np.where(told["facade"] == UNKNOWN, records["facade"], told["facade"])
    shops = np.where(told["shops"] == UNKNOWN, uniform(ids, "shops") < SHOP_ODDS, told["shops"] > 0)
    records["shops"] = np.isin(records["use"], (Use.OFFICES, Use.FLATS)) & shops


def _neighbours(polygons: Polygons, volumes: NDArray[np.void]) -> tuple[NDArray, NDArray, NDArray]:
    """For each wall: whether others hide it, whether one stands against it, and how open the ground is."""
    steps = np.stack([polygons.edges, polygons.normals], axis=1)
    probes = polygons.points[:, None] + (BESIDE + AHEAD) @ steps
    other, probe = _containing(polygons, probes.reshape(-1, 2))
    own, bottom, top = polygons.owner[probe // probes.shape[1]], volumes["bottom"], volumes["top"]
    shared = np.minimum(top[own], top[other]) - np.maximum(bottom[own], bottom[other])
    size = probes.size // 2
    covered = np.bincount(probe, shared.clip(0) / (top - bottom)[own], size).reshape(probes.shape[:2])
    blocked, roofed = (
        np.bincount(probe, bottom[other] < height, size).reshape(probes.shape[:2]) > 0
        for height in (HEAD_ROOM, OVERHEAD)
    )
    beside, ahead = blocked[:, : len(BESIDE)], roofed[:, len(BESIDE) :]
    hidden = np.median(covered[:, : len(BESIDE)], axis=1) > HIDDEN_SHARE
    return hidden, beside.sum(axis=1) > 0, np.logical_and.accumulate(~ahead, axis=1).sum(axis=1)


def _containing(polygons: Polygons, points: NDArray) -> tuple[NDArray, NDArray]:
    """Pairs of a polygon and a point in it. A grid finds them several times faster than a tree of points.

    In a heap of thin, interlocking polygons every point lies within the bounds of all. Those that would take
    the most tests for their area are then left out.
    """
    import shapely

    starts = polygons.point_starts[:-1]
    low, high = np.minimum.reduceat(polygons.points, starts), np.maximum.reduceat(polygons.points, starts)
    keys = np.floor(points / GRID_CELL) @ (GRID_ROW, 1)
    order = np.argsort(keys)
    first, last = np.floor(low / GRID_CELL), np.floor(high / GRID_CELL)
    polygon, column = spread(last[:, 0] - first[:, 0] + 1)
    row = (first[polygon, 0] + column) * GRID_ROW
    begin, end = np.searchsorted(keys[order], (row + first[polygon, 1], row + last[polygon, 1] + 1))
    tests = np.bincount(polygon, end - begin, len(polygons))
    by_worth = np.argsort(tests / polygons.areas, kind="stable")
    dropped = by_worth[np.cumsum(tests[by_worth]) > MOST_TESTS[0] + MOST_TESTS[1] * len(points)]
    run, place = spread((end - begin) * ~np.isin(polygon, dropped))
    polygon, point = polygon[run], order[begin[run] + place]
    spots = points.take(point, axis=0)
    within = (spots > low.take(polygon, axis=0)) & (spots < high.take(polygon, axis=0))
    boxed = within[:, 0] & within[:, 1]
    polygon, point, spots, shapes = polygon[boxed], point[boxed], spots[boxed], polygons.to_shapely()
    shapely.prepare(shapes)
    # A prepared polygon builds its index on first use, so no two threads may share one.
    cuts = np.searchsorted(polygon, range(CHUNK, len(shapes), CHUNK))
    shares = zip(np.split(shapes[polygon], cuts), np.split(spots, cuts), strict=True)
    inside = np.concatenate(in_threads(lambda share: shapely.contains_xy(*share), shares))
    return polygon[inside], point[inside]


def _road_scores(
    polygons: Polygons, free: NDArray[np.bool_], roads: NDArray[np.object_]
) -> NDArray[np.int64]:
    """For each wall, more the nearer a road passes in front of it."""
    import shapely

    walls, scores = np.flatnonzero(free), np.zeros(len(free), np.int64)
    middles, tree = (polygons.points + polygons.edges / 2)[walls], shapely.STRtree(roads)
    for reach in ROAD_REACHES:
        rays = shapely.linestrings(np.stack([middles, middles + polygons.normals[walls] * reach], axis=1))
        scores[walls[tree.query(rays, "intersects")[0]]] += len(AHEAD)
    return scores


def _place_entrances(
    records: NDArray[np.void],
    polygons: Polygons,
    owner: NDArray,
    free_bays: NDArray,
    open_ground: NDArray,
    bulk: NDArray,
    rises: NDArray,
) -> NDArray[np.int64]:
    """Put each door in the largest volume's free wall with the most open ground. Returns those volumes."""
    outline_ends = polygons.ring_starts[polygons.polygon_starts[:-1] + 1]
    outer = np.arange(len(owner)) < outline_ends[polygons.owner]
    ranked = np.lexsort((polygons.lengths, open_ground, bulk[polygons.owner], outer, free_bays > 0, owner))
    best = ranked[np.searchsorted(owner, np.arange(len(records)), side="right") - 1]
    records["entrance_edge"] = np.where(free_bays[best] > 0, best, -1)
    bays, rises = free_bays[best].astype(np.int64), rises[best]
    uphill = np.where(rises > 0, bays - 1 - (bays > 2), bays > 2).clip(0)
    records["entrance_bay"] = np.where(np.abs(rises) > LEVEL_WALL, uphill, bays // 2)
    return polygons.owner[best]

"""Details on street walls: string courses, shop signs and awnings, balconies and fire escapes."""

from collections.abc import Iterator

import numpy as np

from vkcity.arrays import Indices
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import SHOP_WINDOW, Pattern, pack_material
from vkcity.model.polygons import spread
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.buildings import front_models as models
from vkcity.world.buildings.fronts import Fronts, street_edges
from vkcity.world.buildings.lettering import ROWS, WORDS, cells_across, word_meshes
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.records import Family, Use
from vkcity.world.buildings.regions import ARCHITECTURE, WorldRegion
from vkcity.world.buildings.styles import MASONRY_FACADES, trim_material

COURSE = (0.24, 0.14)  # Height and depth.
SHOP_BAYS = 2
SHOP_DEPTH = 1.2
SHOP_FRONT = (SHOP_WINDOW.head - 0.07, 0.96)  # From an awning's hem to the top of its sign, in floors.
LETTER_RELIEF = 0.04
WORDS_UNTIL = 80.0
BALCONY_DEPTH = 1.15
BALCONY_ODDS = np.array([ARCHITECTURE[region].balconies for region in WorldRegion])
ESCAPE_DEPTH = 1.0
COURSES_UNTIL, SHOPS_UNTIL, ESCAPES_UNTIL = 240.0, 240.0, 150.0
FINE_BALCONIES_UNTIL, BALCONIES_UNTIL = 110.0, 260.0

AWNING_COLOURS = (0xA02C28, 0x24583E, 0x22406C, 0xC8882C, 0x6C2438, 0x2C2C30, 0x2C7078, 0xC4B494)
SIGN_COLOURS = (  # Board and letters.
    (0x8C2820, 0xFFF0D0),
    (0x1E4A38, 0xF8DC90),
    (0x1E3860, 0xF0F4FF),
    (0x24242A, 0xFFC860),
    (0x24242A, 0xFF70B0),
    (0x202830, 0x70E0FF),
    (0xC8BCA0, 0x50201C),
    (0xC08828, 0x282018),
    (0x1C6870, 0xFFFFF0),
    (0x58243C, 0xFFE0C0),
)
RAILING_COLOURS = (0x34383C, 0x6C8890, 0xD8D6CE, 0x8C9094, 0x4C5C54)


def frontage_batches(masses: Masses) -> Iterator[Batch]:
    corner_shops = masses.of_building("shops") & (masses.family != Family.MAPPED)
    fronts = Fronts(masses, street_edges(masses, corner_shops))
    records, floors = fronts.records, masses.floors[fronts.shape]
    coursed = np.isin(records["facade"], MASONRY_FACADES) & (records["family"] != Family.DETACHED_HOUSE)
    yield _courses(fronts, np.flatnonzero(coursed & (floors > 1)))
    yield from _shops(fronts, np.flatnonzero(records["shops"]))

    flats = (records["use"] == Use.FLATS) & (floors > 2) & (fronts.bays > 2) & (fronts.door_bay >= 0)
    escape = flats & (records["facade"] == Pattern.BRICK) & (uniform(fronts.id, "fire escape") < 0.55)
    escape &= records["region"] == WorldRegion.NORTH_AMERICA
    balconies = flats & ~escape & (records["facade"] != Pattern.CURTAIN)
    balconies &= uniform(fronts.id, "balconies") < BALCONY_ODDS[records["region"]]
    yield _fire_escapes(fronts, np.flatnonzero(escape))
    yield _balconies(fronts, np.flatnonzero(balconies))


def _courses(fronts: Fronts, walls: Indices) -> Batch:
    instances = fronts.hang(walls, 0.5, fronts.floor_height[walls] + 0.1, fronts.length[walls], *COURSE)
    instances["material"][:, 0] = trim_material(fronts.id[walls], fronts.records["facade"][walls])
    return Batch(instances, [Level(models.band_mesh(), COURSES_UNTIL)])


def _shops(fronts: Fronts, walls: Indices) -> Iterator[Batch]:
    """Shops of two bays, and of one where a bay is left over, on each side of the door."""
    door = fronts.door_bay[walls]
    starts, ends = np.append(0 * door, door + 1), np.append(np.maximum(door, 0), fronts.bays[walls])
    stretch, number = spread(-((starts - ends) // SHOP_BAYS))
    walls, bay = np.tile(walls, 2)[stretch], starts[stretch] + number * SHOP_BAYS
    span = np.minimum(ends[stretch] - bay, SHOP_BAYS)
    along, width = fronts.middle_of(walls, bay, span), (span - 0.12) * fronts.bay_width[walls]
    bottom, top = np.multiply.outer(SHOP_FRONT, fronts.floor_height[walls])
    seed = derive(fronts.id[walls], fronts.edges[walls] - fronts.masses.first_edge[fronts.shape[walls]], bay)

    instances = fronts.hang(walls, along, bottom, width, top - bottom, SHOP_DEPTH)
    instances["mesh"] = choose(seed, "shop", (0, 1, 2), (2, 4.5, 2))
    board, letters = choose(seed, "sign", SIGN_COLOURS).T
    instances["material"][:, 0] = pack_material(Pattern.AWNING, choose(seed, "awning", AWNING_COLOURS))
    instances["material"][:, 1] = pack_material(Pattern.SIGN, board)
    yield Batch(instances, [Level(models.shop_meshes(), SHOPS_UNTIL)])

    word = choose(seed, "word", np.arange(len(WORDS)))
    board_height = (top - bottom) * (1 - models.SIGN_BOTTOM)
    cell = board_height / (ROWS + 2)
    natural = cell * uniform(seed, "letter width", 1.1, 1.6) * np.array([*map(cells_across, WORDS)])[word]
    width = np.minimum(natural, 0.9 * models.SIGN_WIDTH * width)
    depth = models.SIGN_DEPTH * SHOP_DEPTH + LETTER_RELIEF
    instances = fronts.hang(walls, along, top - board_height + cell, width, cell * ROWS, depth)
    instances["mesh"], instances["material"][:, 0] = word, pack_material(Pattern.SIGN, letters)
    yield Batch(instances, [Level(word_meshes(), WORDS_UNTIL)], Layer.SOLID)


def _stack(fronts: Fronts, walls: Indices, bay: Indices, span: int, share: float, depth: float) -> np.ndarray:
    """An instance on each wall from the first floor upwards, as wide as `share` of `span` bays."""
    storeys = np.minimum(fronts.masses.floors[fronts.shape[walls]] - 1, models.MOST_STOREYS)
    floor_height, width = fronts.floor_height[walls], fronts.bay_width[walls] * span * share
    along = fronts.middle_of(walls, bay, span)
    instances = fronts.hang(walls, along, floor_height, width, storeys * floor_height, depth)
    instances["mesh"] = storeys - 1
    return instances


def _fire_escapes(fronts: Fronts, walls: Indices) -> Batch:
    bay = uniform(fronts.id[walls], "escape bay", 0, fronts.bays[walls] - 1).astype(np.int64)
    instances = _stack(fronts, walls, bay, 2, 0.82, ESCAPE_DEPTH)
    return Batch(instances, [Level(models.fire_escape_meshes(), ESCAPES_UNTIL)])


def _balconies(fronts: Fronts, walls: Indices) -> Batch:
    """On every third bay from each end, so that the front stays symmetrical."""
    wall, bay = spread(fronts.bays[walls])
    walls = walls[wall]
    hung = np.minimum(bay, fronts.bays[walls] - 1 - bay) % 3 == 1
    walls, ids = walls[hung], fronts.id[walls[hung]]
    instances = _stack(fronts, walls, bay[hung], 1, 0.84, BALCONY_DEPTH)
    instances["material"][:, 0] = trim_material(ids, fronts.records["facade"][walls])
    instances["material"][:, 1] = pack_material(Pattern.MATTE, choose(ids, "railing", RAILING_COLOURS))
    fine, coarse = models.balcony_meshes(fine=True), models.balcony_meshes(fine=False)
    return Batch(instances, [Level(fine, FINE_BALCONIES_UNTIL), Level(coarse, BALCONIES_UNTIL)])

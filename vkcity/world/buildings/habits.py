"""Which rooms behind a facade have their lights on at night, and in what colour.

This is `shaders/shading/patterns/lit_rooms.glsl` in NumPy, and the source of its constants. So a modelled
room is lit like the interior-mapped one that it replaces.
"""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Seeds
from vkcity.model.materials import Pattern
from vkcity.util.hashing import hash_cell, random, scramble

SEED_BITS = 12  # Of a building's id, as the G-buffer keeps it.
# Each wall's bays are numbered from a multiple of this, by the way it faces, so that walls differ.
BAYS_BETWEEN_WALLS, WALL_NUMBERING, FIRST_WALL = 12.0, (11.3, 5.9), 13.5

TUNGSTEN, FLUORESCENT, SHOP_LIGHT = (1.0, 0.47, 0.14), (0.62, 0.84, 1.0), (1.0, 0.68, 0.38)
WINDOW_GLOW, SHOP_GLOW = 1.55, 0.6
WINDOW_BY_DAY, SHOP_BY_DAY = 0.025, 0.55  # Added to the night factor, so that some light shows by day.
OPEN_SHOPS, SHOP_BAYS = 0.9, 2.0
# (a, b, p): rooms are a bays wide if the building's random `busy` is below p, and else b bays wide.
OFFICE_BAYS, HOME_BAYS = (3.0, 4.0, 0.5), (1.0, 2.0, 0.6)
# Each pair is a minimum and a range, for `ranged`.
OFFICE_SHARE, HOME_SHARE = (0.10, 0.42), (0.17, 0.25)
OFFICE_COOLNESS, HOME_COOLNESS = (0.12, 1.0), (0.0, 0.3)
LATE_FLOORS, DIMMER = (0.1, 3.6), (0.3, 0.9)
HOME_BY_FLOOR, ODD_COOLNESS = 0.2, 0.7


def facade_seed(building_id: int) -> Seeds:
    return scramble(np.array([building_id % (1 << SEED_BITS) + 1], np.uint32))


def bay_numbers(normals: Floats, bays: ArrayLike, bay: ArrayLike) -> Floats:
    """The facade's u at a bay of each of these walls. It counts from the left as seen from outside."""
    return BAYS_BETWEEN_WALLS * np.floor(normals @ WALL_NUMBERING + FIRST_WALL) + np.subtract(bays, bay) - 1


def window_light(building_id: int, facade: int, u: Floats, floor: ArrayLike) -> Floats:
    """The linear colour behind panes at night: black for a dark room. `u` and `floor` broadcast."""
    seed, is_offices = facade_seed(building_id), Pattern.CONCRETE <= facade <= Pattern.CURTAIN
    busy, taste = random(seed, 0), random(seed, 1)
    if is_offices:
        bays, share = OFFICE_BAYS, ranged(OFFICE_SHARE, busy**2)
        by_floor, coolness = 1.0, ranged(OFFICE_COOLNESS, taste**2)
    else:
        bays, share = HOME_BAYS, ranged(HOME_SHARE, busy)
        by_floor, coolness = HOME_BY_FLOOR, ranged(HOME_COOLNESS, taste**2)
    late = random(hash_cell(-1, floor, seed), 3)
    share = share * (1 + by_floor * (ranged(LATE_FLOORS, late**3) - 1))
    bits = hash_cell(u // bays[int(busy[0] >= bays[2])], floor, seed)
    brightness = (random(bits, 3) <= share) * ranged(DIMMER, random(bits, 2) ** 2)
    cool = np.minimum(coolness + ODD_COOLNESS * random(bits, 1) ** 4, 1)[..., None]
    return WINDOW_GLOW * brightness[..., None] * ((1 - cool) * TUNGSTEN + cool * FLUORESCENT)


def shop_light(building_id: int, u: Floats) -> Floats:
    shop = hash_cell(u // SHOP_BAYS, 0, facade_seed(building_id))
    return SHOP_GLOW * (random(scramble(shop), 0) <= OPEN_SHOPS)[..., None] * SHOP_LIGHT


def ranged(span: tuple[float, float], share: Floats) -> Floats:
    return span[0] + span[1] * share

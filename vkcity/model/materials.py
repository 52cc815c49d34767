"""What surfaces are made of, and what they are called in labelled pictures. Shaders get these by name."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

PATTERN_SHIFT = 24  # A packed material is two flags and a Pattern above 24 bits of sRGB colour.
ASPHALT_COLOUR = 0x535356
ROAD_PAINT_COLOUR = 0xC6C5C0  # Asphalt of this colour is an arrow, and is never restyled.


class Label(IntEnum):
    """The values of `Frame.semantic`. Datasets store them, so none is ever renumbered."""

    SKY = 0
    GROUND = 1
    ROAD = 2
    BUILDING = 3
    WALL = 4
    FLOOR = 5
    CEILING = 6
    DOOR = 7
    FURNITURE = 8
    CAR = 9
    PERSON = 10
    PAVEMENT = 11
    WATER = 12
    VEGETATION = 13
    STREET_FURNITURE = 14
    BRIDGE = 15
    HELICOPTER = 16
    OBJECT = 17  # One of the user's, with no category.


class Category(IntEnum):
    """What an agent is. It is finer than `Label`, and shares its value where the two have one name."""

    CAR = Label.CAR
    PERSON = Label.PERSON
    HELICOPTER = Label.HELICOPTER
    VAN = 64


class Pattern(IntEnum):
    """The procedural patterns. Each is also the row of that index in a `MaterialTable`.

    Facades, BRICK to CLADDING, count their uv in bays and floors. On the others uv runs from 0 to 1.
    """

    PRIMARY = 0  # In a mesh: the instance's first material.
    SECONDARY = 1  # In a mesh: the instance's second material.

    BRICK = 2
    STONE = 3
    CONCRETE = 4
    RIBBON = 5  # Concrete bands between unbroken strips of windows.
    CURTAIN = 6  # A glass curtain wall; the colour tints the glass.
    PLASTER = 7  # Houses.
    CLADDING = 8  # Ribbed metal with high windows: warehouses.

    REVEAL = 9  # Matte, and lit by the sun although it lies just within a wall that casts shadows.
    MATTE = 10
    METAL = 11
    GLOSS = 12  # Car paint.
    GLASS = 13  # Dark and opaque, reflecting the sky.
    FOLIAGE = 14
    LAMP = 15  # Pale by day; shines its colour at night.
    SIGN = 16  # Its colour by day; glows with it at night.
    FLOODLIT = 17  # Matte by day; at night washed from below (v = 0) by light of a colour from the seed.
    FLAT_ROOF = 18
    ROOF_TILES = 19
    HELIPAD = 20
    AWNING = 21

    PLASTERBOARD = 22  # Indoors. On this one and the next four, uv times cell is metres.
    CARPET = 23
    FLOORBOARDS = 24
    TILES = 25
    CEILING_PANELS = 26

    IMPOSTOR = 27  # Ground with far buildings painted on. See `world/tiles/impostors.py` for its colour.
    BOROUGHS = 28  # The same for a whole endless city. Its colour is the boroughs' seed.

    LAND = 29  # Terrain: sandstone, with grass on gentle slopes. On these three, u is the sky's visibility.
    SANDSTONE = 30
    GRANITE = 31

    ASPHALT = 32  # This one and those up to PATH are the ground's.
    STREET = 33  # Marked asphalt. See `world/roads/markings.py` for its colour.
    PAVING = 35
    GRASS = 36
    FIELDS = 37
    WATER = 38
    PARKING = 39
    PATH = 40

    WOOD = 42  # This one and those after it are found indoors.
    FABRIC = 43
    CERAMIC = 44  # And enamel: glossy.
    SCREEN = 45  # Gives off its colour, dimly, at any hour.
    ROOM_LAMP = 46  # Shines its colour while the room's lights are on.
    MIRROR = 47

    TABLE = 63  # No pattern: where a colour would be is the index of a row of the `MaterialTable`.


# Ground is labelled by its pattern. Any that is not listed here is Label.GROUND.
GROUND_LABELS = {
    Label.ROAD: (Pattern.ASPHALT, Pattern.STREET, Pattern.PARKING),
    Label.PAVEMENT: (Pattern.PAVING, Pattern.PATH),
}


class Facade(IntEnum):
    """Flags added to a facade's material."""

    BLANK = 0x40  # No windows: a party wall, a parapet or a gable.
    SHOPS = 0x80  # Shop fronts on the ground floor.


# On any pattern but a facade's, that flag means lit by a tunnel's lamps at all hours, and hardly by the sky.
IN_TUNNEL = np.uint32(Facade.BLANK << PATTERN_SHIFT)


class Glow(IntEnum):
    """How a point of light behaves. It replaces the pattern in a `Layer.GLOW` instance's material."""

    NIGHT = 0  # On from dusk to dawn.
    BEACON = 1  # Blinks, at a phase from the id.
    RED = 2  # The three lenses of a traffic light. Its `pose[0]` is its head start in the cycle,
    AMBER = 3  # from `world/roads/signals.py`, and it shows only towards the instance's +Z.
    GREEN = 4


class Window(NamedTuple):
    """Where the pane is in its cell, in fractions of a bay and of a floor. It is centred in the bay."""

    width: float
    sill: float
    head: float


WINDOWS = {
    Pattern.BRICK: Window(0.46, 0.26, 0.80),
    Pattern.STONE: Window(0.52, 0.22, 0.82),
    Pattern.CONCRETE: Window(0.70, 0.28, 0.82),
    Pattern.RIBBON: Window(0.94, 0.32, 0.82),
    Pattern.CURTAIN: Window(0.95, 0.14, 0.86),
    Pattern.PLASTER: Window(0.42, 0.30, 0.78),
    Pattern.CLADDING: Window(0.72, 0.66, 0.84),
}
SHOP_WINDOW = Window(0.86, 0.10, 0.70)
HIGH_SILL = 0.5  # Windows that start higher than this, as a warehouse's do, pass over the street door.
# What faked windows and real ones share. Shaders get these by name.
GLAZING = {
    "RECESS": 0.17,  # Metres from the wall's face to the glass,
    "SHEER_RECESS": 0.03,  # and on a curtain wall.
    "FRAME": 0.06,
    "TRANSOM_BAR": 0.048,
    "TRANSOM": 0.3,  # Above the pane's middle, in half panes.
    "SHOP_TRANSOM": 0.62,
    "PALE_FRAMES": 0.6,  # The share of masonry buildings that have them.
}


def ground_labels(materials: ArrayLike) -> NDArray[np.uint8]:
    patterns = np.asarray(materials) >> PATTERN_SHIFT
    which = [np.isin(patterns, own) for own in GROUND_LABELS.values()]
    return np.select(which, list(GROUND_LABELS), Label.GROUND).astype(np.uint8)


def pack_material(pattern: ArrayLike, colour: ArrayLike = 0) -> NDArray[np.uint32]:
    """Pack a pattern, with any flags, and an sRGB colour written 0xRRGGBB."""
    return np.asarray(pattern).astype(np.uint32) << PATTERN_SHIFT | np.asarray(colour).astype(np.uint32)


def without_markings(materials: ArrayLike) -> NDArray[np.uint32]:
    """Packed materials with the colour of asphalt in place of any street's markings."""
    is_street = (np.asarray(materials) & ~IN_TUNNEL) >> PATTERN_SHIFT == Pattern.STREET
    return np.where(is_street, pack_material(Pattern.STREET, ASPHALT_COLOUR), materials).astype(np.uint32)

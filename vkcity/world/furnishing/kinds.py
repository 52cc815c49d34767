"""The kinds of object: the size that each is modelled at, how far it shows, and its two finishes."""

from enum import IntEnum

import numpy as np

from vkcity.world.furnishing.palette import Finish

Size = tuple[float, float, float]


class Bulk(IntEnum):
    """Kinds of one bulk share a batch, and the distances at which they lose detail."""

    LARGE = 0
    MEDIUM = 1
    SMALL = 2


LARGE, MEDIUM, SMALL = Bulk
WOOD, UPHOLSTERY, ACCENT, CABINET, FRAME, WORKTOP, LINEN, LAMP, ENAMEL, *_VARIED = Finish
ART, GLAZE, CLOTH, PACKET, CARDBOARD = _VARIED


class Kind(IntEnum):
    """Numbered from 1 in this order."""

    size: Size  # Width, height and depth in metres.
    bulk: Bulk
    finishes: tuple[Finish, Finish]

    def __new__(cls, size: Size, bulk: Bulk, first: Finish, second: Finish) -> "Kind":
        number = len(cls.__members__) + 1
        kind = int.__new__(cls, number)
        kind._value_, kind.size, kind.bulk, kind.finishes = number, size, bulk, (first, second)
        return kind

    DESK = (1.5, 0.74, 0.72), LARGE, WOOD, FRAME
    OFFICE_CHAIR = (0.6, 1.04, 0.6), MEDIUM, UPHOLSTERY, FRAME
    MONITOR = (0.56, 0.45, 0.16), MEDIUM, FRAME, ART
    KEYBOARD = (0.54, 0.025, 0.14), SMALL, FRAME, FRAME
    LAPTOP = (0.34, 0.23, 0.3), SMALL, FRAME, ART
    PAPERS = (0.25, 0.02, 0.32), SMALL, PACKET, PACKET
    FILING_CABINET = (0.46, 1.05, 0.56), LARGE, CABINET, FRAME
    PARTITION = (1.5, 1.15, 0.04), LARGE, ACCENT, FRAME
    MEETING_TABLE = (2.4, 0.74, 1.2), LARGE, WOOD, FRAME
    WHITEBOARD = (1.6, 0.95, 0.06), LARGE, PACKET, PACKET
    WALL_SCREEN = (1.5, 0.86, 0.05), LARGE, FRAME, ART
    NOTICE_BOARD = (0.9, 0.65, 0.025), MEDIUM, WOOD, PACKET
    PRINTER = (0.62, 1.1, 0.58), MEDIUM, ENAMEL, FRAME
    WATER_COOLER = (0.32, 1.28, 0.34), MEDIUM, ENAMEL, FRAME
    RECEPTION_DESK = (2.6, 1.1, 0.3), LARGE, WOOD, WORKTOP
    BENCH = (1.5, 0.45, 0.42), MEDIUM, WOOD, FRAME
    BIN = (0.28, 0.34, 0.28), SMALL, FRAME, FRAME
    CLOCK = (0.32, 0.32, 0.04), SMALL, FRAME, ENAMEL
    EXTINGUISHER = (0.16, 0.52, 0.14), SMALL, FRAME, FRAME

    SOFA = (2.1, 0.84, 0.9), LARGE, UPHOLSTERY, ACCENT
    ARMCHAIR = (0.8, 0.84, 0.8), LARGE, ACCENT, WOOD
    COFFEE_TABLE = (1.05, 0.4, 0.55), MEDIUM, WOOD, FRAME
    SIDE_TABLE = (0.44, 0.52, 0.44), MEDIUM, WOOD, FRAME
    TELEVISION = (1.15, 0.73, 0.2), LARGE, FRAME, ART
    TELEVISION_STAND = (1.5, 0.48, 0.42), LARGE, WOOD, FRAME
    SIDEBOARD = (1.4, 0.8, 0.44), LARGE, WOOD, FRAME
    BOOKCASE = (0.9, 1.9, 0.3), LARGE, WOOD, CABINET
    BOOKS = (0.27, 0.26, 0.19), MEDIUM, CLOTH, CLOTH
    BOOK_PILE = (0.24, 0.09, 0.18), SMALL, CLOTH, CLOTH
    RUG = (2.2, 0.012, 1.5), LARGE, LINEN, UPHOLSTERY
    STRIPED_RUG = (2.2, 0.012, 1.5), LARGE, LINEN, ACCENT
    PICTURE = (1.0, 0.7, 0.03), LARGE, ART, FRAME
    SEASCAPE = (1.0, 0.7, 0.03), LARGE, ART, WOOD
    PAINTING = (1.0, 0.7, 0.03), LARGE, ART, ART
    POSTER = (0.56, 0.76, 0.03), MEDIUM, ART, ART
    LEAF_PRINT = (0.56, 0.76, 0.03), MEDIUM, ART, WOOD
    PLANT = (0.64, 1.28, 0.64), LARGE, GLAZE, GLAZE
    POT_PLANT = (0.22, 0.28, 0.22), SMALL, GLAZE, GLAZE
    VASE = (0.2, 0.42, 0.2), SMALL, GLAZE, PACKET
    DINING_TABLE = (1.6, 0.75, 0.9), LARGE, WOOD, WOOD
    CHAIR = (0.44, 0.86, 0.48), MEDIUM, WOOD, UPHOLSTERY
    BED = (1.6, 1.0, 2.1), LARGE, WOOD, ACCENT
    SINGLE_BED = (0.96, 0.9, 2.0), LARGE, WOOD, UPHOLSTERY
    WARDROBE = (1.1, 2.0, 0.6), LARGE, CABINET, FRAME
    NIGHTSTAND = (0.44, 0.52, 0.4), LARGE, WOOD, FRAME
    DRESSER = (1.0, 0.86, 0.46), LARGE, WOOD, FRAME
    CLOTHES = (0.26, 0.12, 0.3), SMALL, CLOTH, CLOTH

    COUNTER = (0.6, 0.9, 0.62), LARGE, CABINET, WORKTOP
    DRAWER_COUNTER = (0.6, 0.9, 0.62), LARGE, CABINET, WORKTOP
    SINK = (0.6, 1.16, 0.62), LARGE, CABINET, WORKTOP
    STOVE = (0.6, 0.9, 0.62), LARGE, ENAMEL, FRAME
    HOOD = (0.6, 0.6, 0.46), LARGE, FRAME, FRAME
    FRIDGE = (0.6, 1.82, 0.62), LARGE, ENAMEL, FRAME
    WALL_CUPBOARD = (0.6, 0.68, 0.34), LARGE, CABINET, FRAME
    TILES = (0.6, 0.56, 0.008), MEDIUM, ENAMEL, LINEN
    MICROWAVE = (0.46, 0.27, 0.34), MEDIUM, ENAMEL, FRAME
    KETTLE = (0.22, 0.22, 0.16), SMALL, GLAZE, FRAME
    POT = (0.28, 0.15, 0.21), SMALL, GLAZE, FRAME
    PLATE = (0.24, 0.025, 0.24), SMALL, ENAMEL, GLAZE
    MUG = (0.12, 0.095, 0.085), SMALL, GLAZE, GLAZE
    BOTTLE = (0.075, 0.3, 0.075), SMALL, CLOTH, LINEN
    FRUIT_BOWL = (0.26, 0.13, 0.26), SMALL, GLAZE, GLAZE

    TOILET = (0.4, 0.8, 0.68), MEDIUM, ENAMEL, WOOD
    BATH = (1.7, 0.7, 0.75), LARGE, ENAMEL, CABINET
    SHOWER = (0.86, 2.05, 0.86), LARGE, ENAMEL, CABINET
    WASHBASIN = (0.6, 1.0, 0.46), LARGE, WOOD, ENAMEL
    MIRROR = (0.56, 0.76, 0.025), MEDIUM, FRAME, FRAME
    TOWEL_RAIL = (0.6, 0.6, 0.09), MEDIUM, ACCENT, LINEN
    WASHING_MACHINE = (0.6, 0.85, 0.6), MEDIUM, ENAMEL, FRAME

    SHOP_SHELF = (1.2, 1.6, 0.42), LARGE, ENAMEL, ACCENT
    CARTONS = (0.36, 0.26, 0.26), MEDIUM, PACKET, PACKET
    CANS = (0.36, 0.2, 0.09), MEDIUM, PACKET, PACKET
    BOTTLES = (0.36, 0.28, 0.09), MEDIUM, PACKET, PACKET
    SHOP_COUNTER = (1.7, 0.92, 0.62), LARGE, UPHOLSTERY, WOOD
    TILL = (0.36, 0.36, 0.38), MEDIUM, FRAME, ART
    CLOTHES_RAIL = (1.2, 1.5, 0.5), LARGE, CLOTH, CLOTH
    RACK = (1.5, 2.05, 0.55), LARGE, UPHOLSTERY, ACCENT
    CRATE = (0.56, 0.5, 0.56), MEDIUM, CARDBOARD, CARDBOARD
    PALLET = (1.2, 0.14, 0.8), MEDIUM, CARDBOARD, CARDBOARD
    BARREL = (0.56, 0.86, 0.56), MEDIUM, CLOTH, FRAME
    BOX = (0.44, 0.34, 0.4), MEDIUM, CARDBOARD, PACKET
    TIN = (0.15, 0.07, 0.11), SMALL, PACKET, FRAME
    COINS = (0.06, 0.02, 0.05), SMALL, FRAME, FRAME

    CEILING_PANEL = (0.6, 0.04, 0.6), LARGE, LAMP, ENAMEL
    CEILING_DOME = (0.36, 0.1, 0.36), LARGE, LAMP, FRAME
    STRIP_LIGHT = (1.2, 0.07, 0.14), LARGE, LAMP, ENAMEL
    PENDANT = (0.42, 0.7, 0.42), LARGE, LAMP, FRAME
    DESK_LAMP = (0.15, 0.44, 0.32), MEDIUM, LAMP, GLAZE
    TABLE_LAMP = (0.28, 0.46, 0.28), MEDIUM, LAMP, GLAZE
    FLOOR_LAMP = (0.42, 1.6, 0.42), MEDIUM, LAMP, FRAME

    # Parts of other objects, and their open forms. A shut door's box is all of the compartment behind it.
    DRAWER = (0.5, 0.22, 0.5), LARGE, CABINET, FRAME
    LEFT_DOOR = (0.5, 0.7, 0.5), LARGE, CABINET, FRAME
    RIGHT_DOOR = (0.5, 0.7, 0.5), LARGE, CABINET, FRAME
    OPEN_LEFT_DOOR = (0.5, 0.7, 0.045), LARGE, CABINET, FRAME
    OPEN_RIGHT_DOOR = (0.5, 0.7, 0.045), LARGE, CABINET, FRAME
    OPEN_BOX = (0.44, 0.34, 0.4), MEDIUM, CARDBOARD, PACKET
    OPEN_TIN = (0.15, 0.07, 0.11), SMALL, PACKET, FRAME
    SHELF = (0.5, 0.016, 0.4), MEDIUM, CABINET, FRAME


PARTS = frozenset(kind for kind in Kind if kind >= Kind.DRAWER)

# By a kind's number.
SIZES = np.array([(1, 1, 1), *(kind.size for kind in Kind)])
BULKS = np.array([0, *(kind.bulk for kind in Kind)], np.uint8)
FINISHES = np.array([(0, 0), *(kind.finishes for kind in Kind)], np.uint8)

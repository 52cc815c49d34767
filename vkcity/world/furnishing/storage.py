"""Where cabinets have their drawers and doors, and shelving its shelves: for models and contents alike."""

from typing import NamedTuple

from vkcity.world.furnishing.kinds import Kind, Size

BOARD = 0.02  # The thickness of a carcass or a shelf.
HANDLE = 0.025  # How far handles stand out from the carcass. A cabinet's box includes them.

LEFT, RIGHT, DRAWER = (Kind.LEFT_DOOR,), (Kind.RIGHT_DOOR,), (Kind.DRAWER,)


class Cabinet(NamedTuple):
    bottom: float  # The heights between which it is hollow.
    top: float
    columns: tuple[tuple[Kind, ...], ...]  # Its fronts from left to right, each column from the bottom up.


class Shelving(NamedTuple):
    heights: tuple[float, ...]  # Of each shelf's upper face.
    headroom: float
    places: int  # Along each shelf.
    margin: float  # Taken by the uprights at each end.


class Compartment(NamedTuple):
    """A box in an object's own frame."""

    position: Size
    size: Size


CABINETS = {
    Kind.FILING_CABINET: Cabinet(0.06, 1.03, (DRAWER * 3,)),
    Kind.TELEVISION_STAND: Cabinet(0.16, 0.455, (LEFT, DRAWER, RIGHT)),
    Kind.SIDEBOARD: Cabinet(0.18, 0.775, (LEFT, DRAWER * 3, RIGHT)),
    Kind.WARDROBE: Cabinet(0.08, 1.96, (LEFT, RIGHT)),
    Kind.NIGHTSTAND: Cabinet(0.16, 0.495, (DRAWER * 2,)),
    Kind.DRESSER: Cabinet(0.14, 0.835, (DRAWER * 3,)),
    Kind.COUNTER: Cabinet(0.12, 0.86, (LEFT,)),
    Kind.DRAWER_COUNTER: Cabinet(0.12, 0.86, (DRAWER * 3,)),
    Kind.SINK: Cabinet(0.12, 0.72, (LEFT, RIGHT)),
    Kind.FRIDGE: Cabinet(0.06, 1.79, (RIGHT * 2,)),
    Kind.WALL_CUPBOARD: Cabinet(BOARD, 0.66, (LEFT, RIGHT)),
    Kind.WASHBASIN: Cabinet(0.2, 0.72, (DRAWER * 2,)),
}

SHELVING = {
    Kind.BOOKCASE: Shelving((0.08, 0.44, 0.8, 1.16, 1.52), 0.33, 3, BOARD),
    Kind.SHOP_SHELF: Shelving((0.14, 0.5, 0.86, 1.22), 0.3, 3, BOARD),
    Kind.RACK: Shelving((0.12, 0.62, 1.12, 1.62), 0.42, 3, 0.04),
}


def compartments(kind: Kind) -> list[tuple[Kind, Compartment]]:
    """A cabinet's drawers and doors, each with the space that it closes."""
    bottom, top, columns = CABINETS[kind]
    width, depth = (kind.size[0] - 2 * BOARD) / len(columns), kind.size[2] - BOARD
    found = []
    for across, column in enumerate(columns):
        x, height = (across + 0.5 - len(columns) / 2) * width, (top - bottom) / len(column)
        for up, front in enumerate(column):
            found.append((front, Compartment((x, bottom + up * height, BOARD / 2), (width, height, depth))))
    return found


def shelf_places(kind: Kind) -> list[Compartment]:
    heights, headroom, places, margin = SHELVING[kind]
    width, depth = (kind.size[0] - 2 * margin) / places, kind.size[2] - 3 * BOARD
    return [
        Compartment(((place + 0.5 - places / 2) * width, height, 0), (width, headroom, depth))
        for height in heights
        for place in range(places)
    ]

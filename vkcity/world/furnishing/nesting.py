"""What is on shelves, and in drawers, cupboards, boxes and tins. Each follows from its parent's id."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.util.hashing import derive
from vkcity.world.furnishing.kinds import FINISHES, SIZES, Kind
from vkcity.world.furnishing.objects import (
    FULL_TURN,
    MILLIMETRE,
    QUARTER_TURN,
    Flag,
    joined,
    millimetres,
    sizes,
    within,
)
from vkcity.world.furnishing.palette import SCHEMES, SHADES
from vkcity.world.furnishing.storage import CABINETS, SHELVING, Compartment, shelf_places

NOTHING = 0
SMALLEST = 0.3  # Of its usual size: what would have to shrink further to fit is left out.
SLIDE = 0.7  # Of a drawer's depth.
FLOOR, LINING = 0.06, 0.8  # Of a container's height, and of its width and depth: where its hollow is.
SHELF_PITCH = 0.32
PLACE_WIDTH = 0.2

OPEN_FORMS: dict[int, Kind] = {
    Kind.DRAWER: Kind.DRAWER,
    Kind.LEFT_DOOR: Kind.OPEN_LEFT_DOOR,
    Kind.RIGHT_DOOR: Kind.OPEN_RIGHT_DOOR,
    Kind.BOX: Kind.OPEN_BOX,
    Kind.TIN: Kind.OPEN_TIN,
}
HINGES: dict[int, int] = {Kind.LEFT_DOOR: -1, Kind.RIGHT_DOOR: 1}  # Which end of its own X.

CROCKERY = (Kind.PLATE, Kind.MUG, Kind.MUG, Kind.POT, Kind.TIN, Kind.CANS, Kind.CARTONS)
LINEN = (Kind.CLOTHES, Kind.CLOTHES, Kind.CLOTHES, Kind.BOX)
ODDS_AND_ENDS = (Kind.BOOK_PILE, Kind.PAPERS, Kind.BOX, Kind.TIN)
# What each kind holds. A drawer or a door holds what its cabinet does. Repeats are likelier.
STOCK: dict[int, tuple[int, ...]] = {
    Kind.BOOKCASE: (*[Kind.BOOKS] * 9, Kind.BOOK_PILE, Kind.POT_PLANT, Kind.VASE, Kind.BOX, NOTHING),
    Kind.SHOP_SHELF: (*[Kind.CARTONS] * 5, *[Kind.CANS] * 3, *[Kind.BOTTLES] * 3, NOTHING),
    Kind.RACK: (*[Kind.BOX] * 5, Kind.CRATE, Kind.CARTONS, Kind.CANS, NOTHING),
    Kind.BOX: (Kind.TIN, Kind.TIN, Kind.BOX, Kind.BOOK_PILE, Kind.MUG),
    Kind.TIN: (Kind.COINS, Kind.COINS, Kind.TIN),
    Kind.FRIDGE: (Kind.BOTTLE, Kind.BOTTLES, Kind.CARTONS, Kind.CANS, Kind.FRUIT_BOWL, Kind.POT),
    Kind.WASHBASIN: (Kind.CLOTHES, Kind.BOTTLE, Kind.TIN),
    Kind.SINK: (Kind.BOTTLES, Kind.BOX, Kind.POT),
    **dict.fromkeys((Kind.COUNTER, Kind.DRAWER_COUNTER, Kind.WALL_CUPBOARD, Kind.SIDEBOARD), CROCKERY),
    **dict.fromkeys((Kind.WARDROBE, Kind.DRESSER), LINEN),
    **dict.fromkeys((Kind.FILING_CABINET, Kind.NIGHTSTAND, Kind.TELEVISION_STAND), ODDS_AND_ENDS),
}

_NUMBERS = np.arange(len(SIZES))
_OPENS = np.isin(_NUMBERS, [*OPEN_FORMS, *OPEN_FORMS.values()])
_IS_FRONT = np.isin(_NUMBERS, [Kind.DRAWER, *HINGES])
_IS_CABINET = np.isin(_NUMBERS, list(CABINETS))
_STRETCHES = np.isin(_NUMBERS, [Kind.BOX, Kind.BOOKS, Kind.CLOTHES])  # Others keep their proportions.
_SHELF_PLACES = {kind: np.array(shelf_places(kind)) for kind in SHELVING}


def can_open(objects: NDArray[np.void]) -> NDArray[np.bool_]:
    """Which are drawers, cupboard doors, boxes or tins, whether shut or open."""
    return _OPENS[objects["kind"]]


def shut_fronts(objects: NDArray[np.void]) -> tuple[NDArray[np.uint32], NDArray[np.void]]:
    """The ids of shut drawers and doors, and each one's cabinet, which `furnish` lists just before."""
    fronts = np.flatnonzero(_IS_FRONT[objects["kind"]] & _is_shut(objects))
    cabinets = np.flatnonzero(_IS_CABINET[objects["kind"]])
    return objects["id"][fronts], objects.take(cabinets[cabinets.searchsorted(fronts) - 1])


def shelved(objects: NDArray[np.void]) -> NDArray[np.void]:
    """The books and goods on whatever shelving is among the objects."""
    stocked = []
    for kind, places in _SHELF_PLACES.items():
        if len(units := objects.compress(objects["kind"] == kind)):
            stocked.append(_stock(units, places, STOCK[kind]))
    return joined(stocked)


def as_opened(objects: NDArray[np.void], opened: Mapping[int, bool]) -> NDArray[np.void]:
    """The objects with those that `opened` marks as open, followed by all the contents that this shows."""
    ids = [key for key, is_open in opened.items() if is_open]
    levels = []
    while ids and len(chosen := np.flatnonzero(_is_shut(objects) & np.isin(objects["id"], ids))):
        inside = joined([contents(objects[index : index + 1]) for index in chosen])
        levels.append(objects := objects.copy())
        for index in chosen:
            _open(objects[index : index + 1])
        objects = inside
    return joined([*levels, objects]) if levels else objects


def contents(container: NDArray[np.void]) -> NDArray[np.void]:
    """The OBJECTs inside one shut container, placed where they lie once it is open."""
    kind, (width, height, depth) = int(container["kind"][0]), sizes(container)[0]
    stock = STOCK.get(kind) or STOCK[int(container["holder"][0])]
    if kind in HINGES:
        return _cupboard_contents(container, stock)
    columns, rows = (max(int(side / PLACE_WIDTH), 1) for side in (width, depth))
    front = SLIDE * depth if kind == Kind.DRAWER else 0
    size = (width * LINING / columns, height * (LINING - FLOOR), depth * LINING / rows)
    xs = [(x + 0.5 - columns / 2) * size[0] for x in range(columns)]
    zs = [front + (z + 0.5 - rows / 2) * size[2] for z in range(rows)]
    places = [Compartment((x, height * FLOOR, z), size) for x in xs for z in zs]
    return _stock(container, np.array(places), stock)


def _cupboard_contents(door: NDArray[np.void], stock: Sequence[int]) -> NDArray[np.void]:
    width, height, depth = sizes(door)[0]
    columns, tiers = max(int(width / PLACE_WIDTH), 1), max(round(height / SHELF_PITCH), 1)
    board, setback = Kind.SHELF.size[1], depth * (1 - LINING) / 2
    floors = np.arange(tiers) * height / tiers
    size = (width / columns, height / tiers - board, depth * LINING)
    xs = [(x + 0.5 - columns / 2) * size[0] for x in range(columns)]
    places = [Compartment((x, y, -setback), size) for y in floors for x in xs]
    boards = np.array([(0, y - board, -setback) for y in floors[1:]]).reshape(-1, 3)
    shelves = _children(door.repeat(tiers - 1), boards, derive(door["id"], "shelf", np.arange(tiers - 1)))
    shelves["kind"], shelves["size"] = Kind.SHELF, millimetres((width, board, size[2]))
    return joined([shelves, _stock(door, np.array(places), stock)])


def _is_shut(objects: NDArray[np.void]) -> NDArray[np.bool_]:
    return can_open(objects) & (objects["flags"] & Flag.OPEN.value == 0)


def _open(container: NDArray[np.void]) -> None:
    """Slide one drawer out, swing one door square to its cupboard, or take one lid off."""
    kind, (width, _, depth) = int(container["kind"][0]), sizes(container)[0]
    if kind == Kind.DRAWER:
        container["position"] = within(container, np.array([(0, 0, SLIDE * depth)]))
    elif hinge := HINGES.get(kind):
        leaf = OPEN_FORMS[kind].size[2]
        middle = (hinge * (width - leaf) / 2, 0, (depth + width) / 2 - leaf / 2)
        container["position"] = within(container, np.array([middle]))
        container["turn"] = (int(container["turn"][0]) - hinge * QUARTER_TURN) % FULL_TURN
        container["size"][:, 2] = millimetres(leaf)
    container["kind"] = OPEN_FORMS[kind]
    container["flags"] |= Flag.OPEN.value


def _children(parents: NDArray[np.void], positions: NDArray[np.floating], ids: NDArray[np.uint32]) -> NDArray:
    """One object nested in each parent, which starts as a copy of its kind, size and colours."""
    children = parents.copy()
    children["position"], children["id"] = within(parents, positions), np.maximum(ids, 1)
    children["flags"] = Flag.NESTED
    children["holder"] = np.where(parents["holder"], parents["holder"], parents["kind"])
    return children


def _stock(parents: NDArray[np.void], places: NDArray[np.float64], stock: Sequence[int]) -> NDArray[np.void]:
    """A random object from the stock in each of these compartments of every parent, where one fits."""
    ids = derive(parents["id"][:, None], np.arange(len(places))).ravel()
    dice = ids.view(np.uint8).reshape(-1, 4)
    kinds = np.array(stock)[dice[:, 0] % len(stock)]
    position, space = np.tile(places, (len(parents), 1, 1)).transpose(1, 0, 2)
    usual = SIZES[kinds]
    fit = np.minimum((space - 2 * MILLIMETRE) / usual, 1)
    scale = np.where(_STRETCHES[kinds, None], fit, fit.min(axis=1, keepdims=True))
    kept = (kinds != NOTHING) & (scale.min(axis=1) >= SMALLEST / (1 + _STRETCHES[kinds]))
    size = usual * scale * (1 - dice[:, 1:2] / 255 * (0.08, 0.18, 0.08))
    position[:, 2] += (space[:, 2] - size[:, 2]) * 0.4  # Towards the front, where it is seen.
    children = _children(parents.repeat(len(places)), position, ids)
    children["kind"], children["size"] = kinds, millimetres(size)
    children["colours"] = SCHEMES[0, FINISHES[kinds], dice[:, 2:] % SHADES]
    return children.compress(kept)

"""Sets for offices, lobbies, shops and store rooms."""

from functools import cache

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import HALF_TURN
from vkcity.world.furnishing.sets.common import ANY_WAY, STANDING_ROOM, both_sides, ornament, seat, spread
from vkcity.world.furnishing.sets.items import Item, Set, gather, item, moved, one_of

DESK_WIDTH, DESK_TOP, DESK_DEPTH = Kind.DESK.size
MEETING_PITCH = 0.8  # From one chair to the next.


def workplace(lamp_chance: float) -> list[Item]:
    """A desk, its chair, and a day's clutter."""
    keyboard = item(Kind.KEYBOARD, 0.04, 0.47, DESK_TOP, askew=3)
    computer = item(Kind.MONITOR, 0, 0.17, DESK_TOP, askew=6) + keyboard
    return [
        *item(Kind.DESK),
        *seat(Kind.OFFICE_CHAIR, 0, DESK_DEPTH, askew=22),
        *one_of(computer, computer, item(Kind.LAPTOP, 0, 0.37, DESK_TOP, askew=10)),
        *one_of(item(Kind.DESK_LAMP, -0.56, 0.18, DESK_TOP, turn=-20), chance=lamp_chance),
        *one_of(item(Kind.MUG, -0.44, 0.5, DESK_TOP, askew=ANY_WAY), chance=0.6),
        *one_of(item(Kind.PAPERS, 0.55, 0.46, DESK_TOP, askew=12), chance=0.7),
        *one_of(*(item(kind, 0.55, 0.14, DESK_TOP) for kind in (Kind.POT_PLANT, Kind.BOOKS)), chance=0.6),
    ]


@cache
def desk() -> Set:
    return gather(workplace(lamp_chance=0.6), access=0.3)


@cache
def desk_facing_the_room() -> Set:
    """Its owner sits with the wall behind, and has a visitor's chair and a way round the desk."""
    visitor = item(Kind.CHAIR, 0.25, 0.34, turn=HALF_TURN, askew=14)
    return gather(moved(workplace(lamp_chance=0.8), turn=HALF_TURN), visitor, access=0.3, margin=(0.5, 0.25))


@cache
def desk_island(pairs: int) -> Set:
    """Pairs of desks that face one another over a partition."""
    half = moved(workplace(lamp_chance=0.2), z=Kind.PARTITION.size[2] / 2)
    pair = both_sides(half) + item(Kind.PARTITION, 0, 0)
    return gather(*(moved(pair, x) for x in spread(pairs, DESK_WIDTH)))


@cache
def files(count: int) -> Set:
    width, top, depth = Kind.FILING_CABINET.size
    cabinets = (item(Kind.FILING_CABINET, width * place) for place in range(count))
    plant = item(Kind.POT_PLANT, 0, depth / 2, top, size=(0.2, 0.24, 0.2))
    on_top = one_of(plant, item(Kind.PAPERS, 0, depth / 2, top, askew=12), chance=0.7)
    return gather(*cabinets, on_top, access=STANDING_ROOM)


@cache
def meeting_table(seats: int, depth: float) -> Set:
    """With this many seats down each side."""
    top = Kind.MEETING_TABLE.size[1]
    side = []
    for x in spread(seats, MEETING_PITCH):
        side += seat(Kind.OFFICE_CHAIR, x, depth / 2, askew=10)
        clutter = (Kind.LAPTOP, Kind.PAPERS, Kind.MUG)
        side += one_of(*(item(kind, x, depth / 2 - 0.275, top, askew=5) for kind in clutter), chance=0.65)
    table = item(Kind.MEETING_TABLE, 0, 0, size=(seats * MEETING_PITCH + 0.2, top, depth))
    return gather(table, both_sides(side))


@cache
def reception() -> Set:
    """A desk behind a high front, which faces the room."""
    width, top, depth = Kind.RECEPTION_DESK.size
    behind = moved(workplace(lamp_chance=1), turn=HALF_TURN)
    plant = item(Kind.POT_PLANT, width / 2 - 0.25, depth / 2, top, size=(0.19, 0.19, 0.19))
    return gather(item(Kind.RECEPTION_DESK), behind, plant, access=1.0, margin=(0.3, 0.3))


@cache
def checkout() -> Set:
    """A counter with room to stand behind it."""
    _, top, depth = Kind.SHOP_COUNTER.size
    till = item(Kind.TILL, -0.4, depth / 2, top, turn=HALF_TURN, askew=8)
    goods = one_of(item(Kind.FRUIT_BOWL, 0.55, depth / 2, top), item(Kind.CANS, 0.55, depth / 2, top))
    return gather(item(Kind.SHOP_COUNTER), till, goods, access=0.8, margin=(0.3, 0.7))


@cache
def aisle(kind: Kind, count: int) -> Set:
    """Shelving back to back."""
    return gather(*(moved(both_sides(item(kind)), x) for x in spread(count, kind.size[0])))


@cache
def display_table(wares: Kind) -> Set:
    _, top, _ = Kind.DINING_TABLE.size
    row = [one for x in (-0.55, -0.2, 0.2) for one in one_of(item(wares, x, 0.2, top, askew=5), chance=0.9)]
    ends = ornament(0.58, 0.2, top)
    return gather(item(Kind.DINING_TABLE, 0, 0), both_sides(row + ends))


@cache
def cafe_table() -> Set:
    top, side = Kind.DINING_TABLE.size[1], 0.76
    place = seat(Kind.CHAIR, 0, side / 2, askew=5)
    place += one_of(*(item(kind, 0, 0.17, top) for kind in (Kind.MUG, Kind.PLATE)), chance=0.7)
    table = item(Kind.DINING_TABLE, 0, 0, size=(side, top, side))
    return gather(table, both_sides(place), item(Kind.POT_PLANT, 0.2, 0, top, size=(0.14, 0.18, 0.14)))


@cache
def loaded_pallet() -> Set:
    _, top, depth = Kind.PALLET.size
    load = []
    for x in (-0.3, 0.3):
        box = item(Kind.BOX, x, depth / 2, top, askew=4)
        crate = item(Kind.CRATE, x, depth / 2, top)
        stack = crate + item(Kind.BOX, x, depth / 2, top + Kind.CRATE.size[1], askew=8)
        load += one_of(box, crate, stack, stack, item(Kind.BARREL, x, depth / 2, top), chance=0.95)
    return gather(item(Kind.PALLET), load, access=STANDING_ROOM)


@cache
def boxes() -> Set:
    small = item(Kind.BOX, 0, 0, Kind.BOX.size[1], size=(0.32, 0.24, 0.28), askew=14)
    return gather(item(Kind.BOX, 0, 0, askew=5), one_of(small, chance=0.7))

"""Sets for living rooms, bedrooms, kitchens and bathrooms."""

from functools import cache

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import HALF_TURN, QUARTER_TURN
from vkcity.world.furnishing.sets.common import (
    ANY_WAY,
    RUG_PILE,
    STANDING_ROOM,
    both_sides,
    either_rug,
    lounge_items,
    ornament,
    seat,
    spread,
)
from vkcity.world.furnishing.sets.items import Item, Set, gather, hung, item, moved, one_of

_, WORKTOP, _ = Kind.COUNTER.size
DINING_PITCH = 0.6  # From one chair to the next.


def television_items() -> list[Item]:
    _, top, depth = Kind.TELEVISION_STAND.size
    plant = item(Kind.POT_PLANT, 0.665, depth / 2, top, size=(0.16, 0.22, 0.16))
    return item(Kind.TELEVISION_STAND) + item(Kind.TELEVISION, 0, 0.18, top) + one_of(plant, chance=0.6)


@cache
def television() -> Set:
    return gather(television_items())


@cache
def lounge_with_television() -> Set:
    """For rooms too wide to watch from the far wall: the sofa stands out in the room."""
    seating = moved(lounge_items(armchairs=2, lamp=True), z=3.3, turn=HALF_TURN)
    return gather(television_items(), seating, access=STANDING_ROOM)


@cache
def reading_corner() -> Set:
    table = item(Kind.SIDE_TABLE, 0.7, 0.3) + ornament(0.7, 0.3, Kind.SIDE_TABLE.size[1])
    return gather(item(Kind.ARMCHAIR, askew=6), table, access=0.4)


@cache
def bed(kind: Kind, nightstands: int, rug: bool = False) -> Set:
    width, _, length = kind.size
    stand, top, depth = Kind.NIGHTSTAND.size
    items = item(kind)
    for side in (1, -1)[:nightstands]:
        x = side * (width / 2 + stand / 2 + 0.03)
        items += item(Kind.NIGHTSTAND, x) + item(Kind.TABLE_LAMP, x, depth / 2 - 0.02, top)
    if rug:
        items += either_rug(width + 0.2, 0.8, length + 0.42)
    return gather(items, access=0.0 if rug else 0.45)


@cache
def dining_table(seats: int, ends: bool = False, rug: bool = False) -> Set:
    """With this many seats down each side, and perhaps one at each end."""
    _, top, depth = Kind.DINING_TABLE.size
    width = seats * DINING_PITCH + (0.5 if ends else 0.25)

    def cover(x: float, edge: float) -> list[Item]:
        mug = item(Kind.MUG, x + 0.2, edge - 0.22, top, askew=ANY_WAY)
        laid = item(Kind.PLATE, x, edge - 0.198, top) + mug
        return seat(Kind.CHAIR, x, edge, askew=3) + one_of(laid, chance=0.75)

    side = [one for x in spread(seats, DINING_PITCH) for one in cover(x, depth / 2)]
    if ends:
        side += moved(seat(Kind.CHAIR, 0, width / 2, askew=3), turn=QUARTER_TURN)
    middle = one_of(*(item(kind, 0, 0, top) for kind in (Kind.VASE, Kind.FRUIT_BOWL, Kind.BOTTLE)))
    items = item(Kind.DINING_TABLE, 0, 0, size=(width, top, depth)) + both_sides(side) + middle
    if rug:
        items = either_rug(width + 1.0, depth + 1.0) + moved(items, y=RUG_PILE)
    return gather(items)


def worktop_clutter(kind: Kind) -> list[Item]:
    if kind is Kind.STOVE:
        return one_of(item(Kind.POT, -0.13, 0.44, WORKTOP, askew=10), chance=0.7)
    if kind is Kind.COUNTER:
        tea = item(Kind.KETTLE, -0.1, 0.2, WORKTOP, askew=24) + item(Kind.MUG, 0.15, 0.34, WORKTOP, askew=60)
        return one_of(tea, item(Kind.MICROWAVE, 0, 0.22, WORKTOP), item(Kind.POT_PLANT, 0.1, 0.18, WORKTOP))
    if kind is Kind.DRAWER_COUNTER:
        bottles = item(Kind.BOTTLE, -0.15, 0.12, WORKTOP) + item(Kind.TIN, 0.05, 0.14, WORKTOP, askew=10)
        return one_of(bottles, item(Kind.FRUIT_BOWL, 0, 0.3, WORKTOP), chance=0.85)
    return []


@cache
def kitchen_unit(kind: Kind, at_wall: bool) -> Set:
    """One unit of a fitted kitchen. A wall gives it tiles, and a cupboard or a hood."""
    tiles = Kind.TILES.size
    items = moved(item(kind) + worktop_clutter(kind), z=tiles[2])
    if at_wall and kind is not Kind.FRIDGE:
        above = Kind.HOOD if kind is Kind.STOVE else Kind.WALL_CUPBOARD
        items += hung(Kind.TILES, y=WORKTOP) + hung(above, y=WORKTOP + tiles[1])
    return gather(items, access=0.75)


@cache
def washbasin(mirror: bool) -> Set:
    return gather(item(Kind.WASHBASIN), hung(Kind.MIRROR, y=1.12) if mirror else [], access=0.5, leans=True)


@cache
def toilet() -> Set:
    return gather(item(Kind.TOILET), access=0.4, leans=True, margin=(0.14, 0))


@cache
def stall() -> Set:
    """A toilet between two screens."""
    size = (1.3, 1.9, 0.03)
    screens = (item(Kind.PARTITION, x, size[0] / 2, turn=QUARTER_TURN, size=size) for x in (-0.45, 0.45))
    return gather(item(Kind.TOILET), *screens, access=STANDING_ROOM, leans=True)

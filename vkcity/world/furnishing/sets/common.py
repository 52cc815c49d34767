"""Sets that suit homes and workplaces alike."""

from functools import cache

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import HALF_TURN, QUARTER_TURN, Flag
from vkcity.world.furnishing.sets.items import Item, Set, gather, hung, item, moved, one_of

ANY_WAY = HALF_TURN - 1  # As `askew`.
STANDING_ROOM = 0.6
BARE_WALL = (0.18, 0.0)  # The margin round things that hang on a wall.
RUG_PILE = Kind.RUG.size[1]
TUCK = {Kind.CHAIR: 0.06, Kind.OFFICE_CHAIR: 0.035}  # Under the table, but short of what lies on it.


@cache
def single(kind: Kind, access: float = 0.0, leans: bool = False) -> Set:
    return gather(item(kind), access=access, leans=leans)


@cache
def on_wall(kind: Kind) -> Set:
    return gather(hung(kind), margin=BARE_WALL)


@cache
def on_ceiling(kind: Kind, drop: float | None = None) -> Set:
    width, height, depth = kind.size
    return gather(item(kind, size=(width, drop or height, depth), flags=Flag.ON_CEILING))


def either_rug(width: float, depth: float, z: float = 0) -> list[Item]:
    return one_of(*(item(kind, 0, z, size=(width, RUG_PILE, depth)) for kind in (Kind.RUG, Kind.STRIPED_RUG)))


@cache
def rug(width: float, depth: float) -> Set:
    return gather(either_rug(width, depth))


@cache
def posters(count: int) -> Set:
    row = (one_of(hung(Kind.POSTER, x), hung(Kind.LEAF_PRINT, x)) for x in spread(count, 0.68))
    return gather(*row, margin=BARE_WALL)


@cache
def picture() -> Set:
    return gather(one_of(hung(Kind.PICTURE), hung(Kind.SEASCAPE), hung(Kind.PAINTING)), margin=BARE_WALL)


@cache
def bookcases(count: int) -> Set:
    width = Kind.BOOKCASE.size[0]
    cases = (item(Kind.BOOKCASE, width * place) for place in range(count))
    return gather(*cases, access=STANDING_ROOM, leans=True)


def ornament(x: float, z: float, y: float, chance: float = 0.85) -> list[Item]:
    """Something to put on a surface, within 0.15 m of this point."""
    kinds = (Kind.POT_PLANT, Kind.VASE, Kind.BOOK_PILE)
    return one_of(*(item(kind, x, z, y, askew=20) for kind in kinds), chance=chance)


@cache
def chest(kind: Kind, lamp: bool = False) -> Set:
    """A low cabinet with ornaments on it."""
    width, top, depth = kind.size
    x, z = width / 2 - 0.2, depth / 2 - 0.02
    left = item(Kind.TABLE_LAMP, -x, z, top) if lamp and top < 0.84 else item(Kind.BOOKS, -x, z, top)
    tin = one_of(item(Kind.TIN, 0, z, top, askew=30), chance=0.6)
    return gather(item(kind), left, tin, ornament(x, z, top), access=STANDING_ROOM)


def seat(kind: Kind, x: float, edge: float, askew: int = 0) -> list[Item]:
    """A chair that faces -Z, drawn up to a table whose edge is at this z."""
    return item(kind, x, edge + kind.size[2] / 2 - TUCK[kind], turn=HALF_TURN, askew=askew, flags=Flag.TUCKED)


def both_sides(items: list[Item]) -> list[Item]:
    return items + moved(items, turn=HALF_TURN)


def spread(count: int, pitch: float) -> list[float]:
    """Evenly spaced offsets about zero."""
    return [(place - (count - 1) / 2) * pitch for place in range(count)]


def coffee_table(z: float) -> list[Item]:
    """A coffee table on a rug."""
    top = RUG_PILE + Kind.COFFEE_TABLE.size[1]
    return [
        *item(Kind.COFFEE_TABLE, 0, z, RUG_PILE),
        *one_of(item(Kind.BOOK_PILE, -0.28, z, top, askew=24), item(Kind.PAPERS, -0.28, z, top, askew=24)),
        *one_of(*(item(kind, 0.12, z, top) for kind in (Kind.POT_PLANT, Kind.FRUIT_BOWL, Kind.VASE))),
        *one_of(item(Kind.MUG, 0.38, z - 0.1, top, askew=ANY_WAY), chance=0.7),
    ]


def lounge_items(armchairs: int, lamp: bool) -> list[Item]:
    width, _, depth = Kind.SOFA.size
    middle = depth + 0.66
    items = item(Kind.SOFA) + either_rug(width, 1.3, middle) + coffee_table(middle)
    for side in (1, -1)[:armchairs]:
        items += item(Kind.ARMCHAIR, side * (width / 2 + 0.5), middle, turn=side * QUARTER_TURN, askew=7)
    if lamp:
        x = width / 2 + 0.28
        items += item(Kind.SIDE_TABLE, x, 0.3) + item(Kind.TABLE_LAMP, x, 0.3, Kind.SIDE_TABLE.size[1])
    return items


@cache
def lounge(armchairs: int, lamp: bool) -> Set:
    """A sofa with a rug and a coffee table before it."""
    return gather(lounge_items(armchairs, lamp))

"""Rules for the rooms of homes."""

from vkcity.world.buildings.rooms import Side
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.lighting import hang_pendant, light_evenly, light_home
from vkcity.world.furnishing.planner import DAYLIGHT, Furnisher
from vkcity.world.furnishing.rules.common import CLOCK_HEIGHT, add_plants, hang_art
from vkcity.world.furnishing.sets import home, work
from vkcity.world.furnishing.sets.common import bookcases, chest, lounge, on_wall, rug, single

VIEWING_DISTANCE = 5.4  # The widest room in which the television goes against the far wall.
MOST_SEATS = 4  # Down one side of a table.

# Kitchen units in the order that they are wanted, and each one's place in the run.
KITCHEN_UNITS = [
    (Kind.SINK, 2), (Kind.STOVE, 5), (Kind.DRAWER_COUNTER, 4), (Kind.FRIDGE, 0),
    (Kind.COUNTER, 1), (Kind.COUNTER, 6), (Kind.DRAWER_COUNTER, 7), (Kind.COUNTER, 3),
]  # fmt: skip


def living_room(room: Furnisher) -> None:
    sofa = None
    if min(room.size) < VIEWING_DISTANCE or not room.against(home.lounge_with_television(), at=0.4):
        seating = lounge(1, True), lounge(0, True), lounge(0, False), single(Kind.SOFA, 0.5)
        sofa = room.against(*seating, home.reading_corner(), at=0.5, sides=room.longest_first())
        if not (sofa and room.facing(sofa, home.television())):
            room.against(home.television())
    if room.area > 28:
        room.island(home.dining_table(2), margin=0.5)
        room.in_corner(home.reading_corner())
    room.against(bookcases(2), bookcases(1))
    room.in_corner(single(Kind.FLOOR_LAMP))
    add_plants(room, 1 + (room.area > 18))
    sideboard = room.against(chest(Kind.SIDEBOARD))
    hang_art(room, sofa)
    hang_art(room, sideboard)
    light_home(room)


def bedroom(room: Furnisher) -> None:
    doubles = home.bed(Kind.BED, 2, rug=True), home.bed(Kind.BED, 2), home.bed(Kind.BED, 1)
    along = DAYLIGHT if room.area < 20 else 0.5
    bed = room.against(*doubles[room.area < 18 :], at=along) if room.area > 8.5 else None
    bed = bed or room.in_corner(home.bed(Kind.SINGLE_BED, 1), home.bed(Kind.SINGLE_BED, 0))
    room.in_corner(single(Kind.WARDROBE, 0.5, leans=True))
    dresser = room.against(chest(Kind.DRESSER))
    if room.roll() < 0.5:
        room.in_corner(work.desk(), bookcases(1))
    elif room.area > 14:
        room.in_corner(home.reading_corner())
    add_plants(room, room.roll() < 0.6)
    hang_art(room, bed)
    if dresser:
        room.above(dresser, on_wall(Kind.MIRROR), y=1.3)
    light_home(room)


def fit_kitchen(room: Furnisher, wanted: list[tuple[Kind, int]]) -> list[tuple[Kind, int]]:
    """Fill the best free stretch with units, and return those that found no place in it."""
    runs = []
    for side in room.order:
        back = room.sides[side]
        for at_wall in (True, False)[back != Side.WALL :]:
            for low, high in room.gaps(side, home.kitchen_unit(Kind.COUNTER, at_wall)):
                worth = min(high - low, 4.0) * (1.0 if at_wall else 0.3 if back == Side.OPEN else 0.7)
                runs.append((worth, side, low, high, at_wall))
    if not runs:
        return wanted
    _, side, low, high, at_wall = max(runs)
    pitch = home.kitchen_unit(Kind.COUNTER, at_wall).width
    units = [unit for unit in wanted if at_wall or unit[0] is not Kind.FRIDGE][: int((high - low) / pitch)]
    start, step = (low, pitch) if low < room.length(side) - high else (high, -pitch)
    for place, (kind, _) in enumerate(sorted(units, key=lambda unit: unit[1])):
        room.stand(home.kitchen_unit(kind, at_wall), side, start + (place + 0.5) * step)
    return [unit for unit in wanted if unit not in units]


def kitchen(room: Furnisher) -> None:
    left = fit_kitchen(room, KITCHEN_UNITS)
    if any(kind is Kind.STOVE for kind, _ in left):
        left = fit_kitchen(room, left)
    if any(kind is Kind.FRIDGE for kind, _ in left):
        room.in_corner(home.kitchen_unit(Kind.FRIDGE, False))
    table = room.island(home.dining_table(2), home.dining_table(1), margin=0.4) if room.area > 9 else None
    if not table:
        room.against(work.cafe_table())
    room.in_corner(single(Kind.BIN))
    add_plants(room, room.area > 12)
    room.against(on_wall(Kind.CLOCK), at=0.5, y=CLOCK_HEIGHT)
    hang_art(room)
    light_home(room, pendant=False)


def dining_room(room: Furnisher) -> None:
    most = min(max(int((max(room.size) - 2.2) / home.DINING_PITCH), 2), MOST_SEATS)
    grand = [home.dining_table(seats, ends=True, rug=True) for seats in range(most, 1, -1)]
    table = None
    if room.area > 70:
        room.grid(home.dining_table(2), work.cafe_table(), aisle=1.6, margin=1.2)
    elif not (table := room.island(*grand, home.dining_table(2), home.dining_table(1), margin=0.3)):
        room.against(home.dining_table(2), work.cafe_table())
    sideboard = room.against(chest(Kind.SIDEBOARD, lamp=True), at=0.5)
    add_plants(room, 1 + (room.area > 14))
    room.in_corner(bookcases(1))
    hang_art(room, sideboard)
    hang_art(room)
    if not (table and room.area < 30 and hang_pendant(room, *table, lowest=1.6)):
        light_home(room)


def washroom(room: Furnisher) -> None:
    """A row of stalls, and basins to match."""
    count = min(int(room.area / 5), 6)
    for side in sorted(room.backing(home.stall()), key=room.length)[-1:]:
        room.line(side, home.stall(), limit=count)
        room.line(side ^ 2, home.washbasin(mirror=room.sides[side ^ 2] == Side.WALL), limit=count)
    room.in_corner(single(Kind.BIN))
    add_plants(room, 1)
    light_evenly(room, Kind.CEILING_DOME)


def bathroom(room: Furnisher) -> None:
    washing = (single(Kind.BATH, 0.5, leans=True), single(Kind.SHOWER, 0.5, leans=True))[room.roll() < 0.3 :]
    roomy = room.area > 6.8 and len(room.doors) < 2
    if roomy:
        room.in_corner(*washing)
    room.in_corner(home.toilet())
    room.against(home.washbasin(mirror=True), home.washbasin(mirror=False), at=round(room.roll()))
    if not roomy:
        room.in_corner(*washing)
    if room.area > 6:
        room.in_corner(single(Kind.WASHING_MACHINE, 0.5))
    room.against(on_wall(Kind.TOWEL_RAIL), y=0.75)
    room.in_corner(single(Kind.BIN))
    if room.area > 9:
        room.against(chest(Kind.DRESSER))
        add_plants(room, 1)
    room.lay_rug(rug(0.8, 0.5))
    light_home(room, pendant=False)


def bathroom_or_washroom(room: Furnisher) -> None:
    rows = room.area > 13 and min(room.size) > 2.6 and room.backing(home.stall())
    (washroom if rows else bathroom)(room)

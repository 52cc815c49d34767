"""What each kind of room gets, most needed first. Whatever finds no place is left out."""

from collections.abc import Callable

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.lighting import hang_pendant, light_evenly, light_home, light_landing
from vkcity.world.furnishing.planner import Planner, Spot
from vkcity.world.furnishing.sets import home, work
from vkcity.world.furnishing.sets.common import (
    STANDING_ROOM,
    bookcases,
    chest,
    lounge,
    on_wall,
    posters,
    single,
)
from vkcity.world.rooms import RoomKind, Side

PICTURE_HEIGHT = 1.26  # Of lower edges: just above monitors and table lamps.
BOARD_HEIGHT = 1.0
CLOCK_HEIGHT = 1.9
WALL_PER_PICTURE = 6.0
VIEWING_DISTANCE = 5.4  # The widest room in which the television goes against the far wall.
MOST_SEATS = 8  # Down one side of a table.

# Kitchen units in the order that they are wanted, and each one's place in the run.
KITCHEN_UNITS = [
    (Kind.SINK, 2), (Kind.STOVE, 5), (Kind.DRAWER_COUNTER, 4), (Kind.FRIDGE, 0),
    (Kind.COUNTER, 1), (Kind.COUNTER, 6), (Kind.DRAWER_COUNTER, 7), (Kind.COUNTER, 3),
]  # fmt: skip


def hang_art(room: Planner, over: Spot | None = None) -> None:
    choices = (on_wall(Kind.PICTURE), posters(1)) if room.roll() < 0.55 else (posters(2), posters(1))
    if not (over and room.above(over, *choices, y=PICTURE_HEIGHT)):
        room.order = room.order[1:] + room.order[:1]
        room.against(*choices, at=0.35 + 0.3 * room.roll(), y=PICTURE_HEIGHT)


def line_with_art(room: Planner) -> None:
    for side in room.backing(posters(1)):
        count = round(room.length(side) / WALL_PER_PICTURE)
        for place in range(count):
            hang_art(room, Spot(side, (place + 0.5) / count * room.length(side)))


def add_plants(room: Planner, count: int) -> None:
    for _ in range(count):
        room.in_corner(single(Kind.PLANT))


def corridor(room: Planner) -> None:
    if min(room.size) > 1.9:
        add_plants(room, 2)
        room.against(single(Kind.BENCH, access=1.2))
    if max(room.size) > 10:
        room.against(on_wall(Kind.EXTINGUISHER), y=0.8)
        room.against(on_wall(Kind.NOTICE_BOARD), y=PICTURE_HEIGHT)
    line_with_art(room)
    light_evenly(room, Kind.CEILING_PANEL if max(room.size) > 10 else Kind.CEILING_DOME, spacing=4.0)


def elevator(room: Planner) -> None:
    light_evenly(room, Kind.CEILING_PANEL)


def lobby(room: Planner) -> None:
    if room.area > 24:
        room.against(work.reception(), at=0.5)
    for _ in range(min(1 + int(room.area / 60), 6)):
        room.against(lounge(2, True), lounge(0, True), single(Kind.BENCH, access=1.0))
    add_plants(room, min(1 + int(room.area / 15), 8))
    if room.area > 120:
        room.grid(lounge(2, True), aisle=4.0, margin=3.5)
    room.against(on_wall(Kind.CLOCK), at=0.5, y=CLOCK_HEIGHT)
    line_with_art(room)
    light_evenly(room, Kind.CEILING_DOME)


def office(room: Planner) -> None:
    desk = room.area > 11 and room.roll() < 0.5 and room.against(work.desk_facing_the_room(), at=0.5)
    for _ in range(min(int(room.area / 11), 6) + (not desk and room.area < 11) - bool(desk)):
        desk = room.against(work.desk()) or desk
    room.in_corner(bookcases(1 + (room.area > 14)), bookcases(1))
    room.in_corner(work.files(1 + (room.roll() < 0.4)))
    if room.area > 26:
        room.against(lounge(0, True), home.reading_corner())
    if room.area > 60:
        room.grid(work.desk_island(2), work.desk_island(1), aisle=1.4, margin=2.2)
    add_plants(room, room.roll() < 0.75)
    room.against(single(Kind.BIN))
    if room.roll() < 0.4:
        room.against(on_wall(Kind.WHITEBOARD), on_wall(Kind.NOTICE_BOARD), at=0.5, y=PICTURE_HEIGHT)
    hang_art(room, desk or None)
    light_evenly(room, Kind.CEILING_PANEL)


def open_office(room: Planner) -> None:
    islands = (work.desk_island(3), work.desk_island(2), work.desk_island(1))[room.area < 250 :]
    if not room.grid(*islands, aisle=1.1, margin=0.8):
        for side in room.backing(work.desk())[:2]:
            room.line(side, work.desk(), limit=12)
    room.against(single(Kind.PRINTER, STANDING_ROOM))
    room.in_corner(single(Kind.WATER_COOLER, STANDING_ROOM))
    add_plants(room, min(2 + int(room.area / 50), 10))
    for _ in range(min(1 + int(room.area / 80), 6)):
        room.against(work.files(3), work.files(1))
        room.against(bookcases(2))
        room.against(on_wall(Kind.WHITEBOARD), y=BOARD_HEIGHT)
    room.against(on_wall(Kind.CLOCK), at=0.5, y=CLOCK_HEIGHT)
    line_with_art(room)
    light_evenly(room, Kind.CEILING_PANEL)


def meeting_room(room: Planner) -> None:
    most = min(int((max(room.size) - 1.4) / work.MEETING_PITCH), MOST_SEATS)
    depth = 1.2 if min(room.size) > 3.4 else 0.9
    tables = [work.meeting_table(seats, depth) for seats in range(most, 0, -1)]
    if room.area > 120:
        room.grid(*tables[-4:], aisle=1.6, margin=1.2)
    elif not room.island(*tables, margin=0.35):
        room.against(work.cafe_table())
    ends = sorted(room.order, key=room.length)
    room.against(on_wall(Kind.WALL_SCREEN), at=0.5, sides=ends, y=BOARD_HEIGHT)
    room.against(on_wall(Kind.WHITEBOARD), at=0.5, y=BOARD_HEIGHT)
    sideboard = room.against(chest(Kind.SIDEBOARD))
    add_plants(room, 2)
    room.against(on_wall(Kind.CLOCK), y=CLOCK_HEIGHT)
    hang_art(room, sideboard)
    light_evenly(room, Kind.CEILING_PANEL)


def shop(room: Planner) -> None:
    """A grocer's, a clothes shop, a bookshop or a cafe."""
    room.in_corner(work.checkout())
    grocer, clothes, books, cafe = range(4)
    trade = int(room.roll() * 4)
    walls, floor = {
        grocer: (Kind.SHOP_SHELF, [work.aisle(Kind.SHOP_SHELF, count) for count in (3, 2, 1)]),
        clothes: (Kind.CLOTHES_RAIL, [work.display_table(Kind.CLOTHES), single(Kind.CLOTHES_RAIL)]),
        books: (Kind.BOOKCASE, [work.display_table(Kind.BOOK_PILE)]),
        cafe: (Kind.SHOP_SHELF, [work.cafe_table()]),
    }[trade]
    lining = single(walls, STANDING_ROOM, leans=True)
    for side in room.backing(lining)[: 1 if trade == cafe else 4]:
        room.line(side, lining, limit=2 if trade == cafe else 40)
    spacious = 1 + min(room.area / 600, 1.5)  # Halls would otherwise hold tens of thousands of objects.
    room.grid(*floor, aisle=1.1 * spacious, margin=0.7 if trade == cafe else 1.25)
    add_plants(room, 2)
    line_with_art(room)
    light_evenly(room, Kind.CEILING_DOME if trade == cafe else Kind.STRIP_LIGHT)


def store_room(room: Planner) -> None:
    rack = single(Kind.RACK, STANDING_ROOM, leans=True)
    for side in room.backing(rack)[:3]:
        room.line(side, rack, limit=40)
    for _ in range(min(1 + int(room.area / 25), 8)):
        room.against(work.loaded_pallet())
    room.in_corner(work.boxes())
    room.in_corner(single(Kind.BARREL) if room.area > 12 else work.boxes())
    racks = [work.aisle(Kind.RACK, count) for count in (4, 2, 1)]
    room.grid(*racks, work.loaded_pallet(), aisle=2.2 if room.area > 200 else 1.2, margin=1.4)
    light_evenly(room, Kind.STRIP_LIGHT, spacing=4.5)


def living_room(room: Planner) -> None:
    sofa = None
    if min(room.size) < VIEWING_DISTANCE or not room.against(home.lounge_with_television(), at=0.4):
        across = sorted(room.order, key=room.length, reverse=True)
        seating = lounge(1, True), lounge(0, True), lounge(0, False), single(Kind.SOFA, 0.5)
        sofa = room.against(*seating, home.reading_corner(), at=0.5, sides=across)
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


def bedroom(room: Planner) -> None:
    doubles = home.bed(Kind.BED, 2, rug=True), home.bed(Kind.BED, 2), home.bed(Kind.BED, 1)
    bed = room.against(*doubles, at=0.5) if room.area > 8.5 else None
    bed = bed or room.in_corner(home.bed(Kind.SINGLE_BED, 1), home.bed(Kind.SINGLE_BED, 0))
    room.in_corner(single(Kind.WARDROBE, STANDING_ROOM, leans=True))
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


def fit_kitchen(room: Planner, wanted: list[tuple[Kind, int]]) -> list[tuple[Kind, int]]:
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
        room.stand(home.kitchen_unit(kind, at_wall), Spot(side, start + (place + 0.5) * step))
    return [unit for unit in wanted if unit not in units]


def kitchen(room: Planner) -> None:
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


def dining_room(room: Planner) -> None:
    most = min(max(int((max(room.size) - 2.2) / home.DINING_PITCH), 2), MOST_SEATS // 2)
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


def bathroom(room: Planner) -> None:
    washing = single(Kind.BATH, 0.5, leans=True), single(Kind.SHOWER, 0.5, leans=True)
    if 3.6 < room.area < 14:
        room.in_corner(*washing[room.roll() < 0.3 :])
    for _ in range(min(1 + int(room.area / 14), 4)):
        room.in_corner(home.toilet())
        room.against(home.washbasin(mirror=True), home.washbasin(mirror=False))
    if 6 < room.area < 14:
        room.in_corner(single(Kind.WASHING_MACHINE, 0.5))
    room.against(on_wall(Kind.TOWEL_RAIL), y=0.75)
    room.in_corner(single(Kind.BIN))
    add_plants(room, room.area > 7)
    light_home(room, pendant=False)


RULES: dict[int, Callable[[Planner], None]] = {
    RoomKind.CORRIDOR: corridor,
    RoomKind.STAIRS: light_landing,
    RoomKind.ELEVATOR: elevator,
    RoomKind.LOBBY: lobby,
    RoomKind.OFFICE: office,
    RoomKind.OPEN_OFFICE: open_office,
    RoomKind.MEETING_ROOM: meeting_room,
    RoomKind.SHOP: shop,
    RoomKind.STORE_ROOM: store_room,
    RoomKind.LIVING_ROOM: living_room,
    RoomKind.KITCHEN: kitchen,
    RoomKind.BEDROOM: bedroom,
    RoomKind.BATHROOM: bathroom,
    RoomKind.DINING_ROOM: dining_room,
}

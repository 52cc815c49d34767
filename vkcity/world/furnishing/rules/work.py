"""Rules for the rooms of workplaces, and for those that lead to other rooms."""

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.lighting import light_evenly
from vkcity.world.furnishing.planner import DAYLIGHT, Furnisher
from vkcity.world.furnishing.rules.common import (
    BOARD_HEIGHT,
    CLOCK_HEIGHT,
    PICTURE_HEIGHT,
    add_plants,
    hang_art,
    line_with_art,
)
from vkcity.world.furnishing.sets import home, work
from vkcity.world.furnishing.sets.common import STANDING_ROOM, bookcases, chest, lounge, on_wall, rug, single

AREA_PER_DESK = 8.0
MOST_SEATS = 8  # Down one side of a table.


def corridor(room: Furnisher) -> None:
    if min(room.size) > 1.9:
        add_plants(room, 2)
        room.against(single(Kind.BENCH, access=1.2))
    if max(room.size) > 10:
        room.against(on_wall(Kind.EXTINGUISHER), y=0.8)
        room.against(on_wall(Kind.NOTICE_BOARD), y=PICTURE_HEIGHT)
    elif max(room.size) > 2.5:
        room.lay_rug(rug(round(max(room.size) * 0.4), 0.7))
    line_with_art(room)
    light_evenly(room, Kind.CEILING_PANEL if max(room.size) > 10 else Kind.CEILING_DOME, spacing=4.0)


def stairs(room: Furnisher) -> None:
    light_evenly(room, Kind.CEILING_DOME)


def elevator(room: Furnisher) -> None:
    """A shaft is bare, since its car passes through."""


def lobby(room: Furnisher) -> None:
    if room.area > 24:
        room.against(work.reception(), at=0.5)
    for _ in range(min(1 + int(room.area / 60), 6)):
        room.against(lounge(2, True), lounge(0, True), single(Kind.SOFA, 0.5), single(Kind.BENCH, access=1.0))
    add_plants(room, min(1 + int(room.area / 15), 8))
    if room.area > 120:
        room.grid(lounge(2, True), aisle=4.0, margin=3.5)
    room.against(on_wall(Kind.CLOCK), at=0.5, y=CLOCK_HEIGHT)
    line_with_art(room)
    room.lay_rug(rug(2.4, 1.5))
    light_evenly(room, Kind.CEILING_DOME)


def office(room: Furnisher) -> None:
    long_sides = room.longest_first()
    private = room.area > 11 and room.roll() < 0.45
    desks = (work.desk_facing_the_room(), work.desk())[not private :]
    desk = room.against(*desks, at=DAYLIGHT, sides=long_sides)
    for _ in range(min(int(room.area / AREA_PER_DESK) - 1 - private, 5)):
        long_sides[:2] = long_sides[1::-1]
        room.against(work.desk(), at=DAYLIGHT, sides=long_sides)
    room.in_corner(bookcases(1 + (room.area > 14)), bookcases(1))
    room.in_corner(work.files(1 + (room.roll() < 0.4)))
    if private and room.area > 15:
        room.against(lounge(0, False) if room.area > 24 else home.reading_corner())
    elif room.area > 15:
        room.against(work.cafe_table() if room.roll() < 0.5 else chest(Kind.SIDEBOARD))
    if room.area > 60:
        room.grid(work.desk_island(2), work.desk_island(1), aisle=1.4, margin=2.2)
    add_plants(room, room.roll() < 0.75)
    room.against(single(Kind.BIN))
    if room.roll() < 0.4:
        room.against(on_wall(Kind.WHITEBOARD), on_wall(Kind.NOTICE_BOARD), at=0.5, y=PICTURE_HEIGHT)
    hang_art(room, desk)
    if private:
        room.lay_rug(rug(1.8, 1.2))
    light_evenly(room, Kind.CEILING_PANEL)


def open_office(room: Furnisher) -> None:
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


def meeting_room(room: Furnisher) -> None:
    most = min(int((max(room.size) - 1.4) / work.MEETING_PITCH), MOST_SEATS)
    depth = 1.2 if min(room.size) > 3.4 else 0.9
    tables = [work.meeting_table(seats, depth) for seats in range(most, 0, -1)]
    if room.area > 120:
        room.grid(*tables[-4:], aisle=1.6, margin=1.2)
    elif not room.island(*tables, margin=0.35):
        room.against(work.cafe_table())
    ends = room.longest_first()[::-1]
    room.against(on_wall(Kind.WALL_SCREEN), at=0.5, sides=ends, y=BOARD_HEIGHT)
    room.against(on_wall(Kind.WHITEBOARD), at=0.5, y=BOARD_HEIGHT)
    sideboard = room.against(chest(Kind.SIDEBOARD))
    add_plants(room, 2)
    room.against(on_wall(Kind.CLOCK), y=CLOCK_HEIGHT)
    hang_art(room, sideboard)
    light_evenly(room, Kind.CEILING_PANEL)


def shop(room: Furnisher) -> None:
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
    room.grid(*floor, aisle=(0.8 if trade == cafe else 1.1) * spacious, margin=0.7 if trade == cafe else 1.25)
    add_plants(room, 2)
    line_with_art(room)
    light_evenly(room, Kind.CEILING_DOME if trade == cafe else Kind.STRIP_LIGHT)


def store_room(room: Furnisher) -> None:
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

"""Pictures and plants, which most rooms get."""

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.planner import FreeSpot, Furnisher
from vkcity.world.furnishing.sets.common import picture, posters, single

PICTURE_HEIGHT = 1.26  # Of lower edges: just above monitors and table lamps.
BOARD_HEIGHT = 1.0
CLOCK_HEIGHT = 1.9
WALL_PER_PICTURE = 6.0


def hang_art(room: Furnisher, over: FreeSpot | None = None) -> None:
    choices = (picture(), posters(1)) if room.roll() < 0.55 else (posters(2), posters(1))
    if not (over and room.above(over, *choices, y=PICTURE_HEIGHT)):
        room.next_side()
        room.against(*choices, at=0.35 + 0.3 * room.roll(), y=PICTURE_HEIGHT)


def line_with_art(room: Furnisher) -> None:
    for side in room.backing(posters(1)):
        count = round(room.length(side) / WALL_PER_PICTURE)
        for place in range(count):
            hang_art(room, FreeSpot(side, (place + 0.5) / count * room.length(side)))


def add_plants(room: Furnisher, count: int) -> None:
    for _ in range(count):
        room.in_corner(single(Kind.PLANT))

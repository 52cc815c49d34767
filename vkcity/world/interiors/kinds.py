"""What each room is for, decided from its size and its windows once the walls stand."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vkcity.world.buildings.rooms import RoomKind as Kind
from vkcity.world.interiors.layout import Programme, Role

HOMES = (Programme.ONE_FLAT, Programme.DOWNSTAIRS, Programme.UPSTAIRS)
BY_ROLE = {
    Role.HALL: Kind.CORRIDOR,
    Role.LOBBY: Kind.LOBBY,
    Role.STAIRS: Kind.STAIRS,
    Role.CORRIDOR: Kind.CORRIDOR,
    Role.LIFT: Kind.ELEVATOR,
}
# Dealt out in turn to an office floor's windowless rooms, smallest first.
SERVICES = (Kind.BATHROOM, Kind.KITCHEN, Kind.BATHROOM, Kind.STORE_ROOM)
SPARE = (Kind.BEDROOM, Kind.DINING_ROOM, Kind.STORE_ROOM, Kind.OFFICE)  # May become a bathroom instead.
LARGEST_OFFICE, LARGEST_MEETING_ROOM, LARGEST_BATHROOM = 38.0, 75.0, 20.0
SMALLEST_SHOP, SMALLEST_HALL = 12.0, 45.0
CUPBOARD = 1.65  # A narrower room is only good for storage.
ROOMS_FOR_SERVICES = 3  # At most one room in so many is a service room.


class RoomSurvey(NamedTuple):
    role: Role
    dwelling: int
    area: float
    usable: bool  # Its kind is still to be chosen, and it is more than a cupboard.
    daylight: bool
    entered: bool  # It has the street door.


def choose_kinds(rooms: Sequence[RoomSurvey], programme: Programme) -> list[Kind]:
    kinds = [BY_ROLE.get(room.role, Kind.STORE_ROOM) for room in rooms]
    groups = defaultdict(list)
    for number in sorted(range(len(rooms)), key=lambda number: round(rooms[number].area, 2)):
        if rooms[number].usable:
            groups[rooms[number].dwelling].append(number)
    for dwelling, numbers in groups.items():
        group = [rooms[number] for number in numbers]
        chosen = _home(group, programme) if dwelling or programme in HOMES else _workplace(group, programme)
        for number, kind in zip(numbers, chosen, strict=True):
            kinds[number] = kind
    return kinds


def suit_doors(
    kinds: list[Kind], dwellings: list[int], rooms: Sequence[RoomSurvey], ways: Sequence[tuple[int, int]]
) -> None:
    """Change kinds and dwellings to fit the doors, given as (outer, inner) from the root of their tree.

    A flat that is entered through another becomes part of it, and no way leads through a bathroom.
    """
    passed = {outer for outer, _ in ways}
    for outer, inner in ways:
        if dwellings[outer] and dwellings[inner] not in (0, dwellings[outer]):
            dwellings[inner] = dwellings[outer]
            if kinds[inner] in (Kind.LIVING_ROOM, Kind.KITCHEN):
                spare = Kind.DINING_ROOM if inner in passed else Kind.BEDROOM
                kinds[inner] = spare if rooms[inner].daylight else Kind.STORE_ROOM
    for room in sorted(room for room in passed if kinds[room] is Kind.BATHROOM):
        ends = [n for n, kind in enumerate(kinds) if kind in SPARE and n not in passed and rooms[n].usable]
        ends = [n for n in ends if dwellings[n] == dwellings[room] and rooms[n].area < LARGEST_BATHROOM]
        kinds[room] = Kind.CORRIDOR
        if ends:
            other = min(ends, key=lambda n: rooms[n].area)
            kinds[room], kinds[other] = kinds[other] if rooms[room].daylight else Kind.CORRIDOR, Kind.BATHROOM


def _home(rooms: Sequence[RoomSurvey], programme: Programme) -> list[Kind]:
    """Kinds for a home's rooms, given smallest first. The best is the living room, the worst a bathroom."""
    best_first = sorted(range(len(rooms)), key=lambda n: (rooms[n].entered, rooms[n].daylight, n))[::-1]
    wanted = {
        Programme.DOWNSTAIRS: [Kind.LIVING_ROOM, Kind.KITCHEN, Kind.DINING_ROOM, Kind.OFFICE],
        Programme.UPSTAIRS: [],
    }.get(programme, [Kind.LIVING_ROOM, Kind.BEDROOM, Kind.KITCHEN, Kind.BEDROOM, Kind.DINING_ROOM])
    kinds = [Kind.BEDROOM if room.daylight else Kind.STORE_ROOM for room in rooms]
    fewest = 3 if programme is Programme.DOWNSTAIRS else 2
    if len(rooms) >= fewest and (rooms[best_first[-1]].area < LARGEST_BATHROOM or len(rooms) > fewest):
        kinds[best_first.pop()] = Kind.BATHROOM
    if Kind.KITCHEN in wanted and len(best_first) > 1 and not rooms[best_first[-1]].daylight:
        kinds[best_first.pop()] = Kind.KITCHEN
        wanted.remove(Kind.KITCHEN)
    for room, kind in zip(best_first, wanted, strict=False):
        if rooms[room].daylight:
            kinds[room] = kind
    return kinds


def _workplace(rooms: Sequence[RoomSurvey], programme: Programme) -> list[Kind]:
    if programme in (Programme.BASEMENT, Programme.FLATS):
        return [Kind.STORE_ROOM] * len(rooms)
    if programme is Programme.WAREHOUSE:
        services = iter((Kind.BATHROOM, Kind.KITCHEN))
        return [
            Kind.STORE_ROOM if r is rooms[-1] or r.area > SMALLEST_HALL else next(services, Kind.OFFICE)
            for r in rooms
        ]
    kinds = [_by_size(room, programme, number) for number, room in enumerate(rooms)]
    darkest = sorted(range(len(rooms)), key=lambda room: rooms[room].daylight)
    small = [n for n in darkest if rooms[n].area < LARGEST_MEETING_ROOM and kinds[n] is not Kind.SHOP]
    for room, kind in zip(small[: len(rooms) // ROOMS_FOR_SERVICES], SERVICES, strict=False):
        kinds[room] = kind
    return kinds


def _by_size(room: RoomSurvey, programme: Programme, number: int) -> Kind:
    if programme is Programme.SHOPS:
        return Kind.SHOP if room.daylight and room.area > SMALLEST_SHOP else Kind.STORE_ROOM
    if room.area > LARGEST_MEETING_ROOM:
        return Kind.OPEN_OFFICE
    if not room.daylight:
        return (Kind.MEETING_ROOM, Kind.OFFICE, Kind.STORE_ROOM)[number % 3]
    return Kind.OFFICE if room.area < LARGEST_OFFICE else Kind.MEETING_ROOM

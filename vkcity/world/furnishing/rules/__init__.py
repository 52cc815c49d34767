"""What each kind of room gets, most needed first. Whatever finds no place is left out."""

from collections.abc import Callable

from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.planner import Furnisher
from vkcity.world.furnishing.rules import home, work

RULES: dict[int, Callable[[Furnisher], None]] = {
    RoomKind.CORRIDOR: work.corridor,
    RoomKind.STAIRS: work.stairs,
    RoomKind.ELEVATOR: work.elevator,
    RoomKind.LOBBY: work.lobby,
    RoomKind.OFFICE: work.office,
    RoomKind.OPEN_OFFICE: work.open_office,
    RoomKind.MEETING_ROOM: work.meeting_room,
    RoomKind.SHOP: work.shop,
    RoomKind.STORE_ROOM: work.store_room,
    RoomKind.LIVING_ROOM: home.living_room,
    RoomKind.KITCHEN: home.kitchen,
    RoomKind.BEDROOM: home.bedroom,
    RoomKind.BATHROOM: home.bathroom_or_washroom,
    RoomKind.DINING_ROOM: home.dining_room,
}

"""Whether each room's lights are on: by the habits of its building, and then as the user left them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.util.hashing import derive
from vkcity.world.buildings import habits
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.rooms import LARGEST_FURNISHED
from vkcity.world.buildings.rooms import RoomKind as Kind

if TYPE_CHECKING:
    from vkcity.world.interiors.cache import Interiors
    from vkcity.world.interiors.floors import Room

ALWAYS_LIT = (Kind.CORRIDOR, Kind.STAIRS, Kind.ELEVATOR, Kind.LOBBY)
AT_WORK_BY_DAY = 0.9  # The share of a workplace's rooms that are lit besides those lit at night.
WINDOWLESS = 0.85  # The share of rooms with no pane that are lit.
USUAL_GLOW = np.multiply(habits.TUNGSTEN, 0.6 * habits.WINDOW_GLOW)  # Where the faked panes are dark.


class Switches(NamedTuple):
    """For each room of one floor."""

    on: Mask
    glow: Floats  # The linear colour of its panes when lit, as seen from the street at night.
    by_day: float  # The share of that which shows by day.


def lit_by_habit(interiors: "Interiors", building: int, floor: int, night: bool) -> Switches:
    """A floor's switches before any edit, matching its faked windows. What is lit at night is lit by day."""
    plan, (buildings, index) = interiors.plan(building), interiors.find(building)
    record = buildings.records[index]
    rooms = plan.floors[floor].rooms
    glazed = np.array([bool(room.panes) for room in rooms])
    is_shop = bool(record["shops"]) and floor == 0
    glow = np.zeros((len(rooms), 3))
    if glazed.any():
        # A room that spans several faked ones follows its middle pane.
        edges, bay = np.array([room.panes[len(room.panes) // 2] for room in rooms if room.panes]).T
        u = habits.bay_numbers(buildings.outlines.normals[edges], buildings.bays[edges], bay)
        glow[glazed] = (
            habits.shop_light(plan.id, u)
            if is_shop
            else habits.window_light(plan.id, record["facade"], u, floor)
        )
    dice = derive(plan.id, "switch", floor, np.arange(len(rooms))) / 2.0**32
    on = glow.any(axis=1) | (~glazed & (dice < WINDOWLESS)) | [_is_always_lit(room) for room in rooms]
    if not night and plan.use in (Use.OFFICES, Use.STORAGE):
        on |= dice < AT_WORK_BY_DAY
    by_day = habits.SHOP_BY_DAY if is_shop else habits.WINDOW_BY_DAY
    return Switches(on, np.where(glow.any(axis=1, keepdims=True), glow, USUAL_GLOW), by_day)


def _is_always_lit(room: "Room") -> bool:
    return room.kind in ALWAYS_LIT or room.region.area > LARGEST_FURNISHED


def switches(interiors: "Interiors", building: int, floor: int, night: bool) -> Switches:
    found = lit_by_habit(interiors, building, floor, night)
    for room, state in interiors.switched.get((building, floor), {}).items():
        found.on[room] = state
    return found


def flip(interiors: "Interiors", address: tuple[int, int, int], on: bool | None, night: bool) -> bool:
    """Switch the lights of a (building, floor, room), or toggle them with None. Returns the new state."""
    building, floor, room = address
    if interiors.plan(building).floors[floor].rooms[room].kind is Kind.ELEVATOR:
        return True  # A lift's light has no switch.
    on = not switches(interiors, building, floor, night).on[room] if on is None else bool(on)
    interiors.switched.setdefault((building, floor), {})[room] = on
    interiors.edits += 1
    return on

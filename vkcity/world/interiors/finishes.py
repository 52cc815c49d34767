"""What each kind of room has on its floor, its walls and its ceiling."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.materials import Pattern, pack_material
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.rooms import RoomKind as Kind
from vkcity.world.interiors.floors import FloorPlan

Finish = tuple[Pattern, tuple[int, ...]]

CARPET: Finish = Pattern.CARPET, (0x6E7683, 0x5B6B7A, 0x7C7468, 0x66706B)
SOFT_CARPET: Finish = Pattern.CARPET, (0xB9AE9C, 0x9DA3A8, 0xA8998F, 0xC4BBAA)
BOARDS: Finish = Pattern.FLOORBOARDS, (0xB08655, 0x93683F, 0xC49F6E, 0x7A5436)
TILES: Finish = Pattern.TILES, (0xD8D5CC, 0xB8BEC0, 0xC9B9A2, 0x9FA8A6)
STONE: Finish = Pattern.TILES, (0xCFC6B5, 0xB4B0A8, 0xD9D2C4)
SCREED: Finish = Pattern.MATTE, (0x96948F,)
WHITES: Finish = Pattern.PLASTERBOARD, (0xE9E6DF, 0xE4E6E6, 0xEBE4D4)
PASTELS = (0xE9E2D2, 0xCBD8D0, 0xC6D3DF, 0xE8D5BE, 0xEDEAE3, 0xDDC8C0, 0xD9DCC0)
COLOURS: Finish = Pattern.PLASTERBOARD, PASTELS
WALL_TILES: Finish = Pattern.TILES, (0xEAEDEC, 0xCFE0E2, 0xE6E0D2)
PLASTER_CEILING: Finish = Pattern.PLASTERBOARD, (0xF2F0EB,)
PANELS: Finish = Pattern.CEILING_PANELS, (0xECECE8,)

FLOORS = {
    **dict.fromkeys((Kind.OFFICE, Kind.OPEN_OFFICE, Kind.MEETING_ROOM, Kind.CORRIDOR), CARPET),
    **dict.fromkeys((Kind.LOBBY, Kind.SHOP, Kind.STAIRS, Kind.ELEVATOR), STONE),
    **dict.fromkeys((Kind.LIVING_ROOM, Kind.DINING_ROOM), BOARDS),
    **dict.fromkeys((Kind.KITCHEN, Kind.BATHROOM), TILES),
    Kind.BEDROOM: SOFT_CARPET,
    Kind.STORE_ROOM: SCREED,
}
COLOURED = (Kind.LIVING_ROOM, Kind.DINING_ROOM, Kind.BEDROOM, Kind.MEETING_ROOM, Kind.SHOP)
WALLS = {**dict.fromkeys(Kind, WHITES), **dict.fromkeys(COLOURED, COLOURS), Kind.BATHROOM: WALL_TILES}
BOARDED_AT_HOME = (Kind.CORRIDOR, Kind.STAIRS, Kind.OFFICE, Kind.STORE_ROOM)
TRIM = int(pack_material(Pattern.MATTE, 0xF3F1EC))


class Finishes(NamedTuple):
    """A packed material for each room."""

    floors: NDArray[np.uint32]
    walls: NDArray[np.uint32]
    ceilings: NDArray[np.uint32]


def choose_finishes(floor: FloorPlan, use: Use, building: int) -> Finishes:
    """A building or a flat keeps to one shade of each finish, but coloured walls differ by room."""
    shades = derive(building, "shade", [room.dwelling for room in floor.rooms]).tolist()
    accents = derive(building, "accent", np.arange(len(floor.rooms))).tolist()
    materials = []
    for room, shade, accent in zip(floor.rooms, shades, accents, strict=True):
        home = use is Use.HOUSE or room.dwelling
        panelled = not home and (use is Use.OFFICES or room.kind is Kind.SHOP)
        picks = (
            (BOARDS if home and room.kind in BOARDED_AT_HOME else FLOORS[room.kind], shade),
            (WALLS[room.kind], accent if WALLS[room.kind] is COLOURS else shade),
            (PANELS if panelled else PLASTER_CEILING, 0),
        )
        materials.append([(pattern, colours[draw % len(colours)]) for (pattern, colours), draw in picks])
    return Finishes(*pack_material(*np.array(materials).T))

"""Where a room's ceiling lights go, and the light that lamps give."""

from enum import IntEnum
from itertools import product

import numpy as np

from vkcity.arrays import Records
from vkcity.world.buildings.rooms import sparseness
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import sizes, within
from vkcity.world.furnishing.palette import PALETTE
from vkcity.world.furnishing.planner import Furnisher
from vkcity.world.furnishing.sets.common import on_ceiling

SPACING = 3.0
HOME_SPACING = 4.5
WALKING_HEIGHT = 2.1  # Pendants stay above it, except over a table.
SMALLEST_STAIRWELL = 2.8  # Square metres.
LARGEST_WITH_PENDANTS = 200.0  # Square metres. Each pendant is checked against all of the room's furniture.
NOWHERE = (0.0, 0.0, 0.0, 0.0)
PENDANT_DROPS = (0.9, 0.7, 0.5, 0.35)

Point = tuple[float, float]


class LightKind(IntEnum):
    CEILING = 0  # Shines down from just under the ceiling.
    PENDANT = 1
    DESK = 2  # Shines down on a desk.
    SHADED = 3  # A table or floor lamp: shines all round.


LIGHT = np.dtype([
    ("position", "f4", 3),  # In the objects' frame, and outside the lamp's own triangles.
    ("colour", "u4"),  # sRGB, 0xRRGGBB.
    ("id", "u4"),  # That of the lamp's OBJECT.
    ("room", "u2"),
    ("kind", "u1"),
])  # fmt: skip

# The kind of light that each lamp gives, and where that is in its unit box.
LAMPS = {
    Kind.CEILING_PANEL: (LightKind.CEILING, (0, -0.5, 0)),
    Kind.CEILING_DOME: (LightKind.CEILING, (0, -0.2, 0)),
    Kind.STRIP_LIGHT: (LightKind.CEILING, (0, -0.3, 0)),
    Kind.PENDANT: (LightKind.PENDANT, (0, -0.03, 0)),
    Kind.DESK_LAMP: (LightKind.DESK, (0, 0.7, 0.28)),
    Kind.TABLE_LAMP: (LightKind.SHADED, (0, 0.76, 0)),
    Kind.FLOOR_LAMP: (LightKind.SHADED, (0, 0.9, 0)),
}
_IS_LAMP = np.isin(np.arange(len(Kind) + 1), list(LAMPS))
_LIGHT_KINDS, _BULBS = np.zeros(len(_IS_LAMP), np.uint8), np.zeros((len(_IS_LAMP), 3))
for _kind, _lamp in LAMPS.items():
    _LIGHT_KINDS[_kind], _BULBS[_kind] = _lamp


def lights(objects: Records) -> Records:
    """A LIGHT for each lamp among the objects."""
    lamps = objects.compress(_IS_LAMP[objects["kind"]])
    found = np.zeros(len(lamps), LIGHT)
    found["position"] = within(lamps, _BULBS[lamps["kind"]] * sizes(lamps))
    found["colour"] = PALETTE[lamps["colours"][:, 0]] & 0xFFFFFF
    found["id"], found["room"], found["kind"] = lamps["id"], lamps["room"], _LIGHT_KINDS[lamps["kind"]]
    return found


def _spots(room: Furnisher, spacing: float) -> list[Point]:
    (width, depth), spacing = room.size, max(spacing, room.height) * sparseness(room.area)
    columns, rows = round(width / spacing) or 1, round(depth / spacing) or 1
    cells = product(range(columns), range(rows))
    return [((x + 0.5) * width / columns, (z + 0.5) * depth / rows) for x, z in cells]


def _off_the_stairs(room: Furnisher, spots: list[Point], reach: float) -> list[Point]:
    """The spots that are not over a stairwell, which is any clearance too large to be a door's."""
    clearances = [((c[2] - c[0]) * (c[3] - c[1]), c) for c in room.doors]
    area, (x0, z0, x1, z1) = max(clearances, default=(0, NOWHERE))
    if area < SMALLEST_STAIRWELL:
        return spots
    width, depth = room.size
    beside = [
        (x0, (x0 / 2, depth / 2)),
        (z0, (width / 2, z0 / 2)),
        (width - x1, ((x1 + width) / 2, depth / 2)),
        (depth - z1, (width / 2, (z1 + depth) / 2)),
    ]
    widest, middle = max(beside)
    clear = [(x, z) for x, z in spots if not (x0 - reach < x < x1 + reach and z0 - reach < z < z1 + reach)]
    return clear or [middle] * (widest > 2 * reach)


def _fix_to_ceiling(room: Furnisher, kind: Kind, spots: list[Point]) -> None:
    width, depth = room.size
    for lamp in (on_ceiling(kind), on_ceiling(Kind.CEILING_DOME)):
        if lamp.width < min(width, depth) and (clear := _off_the_stairs(room, spots, lamp.width / 2)):
            for x, z in clear:
                room.put_centred(lamp, x, z, int(depth > width), room.height - lamp.top)
            return


def light_evenly(room: Furnisher, kind: Kind, spacing: float = SPACING) -> None:
    _fix_to_ceiling(room, kind, _spots(room, spacing))


def hang_pendant(room: Furnisher, x: float, z: float, lowest: float = WALKING_HEIGHT) -> bool:
    half = Kind.PENDANT.size[0] / 2
    drop = next((drop for drop in PENDANT_DROPS if room.height - drop >= lowest), None)
    rect = x - half, z - half, x + half, z + half
    if not drop or min(room.size) < 2 or not room.is_free(rect, above=lowest):
        return False
    room.put_centred(on_ceiling(Kind.PENDANT, drop), x, z, y=room.height - drop)
    return True


def light_home(room: Furnisher, pendant: bool = True) -> None:
    pendant &= room.area < LARGEST_WITH_PENDANTS
    spots = [spot for spot in _spots(room, HOME_SPACING) if not (pendant and hang_pendant(room, *spot))]
    if spots:
        _fix_to_ceiling(room, Kind.CEILING_DOME, spots)

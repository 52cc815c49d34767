"""Where a room's ceiling lights go, and the light that lamps give."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import sizes, within
from vkcity.world.furnishing.palette import PALETTE
from vkcity.world.furnishing.planner import Planner
from vkcity.world.furnishing.sets.common import on_ceiling

SPACING = 3.0
HOME_SPACING = 4.5
WALKING_HEIGHT = 2.1  # Pendants stay above it, except over a table.
PENDANT_DROPS = (0.9, 0.7, 0.5, 0.35)


class LightKind(IntEnum):
    CEILING = 0  # Shines down from just under the ceiling.
    PENDANT = 1
    DESK = 2  # Shines down on a desk.
    SHADED = 3  # A table or floor lamp: shines all round.


LIGHT = np.dtype([
    ("position", "f4", 3),  # In the objects' frame, and outside the lamp's own triangles.
    ("colour", "u4"),  # sRGB, 0xRRGGBB.
    ("id", "u4"),  # The lamp's.
    ("room", "u2"),
    ("kind", "u1"),
])  # fmt: skip

# What each lamp gives, and from where in its unit box.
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


def lights(objects: NDArray[np.void]) -> NDArray[np.void]:
    """A LIGHT for each lamp among the objects."""
    lamps = objects.compress(_IS_LAMP[objects["kind"]])
    found = np.zeros(len(lamps), LIGHT)
    found["position"] = within(lamps, _BULBS[lamps["kind"]] * sizes(lamps))
    found["colour"] = PALETTE[lamps["colours"][:, 0]] & 0xFFFFFF
    found["id"], found["room"], found["kind"] = lamps["id"], lamps["room"], _LIGHT_KINDS[lamps["kind"]]
    return found


def _spots(room: Planner, spacing: float) -> list[tuple[float, float]]:
    (width, depth), spacing = room.size, max(spacing, room.height)
    columns, rows = max(round(width / spacing), 1), max(round(depth / spacing), 1)
    return [
        ((x + 0.5) * width / columns, (z + 0.5) * depth / rows) for x in range(columns) for z in range(rows)
    ]


def _fix_to_ceiling(room: Planner, kind: Kind, spots: list[tuple[float, float]]) -> None:
    lamp = on_ceiling(kind if kind.size[0] < min(room.size) else Kind.CEILING_DOME)
    if lamp.width < min(room.size):
        for x, z in spots:
            room.put_centred(lamp, x, z, int(room.size[1] > room.size[0]), room.height - lamp.top)


def light_evenly(room: Planner, kind: Kind, spacing: float = SPACING) -> None:
    _fix_to_ceiling(room, kind, _spots(room, spacing))


def light_landing(room: Planner) -> None:
    """Stairs have a ceiling only over the floor that is kept clear."""
    (width, depth), half = room.size, Kind.CEILING_DOME.size[0] / 2
    x0, z0, x1, z1 = room.doors[0] if room.doors else (0, 0, width, depth)
    spot = min(max((x0 + x1) / 2, half), width - half), min(max((z0 + z1) / 2, half), depth - half)
    _fix_to_ceiling(room, Kind.CEILING_DOME, [spot])


def hang_pendant(room: Planner, x: float, z: float, lowest: float = WALKING_HEIGHT) -> bool:
    half = Kind.PENDANT.size[0] / 2
    drop = next((drop for drop in PENDANT_DROPS if room.height - drop >= lowest), None)
    if (
        not drop
        or min(room.size) < 2
        or not room.is_free((x - half, z - half, x + half, z + half), above=lowest)
    ):
        return False
    room.put_centred(on_ceiling(Kind.PENDANT, drop), x, z, y=room.height - drop)
    return True


def light_home(room: Planner, pendant: bool = True) -> None:
    spots = [spot for spot in _spots(room, HOME_SPACING) if not (pendant and hang_pendant(room, *spot))]
    _fix_to_ceiling(room, Kind.CEILING_DOME, spots)

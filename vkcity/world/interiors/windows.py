"""Where a floor's panes and street door are: exactly where the facade shader fakes them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.facade_looks import Bars
from vkcity.model.materials import GLAZING, HIGH_SILL, SHOP_WINDOW, Pattern
from vkcity.model.polygons import spread
from vkcity.world.buildings.records import window_of
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.plan import FINISH

WALL_THICKNESS = 0.2  # Of a wall with windows. A curtain wall, or one with none, is HALF_WALL thick.
SASHED = (Pattern.BRICK, Pattern.PLASTER, Pattern.STONE)


class WindowStyle(IntEnum):
    DOORWAY = 0
    SHEER = 1
    FIXED = 2
    CASEMENT = 3
    SASH = 4
    SHOP = 5
    SASHED_SHOP = 6


BARRED = {Bars.NONE: WindowStyle.FIXED, Bars.MULLION: WindowStyle.CASEMENT, Bars.CROSS: WindowStyle.SASH}


class Openings(NamedTuple):
    """The holes in one floor's outer walls."""

    edges: NDArray[np.int64]  # Indices into its shell's edges.
    # Shares of the edge from its first point, and metres above the floor's base: start, sill, end, head.
    bounds: NDArray[np.float64]
    styles: NDArray[np.int64]


def openings(layout: FloorPlan, record: np.void) -> Openings:
    facade, rise, edges = Pattern(record["facade"]), float(record["floor_height"]), layout.shell.edges
    is_shop = bool(record["shops"]) and 0 in layout.floors
    window, bays = SHOP_WINDOW if is_shop else window_of(record), np.array([edge.bays for edge in edges])
    edge, bay = spread(bays)
    bounds = np.tile((0, window.sill * rise, 0, window.head * rise), (len(edge), 1))
    bounds[:, ::2] = (bay[:, None] + 0.5 + np.multiply((-0.5, 0.5), window.width)) / bays[edge, None]
    found = Openings(edge, bounds, np.full(len(edge), _style(facade, Bars(record["style"]["bars"]), is_shop)))
    if not (door := layout.entrance):
        return found
    front, half = edges.index(door.edge), door.width / door.edge.length / 2
    middle = (door.bay + 0.5) / door.edge.bays
    kept = (edge != front) | (bay != door.bay) | (window.sill >= HIGH_SILL)
    doorway = [front], [(middle - half, FINISH, middle + half, door.height)], [WindowStyle.DOORWAY]
    return Openings(*(np.concatenate([old[kept], new]) for old, new in zip(found, doorway, strict=True)))


def _style(facade: Pattern, bars: Bars, is_shop: bool) -> WindowStyle:
    if facade is Pattern.CURTAIN:
        return WindowStyle.SHEER
    if is_shop:
        return WindowStyle.SASHED_SHOP if facade in SASHED else WindowStyle.SHOP
    return BARRED[bars or (Bars.CROSS if facade in SASHED else Bars.MULLION)]


def thickness(facade: int) -> float:
    return HALF_WALL if facade == Pattern.CURTAIN else WALL_THICKNESS


def recess(facade: int) -> float:
    """Metres from the wall's face to the glass."""
    return GLAZING["SHEER_RECESS" if facade == Pattern.CURTAIN else "RECESS"]

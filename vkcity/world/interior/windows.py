"""Where a floor's panes and its street door are: in the very places of the faked ones."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.world.interior.core import HALF_WALL
from vkcity.world.interior.floors import FloorPlan
from vkcity.world.interior.plan import FINISH
from vkcity.world.interior.planner import HIGH_SILL
from vkcity.world.materials import GLAZING, SHOP_WINDOW, WINDOWS, Material
from vkcity.world.polygons import spread

WALL_THICKNESS = 0.2  # Of a wall with windows. A curtain wall, or one with none, is HALF_WALL thick.
SASHED = (Material.BRICK, Material.PLASTER, Material.STONE)


class Style(IntEnum):
    DOORWAY = 0
    SHEER = 1
    CASEMENT = 2
    SASH = 3
    SHOP = 4
    SASHED_SHOP = 5


class Openings(NamedTuple):
    """The holes in one floor's outer walls."""

    edges: NDArray[np.int64]  # In its shell.
    # Shares of the edge from its first point, and metres above the floor's base: start, sill, end, head.
    bounds: NDArray[np.float64]
    styles: NDArray[np.int64]


def openings(layout: FloorPlan, record: np.void) -> Openings:
    facade, rise, edges = Material(record["facade"]), float(record["floor_height"]), layout.shell.edges
    is_shop = bool(record["shops"]) and 0 in layout.floors
    window, bays = SHOP_WINDOW if is_shop else WINDOWS[facade], np.array([edge.bays for edge in edges])
    edge, bay = spread(bays)
    bounds = np.tile((0, window.sill * rise, 0, window.head * rise), (len(edge), 1))
    bounds[:, ::2] = (bay[:, None] + 0.5 + np.multiply((-0.5, 0.5), window.width)) / bays[edge, None]
    found = Openings(edge, bounds, np.full(len(edge), _style(facade, is_shop)))
    if not (door := layout.entrance):
        return found
    front, half = edges.index(door.edge), door.width / door.edge.length / 2
    middle = (door.bay + 0.5) / door.edge.bays
    kept = (edge != front) | (bay != door.bay) | (window.sill >= HIGH_SILL)
    doorway = [front], [(middle - half, FINISH, middle + half, door.height)], [Style.DOORWAY]
    return Openings(*(np.concatenate([old[kept], new]) for old, new in zip(found, doorway, strict=True)))


def _style(facade: Material, is_shop: bool) -> Style:
    if facade is Material.CURTAIN:
        return Style.SHEER
    if is_shop:
        return Style.SASHED_SHOP if facade in SASHED else Style.SHOP
    return Style.SASH if facade in SASHED else Style.CASEMENT


def thickness(facade: int) -> float:
    return HALF_WALL if facade == Material.CURTAIN else WALL_THICKNESS


def recess(facade: int) -> float:
    """From the wall's face to the glass."""
    return GLAZING["SHEER_RECESS" if facade == Material.CURTAIN else "RECESS"]

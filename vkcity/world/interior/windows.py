"""Where a floor's panes are, and the reveals and frames round them.

The measures and colours are shared with the faked windows of shaders/shade/materials/facade.glsl.
"""

from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.world.architecture.elastic import elastic
from vkcity.world.hashing import scramble
from vkcity.world.interior.core import HALF_WALL
from vkcity.world.interior.floors import FloorPlan
from vkcity.world.interior.plan import FINISH
from vkcity.world.interior.planner import HIGH_SILL
from vkcity.world.interior.surfaces import quads
from vkcity.world.materials import GLAZING, SHOP_WINDOW, WINDOWS, Material
from vkcity.world.meshes import Meshes
from vkcity.world.modelling import PRIMARY, SECONDARY, Part, faces
from vkcity.world.polygons import spread

WALL_THICKNESS = 0.2  # Of a wall with windows. A curtain wall, or one with none, is HALF_WALL thick.
FRAME_PROUD = 0.015  # How far a frame stands before its glass.
TYPICAL_SIZE = (1.5, 1.5, WALL_THICKNESS)
PALE_FRAME, DARK_FRAME = 0xD7D6D0, 0x303235
SASHED = (Material.BRICK, Material.PLASTER, Material.STONE)
GLASSY = (Material.CURTAIN, Material.RIBBON)
SEED_BITS = 12  # Of a thing's id, which the G-buffer keeps.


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


def frame_colours(record: np.void, styles: NDArray[np.int64]) -> NDArray[np.int64]:
    """By the same roll as the faked ones."""
    seed = int(scramble(np.array([record["id"] % (1 << SEED_BITS) + 1], np.uint32))[0])
    is_pale = record["facade"] not in GLASSY and (seed >> 16 & 255) / 255 < GLAZING["PALE_FRAMES"]
    return np.where(is_pale & (styles < Style.SHOP), PALE_FRAME, DARK_FRAME)


@cache
def window_meshes() -> tuple[Meshes, Meshes]:
    """For each style, what is lit as outdoors and what as indoors. Reveals are PRIMARY, frames SECONDARY."""
    outer, inner = (
        Meshes.join([elastic(partial(side, style), TYPICAL_SIZE) for style in Style])
        for side in (_outer, _inner)
    )
    return outer, inner


def _outer(style: Style, width: float, height: float, depth: float) -> list[Part]:
    reveals = _tube(width / 2, 0, height, -depth / 2, depth / 2)
    parts = [faces(reveals[: 3 if style is Style.DOORWAY else 4], PRIMARY)]
    if style > Style.SHEER:
        parts.append(faces(_frame(style, width, height, _frame_front(depth)), SECONDARY))
    return parts


def _inner(style: Style, width: float, height: float, depth: float) -> list[Part]:
    """Styles with no frame are never drawn."""
    bar, back, front = GLAZING["FRAME"], -depth / 2, _frame_front(depth)
    parts = [
        _frame(style, width, height, back)[:, ::-1],
        _tube(width / 2 - bar, bar, height - bar, back, front),
    ]
    if style in (Style.CASEMENT, Style.SASH):
        parts.append(_tube(bar / 2, bar, height - bar, back, front)[:2, ::-1])
    return [faces(np.concatenate(parts), SECONDARY)]


def _frame_front(depth: float) -> float:
    return depth / 2 - GLAZING["RECESS"] + FRAME_PROUD


def _tube(x: float, bottom: float, top: float, back: float, front: float) -> NDArray[np.float64]:
    """Two sides, a top and a bottom, which face into an opening."""
    return np.array([
        [(-x, bottom, front), (-x, bottom, back), (-x, top, back), (-x, top, front)],
        [(x, bottom, back), (x, bottom, front), (x, top, front), (x, top, back)],
        [(-x, top, back), (x, top, back), (x, top, front), (-x, top, front)],
        [(-x, bottom, front), (x, bottom, front), (x, bottom, back), (-x, bottom, back)],
    ])  # fmt: skip


def _frame(style: Style, width: float, height: float, z: float) -> NDArray[np.float64]:
    """Bars that face +Z. They are all of one paint, so they may cross."""
    x, bar = width / 2, GLAZING["FRAME"]
    bars = [(-x, 0, bar - x, height), (x - bar, 0, x, height), (-x, 0, x, bar), (-x, height - bar, x, height)]
    if style in (Style.CASEMENT, Style.SASH):
        bars.append((-bar / 2, 0, bar / 2, height))
    if style in (Style.SASH, Style.SASHED_SHOP):
        y = height / 2 * (1 + GLAZING["TRANSOM" if style is Style.SASH else "SHOP_TRANSOM"])
        bars.append((-x, y - GLAZING["TRANSOM_BAR"] / 2, x, y + GLAZING["TRANSOM_BAR"] / 2))
    left, bottom, right, top = np.array(bars).T
    return quads((left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z))

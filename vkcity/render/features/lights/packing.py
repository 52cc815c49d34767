"""Grids, rooms and lamps as the records that shaders read."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Records
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.layouts import CELL, LIGHT, ROOM
from vkcity.world.buildings.rooms import RoomKind

if TYPE_CHECKING:
    from vkcity.world.interiors.floors import FloorPlan
    from vkcity.world.lighting.daylight import Corners
    from vkcity.world.lighting.switches import Switches

Cuts = tuple[NDArray[np.int64], NDArray[np.int64]]
LONGEST_CELL = 255  # Steps.
CAR_LIGHT = 0xFFF0D8  # A lift's light, and what bounces off its floor, whichever storey it passes.


def as_bytes(shares: ArrayLike) -> NDArray[np.uint8]:
    return np.rint(np.clip(shares, 0, 1) * 255).astype(np.uint8)


def pack_steps(cuts: Cuts) -> NDArray[np.uint32]:
    """The column of each step along x, and then the row of each along z."""
    return np.concatenate([np.arange(len(ends) - 1, dtype=np.uint32).repeat(np.diff(ends)) for ends in cuts])


def pack_cells(cuts: Cuts, rooms: NDArray[np.int64], corners: "Corners | None" = None) -> Records:
    cells: Records = np.zeros(rooms.shape, CELL)
    for axis, ends in enumerate((cuts[0][None, :], cuts[1][:, None])):
        cells["corner"][..., axis] = np.delete(ends, -1, axis=1 - axis)
        cells["size"][..., axis] = np.minimum(np.diff(ends, axis=1 - axis), LONGEST_CELL)
    cells["room"] = np.maximum(rooms, 0)
    cells = cells.ravel()
    if corners:
        for name in ("direct", "bounced"):
            cells[name] = as_bytes(np.sqrt(getattr(corners, name) / layouts.BRIGHTEST_DAYLIGHT))
        for name in ("towards_x", "towards_z"):
            cells[name] = as_bytes(getattr(corners, name) / 2 + 0.5)
        for name in ("free_x", "free_z"):
            cells[name] = as_bytes(getattr(corners, name) / layouts.WIDEST_GAP)
    return cells


def pack_rooms(
    state: "Switches", colours: ArrayLike, floor_materials: ArrayLike, layout: "FloorPlan"
) -> Records:
    rooms = np.zeros(len(state.on), ROOM)
    rooms["lamps"], rooms["floor_material"] = np.multiply(colours, state.on), floor_materials
    rooms["glow"][:, :3] = as_bytes(state.glow * state.on[:, None] / layouts.BRIGHTEST_GLOW)
    rooms["glow"][:, 3] = as_bytes(state.by_day)
    rooms["shaft"][np.arange(len(rooms)) == layout.stair_room] = layouts.STAIRWELL
    lifts = layout.records["kind"] == RoomKind.ELEVATOR
    rooms["shaft"][lifts] = layouts.LIFT_SHAFT
    rooms["lamps"][lifts] = rooms["floor_material"][lifts] = CAR_LIGHT
    return rooms


def pack_lights(lamps: Records, beyond: ArrayLike) -> Records:
    lights = np.zeros(len(lamps), LIGHT)
    for name in ("position", "reach", "colour"):
        lights[name] = lamps[name]
    power, fill, drop = layouts.STRENGTH_RANGE
    shares = np.sqrt(lamps["power"] / power), lamps["fill"] / fill, lamps["drop"] / drop / 2 + 0.5
    lights["strength"][:, :3] = as_bytes(np.transpose(shares))
    lights["rooms"][:, 0], lights["rooms"][:, 1] = lamps["room"], beyond
    return lights

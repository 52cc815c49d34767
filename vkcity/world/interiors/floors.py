"""One floor's plan: its rooms, walls and doors, and what the furnisher needs to know of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.world.buildings.rooms import CLEARANCE, ROOM, RoomKind, Side
from vkcity.world.interiors.core import FRAME_DEPTH, HALF_WALL, Well
from vkcity.world.interiors.doors import Door
from vkcity.world.interiors.rects import TINY, Rect
from vkcity.world.interiors.regions import Region
from vkcity.world.interiors.shell import Entrance, Shell
from vkcity.world.interiors.tiling import FloorRim, Wall

ENTRANCE_DEPTH = 1.4
NEAR_WALL = 0.25  # A wall this near a side of a room's rectangle still stands along it.
FLUSH = 0.02  # Furniture can lean on a wall that is this near.


class Room(NamedTuple):
    kind: RoomKind
    dwelling: int  # Rooms of one flat share a number above zero.
    region: Region
    panes: list[tuple[int, int]]  # Edge in `Buildings.outlines`, and bay. The entrance's bay is one.

    @property
    def polygon(self) -> shapely.Polygon:
        """To the centre lines of its walls, in the building's frame."""
        return self.region.polygon


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Shared by all the floors that are alike. Rooms are numbered by their place in `rooms`."""

    floors: tuple[int, ...]  # The numbers of the floors that share this plan, ascending.
    shell: Shell
    rooms: list[Room]
    walls: list[Wall]
    rims: list[FloorRim]
    doors: list[Door]  # A tree that grows from the stair, or else from the entrance.
    well: Well | None
    stair_room: int | None
    entrance: Entrance | None
    entrance_room: int | None
    height: float  # From the floor's finish to the ceiling.

    def doors_of(self, room: int) -> list[int]:
        return [number for number, door in enumerate(self.doors) if room in (door.outer, door.inner)]

    @cached_property
    def polygons(self) -> NDArray[np.object_]:
        return np.array([room.polygon for room in self.rooms])

    @cached_property
    def records(self) -> NDArray[np.void]:
        """A ROOM for each room."""
        lines: list[list] = [[] for _ in self.rooms]
        for axis, at, before, after, low, high in self.walls:
            lines[before].append((3 - axis, at, at, low, high, None))
            lines[after].append((1 - axis, at, at, low, high, None))
        for start, end, edge, room in self.rims:
            axis = int(abs(end[1] - start[1]) > abs(end[0] - start[0]))
            side = 1 - axis + 2 * ((end[axis] > start[axis]) == bool(axis))
            low, high = sorted((start[axis], end[axis]))
            lines[room].append((side, start[1 - axis], end[1 - axis], low, high, edge.bays))
        rooms = enumerate(zip(self.rooms, lines, strict=True))
        rows = [(n, room.kind, *_free_floor(room.region.body, own), self.height) for n, (room, own) in rooms]
        return np.array(rows, ROOM)

    @cached_property
    def clearances(self) -> NDArray[np.void]:
        rects = [(room, door.clearance(room)) for door in self.doors for room in (door.outer, door.inner)]
        if self.well and self.stair_room is not None:
            rects += [(self.stair_room, self.well.rect), (self.stair_room, self.well.landing)]
        if self.entrance and self.entrance_room is not None:
            rects.append((self.entrance_room, doorstep(self.entrance)))
        return np.array(rects, CLEARANCE)


def doorstep(entrance: Entrance) -> Rect:
    """The floor inside the street door."""
    (x, z), (dx, dz) = entrance.centre, entrance.along
    half, depth = entrance.width / 2, max(ENTRANCE_DEPTH, entrance.width / entrance.leaves + FRAME_DEPTH) / 2
    x, z = x - dz * depth, z + dx * depth
    reach_x, reach_z = abs(dx) * half + abs(dz) * depth, abs(dz) * half + abs(dx) * depth
    return x - reach_x, z - reach_z, x + reach_x, z + reach_z


def _free_floor(body: Rect, lines: Sequence[tuple]) -> tuple[list[float], list[Side]]:
    """A room's rectangle between wall faces, and its sides, from the walls and outline around the room."""
    walled, glazed = [0.0] * 4, [False] * 4
    for side, first, last, low, high, bays in lines:
        gaps = abs(first - body[side]), abs(last - body[side])
        shared = min(high, body[3 - side % 2]) - max(low, body[1 - side % 2])
        if shared > TINY:
            glazed[side] |= bool(bays) and min(gaps) < NEAR_WALL
            walled[side] += shared * (max(gaps) < (NEAR_WALL if bays else FLUSH))
    rect, sides = [], []
    for side in range(4):
        inset = FRAME_DEPTH if glazed[side] else HALF_WALL
        rect.append(body[side] + (inset if side < 2 else -inset))
        whole = walled[side] > body[3 - side % 2] - body[1 - side % 2] - FLUSH
        sides.append(Side.OPEN if not whole else Side.WINDOWS if glazed[side] else Side.WALL)
    return rect, sides

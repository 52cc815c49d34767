"""Turns a draft into rooms that tile the floor, and walls that meet the outline only on piers.

The draft's lines cut the floor into faces. Rooms are groups of faces, so every repair is the same one:
two rooms become one, and the wall between them goes.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.world.interior.core import HALF_WALL
from vkcity.world.interior.layout import Role, Space
from vkcity.world.interior.rects import DECIMALS, TINY, Point, Rect
from vkcity.world.interior.shell import Edge, Shell, pier_left

OUTSIDE = -1
OVERSHOOT = 0.01  # Lines are drawn this far through the outline, so that they surely cut it.
WALL_TIP = 0.25  # Beyond this from its end, a wall must stand clear of the outline.
SMALLEST_ROOM = 2.6
THINNEST_ROOM = 0.72  # Twice the area over the perimeter: a little under the width of a long room.


class Wall(NamedTuple):
    """A wall's centre line, from `low` to `high` along an axis, with the same two rooms all the way."""

    axis: int
    at: float
    before: int  # The room on its low side,
    after: int  # and on its high side.
    low: float
    high: float

    def point(self, along: float, across: float = 0.0) -> Point:
        return (self.at + across, along) if self.axis else (along, self.at + across)


class Rim(NamedTuple):
    """A piece of the outline, and the room inside it."""

    start: Point
    end: Point
    edge: Edge
    room: int


class Partition:
    """Rooms go by the number of one of their faces, their leader."""

    def __init__(self, shell: Shell, spaces: Sequence[Space]) -> None:
        self.shell = shell
        rects = np.array([rect for space in spaces for rect in space.rects]).reshape(-1, 4).round(DECIMALS)
        self.faces = _cut(shell, rects)
        self.bounds: list[Rect] = shapely.bounds(self.faces).tolist()
        self.areas: list[float] = shapely.area(self.faces).tolist()
        self.walls, self.rims = self._trace()
        self._leader = list(range(len(self.faces)))
        owners = [number for number, space in enumerate(spaces) for _ in space.rects]
        owned = [OUTSIDE if rect == OUTSIDE else owners[rect] for rect in _topmost(self.bounds, rects)]
        self.spaces = [Space((), Role.FILLER) if owner == OUTSIDE else spaces[owner] for owner in owned]
        for wall in self.walls:
            if owned[wall.before] == owned[wall.after] != OUTSIDE:
                self.join(wall.before, wall.after)
        self._absorb([face for face, owner in enumerate(owned) if owner == OUTSIDE])
        self.settle()
        for wall in self._misplaced():
            self.join(wall.before, wall.after)
        self.settle()
        while (slivers := self._slivers()) and self._absorb(slivers):
            self.settle()

    def room_of(self, face: int) -> int:
        while self._leader[face] != face:
            face = self._leader[face]
        return face

    def join(self, one: int, other: int) -> None:
        """Make two rooms one. Walls and rims are out of date until `settle`."""
        one, other = self.room_of(one), self.room_of(other)
        if one != other:
            if (self.spaces[one].role, self.areas[one]) < (self.spaces[other].role, self.areas[other]):
                one, other = other, one
            self._leader[other] = one
            self.areas[one] += self.areas[other]

    def settle(self) -> None:
        """Drop the walls inside rooms, and make one wall of those that continue one another."""
        room = self._leader = [self.room_of(face) for face in range(len(self.faces))]
        pieces = [(axis, at, room[a], room[b], low, high) for axis, at, a, b, low, high in self.walls]
        walls: list[list] = []
        for piece in sorted(piece for piece in pieces if piece[2] != piece[3]):
            if walls and walls[-1][5] == piece[4] and tuple(walls[-1][:4]) == piece[:4]:
                walls[-1][5] = piece[5]
            else:
                walls.append(list(piece))
        self.walls = [Wall(*wall) for wall in walls]
        self.rims = [Rim(start, end, edge, room[face]) for start, end, edge, face in self.rims]

    def rooms(self) -> dict[int, list[int]]:
        """The faces of each room."""
        rooms = defaultdict(list)
        for face, room in enumerate(self._leader):
            rooms[room].append(face)
        return rooms

    def _trace(self) -> tuple[list[Wall], list[Rim]]:
        rings, face_of_ring = shapely.get_rings(shapely.orient_polygons(self.faces), return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        starts = np.flatnonzero(ring[:-1] == ring[1:])
        sides = np.hstack([points[starts], points[starts + 1]]).tolist()
        face_at = dict(zip(map(tuple, sides), face_of_ring[ring[starts]].tolist(), strict=True))
        walls, rims = [], []
        for (x0, z0, x1, z1), face in face_at.items():
            other = face_at.get((x1, z1, x0, z0))
            if other is None:
                rims.append(Rim((x0, z0), (x1, z1), self.shell.edge_under((x0, z0), (x1, z1)), face))
            elif x1 - x0 > abs(z1 - z0):
                walls.append(Wall(0, round(z0, DECIMALS), other, face, x0, x1))
            elif z1 - z0 > abs(x1 - x0):
                walls.append(Wall(1, round(x0, DECIMALS), face, other, z0, z1))
        return walls, rims

    def _absorb(self, rooms: Sequence[int]) -> bool:
        """Give each room to the neighbour that shares most wall with it, a room rather than a corridor."""
        shared: dict[int, dict[int, float]] = {room: defaultdict(float) for room in rooms}
        for _, _, before, after, low, high in self.walls if rooms else ():
            for room, other in ((before, after), (after, before)):
                if room in shared:
                    shared[room][other] += (high - low) * WELCOME[self.spaces[other].role]
        for room, neighbours in shared.items():
            if neighbours:
                self.join(room, max(neighbours, key=neighbours.__getitem__))
        return any(shared.values())

    def _slivers(self) -> list[int]:
        perimeter: dict[int, float] = defaultdict(float)
        for _, _, before, after, low, high in self.walls:
            perimeter[before] += high - low
            perimeter[after] += high - low
        for start, end, _, room in self.rims:
            perimeter[room] += math.dist(start, end)
        return [
            room
            for room, length in perimeter.items()
            if self.spaces[room].role is Role.FILLER
            or self.areas[room] < max(SMALLEST_ROOM, THINNEST_ROOM * length / 2)
        ]

    def _misplaced(self) -> Iterator[Wall]:
        """Walls that end in a pane, or that graze the outline."""
        on_pier = {}
        for start, _, edge, _ in self.rims:
            on_pier[key(start)] = min(pier_left(edge, start, self.shell.glazing)) > -TINY
        trunks = []
        for wall in self.walls:
            first, last = on_pier.get(key(wall.point(wall.low))), on_pier.get(key(wall.point(wall.high)))
            if first is False or last is False:
                yield wall
            low = wall.low if first is None else min(wall.low + WALL_TIP, wall.high)
            high = wall.high if last is None else max(wall.high - WALL_TIP, low)
            trunks.append((wall.point(low), wall.point(high)))
        if trunks:
            grazing = shapely.dwithin(self.shell.boundary, shapely.linestrings(trunks), HALF_WALL + 0.015)
            yield from (self.walls[wall] for wall in np.flatnonzero(grazing))


WELCOME = {**dict.fromkeys(Role, 1.0), Role.FILLER: 1e-2, Role.CORRIDOR: 0.6, Role.LIFT: 1e-9}


def key(point: Point) -> tuple[int, int]:
    """The same for points that differ by rounding alone."""
    return int(point[0] * 1e4 + 1e9 + 0.123), int(point[1] * 1e4 + 1e9 + 0.123)


def _cut(shell: Shell, rects: np.ndarray) -> np.ndarray:
    """The faces that the rectangles' sides, carried on from the wings to the outline, cut the floor into."""
    lines = [*_merged_sides(rects), *_rays(shell, rects)]
    if not lines:
        return np.array([shell.polygon])
    drawing = shapely.multilinestrings([*shapely.linestrings(lines), *shapely.get_parts(shell.boundary)])
    faces = shapely.get_parts(shapely.polygonize([shapely.node(drawing)]))
    if not shell.is_box:
        faces = faces[shapely.contains(shell.polygon, shapely.point_on_surface(faces))]
    return faces


def _merged_sides(rects: np.ndarray) -> list[tuple[Point, Point]]:
    sides = []
    for x0, z0, x1, z1 in rects.tolist():
        sides += [(0, z0, x0, x1), (0, z1, x0, x1), (1, x0, z0, z1), (1, x1, z0, z1)]
    runs: list[list] = []
    for axis, at, low, high in sorted(sides):
        if runs and (last := runs[-1])[1] == at and last[0] == axis and low <= last[3]:
            last[3] = max(last[3], high)
        else:
            runs.append([axis, at, low, high])
    return [((at, a), (at, b)) if axis else ((a, at), (b, at)) for axis, at, a, b in runs if a < b]


def _rays(shell: Shell, rects: np.ndarray) -> Iterator[tuple[Point, Point]]:
    if shell.is_box:
        return
    listed = rects.tolist()
    for wing in shell.wings:
        for side, start in enumerate(wing):
            axis, way = 1 - side % 2, 1 if side > 1 else -1
            places = {rect[end] for rect in listed if rect[side] == start for end in (axis, axis + 2)}
            for along in sorted(place for place in places if wing[axis] < place < wing[axis + 2]):
                x, z = (start + way * TINY, along) if axis else (along, start + way * TINY)
                end, edge = shell.shoot(axis, along, start, way)
                if (
                    edge
                    and end != start
                    and shapely.contains_xy(shell.polygon, x, z)
                    and not any(w[0] < x < w[2] and w[1] < z < w[3] for w in shell.wings)
                ):
                    end += way * OVERSHOOT
                    yield ((start, along), (end, along)) if axis else ((along, start), (along, end))


def _topmost(bounds: Sequence[Rect], rects: np.ndarray) -> list[int]:
    """For each face, the last rectangle that holds it."""
    if not len(rects):
        return [OUTSIDE] * len(bounds)
    signs = np.array([1, 1, -1, -1])
    held = (np.array(bounds)[:, None] * signs >= rects * signs - TINY).all(axis=2)
    return np.where(held.any(axis=1), len(rects) - 1 - held[:, ::-1].argmax(axis=1), OUTSIDE).tolist()

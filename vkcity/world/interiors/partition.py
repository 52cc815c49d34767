"""Turns a draft into rooms that tile the floor, and walls that meet the outline only on piers.

The draft's lines cut the floor into faces. Rooms are groups of faces, so every repair is the same one:
two rooms become one, and the wall between them goes.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from vkcity.world.interiors.layout import Role, Space
from vkcity.world.interiors.rects import TINY, key
from vkcity.world.interiors.regions import Region
from vkcity.world.interiors.shell import Shell, pier_left
from vkcity.world.interiors.tiling import GRAZE, NONE, FloorRim, FloorTiling, Wall, tile

WALL_TIP = 0.25  # Beyond this from its end, a wall must stand clear of the outline.
SMALLEST_ROOM = 2.6
THINNEST_ROOM = 0.72  # Twice the area over the perimeter: a little under the width of a long room.
BARE = Space((), Role.FILLER)
# A sliver merges with the neighbour that shares the most wall with it, weighted by these.
MERGE_WEIGHTS = {**dict.fromkeys(Role, 1.0), Role.FILLER: 1e-2, Role.CORRIDOR: 0.6, Role.LIFT: 1e-9}


def tile_spaces(shell: Shell, spaces: Sequence[Space]) -> FloorTiling:
    owners = [number for number, space in enumerate(spaces) for _ in space.rects]
    return tile(shell, [rect for space in spaces for rect in space.rects], owners)


class Partition:
    """`faces`, `spaces` and `areas` have an entry for each room."""

    def __init__(self, shell: Shell, spaces: Sequence[Space], tiling: FloorTiling) -> None:
        self.shell, self._tiling = shell, tiling
        owners, _, areas, _, walls, self.rims, _ = self._tiling
        self.walls: list[Wall] = walls  # type: ignore[assignment]  # `settle` turns the tuples into Walls.
        self.spaces = [BARE if owner == NONE else spaces[owner] for owner in owners]
        self.areas, self.faces = list(areas), [[face] for face in range(len(owners))]
        self._leader = list(range(len(owners)))
        self._regions: dict[tuple[int, int], Region] = {}
        for _, _, before, after, _, _ in walls:
            if owners[before] == owners[after] != NONE:
                self.join(before, after)
        self._absorb([face for face, owner in enumerate(owners) if owner == NONE])
        self.settle()
        if misplaced := list(self._misplaced()):
            for wall in misplaced:
                self.join(wall.before, wall.after)
            self.settle()
        while self._absorb(self._slivers()):
            self.settle()

    def regions(self) -> list[Region]:
        for faces, size in zip(self.faces, self.areas, strict=True):
            if (faces[0], len(faces)) not in self._regions:
                self._regions[faces[0], len(faces)] = Region(self._tiling, tuple(faces), size)
        return [self._regions[faces[0], len(faces)] for faces in self.faces]

    def join(self, one: int, other: int) -> None:
        """Make two rooms one. Rooms keep their numbers, and walls stand, until `settle`."""
        one, other = self._leader_of(one), self._leader_of(other)
        if one != other:
            if (self.spaces[one].role, self.areas[one]) < (self.spaces[other].role, self.areas[other]):
                one, other = other, one
            self._leader[other] = one
            self.areas[one] += self.areas[other]
            self.faces[one] += self.faces[other]

    def settle(self) -> None:
        """Number the rooms afresh, drop the walls inside them, and join walls that continue one another."""
        kept = [room for room, leader in enumerate(self._leader) if room == leader]
        number = dict(zip(kept, range(len(kept)), strict=True))
        new = [number[self._leader_of(room)] for room in range(len(self._leader))]
        self.faces, self.spaces = [self.faces[room] for room in kept], [self.spaces[room] for room in kept]
        self.areas, self._leader = [self.areas[room] for room in kept], list(range(len(kept)))
        pieces = [(n, at, new[a], new[b], lo, hi) for n, at, a, b, lo, hi in self.walls if new[a] != new[b]]
        walls: list[tuple] = []
        last: tuple = (None,) * len(Wall._fields)
        for piece in sorted(pieces):
            if last[5] == piece[4] and last[:4] == piece[:4]:
                walls[-1] = last = (*last[:5], piece[5])
            else:
                walls.append(last := piece)
        self.walls = list(map(Wall._make, walls))
        self.rims = [FloorRim(start, end, edge, new[room]) for start, end, edge, room in self.rims]

    def _leader_of(self, room: int) -> int:
        while self._leader[room] != room:
            room = self._leader[room]
        return room

    def _absorb(self, rooms: Sequence[int]) -> bool:
        """Give each room to the neighbour that shares most wall with it, a room rather than a corridor."""
        shared: dict[int, dict[int, float]] = {room: defaultdict(float) for room in rooms}
        for _, _, before, after, low, high in self.walls if rooms else ():
            if before in shared:
                shared[before][after] += (high - low) * MERGE_WEIGHTS[self.spaces[after].role]
            if after in shared:
                shared[after][before] += (high - low) * MERGE_WEIGHTS[self.spaces[before].role]
        for room, neighbours in shared.items():
            if neighbours:
                self.join(room, max(neighbours, key=neighbours.__getitem__))
        return any(shared.values())

    def _slivers(self) -> list[int]:
        perimeters = [0.0] * len(self.areas)
        for _, _, before, after, low, high in self.walls:
            perimeters[before] += high - low
            perimeters[after] += high - low
        for start, end, _, room in self.rims:
            perimeters[room] += math.dist(start, end)
        return [
            n
            for n, (size, length) in enumerate(zip(self.areas, perimeters, strict=True))
            if size < SMALLEST_ROOM or 2 * size < THINNEST_ROOM * length or self.spaces[n].role is BARE.role
        ]

    def _misplaced(self) -> Iterator[Wall]:
        """Walls that end in a pane, or that graze the outline."""
        glazing = self.shell.glazing
        in_pane = {key(at) for at, _, edge, _ in self.rims if min(pier_left(edge, at, glazing)) < -TINY}
        if not self.walls or not (in_pane or self._tiling.may_graze):
            return
        on_outline, trunks = {key(rim.start) for rim in self.rims}, []
        for wall in self.walls:
            first, last = key(wall.point(wall.low)), key(wall.point(wall.high))
            if first in in_pane or last in in_pane:
                yield wall
            low = min(wall.low + WALL_TIP, wall.high) if first in on_outline else wall.low
            high = max(wall.high - WALL_TIP, low) if last in on_outline else wall.high
            trunks.append((wall.point(low), wall.point(high + TINY)))  # Shapely ignores lines of no length.
        if self._tiling.may_graze:
            grazing = shapely.dwithin(self.shell.boundary, shapely.linestrings(np.array(trunks)), GRAZE)
            yield from (self.walls[wall] for wall in np.flatnonzero(grazing))

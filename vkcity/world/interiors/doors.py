"""Doors: the cheapest tree that reaches every room from the stair or the street."""

import heapq
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vkcity.world.buildings.rooms import RoomKind as Kind
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.rects import Point, Rect, key, overlap, span
from vkcity.world.interiors.tiling import Wall

DOOR_WIDTH, NARROW_DOOR, LIFT_DOOR, ARCH_WIDTH = 0.9, 0.72, 1.1, 2.0
JAMB = 0.17  # From a door to the centre of the wall at the corner.
APPROACH = 0.85  # The free floor on each side of a door.

PASSAGES = (Kind.CORRIDOR, Kind.LOBBY, Kind.STAIRS)
# The cost of a route through a room of each kind.
THROUGH_COSTS = {
    **dict.fromkeys(Kind, 8),
    **dict.fromkeys(PASSAGES, 0),
    **dict.fromkeys((Kind.LIVING_ROOM, Kind.OPEN_OFFICE, Kind.SHOP), 2),
    **dict.fromkeys((Kind.DINING_ROOM, Kind.KITCHEN), 4),
    Kind.STAIRS: 0.5,
    Kind.BATHROOM: 30,
    Kind.ELEVATOR: math.inf,
}
FLAT_COST = 12  # Added for a door into a flat, so that each gets just one. From another flat it counts twice.


class Door(NamedTuple):
    """An opening in a wall. `outer` is the room nearer the stair; the leaf swings into `inner`."""

    wall: Wall
    low: float
    high: float
    outer: int
    inner: int
    has_leaf: bool

    @property
    def centre(self) -> Point:
        return self.wall.point((self.low + self.high) / 2)

    def way_into(self, room: int) -> int:
        """The sign, 1 or -1, of the direction across its wall that leads into a room."""
        return 1 if room == self.wall.after else -1

    def clearance(self, room: int) -> Rect:
        """The floor to keep free in one of its two rooms: the approach, and the swing of its leaf."""
        depth = max(APPROACH, self.high - self.low) if self.has_leaf and room == self.inner else APPROACH
        at = self.wall.at
        return span(self.wall.axis, self.low, self.high, at, at + (depth + HALF_WALL) * self.way_into(room))


def connect(
    walls: Sequence[Wall],
    start: int,
    kinds: Sequence[Kind],
    dwellings: Sequence[int],
    jambs: Mapping[tuple[int, int], float],
    is_free: Callable[[int, Rect], bool],
) -> list[Door]:
    """A door into each room that can have one, every door after the one into its outer room.

    `jambs` gives, by `key`, the ends of walls from which a door must keep further than usual.
    """
    around: list[list[Wall]] = [[] for _ in kinds]
    for wall in walls:
        if wall.high - wall.low >= NARROW_DOOR + 2 * JAMB:
            around[wall.before].append(wall)
            around[wall.after].append(wall)
    through = [THROUGH_COSTS[kind] for kind in kinds]
    swings: dict[int, Rect | None] = {start: None}  # Of the door into each room reached so far.
    doors: list[Door] = []
    # Prim's algorithm. A room's walls are queued only when nothing cheaper is left, so most never are.
    offers: list[tuple[float, float, int, int, Wall | None]] = [(0, 0, start, start, None)]
    while offers and len(swings) < len(kinds):
        _, _, outer, inner, offered = heapq.heappop(offers)
        if offered is None:
            for wall in around[outer]:
                if (inner := wall.before + wall.after - outer) not in swings:
                    entries = (dwellings[outer] != dwellings[inner]) * (2 if dwellings[outer] else 1)
                    cost = through[outer] + min(through[inner], FLAT_COST * 3) / 4 + FLAT_COST * entries
                    heapq.heappush(offers, (cost, wall.low - wall.high, outer, inner, wall))
        elif inner not in swings:
            shared, taken = dwellings[inner] in (0, dwellings[outer]), swings[outer]
            for door in _places(offered, outer, inner, kinds, shared, jambs):
                approach, swing = door.clearance(outer), door.clearance(inner)
                is_clear = is_free(outer, approach) and is_free(inner, swing)
                if is_clear and not (taken and overlap(approach, taken)):
                    doors.append(door)
                    swings[inner] = swing if through[inner] > 1 else None
                    if through[inner] < math.inf:
                        heapq.heappush(offers, (through[inner], 0, inner, inner, None))
                    break
    return doors


def _places(
    wall: Wall,
    outer: int,
    inner: int,
    kinds: Sequence[Kind],
    shared: bool,
    jambs: Mapping[tuple[int, int], float],
) -> Iterator[Door]:
    """Doors that fit a wall, best first. Corners are preferred, which leaves the wall for furniture."""
    first = wall.low + jambs.get(key(wall.point(wall.low)), JAMB)
    last = wall.high - jambs.get(key(wall.point(wall.high)), JAMB)
    archway = shared and kinds[outer] in PASSAGES and kinds[inner] in PASSAGES
    if kinds[inner] is Kind.ELEVATOR:
        widths, shares = [LIFT_DOOR], [0.5]
    elif archway and Kind.LOBBY in (kinds[outer], kinds[inner]):
        widths, shares = [ARCH_WIDTH, DOOR_WIDTH, NARROW_DOOR], [0.5, 0, 1]
    else:
        archway = archway and kinds[outer] is kinds[inner]
        widths, shares = [DOOR_WIDTH, NARROW_DOOR], [inner % 2, 1 - inner % 2, 0.5, 0.25, 0.75]
    for width in widths:
        for share in shares if last - first >= width else ():
            low = first + (last - first - width) * share
            yield Door(wall, low, low + width, outer, inner, not archway)

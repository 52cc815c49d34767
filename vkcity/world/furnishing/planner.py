"""Finds places for sets in one room, whose corner is the origin.

A room holds a dozen obstacles, where plain Python is several times faster than NumPy.
"""

import math
import struct
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vkcity.util.hashing import uniform
from vkcity.world.buildings.rooms import LARGEST_FURNISHED, Side, sparseness
from vkcity.world.furnishing.sets.items import TALL, Set

Rect = tuple[float, float, float, float]

WALL_GAP = 0.014  # Clears a skirting board.
HANGING_GAP = 0.002
WAY = 0.7  # The width of the path from door to door.
WINDOW_MARGIN = 0.5  # Tall furniture keeps this far from a wall with windows.
HEADROOM = 0.11  # Left under the ceiling for lights.
UNDERFOOT = 0.001  # The height of floor that is kept free: pictures can hang above it.
DAYLIGHT = -1.0  # As a place along a side: towards the windows.
WINDOWS = Side.WINDOWS.value
ROLLS = 251
DICE: list[float] = uniform(np.arange(ROLLS), "furnishing").tolist()

PLACEMENT = np.dtype([("position", "f4", 3), ("quarters", "u4"), ("length", "u4")])
_pack_placement = struct.Struct("3f2I").pack


class FreeSpot(NamedTuple):
    side: int
    along: float  # The x or the z of a set's middle.


class Furnisher:
    """Places sets in one room. Its sides are numbered as in `ROOM`: x0, z0, x1, z1."""

    def __init__(self, size: tuple[float, float], height: float, sides: bytes, doors: list[Rect], seed: int):
        self.size, self.height, self.sides, self.doors = size, height, sides, doors
        self.area = size[0] * size[1]
        self.items: list[bytes] = []
        self.placements: list[bytes] = []
        self._rolled = seed
        first = int(self.roll() * 4)
        self.order: tuple[int, ...] = (0, 1, 2, 3, 0, 1, 2)[first : first + 4]
        # Each is its distances from the four sides, its top, and whether it is furniture or just reserved.
        self._obstacles: list[Sequence[float]] = []
        for door in doors:
            self._block(door, math.inf, solid=False)
        self._join_doors()

    def roll(self) -> float:
        """The room's next pseudo-random number in [0, 1)."""
        self._rolled += 1
        return DICE[self._rolled % ROLLS]

    def length(self, side: int) -> float:
        return self.size[1 - side % 2]

    def put(self, chosen: Set, x: float, z: float, quarters: int, y: float = 0.0) -> None:
        """Place a set by the middle of its back, without checking that it fits."""
        self.items.append(chosen.items)
        self.placements.append(_pack_placement(x, y, z, quarters, chosen.length))

    def put_centred(self, chosen: Set, x: float, z: float, quarters: int = 0, y: float = 0.0) -> None:
        """As `put`, but by the set's middle. `quarters` is 0 or 1."""
        half = chosen.depth / 2
        self.put(chosen, x + half * quarters, z - half * (1 - quarters), quarters, y)

    def gaps(self, side: int, chosen: Set, y: float = 0.0) -> list[tuple[float, float]]:
        """The stretches of a side that are free for this set, at this height."""
        _, _, width, depth, top, access, _ = chosen
        axis, depth = 1 - side % 2, depth + WALL_GAP
        length, across, access = self.size[axis], self.size[1 - axis], depth + access
        start, end = WALL_GAP, length - WALL_GAP
        if top > TALL:
            start += WINDOW_MARGIN * (self.sides[axis] == WINDOWS)
            end -= WINDOW_MARGIN * (self.sides[axis + 2] == WINDOWS)
            if self.sides[side ^ 2] == WINDOWS and depth > across - WINDOW_MARGIN:
                return []
        if access > across or width > end - start or y + top > self.height - HEADROOM:
            return []
        taken = [(end, end)]
        for other in self._obstacles:
            if other[side] < access and other[4] > y and (other[5] or other[side] < depth):
                taken.append((other[axis], length - other[axis + 2]))
        taken.sort()
        found = []
        for low, high in taken:
            if low - start >= width and low <= end:
                found.append((start, low))
            if high > start:
                start = high
        return found

    def stand(self, chosen: Set, side: int, along: float, y: float = 0.0) -> None:
        """Put a set with its back to a side, and reserve the floor under it and in front of it."""
        axis, half, gap = 1 - side % 2, chosen.width / 2, HANGING_GAP if y else WALL_GAP
        across = self.size[1 - axis]
        back = gap if side < 2 else across - gap
        self.put(chosen, back if axis else along, along if axis else back, (side - 1) % 4, y)
        taken = [0.0, 0.0, 0.0, 0.0, y + chosen.top, True]
        taken[axis], taken[axis + 2] = along - half, self.size[axis] - along - half
        taken[side ^ 2] = across - chosen.depth - gap
        self._obstacles.append(taken)
        if chosen.access:
            self._obstacles.append(before := [*taken[:4], UNDERFOOT, False])
            before[side ^ 2] -= chosen.access

    def against(
        self, *choices: Set, at: float | None = None, sides: Sequence[int] = (), y: float = 0.0
    ) -> FreeSpot | None:
        """Place the first choice that fits along a side, as near as it can be to the fraction `at` of it."""
        fraction = self.roll() if at is None else at
        for chosen in choices:
            for side in _backing(self.sides, chosen.backs, tuple(sides or self.order)):
                if gaps := self.gaps(side, chosen, y):
                    wish = self._daylight(side) if at == DAYLIGHT else fraction
                    along = _nearest(gaps, wish * self.size[1 - side % 2], chosen.width / 2)
                    self.stand(chosen, side, along, y)
                    return FreeSpot(side, along)
        return None

    def _daylight(self, side: int) -> float:
        """The fraction along a side that is near the end with windows, or else its middle."""
        axis = 1 - side % 2
        return 0.5 + ((self.sides[axis + 2] == WINDOWS) - (self.sides[axis] == WINDOWS)) * 0.4

    def backing(self, chosen: Set) -> tuple[int, ...]:
        """The sides that a set can have at its back, best first."""
        return _backing(self.sides, chosen.backs, self.order)

    def longest_first(self) -> list[int]:
        return sorted(self.order, key=self.length, reverse=True)

    def next_side(self) -> None:
        """Start looking from another side, so that furniture spreads round the room."""
        self.order = self.order[1:] + self.order[:1]

    def in_corner(self, *choices: Set) -> FreeSpot | None:
        self.next_side()
        return self.against(*choices, at=self.roll() < 0.5)

    def facing(self, spot: FreeSpot, *choices: Set) -> FreeSpot | None:
        return self.against(*choices, at=spot.along / self.length(spot.side), sides=[spot.side ^ 2])

    def above(self, spot: FreeSpot, *choices: Set, y: float) -> FreeSpot | None:
        return self.against(*choices, at=spot.along / self.length(spot.side), sides=[spot.side], y=y)

    def line(self, side: int, chosen: Set, limit: int) -> None:
        """Fill a side's free stretches with up to `limit` copies of a set."""
        for low, high in self.gaps(side, chosen):
            count = min(int((high - low) / chosen.width), limit)
            limit -= count
            for place in range(count):
                self.stand(chosen, side, (low + high + (2 * place + 1 - count) * chosen.width) / 2)

    def is_free(self, rect: Rect, margin: float = 0.0, above: float = 0.0) -> bool:
        """Whether nothing in a rectangle is higher than `above`, and no furniture is within the margin."""
        x0, z0, x1, z1 = rect
        right, front = self.size[0] - x0, self.size[1] - z0
        for left_of, back_of, right_of, front_of, top, solid in self._obstacles:
            pad = margin if solid else 0.0
            across = left_of - pad < x1 and right_of - pad < right
            if across and top > above and back_of - pad < z1 and front_of - pad < front:
                return False
        return True

    def island(self, *choices: Set, margin: float) -> tuple[float, float] | None:
        """Place the first choice that fits away from the walls, as near the middle as it can be."""
        width, depth = self.size
        lengthwise = int(depth > width)
        for chosen in choices:
            for quarters in (lengthwise, 1 - lengthwise):
                half_x, half_z = _halves(chosen, quarters)
                play_x, play_z = width / 2 - half_x - margin, depth / 2 - half_z - margin
                if play_x < 0 or play_z < 0 or chosen.top > self.height - HEADROOM:
                    continue
                for step_x, step_z in SHIFTS:
                    x, z = width / 2 + step_x * play_x, depth / 2 + step_z * play_z
                    if self.is_free(rect := (x - half_x, z - half_z, x + half_x, z + half_z), margin):
                        self.put_centred(chosen, x, z, quarters)
                        self._block(rect, chosen.top, solid=True)
                        return x, z
        return None

    def lay_rug(self, chosen: Set) -> None:
        """Put a rug in the middle if no furniture is there. It may lie on reserved floor."""
        (width, depth), quarters = self.size, int(self.size[1] > self.size[0])
        half_x, half_z = _halves(chosen, quarters)
        x, z = width / 2, depth / 2
        rect = x - half_x, z - half_z, x + half_x, z + half_z
        if half_x < x and half_z < z and self.is_free(rect, above=UNDERFOOT):
            self.put_centred(chosen, x, z, quarters)

    def grid(self, *choices: Set, aisle: float, margin: float) -> int:
        """Fill the floor with rows of a set, or a later choice where it does not fit. Returns the count."""
        width, depth = self.size
        quarters, stretch = int(depth > width), sparseness(self.area, LARGEST_FURNISHED)
        for first, largest in enumerate(choices):
            half_x, half_z = _halves(largest, quarters)
            if largest.top > self.height - HEADROOM:
                continue
            found = []
            for x in _centres(width, 2 * half_x, aisle, margin, stretch):
                for z in _centres(depth, 2 * half_z, aisle, margin, stretch):
                    for chosen in choices[first:]:
                        reach_x, reach_z = _halves(chosen, quarters)
                        if self.is_free(rect := (x - reach_x, z - reach_z, x + reach_x, z + reach_z), WAY):
                            self.put_centred(chosen, x, z, quarters)
                            found.append((rect, chosen.top))
                            break
            for rect, top in found:  # Added last, or the search would be quadratic in the room's area.
                self._block(rect, top, solid=True)
            if found:
                return len(found)
        return 0

    def _block(self, rect: Rect, top: float, solid: bool) -> None:
        self._obstacles.append((rect[0], rect[1], self.size[0] - rect[2], self.size[1] - rect[3], top, solid))

    def _join_doors(self) -> None:
        """Keep a path with one bend from each door to the next along the room."""
        if len(self.doors) < 2:
            return
        (width, depth), half = self.size, WAY / 2
        stops = [
            (min(max((x0 + x1) / 2, half), width - half), min(max((z0 + z1) / 2, half), depth - half))
            for x0, z0, x1, z1 in self.doors
        ]
        stops.sort(key=lambda stop: stop[depth > width])
        for start, end in pairwise(stops):
            # The bend goes on whichever corner is farther from the walls, which leaves them for furniture.
            corners = (start[0], end[1]), (end[0], start[1])
            x, z = max(corners, key=lambda corner: min(*corner, width - corner[0], depth - corner[1]))
            for to_x, to_z in (start, end):
                leg = min(x, to_x) - half, min(z, to_z) - half, max(x, to_x) + half, max(z, to_z) + half
                self._block(leg, UNDERFOOT, solid=False)


# Where an island is tried, in fractions of how far it can move from the middle.
SHIFTS = sorted(((x / 2, z / 2) for x in range(-2, 3) for z in (-2, 0, 2)), key=lambda at: math.hypot(*at))


@cache
def _backing(sides: bytes, backs: tuple[Side, ...], order: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(side for back in backs for side in order if sides[side] == back)


def _nearest(gaps: list[tuple[float, float]], wish: float, half: float) -> float:
    """The position nearest to `wish` at which a set of this half width fits in one of the gaps."""
    best = math.inf
    for low, high in gaps:
        place = low + half if wish < low + half else high - half if wish > high - half else wish
        if abs(place - wish) < abs(best - wish):
            best = place
    return best


def _halves(chosen: Set, quarters: int) -> tuple[float, float]:
    return (chosen.depth / 2, chosen.width / 2) if quarters else (chosen.width / 2, chosen.depth / 2)


def _centres(length: float, size: float, aisle: float, margin: float, stretch: float) -> Iterable[float]:
    """The middles of as many sets as fit in a row between two margins."""
    aisle += (size + aisle) * (stretch - 1)
    count = int((length - 2 * margin + aisle) / (size + aisle))
    return [length / 2 + (place - (count - 1) / 2) * (size + aisle) for place in range(count)]

"""The rooms that floor plans pass to furnishing, in the building's frame, where walls follow the axes."""

import math
from enum import IntEnum

import numpy as np

LARGEST_FLOOR = 25_000.0  # Square metres. A larger one is mostly one hall.
LARGEST_FURNISHED = 5_000.0  # A larger room has no more furniture than one of this size.


def sparseness(area: float, largest: float = LARGEST_FLOOR) -> float:
    """The factor on spacing that keeps `area` from holding more objects than an area of `largest` does."""
    return math.sqrt(max(area / largest, 1))


class RoomKind(IntEnum):
    CORRIDOR = 0
    STAIRS = 1
    ELEVATOR = 2
    LOBBY = 3
    OFFICE = 4
    OPEN_OFFICE = 5
    MEETING_ROOM = 6
    SHOP = 7
    STORE_ROOM = 8
    LIVING_ROOM = 9
    KITCHEN = 10
    BEDROOM = 11
    BATHROOM = 12
    DINING_ROOM = 13


class Side(IntEnum):
    """What stands along one side of a room's rectangle."""

    OPEN = 0  # More of the room, or a wall at an angle: nothing can lean or hang here.
    WALL = 1
    WINDOWS = 2  # Low furniture may stand here, but nothing hangs.


ROOM = np.dtype([
    ("index", "u2"),  # In its floor plan. The room's seed derives from this and the floor's seed.
    ("kind", "u1"),
    ("rect", "f4", 4),  # x0, z0, x1, z1: the largest rectangle of free floor, measured between wall faces.
    ("sides", "u1", 4),  # The Side at x0, z0, x1 and z1.
    ("height", "f4"),  # From the floor to the ceiling.
])  # fmt: skip

# A rectangle kept clear up to the ceiling: a door's swing, the way to a door, or a landing.
CLEARANCE = np.dtype([("room", "u2"), ("rect", "f4", 4)])

"""Rooms as plans hand them to the furnisher: in the building's own frame, where walls follow the axes."""

import math
from enum import IntEnum

import numpy as np

# Square metres. A larger floor is mostly one hall, and a larger room holds no more than one of this size.
LARGEST_FLOOR = 25_000.0


def sparseness(area: float) -> float:
    """How many times as far apart furniture and lamps stand on a floor of so many square metres."""
    return math.sqrt(max(area / LARGEST_FLOOR, 1))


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
    WINDOWS = 2  # Low things may stand here, but nothing hangs.


ROOM = np.dtype([
    ("index", "u2"),  # In its floor plan. With the floor's seed it gives the room's.
    ("kind", "u1"),
    ("rect", "f4", 4),  # x0, z0, x1, z1: the largest rectangle of free floor, measured between wall faces.
    ("sides", "u1", 4),  # The Side at x0, z0, x1 and z1.
    ("height", "f4"),  # From the floor to the ceiling.
])  # fmt: skip

# Floor that stays free from the floor to the ceiling: the swing of a door and the way to it, a landing.
CLEARANCE = np.dtype([("room", "u2"), ("rect", "f4", 4)])

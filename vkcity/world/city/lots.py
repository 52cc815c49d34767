"""Lots, which buildings are generated from. Each is a rectangle that gets exactly one building."""

from enum import IntEnum

import numpy as np


class Zone(IntEnum):
    """What a lot is for. The comments give the range of width x depth, in metres."""

    TOWER = 0  # 28-70 x 28-70, free-standing.
    BLOCK = 1  # 32-90 x 30-80, free-standing: L, U and courtyard blocks.
    STREET = 2  # 10-30 x 11-20: mid-rise that fills its lot, wall to wall along the pavement.
    ROW = 3  # 5.5-8 x 9-13: a row house that fills its lot.
    HOUSE = 4  # 15-24 x 18-32: a house in its garden; the 3 m at the back and 2 m at each side stay free.
    INDUSTRY = 5  # 30-90 x 24-70, free-standing.


LOT = np.dtype([
    ("id", "u4"),  # Becomes the building's.
    ("block", "u4"),  # The id of its city block.
    ("zone", "u1"),
    ("centre", "f8", 2),  # (x, z)
    ("axis", "f8", 2),  # A unit (x, z) along its width. Its street lies towards (-z, x), the lot's own +Z.
    ("width", "f8"),
    ("depth", "f8"),
    ("party_walls", "?", 2),  # Whether a neighbour's wall stands against its -X and its +X side.
    ("centrality", "f4"),  # 1 in the heart of downtown, 0 at the city's edge. Heights follow it.
])  # fmt: skip

"""The kinds of road and their cross-sections. `road.glsl` paints the same lanes."""

from enum import IntEnum

import numpy as np

LANE_WIDTH = 3.2
PARKING_WIDTH = 2.2
CORNER_ROUNDING = 3.0  # A kerb starts to curve this far before its corner.
STOP_LINE = 5.0  # From the end of a carriageway. The crossing lies between the two.
BAY_WIDTH, BAY_DEPTH, AISLE = 2.6, 5.2, 6.0  # In a car park.
SHARED = "LANE_WIDTH PARKING_WIDTH STOP_LINE BAY_WIDTH BAY_DEPTH AISLE"


class Road(IntEnum):
    BYWAY = 0  # In the suburbs and the country.
    STREET = 1
    AVENUE = 2
    BOULEVARD = 3  # The main avenue, from downtown over the river.


LANES = np.array([1, 1, 2, 3])  # Each way.
PARKING = np.array([False, True, True, True])  # On both sides.
PAVEMENT = np.array([2.2, 3.6, 5.5, 7.0])
WIDTH = 2 * (LANES * LANE_WIDTH + PARKING * PARKING_WIDTH)  # From kerb to kerb.

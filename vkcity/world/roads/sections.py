"""The kinds of road and their cross-sections. `road.glsl` paints the same lanes."""

from enum import IntEnum

import numpy as np

from vkcity.arrays import Floats, Records

LANE_WIDTH = 3.2
PARKING_WIDTH = 2.2
SHOULDER = 1.2  # On each side of a motorway.
CORNER_ROUNDING = 3.0  # A kerb starts to curve this far before its corner.
STOP_LINE = 5.0  # From the end of a carriageway. The crossing lies between the two.
BAY_WIDTH, BAY_DEPTH, AISLE = 2.6, 5.2, 6.0  # In a car park.
SHARED = "PARKING_WIDTH STOP_LINE BAY_WIDTH BAY_DEPTH AISLE"


class Road(IntEnum):
    BYWAY = 0  # In the suburbs and the country.
    STREET = 1
    AVENUE = 2
    BOULEVARD = 3  # The main avenue, from downtown over the river.
    MOTORWAY = 4  # And its slip roads. Only maps have these.


LANES = np.array([1, 1, 2, 3, 2])  # Each way.
PARKING = np.array([False, True, True, True, False])  # On both sides.
PAVEMENT = np.array([2.2, 3.6, 5.5, 7.0, 0.0])
SPEED = np.array([9.0, 11.0, 14.0, 15.0, 28.0])  # Metres a second.
WIDTH = 2 * (LANES * LANE_WIDTH + PARKING * PARKING_WIDTH)  # From kerb to kerb.


def margins_of(edges: Records) -> Floats:
    """The metres between each kerb of an EDGE and its lanes: for parking, or a shoulder."""
    return (edges["width"] - edges["lanes"].sum(axis=1) * edges["lane_width"]) / 2

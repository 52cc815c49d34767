"""What is painted on a carriageway, packed where a material has its colour. `road.glsl` paints it."""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Mask, Records, Seeds
from vkcity.model.materials import Pattern, pack_material
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.sections import Road, margins_of

# From the low bits up: the lanes that go forwards, those that come back, and the margin beside them.
LANE_BITS, MARGIN_BITS = 3, 4
MARGIN_STEP = 0.2  # Metres.
SHARED = "LANE_BITS MARGIN_BITS MARGIN_STEP"


class Marking(IntEnum):
    """The flags above those. After a flag of the start comes the end's, and after the left's the right's."""

    KEEP_LEFT = 1 << 10
    YELLOW = 1 << 11  # Of the line beside oncoming traffic.
    MOTORWAY = 1 << 12
    UNDIVIDED = 1 << 13  # One-way, with oncoming traffic right beside it.
    RUNS_ON = 1 << 14  # At the start, into another marked carriageway.
    CROSSING = 1 << 16  # At the start.
    STOP = 1 << 18  # At the start, across the lanes that lead there.
    GIVE_WAY = 1 << 20  # Likewise.
    OPEN = 1 << 22  # The left edge line is broken, for a slip road.


def marked_asphalt(edges: Records, side: DrivingSide, yellow: ArrayLike, flags: dict[Marking, Mask]) -> Seeds:
    """The packed material of each EDGE's carriageway. A flag of both ends or both sides is N x 2."""
    forwards, backwards = edges["lanes"].astype(np.intp).T
    margin = np.round(margins_of(edges) / MARGIN_STEP).astype(np.intp).clip(0, (1 << MARGIN_BITS) - 1)
    bits = forwards | backwards << LANE_BITS | margin << 2 * LANE_BITS
    bits |= Marking.KEEP_LEFT * (side == DrivingSide.LEFT) | Marking.YELLOW * np.asarray(yellow)
    bits |= Marking.MOTORWAY * (edges["kind"] == Road.MOTORWAY)
    for flag, where in flags.items():
        bits |= flag * (where if where.ndim == 1 else where @ (1, 2))
    return pack_material(Pattern.STREET, bits)

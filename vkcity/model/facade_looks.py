"""What shaders know of a scene's facade styles.

A packed material has no bits to spare. So each style gets colours that no other wall has, a step or two from
those that it asks for, and its look is found by a perfect hash of the packed material.
"""

from collections.abc import Container
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from vkcity.model.materials import PATTERN_SHIFT, Pattern, Window

LOOK_BITS, LOOK_MULTIPLIER = 10, 0x9E3779B1
IS_SET = 1 << PATTERN_SHIFT  # Added to a colour, to tell black from none.


class Bars(IntEnum):
    """What divides a window."""

    USUAL = 0  # Whatever its pattern has.
    NONE = 1
    MULLION = 2
    CROSS = 3


class FacadeLook(NamedTuple):
    window: Window
    bars: Bars = Bars.USUAL
    frame_colour: int = 0  # With IS_SET, as is the next.
    glass_mirror: int = 0  # What the glass reflects head on, as an sRGB colour.
    wall: int = 0  # The row of its material, or 0 for its pattern's.


def slot_of(packed: int) -> int:
    return packed * LOOK_MULTIPLIER % (1 << 32) >> 32 - LOOK_BITS


def free_colour(pattern: Pattern, colour: int, slots: Container[int], colours: Container[int]) -> int:
    """A colour close to this one that is none of `colours`, and whose packed material has none of `slots`."""
    nearby = (colour ^ int.from_bytes(flips) for flips in sorted(product(range(4), repeat=3), key=max))
    return next(
        own for own in nearby if own not in colours and slot_of(pattern << PATTERN_SHIFT | own) not in slots
    )

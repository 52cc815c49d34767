"""Which of many cars overlap."""

from collections.abc import Iterator

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points
from vkcity.model.polygons import spread

HALF_CAR = 2.62 + 1.04j  # Half the length and half the width of the largest, and a little more.
HEADROOM = 3.0  # Cars this far above one another do not meet.
BATCH = 2048  # Cars whose pairs are tested at once, so that they stay in the processor's cache.


def overlapping(
    middles: Points, headings: Points, heights: Floats, half: complex = HALF_CAR
) -> Iterator[tuple[Indices, Indices]]:
    """Each pair of cars that overlap, once, in batches. `half` is half their length + i half their width."""
    for one, other in _near_pairs(middles, 2 * abs(half)):
        own = np.flatnonzero(_touch(middles[other] - middles[one], headings[one], headings[other], half))
        one, other = one[own], other[own]
        is_level = np.abs(heights[one] - heights[other]) < HEADROOM
        yield one[is_level], other[is_level]


def _near_pairs(points: Points, reach: float) -> Iterator[tuple[Indices, Indices]]:
    """The pairs within `reach` of each other, and some more, by sorting along strips of that width."""
    strip = np.ptp(points.real) + 3 * reach
    keys = points.imag // reach * strip + points.real
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    in_own_strip = np.arange(len(keys)) + 1, np.searchsorted(keys, keys + reach)
    in_next_strip = np.searchsorted(keys, keys + strip - reach), np.searchsorted(keys, keys + strip + reach)
    for first, end in (in_own_strip, in_next_strip):
        for start in range(0, len(keys), BATCH):
            one, number = spread(end[start : start + BATCH] - first[start : start + BATCH])
            yield order[start + one], order[first[start + one] + number]


def _touch(offset: Points, heading: Points, other_heading: Points, half: complex) -> Mask:
    """Whether two cars overlap in the plan, by the separating axis theorem."""
    turn = other_heading * heading.conj()
    cos, sin = np.abs(turn.real), np.abs(turn.imag)
    length, width = half.real, half.imag
    ahead, aside = length * (1 + cos) + width * sin, width * (1 + cos) + length * sin
    seen = offset * np.stack([heading, other_heading]).conj()
    return ((np.abs(seen.real) < ahead) & (np.abs(seen.imag) < aside)).all(axis=0)

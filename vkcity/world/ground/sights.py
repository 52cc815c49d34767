"""Views that were found as if the ground were level, moved onto it. Each is 2 x 3: an eye and a target."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.model.plane import from_pairs, lerp, unit
from vkcity.world.ground.ground import Ground

GRADE_OVER = 50.0  # Metres of street whose slope a view follows.
SIGHT_SHARES = np.linspace(
    0, 0.7, 29
)  # Of the way to its target, over which an aerial view clears the hills.


def from_street(view: ArrayLike, ground: Ground) -> Floats:
    """The eye as high above the ground as before, looking up or down with the street."""
    moved = np.array(view, np.float64)
    eye, target = from_pairs(moved[:, ::2])
    here, ahead = ground.under(np.array([eye, eye + GRADE_OVER * unit(target - eye)]))
    moved[:, 1] += here, here + (ahead - here) * abs(target - eye) / GRADE_OVER
    return moved


def from_air(view: ArrayLike, ground: Ground) -> Floats:
    """The target as high above the ground as before, and the eye high enough to see it over any hill."""
    moved = np.array(view, np.float64)
    eye, target = from_pairs(moved[:, ::2])
    there = float(ground.under(target))
    rises = (ground.rough.under(lerp(eye, target, SIGHT_SHARES)) - there) / (1 - SIGHT_SHARES)
    moved[:, 1] += there + max(rises.max(), 0), there
    return moved

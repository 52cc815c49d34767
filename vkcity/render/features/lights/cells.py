"""Eyes within one cell of a grid share their lights and casters."""

import math

CELL = (3.0, 0.5, 3.0)  # Metres.
CELL_SLACK = tuple(side / 2 for side in CELL)
CELL_REACH = math.hypot(*CELL_SLACK)  # From its centre to a corner.


def cell_centre(eye: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(round(at / side) * side for at, side in zip(eye, CELL, strict=True))

"""Eyes within one cell of a grid share their people and lifts."""

from vkcity.scene.camera import Point

CELL = (3.0, 1.0, 3.0)  # Metres.
SLACK = 2.2  # From the middle of a cell to a corner.


def cell_centre(eye: Point) -> Point:
    x, y, z = eye
    return round(x / CELL[0]) * CELL[0], round(y / CELL[1]) * CELL[1], round(z / CELL[2]) * CELL[2]

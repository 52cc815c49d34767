"""The panes through which daylight enters a floor's rooms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.windows import WindowStyle, openings
from vkcity.world.lighting.grid import CellGrid

INSIDE = 0.1  # Metres behind a pane at which its room is looked up.


class Panes(NamedTuple):
    """A floor's panes, in the building's frame, sorted by room. Areas are in square metres."""

    centres: Floats
    inward: Floats
    areas: Floats
    rooms: NDArray[np.int64]


def find_panes(layout: FloorPlan, record: np.void, grid: CellGrid) -> Panes:
    edges, bounds, styles = openings(layout, record)
    glazed = styles != WindowStyle.DOORWAY
    table = np.array([edge[:5] for edge in layout.shell.edges])[edges[glazed]]
    first, way, length = table[:, :2], table[:, 2:4] - table[:, :2], table[:, 4]
    start, sill, end, head = bounds[glazed].T
    centres, inward = first + way * ((start + end) / 2)[:, None], way[:, ::-1] * (-1, 1) / length[:, None]
    rooms = grid.rooms_at(*(centres + INSIDE * inward).T)
    order = np.argsort(rooms, kind="stable")
    return Panes(centres[order], inward[order], ((end - start) * length * (head - sill))[order], rooms[order])

"""A floor cut into cells that each lie in one room. Cells are the clusters into which lights are binned.

Inner walls follow the building's axes, so a cut along every wall leaves no cell on both sides of one. A light
that is binned only into its own room's cells cannot leak.
"""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.lighting import STEP

PITCH = 1.0  # The widest cell,
MOST_CUTS = 200  # unless a floor would need more than so many along an axis, besides those at walls.

Integers = NDArray[np.int64]


class CellGrid(NamedTuple):
    low: NDArray[np.float64]  # Its corner, in the building's frame.
    cuts: tuple[Integers, Integers]  # Along x and along z, in steps from that corner, both ends included.
    rooms: Integers  # Rows along z, columns along x. -1 outside the building.

    def lines(self, axis: int) -> NDArray[np.float64]:
        return self.low[axis] + self.cuts[axis] * STEP

    def rooms_at(self, x: NDArray[np.float64], z: NDArray[np.float64]) -> Integers:
        return self.rooms[np.searchsorted(self.lines(1)[1:-1], z), np.searchsorted(self.lines(0)[1:-1], x)]

    def room_at(self, x: float, z: float) -> int:
        """The room at a point of the building's frame, or -1 outside the building."""
        inside = all(0 <= at - self.low[axis] <= self.cuts[axis][-1] * STEP for axis, at in enumerate((x, z)))
        return int(self.rooms_at(np.array(x), np.array(z))) if inside else -1


def cut_floor(layout: FloorPlan) -> CellGrid:
    low = np.array(layout.shell.bounds[:2])
    along_x, along_z = (_cuts(layout, axis, low[axis]) for axis in (0, 1))
    grid = CellGrid(low, (along_x, along_z), np.full((len(along_z) - 1, len(along_x) - 1), -1))
    x, z = grid.lines(0), grid.lines(1)
    middles = (x[:-1] + x[1:]) / 2, (z[:-1] + z[1:]) / 2
    for number, room in enumerate(layout.rooms):
        for rect in room.region.rects if room.region.is_square else ():
            (left, right), (back, front) = (np.searchsorted(middles[axis], rect[axis::2]) for axis in (0, 1))
            grid.rooms[back:front, left:right] = number
    slanted = [number for number, room in enumerate(layout.rooms) if not room.region.is_square]
    if slanted:
        # A cell that a slanting outer wall crosses belongs to the room inside, however little is left of it.
        row, column = np.nonzero(grid.rooms < 0)
        inset = 0.6 * STEP
        cells = shapely.box(x[column] + inset, z[row] + inset, x[column + 1] - inset, z[row + 1] - inset)
        owner, cell = shapely.STRtree(cells).query(layout.polygons[slanted], "intersects")
        grid.rooms[row[cell], column[cell]] = np.take(slanted, owner)
    return grid


def _cuts(layout: FloorPlan, axis: int, low: float) -> Integers:
    walls = [wall.at for wall in layout.walls if wall.axis != axis]
    outline = [edge[axis] for edge in layout.shell.edges if edge[axis] == edge[axis + 2]]
    high = layout.shell.bounds[axis + 2]
    fixed = np.unique(np.rint((np.array([low, high, *walls, *outline]) - low) / STEP))
    if len(fixed) < 2:
        return np.arange(2)
    parts = np.ceil(np.diff(fixed) * STEP / max(PITCH, (high - low) / MOST_CUTS))
    ends = np.concatenate([[0], np.cumsum(parts)])
    return np.rint(np.interp(np.arange(ends[-1] + 1), ends, fixed)).astype(np.int64)

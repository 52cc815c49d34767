"""The jittered lattice whose cells are districts and whose edges are avenues. One row holds the river."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask, Seeds
from vkcity.model.plane import Points, clearance
from vkcity.util.hashing import derive, uniform

SPACING = 520.0
JITTER = 55.0
RIVER_ROW = 0  # Downtown is in the row before it, on both sides of column 0.
NORTH_BANK = 250.0  # The z of the embankment road, on the main avenue.
VALLEY_WIDTH = 270.0  # From one embankment road to the other.
MEANDER = 170.0
MEANDER_CELLS = 6.3  # The wavelength.
MEANDER_KEPT = 0.6  # The share of the river's meander that each row keeps from the row nearer the river.
MOST_STEPS = 5  # From the cell that a point would be in without jitter and meander, to its own.
OUTER_RINGS = 13  # Each twice as wide as the one before: over 4,000 km in all.


class Patch(NamedTuple):
    """A rectangle of lattice cells. `east` and `south` are exclusive."""

    west: int
    north: int
    east: int
    south: int

    @staticmethod
    def about_middle(reach: int) -> "Patch":
        return Patch(-reach, -reach, reach, reach)

    def cells(self) -> tuple[Indices, Indices]:
        """The column and row of each cell, row by row."""
        row, column = np.mgrid[self.north : self.south, self.west : self.east]
        return column.ravel(), row.ravel()

    def grown(self, cells: int) -> "Patch":
        return Patch(self.west - cells, self.north - cells, self.east + cells, self.south + cells)

    def holds(self, column: Indices, row: Indices) -> Mask:
        return (column >= self.west) & (column < self.east) & (row >= self.north) & (row < self.south)

    def within(self, other: "Patch") -> "Patch":
        return Patch(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def meets(self, other: "Patch") -> bool:
        across = self.west < other.east and other.west < self.east
        return across and self.north < other.south and other.north < self.south

    @property
    def has_river(self) -> bool:
        return self.north <= RIVER_ROW < self.south


@dataclass(frozen=True)
class Lattice:
    """Columns run east and rows south. Up to `reach`, a corner depends on the seed and its indices alone."""

    seed: Seeds
    reach: int

    def meander(self, column: ArrayLike) -> Floats:
        """How far south the river swings, at whole or fractional columns."""
        phase = uniform(self.seed, "meander", 0, 2 * np.pi)
        return MEANDER * np.sin(2 * np.pi * np.asarray(column) / MEANDER_CELLS + phase)

    def river(self, column: ArrayLike) -> Floats:
        """The z of the middle of the river."""
        return NORTH_BANK + VALLEY_WIDTH / 2 + self.meander(column) - self.meander(0)

    def corner(self, column: Indices, row: Indices) -> Points:
        south = row > RIVER_ROW
        inland = np.where(south, row - RIVER_ROW - 1, row - RIVER_ROW)
        seed = derive(self.seed, "corner", column, inland)  # One for both banks, so bridges run due south.
        x = self._distance(column) + uniform(seed, "x", -JITTER, JITTER) * (column != 0)
        z = self._distance(inland) + uniform(seed, "z", -JITTER, JITTER) * (inland != 0)
        swing = self.meander(column) * MEANDER_KEPT ** np.abs(inland) - self.meander(0)
        return x + 1j * (z + swing + NORTH_BANK + VALLEY_WIDTH * south)

    def quads(self, column: Indices, row: Indices) -> Points:
        """N x 4 corners of these cells: north-west, north-east, south-east, south-west."""
        return self.corner(np.add.outer(column, (0, 1, 1, 0)), np.add.outer(row, (0, 0, 1, 1)))

    def cells_at(self, points: Points) -> tuple[Indices, Indices]:
        """The column and the row of the cell that holds each point, within `reach`."""
        column, row = (
            np.floor(each / SPACING).astype(np.intp) for each in (points.real, points.imag - NORTH_BANK)
        )
        unsure = np.arange(len(points))
        for _ in range(MOST_STEPS):
            north, east, south, west = (
                clearance(self.quads(column[unsure], row[unsure]), points[unsure]).T < 0
            )
            column[unsure] += east.astype(np.intp) - west
            row[unsure] += south.astype(np.intp) - north
            if not len(unsure := unsure[north | east | south | west]):
                break
        return column, row

    def bounds(self, patch: Patch) -> tuple[float, float, float, float]:
        """(west, north, east, south) in metres: a rectangle that holds a patch within `reach`."""
        (north, before), (south, after) = self._row_line(patch.north), self._row_line(patch.south)
        return patch.west * SPACING - JITTER, north - before, patch.east * SPACING + JITTER, south + after

    def patch_over(self, west: float, north: float, east: float, south: float) -> Patch:
        """A patch that holds every cell which may overlap this rectangle, given in metres."""
        rows = [int(z // SPACING) for z in (north, south)]
        first, last = rows[0] - 2, rows[1] + 2
        while sum(self._row_line(first + 1)) < north:
            first += 1
        while (line := self._row_line(last))[0] - line[1] > south:
            last -= 1
        return Patch(int((west - JITTER) // SPACING), first, int((east + JITTER) // SPACING) + 1, last + 1)

    def _row_line(self, row: int) -> tuple[float, float]:
        """The mean z of a row's northern corners, and the most that they differ from it."""
        south = row > RIVER_ROW
        inland = row - RIVER_ROW - south
        middle = inland * SPACING + NORTH_BANK + VALLEY_WIDTH * south - self._swing
        return middle, JITTER * (inland != 0) + MEANDER * MEANDER_KEPT ** abs(inland)

    @cached_property
    def _swing(self) -> float:
        return float(self.meander(0))

    def _distance(self, index: Indices) -> Floats:
        beyond = np.maximum(np.abs(index) - self.reach, 0)
        return SPACING * np.sign(index) * (np.abs(index) - beyond + 2.0**beyond - 1)

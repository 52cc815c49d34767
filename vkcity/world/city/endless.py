"""A city with no edge: boroughs on a jittered grid, each with a downtown, and suburbs between them."""

import math
from dataclasses import dataclass

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points
from vkcity.model.polygons import starts_of
from vkcity.util.hashing import derive, random, uniform, value_noise
from vkcity.world.city import horizon, parcels
from vkcity.world.city.districts import DistrictGrid, make_blocks, make_districts
from vkcity.world.city.lattice import Lattice, Patch
from vkcity.world.city.lots import Zone
from vkcity.world.city.plan import Plan
from vkcity.world.city.zoning import Rings, leave_open, zone

FARTHEST = 30_000_000.0  # Metres along either axis. On the GPU, an instance's tile coordinates have 16 bits.
BOROUGH_SEEDS = 1 << 24  # The seed reaches shaders in the colour bits of a packed material.
INDUSTRY_RADII = (350.0, 950.0)  # Metres. One industrial quarter lies amid every four boroughs.
INDUSTRY_JITTER = 0.1

CELL_BUILDINGS = 2048  # More than any district has.
# Cells in a row: over twice as many as lie within FARTHEST. The 11 makes rows differ in their low bits too.
ROW_CELLS = (1 << 17) + 11


@dataclass(frozen=True)
class Boroughs(Rings):
    seed: int = 0

    @property
    def avenues(self) -> float:
        return math.inf

    def distance(self, points: Points) -> Floats:
        """Metres from the nearest downtown, divided by its borough's size and distorted by noise."""
        column, row = _grid_cell(points)
        around = (self.centre_of(column + east, row + south) for east in (0, 1) for south in (0, 1))
        nearest = np.min([np.abs(points - centre) / size for centre, size in around], axis=0)
        return nearest * self._stretch(points)

    def _stretch(self, points: Points) -> Floats:
        stretch = np.ones(points.shape)
        for number, (wavelength, least, most) in enumerate((horizon.REGIONS, horizon.LOBES)):
            noise = value_noise(points.real / wavelength, points.imag / wavelength, self.seed + number)
            stretch *= least + (most - least) * noise
        return 1 + (stretch - 1) * np.minimum(np.abs(points) / horizon.UNSTRETCHED, 1)

    def is_industrial(self, points: Points) -> Mask:
        column, row = _grid_cell(points)
        seed = derive(self.seed, "works", column, row)
        x, z = (uniform(seed, name, 0.5 - INDUSTRY_JITTER, 0.5 + INDUSTRY_JITTER) for name in "xz")
        middle = horizon.BOROUGH_PITCH * (column + x + 1j * (row + z))
        return np.abs(points - middle) < uniform(seed, "radius", *INDUSTRY_RADII)

    def centre_of(self, column: Indices, row: Indices) -> tuple[Points, Floats]:
        """Boroughs' centres and relative sizes. (0, 0) is a largest, at the origin; column 0 has x = 0."""
        bits, is_first = derive(self.seed, column, row), (column == 0) & (row == 0)
        x, z, size = (random(bits, byte) for byte in range(3))
        jitter = horizon.BOROUGH_STRAY * ((2 * x - 1) * (column != 0) + 1j * (2 * z - 1) * ~is_first)
        smallest, largest = horizon.BOROUGH_SIZES
        size = smallest + (largest - smallest) * np.maximum(size, is_first)
        return horizon.BOROUGH_PITCH * (column + 1j * row + jitter), size


class Endless:
    """Plans any part of the endless city from the seed and the part's position, and keeps no state."""

    extent = built_middles = None

    def __init__(self, seed: int) -> None:
        self.lattice = Lattice(derive("city", str(seed)), ROW_CELLS)
        self.borough_seed = int(derive(self.lattice.seed, "boroughs")) % BOROUGH_SEEDS
        self.rings = Boroughs(*horizon.BOROUGH_RINGS, river_penalty=0.0, seed=self.borough_seed)

    def part(self, patch: Patch) -> Plan:
        return self.of_cells(patch, *patch.grown(1).cells())

    def of_cells(self, patch: Patch, column: Indices, row: Indices) -> Plan:
        """A plan of only these districts, which must be listed row by row."""
        grid = DistrictGrid(make_districts(self.lattice, column, row, self.rings))
        blocks = make_blocks(grid, self.rings)
        blocks["land"] = zone(blocks, grid.districts, self.rings)
        zoned, counts = blocks["land"] <= max(Zone), np.zeros(len(blocks), np.intp)
        blocks["strips"][zoned] = parcels.make_strips(blocks[zoned])
        counts[zoned] = parcels.count_lots(blocks[zoned]).sum(axis=1)
        blocks["buildings"] = counts
        leave_open(blocks, counts == 0)
        district, before = blocks["district"], starts_of(counts)[:-1]
        cell = (row + ROW_CELLS // 2) * ROW_CELLS + column + ROW_CELLS // 2
        in_district = before - before[np.searchsorted(district, district)]
        assert (in_district + counts < CELL_BUILDINGS).all()
        blocks["first_building"] = cell[district] * CELL_BUILDINGS + in_district
        return Plan(self.lattice, self.rings, patch, grid, blocks, math.inf)

    def cell_of(self, building: int) -> tuple[int, int] | None:
        row, column = divmod(building // CELL_BUILDINGS, ROW_CELLS)
        return (column - ROW_CELLS // 2, row - ROW_CELLS // 2) if 0 <= row < ROW_CELLS else None


def _grid_cell(points: Points) -> tuple[Indices, Indices]:
    pitch = horizon.BOROUGH_PITCH
    return (points.real // pitch).astype(np.intp), (points.imag // pitch).astype(np.intp)

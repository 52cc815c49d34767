"""Square cells over a rectangle of a world's ground, and GeoTIFF files of values on them."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.scene.camera import MAX_COORDINATE

CELL_LIMITS = 0.1, 100.0  # Metres.
MOST_CELLS = 4096  # Along a side.
LONGEST_SIDE = 20_000.0  # Metres.
USUAL_CELLS, USUAL_SIZES = 2048, (1.0, 2.0, 5.0, 10.0)  # By default the first size that needs no more a side.
NODATA = -9999.0


class Grid(NamedTuple):
    """Rows run from north to south, and columns from west to east."""

    west: float
    north: float  # The least z.
    cell: float  # Metres.
    shape: tuple[int, int]

    @classmethod
    def over(cls, area: Sequence[float], cell: float | None = None, limit: float = LONGEST_SIDE) -> Self:
        """The cells that cover two opposite corners (x, z, x, z). Their edges are multiples of their size."""
        low, high = _corners(area)
        if (longest := float((high - low).max())) > limit:
            raise InputError(
                f"The area is {longest / 1000:,.1f} km long, and the limit is {limit / 1000:.0f} km. "
                "Choose a smaller area."
            )
        check_cell(cell)
        cell = cell or next(size for size in USUAL_SIZES if longest <= USUAL_CELLS * size)
        first, last = np.floor(np.round(low / cell, 6)), np.ceil(np.round(high / cell, 6))
        columns, rows = np.maximum(last - first, 1).astype(int).tolist()
        if max(columns, rows) > MOST_CELLS:
            raise InputError(
                f"That is {columns:,} x {rows:,} cells, and the limit is {MOST_CELLS:,} a side. Choose a "
                f"smaller area, or a cell of {math.ceil(10 * longest / (MOST_CELLS - 2)) / 10:g} m or more."
            )
        west, north = (first * cell).tolist()
        return cls(west, north, float(cell), (rows, columns))

    @property
    def area(self) -> tuple[float, float, float, float]:
        """West, north, east and south."""
        rows, columns = self.shape
        return self.west, self.north, self.west + columns * self.cell, self.north + rows * self.cell

    @property
    def x(self) -> Floats:
        """The middle of each column."""
        return self.west + (np.arange(self.shape[1]) + 0.5) * self.cell

    @property
    def z(self) -> Floats:
        """The middle of each row."""
        return self.north + (np.arange(self.shape[0]) + 0.5) * self.cell


def check_cell(cell: object) -> None:
    least, most = CELL_LIMITS
    if cell is not None and not (isinstance(cell, Real) and least <= float(cell) <= most):
        raise InputError(f"The cell must be from {least:g} to {most:g} metres, not {cell!r}.")


def _corners(area: Sequence[float]) -> tuple[Floats, Floats]:
    try:
        low, high = np.sort(np.array(area, np.float64).reshape(2, 2), axis=0)
        if (low < high).all() and np.abs([low, high]).max() <= MAX_COORDINATE:
            return low, high
    except (TypeError, ValueError):
        pass
    raise InputError(f"The area must be two opposite corners in metres, (x, z, x, z), not {area!r}.")


def encode_geotiff(values: NDArray, grid: Grid, crs: str | None, band: str, tags: Mapping[str, str]) -> bytes:
    """One band of float32 with this description, and NODATA for NaN. The northing of `crs` is -z."""
    import rasterio

    (height, width), cell = grid.shape, grid.cell
    place = {"crs": crs, "transform": rasterio.Affine(cell, 0, grid.west, 0, -cell, -grid.north)}
    layout = {"count": 1, "dtype": "float32", "nodata": NODATA, "compress": "deflate", "tiled": True}
    with rasterio.MemoryFile() as memory:
        with memory.open("GTiff", width, height, **place, **layout) as file:
            file.write(np.nan_to_num(values, nan=NODATA), 1)
            file.set_band_description(1, band)
            file.update_tags(**tags)
        return bytes(memory.read())

"""`SunMap`: hours of sun on a grid, and its files."""

import datetime
import os
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import Error, InputError
from vkcity.formats.map_sheets import Ramp, draw_sheet
from vkcity.formats.outputs import check_output, write_whole
from vkcity.formats.png import encode_png
from vkcity.formats.rasters import Grid, encode_geotiff

GEOTIFF_SUFFIXES = (".tif", ".tiff")
SUN_MAP_SUFFIXES = (".png", *GEOTIFF_SUFFIXES)
# Each grows steadily lighter or darker, so it reads in grey and with any colour vision.
SUN_COLOURS = (0x141A46, 0x3C3A8C, 0x84489C, 0xC85C7C, 0xF08C4C, 0xFAC83C, 0xFCF6A8)
LOSS_COLOURS = (0xF6F2E4, 0xB4D8D8, 0x5CA4CC, 0x2C64B0, 0x141A46)


@dataclass(frozen=True, eq=False)
class SunMap:
    hours: NDArray[np.float32]  # Rows x columns, with NaN under buildings.
    grid: Grid
    date: datetime.date | None  # None for the fixed sun of a generated city.
    daylight: float  # The hours for which the sun is up.
    crs: str | None
    credit: str | None
    is_bare: bool  # Whether trees, parked cars and street furniture were left out.
    is_loss: bool = False

    @property
    def title(self) -> str:
        what = "Hours of direct sun lost" if self.is_loss else "Hours of direct sun"
        return f"{what} on {self.date.day} {self.date:%B %Y}" if self.date else what

    @property
    def shade(self) -> str:
        """A sentence on what casts shade, for those who get only the file."""
        return "Trees are left out." if self.is_bare else "Trees cast shade, and some are guessed."

    def at(self, x: ArrayLike, z: ArrayLike) -> Any:
        """The hours in the cells that hold these points, for numbers or arrays. NaN off the map."""
        grid = self.grid
        x, z = np.broadcast_arrays(x, z)
        row, column = (z - grid.north) // grid.cell, (x - grid.west) // grid.cell
        is_on = (row >= 0) & (row < grid.shape[0]) & (column >= 0) & (column < grid.shape[1])
        cells = tuple(np.where(is_on, each, 0).astype(int) for each in (row, column))
        return np.where(is_on, self.hours[cells], np.nan)[()]

    def lost_to(self, later: "SunMap") -> "SunMap":
        """The hours that this map has and a later one lacks. They are negative where that has gained."""
        if (self.grid, self.crs) != (later.grid, later.crs):
            raise InputError("The maps' cells differ. Give both the same area, cell and city.origin.")
        return replace(later, hours=self.hours - later.hours, is_loss=True)

    def describe(self) -> str:
        """A few sentences for a terminal."""
        (rows, columns), measured = self.grid.shape, self.hours[~np.isnan(self.hours)]
        mean = f", and open ground has {measured.mean():.1f} on average" * bool(measured.size)
        text = f"{self.title}, in {columns:,} x {rows:,} cells of {self.grid.cell:g} m. "
        return f"{text}The sun is up for {self.daylight:.1f} hours{mean}. {self.shade}"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a picture with a legend, or a GeoTIFF, as the suffix says."""
        check_output(path := Path(path).expanduser(), SUN_MAP_SUFFIXES)
        check_writer(path)
        write_whole(path, self._geotiff() if path.suffix.lower() in GEOTIFF_SUFFIXES else self._picture())

    def _geotiff(self) -> bytes:
        tags = {"TIFFTAG_COPYRIGHT": self.credit, "DATE": self.date, "DAYLIGHT_HOURS": f"{self.daylight:.2f}"}
        tags["TIFFTAG_IMAGEDESCRIPTION"] = self.shade
        stated = {name: str(value) for name, value in tags.items() if value}
        return encode_geotiff(self.hours, self.grid, self.crs, self.title, stated)

    def _picture(self) -> bytes:
        most = np.nanmax(self.hours, initial=0) if self.is_loss else self.daylight
        ramp = Ramp(LOSS_COLOURS if self.is_loss else SUN_COLOURS, max(float(most), 1.0), "h")
        daylight = f"The sun is up for {self.daylight:.1f} h." if self.daylight else "The sun does not rise."
        notes = f"{daylight} Clear sky, on the ground, in cells of {self.grid.cell:g} m. {self.shade}"
        return encode_png(
            draw_sheet(self.hours, self.grid, ramp, self.title, notes, self.credit), self.credit
        )


def check_writer(path: Path) -> None:
    if path.suffix.lower() in GEOTIFF_SUFFIXES and not find_spec("rasterio"):
        raise Error("Writing a GeoTIFF needs rasterio: pip install 'vkcity[gis]'.")

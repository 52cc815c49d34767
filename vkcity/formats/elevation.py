"""Heights from GeoTIFF and SRTM files, resampled to grids in a world's metres. Needs the `gis` extra."""

import math
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyproj
import rasterio
from numpy.typing import NDArray
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject
from rasterio.windows import Window

from vkcity.errors import InputError
from vkcity.formats.grids import HeightGrid
from vkcity.formats.projection import Georeference

# Other formats can name further files and servers, which GDAL would open.
DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".gtiff": "GTiff", ".hgt": "SRTMHGT"}
FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937
UNITS = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet", "international foot"), FOOT),
    **dict.fromkeys(("us survey foot", "us survey feet", "us-ft", "ftus", "foot_us"), SURVEY_FOOT),
    **{"dm": 0.1, "cm": 0.01, "mm": 0.001},
}
LOWEST, HIGHEST = -500.0, 9000.0  # Metres. No land lies beyond them, so other values mark voids.
OVERSAMPLING = 2  # A file is read at no more than this many pixels to a grid's cell,
WINDOW_MARGIN = 3  # and this many cells past the grid, for the cubic filter.
CACHE_MIB = 64  # GDAL would keep 5% of the memory in blocks that are read once.


class ElevationFile:
    """One file's first band. `unit` is that of its heights, in place of what the file says."""

    def __init__(self, path: Path, georeference: Georeference, unit: str | None = None) -> None:
        self.name, self._georeference = path.name, georeference
        self._source, self._driver = _locate(path)
        with self._open() as file:
            if not file.crs or file.transform.is_identity:
                raise InputError(f"{self.name} does not say where it lies: it has no coordinate system.")
            if file.count > 2 and file.dtypes[0] == "uint8":
                raise InputError(f"{self.name} is a colour picture, and holds no heights.")
            crs = pyproj.CRS.from_wkt(file.crs.to_wkt())
            metres = UNITS[unit] if unit else _stated_unit(self.name, file.units[0], crs)
            self._scale, self._offset = file.scales[0] * metres, file.offsets[0] * metres
            self._transform, self._size = file.transform, np.array([file.width, file.height])
        try:
            self._from_degrees = pyproj.Transformer.from_crs(4326, crs.to_2d(), always_xy=True)
        except pyproj.exceptions.ProjError:
            raise InputError(f"{self.name} is in the system {crs.name!r}, which is not on Earth.") from None
        origin, east, south = self._pixels(np.array([0, 1, 1j]))
        pixels = np.nanmax([np.hypot(*(east - origin)), np.hypot(*(south - origin)), 1e-6])
        self.resolution = 1 / float(pixels)  # Metres along a pixel's shorter side, at the world's origin.

    @property
    def extent(self) -> NDArray[np.float64]:
        """West, south, east and north, in degrees."""
        x, y = self._transform * (np.array([(0, 0, 1, 1), (0, 1, 0, 1)]) * self._size[:, None])
        found = np.array(self._from_degrees.transform(x, y, direction="INVERSE"))
        return np.concatenate([found.min(axis=1), found.max(axis=1)])

    def read_into(self, grids: Sequence[HeightGrid]) -> None:
        """Write its heights, in metres, where it has any. The grids go from the finest to the coarsest."""
        with self._open() as file:
            held = None
            for grid in grids:
                if not (window := self._window(grid)):
                    continue
                if window != held:  # Once the whole file is in hand, it serves every coarser grid.
                    held, (heights, transform) = window, self._read(file, window, grid.cell)
                west, north = grid.corner.real - grid.cell / 2, grid.cell / 2 - grid.corner.imag
                reproject(
                    heights,
                    grid.heights,
                    src_transform=transform,
                    src_crs=file.crs,
                    src_nodata=np.nan,
                    dst_transform=Affine(grid.cell, 0, west, 0, -grid.cell, north),
                    dst_crs=self._georeference.crs,
                    dst_nodata=np.nan,
                    init_dest_nodata=False,
                    resampling=Resampling.cubic,
                )

    @contextmanager
    def _open(self) -> Iterator[DatasetReader]:
        options = {"GDAL_CACHEMAX": CACHE_MIB, "GTIFF_REPORT_COMPD_CS": True}
        try:
            with (
                warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
                rasterio.Env(**options),
                rasterio.open(self._source, driver=self._driver) as file,
            ):
                yield file
        except RasterioError as error:
            hint = " An SRTM tile must keep its name, such as N43E007.hgt." * (self._driver == "SRTMHGT")
            raise InputError(f"{self.name} cannot be read: {error.__cause__ or error}{hint}") from None

    def _pixels(self, points: NDArray[np.complex128]) -> NDArray[np.float64]:
        """The column and the row of each x + iz; NaN where its system does not reach."""
        found = np.array(
            self._from_degrees.transform(*self._georeference.to_lonlat(points.real, points.imag))
        )
        return np.column_stack(~self._transform * np.where(np.isfinite(found), found, np.nan))

    def _window(self, grid: HeightGrid) -> Window | None:
        rows, columns = grid.heights.shape
        pixels = self._pixels(grid.points[:: (rows - 1) // 8, :: (columns - 1) // 8].ravel())
        if not len(pixels := pixels[np.isfinite(pixels[:, 0])]):
            return None
        margin = WINDOW_MARGIN * max(grid.cell / self.resolution, 1)
        low, high = np.clip([pixels.min(axis=0) - margin, pixels.max(axis=0) + margin], 0, self._size).astype(
            int
        )
        return Window(*low.tolist(), *(high - low).tolist()) if (high > low).all() else None

    def _read(self, file: DatasetReader, window: Window, cell: float) -> tuple[NDArray[np.float32], Affine]:
        """A window in metres with NaN for voids, thinned for cells this wide, and where its pixels lie."""
        step = max(cell / OVERSAMPLING // self.resolution, 1)
        shape = math.ceil(window.height / step), math.ceil(window.width / step)
        stored = file.read(1, window=window, out_shape=shape)
        heights = stored.astype(np.float64) * self._scale + self._offset
        heights[(stored == file.nodata) | ~((heights > LOWEST) & (heights < HIGHEST))] = np.nan
        scale = Affine.scale(window.width / shape[1], window.height / shape[0])
        return heights.astype(np.float32), file.window_transform(window) * scale


def _locate(path: Path) -> tuple[str, str]:
    """The name by which GDAL opens the file, or the one raster in a zip archive, and its driver."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    names = [str(path)]
    if path.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(path) as archive:
                names = [
                    f"/vsizip/{{{path}}}/{name}" for name in archive.namelist() if "__MACOSX" not in name
                ]
        except (zipfile.BadZipFile, OSError) as error:
            raise InputError(f"{path.name} cannot be read: {error}.") from None
    rasters = [(name, DRIVERS[suffix]) for name in names if (suffix := Path(name).suffix.lower()) in DRIVERS]
    if len(rasters) != 1:
        raise InputError(
            f"{path.name} is not a GeoTIFF, an SRTM .hgt file, or a .zip of exactly one of those."
        )
    return rasters[0]


def _stated_unit(name: str, band_unit: str | None, crs: pyproj.CRS) -> float:
    """Metres in one unit of height. Unstated, it is a metre, unless the file measures the ground in feet."""
    advice = 'Set city.elevation_unit to "m" or "ft".'
    if band_unit:
        if band_unit.strip().lower() not in UNITS:
            raise InputError(f"{name} has heights in the unknown unit {band_unit!r}. {advice}")
        return UNITS[band_unit.strip().lower()]
    if vertical := [axis for axis in crs.axis_info if axis.direction == "up"]:
        return vertical[0].unit_conversion_factor
    if crs.is_projected and crs.axis_info[0].unit_conversion_factor != 1:
        raise InputError(f"{name} measures the ground in feet, and gives no unit for its heights. {advice}")
    return 1.0

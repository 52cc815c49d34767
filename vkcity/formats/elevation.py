"""Heights from GeoTIFF, SRTM and ASCII grids, resampled in a world's metres. Needs the `gis` extra."""

import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyproj
import rasterio
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject
from rasterio.windows import Window

from vkcity.arrays import Floats, Indices
from vkcity.errors import InputError
from vkcity.formats.grids import HeightGrid
from vkcity.formats.projection import Georeference

# Other formats can name further files and servers, which GDAL would open.
DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".gtiff": "GTiff", ".hgt": "SRTMHGT", ".asc": "AAIGrid"}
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
CACHE_BYTES = 64 << 20  # GDAL would keep 5% of the memory in blocks that are read once.


class ElevationFile:
    """One raster's first band."""

    def __init__(self, source: str, unit: str | None = None) -> None:
        """`source` is GDAL's name for it. `unit` is that of its heights, in place of what the file says."""
        self._source, self.name, self._driver = (
            source,
            Path(source).name,
            DRIVERS[Path(source).suffix.lower()],
        )
        with self.open() as file:
            if not file.crs or file.transform.is_identity:
                raise InputError(f"{self.name} does not say where it lies: it has no coordinate system.")
            if file.count > 2 and file.dtypes[0] == "uint8":
                raise InputError(f"{self.name} is a colour picture, and holds no heights.")
            self.crs = pyproj.CRS.from_wkt(file.crs.to_wkt())
            metres = UNITS[unit] if unit else _stated_unit(self.name, file.units[0], self.crs)
            self._scale, self._offset = file.scales[0] * metres, file.offsets[0] * metres
            self.transform, self.size = file.transform, np.array([file.width, file.height])

    @property
    def lattice(self) -> tuple[object, ...]:
        """Equal for tiles whose pixels line up."""
        a, b, _, d, e, _ = self.transform[:6]
        shifts = np.round(_apply(~self.transform, np.zeros(2)), 2) % 1
        return self.crs.srs, *(f"{each:.7g}" for each in (a, b, d, e)), *shifts.round(2)

    @contextmanager
    def open(self) -> Iterator[DatasetReader]:
        try:
            with (
                warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
                rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES, GTIFF_REPORT_COMPD_CS=True),
                rasterio.open(self._source, driver=self._driver) as file,
            ):
                yield file
        except RasterioError as error:
            hint = " An SRTM tile must keep its name, such as N43E007.hgt." * (self._driver == "SRTMHGT")
            raise InputError(f"{self.name} cannot be read: {error.__cause__ or error}{hint}") from None

    def in_metres(self, stored: np.ma.MaskedArray) -> NDArray[np.float64]:
        """With NaN for voids."""
        heights = np.ma.filled(stored.astype(np.float64), np.nan) * self._scale + self._offset
        return np.where((heights > LOWEST) & (heights < HIGHEST), heights, np.nan)


class Excerpt(NamedTuple):
    """A window of a mosaic, thinned."""

    low: Indices  # Its first column and row.
    step: int  # Pixels of the mosaic to one of its own.
    heights: NDArray[np.float32]


class Mosaic:
    """Tiles whose pixels line up. They are resampled as one raster, so that no seam shows."""

    def __init__(self, tiles: Sequence[ElevationFile], georeference: Georeference) -> None:
        self._tiles, self._georeference = tiles, georeference
        self._crs, self._transform = tiles[0].crs.to_2d(), tiles[0].transform
        corners = np.array([(tile.transform.c, tile.transform.f) for tile in tiles])
        self._starts = np.round(_apply(~self._transform, corners)).astype(np.intp)
        self._low = self._starts.min(axis=0)
        self._high = np.max(self._starts + [tile.size for tile in tiles], axis=0)
        try:
            self._from_degrees = pyproj.Transformer.from_crs(4326, self._crs, always_xy=True)
        except pyproj.exceptions.ProjError:
            raise InputError(
                f"{tiles[0].name} is in the system {self._crs.name!r}, which is not on Earth."
            ) from None
        middle, east, south = self._pixels(np.array([0, 1, 1j]))
        pixels = np.nanmax([np.hypot(*(east - middle)), np.hypot(*(south - middle)), 1e-6])
        self.resolution = 1 / float(pixels)  # Metres along a pixel's shorter side, at the world's origin.

    @property
    def corners(self) -> Floats:
        """Four longitudes and latitudes."""
        x, y = _apply(self._transform, np.array([*product(*zip(self._low, self._high, strict=True))])).T
        return np.column_stack(self._from_degrees.transform(x, y, direction="INVERSE"))

    def read_into(self, grids: Sequence[HeightGrid]) -> None:
        """Write its heights, in metres, where it has any. The grids go from the finest to the coarsest."""
        excerpts: dict[bytes, Excerpt] = {}  # Once all is in hand, that serves every coarser grid.
        wanted = []
        for grid in grids:
            low, high = window = self._window(grid)
            step = max(int(grid.cell / OVERSAMPLING / self.resolution), 1)
            if (high > low).all():
                empty = np.full(-((low - high) // step)[::-1], np.nan, np.float32)
                wanted.append((grid, excerpts.setdefault(window.tobytes(), Excerpt(low, step, empty))))
        for tile, start in zip(self._tiles, self._starts, strict=True):
            with tile.open() as file:
                for excerpt in excerpts.values():
                    _paste(tile, file, excerpt._replace(low=excerpt.low - start))
        systems = {
            "src_crs": CRS.from_wkt(self._crs.to_wkt()),
            "dst_crs": CRS.from_string(self._georeference.crs),
        }
        for grid, (low, step, heights) in wanted:
            (a, b, _, d, e, _), (x, y) = self._transform[:6], _apply(self._transform, low)
            west, north = grid.corner.real - grid.cell / 2, grid.cell / 2 - grid.corner.imag
            reproject(
                heights,
                grid.heights,
                src_transform=Affine(a * step, b * step, x, d * step, e * step, y),
                dst_transform=Affine(grid.cell, 0, west, 0, -grid.cell, north),
                src_nodata=np.nan,
                dst_nodata=np.nan,
                init_dest_nodata=False,
                resampling=Resampling.cubic,
                **systems,
            )

    def _pixels(self, points: NDArray[np.complex128]) -> Floats:
        """The column and the row of each x + iz; NaN where its system does not reach."""
        degrees = self._georeference.to_lonlat(points.real, points.imag)
        found = np.column_stack(self._from_degrees.transform(*degrees))
        return _apply(~self._transform, np.where(np.isfinite(found), found, np.nan))

    def _window(self, grid: HeightGrid) -> Indices:
        """The first column and row that a grid needs, and those after its last."""
        rows, columns = grid.heights.shape
        pixels = self._pixels(grid.points[:: (rows - 1) // 8, :: (columns - 1) // 8].ravel())
        pixels = pixels[np.isfinite(pixels[:, 0])]
        margin = WINDOW_MARGIN * max(grid.cell / self.resolution, 1)
        window = pixels.min(axis=0, initial=np.inf) - margin, pixels.max(axis=0, initial=-np.inf) + margin
        return np.clip(window, self._low, self._high).astype(np.intp)


def open_mosaics(paths: Sequence[Path], unit: str | None, georeference: Georeference) -> list[Mosaic]:
    """From the coarsest to the finest."""
    groups = defaultdict(list)
    for source in chain.from_iterable(map(_rasters_in, paths)):
        tile = ElevationFile(source, unit)
        groups[tile.lattice].append(tile)
    return sorted(
        (Mosaic(tiles, georeference) for tiles in groups.values()), key=lambda each: -each.resolution
    )


def _paste(tile: ElevationFile, file: DatasetReader, excerpt: Excerpt) -> None:
    """Read what a tile has of an excerpt, whose `low` counts from the tile's corner. Voids hide nothing."""
    low, step, heights = excerpt
    corners = np.round([-low / step, (tile.size - low) / step]).astype(int)
    first, last = corners.clip(0, heights.shape[::-1])
    if (last > first).all():
        start, end = np.clip([low + first * step, low + last * step], 0, tile.size)
        window, shape = Window(*start.tolist(), *(end - start).tolist()), tuple((last - first)[::-1])
        found = tile.in_metres(file.read(1, window=window, out_shape=shape, masked=True))
        np.copyto(heights[first[1] : last[1], first[0] : last[0]], found, where=np.isfinite(found))


def _apply(transform: Affine, points: NDArray) -> Floats:
    matrix = np.reshape(transform[:6], (2, 3))
    return points @ matrix[:, :2].T + matrix[:, 2]


def _rasters_in(path: Path) -> list[str]:
    """The names by which GDAL opens the file, or each raster in a zip archive."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. List its files in city.elevation, or zip it.")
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
    if not (rasters := [name for name in names if Path(name).suffix.lower() in DRIVERS]):
        raise InputError(f"{path.name} is not a GeoTIFF, an SRTM .hgt file, an .asc grid or a .zip of those.")
    return rasters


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

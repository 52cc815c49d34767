"""Where a world lies on Earth, and the projection from a map's coordinates to its metres."""

from functools import cached_property
from importlib import resources
from typing import Any

import numpy as np
import pyproj
import tzfpy
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError

MAX_RADIUS = 50_000.0  # Metres from the middle. The flat ground stretches lengths there by 1 part in 100,000.
STRAY_SHARE = 0.1  # Up to this share of a map may lie beyond the radius and be skipped as misplaced.
ORIGIN_DECIMALS = 2  # Of a degree: about 1 km, so that an edit to a map all but never moves its origin.
SET_CRS = 'set city.crs to their system, such as "EPSG:2263"'

LonLat = tuple[float, float]


class Georeference:
    """An azimuthal equidistant projection about `origin`, the longitude and latitude of x = z = 0.

    `crs` is a PROJ string. Its easting is x, and its northing is -z.
    """

    def __init__(self, origin: LonLat) -> None:
        longitude, latitude = self.origin = float(origin[0]), float(origin[1])
        self.crs = f"+proj=aeqd +lon_0={longitude!r} +lat_0={latitude!r} +datum=WGS84 +units=m +type=crs"
        self._project = pyproj.Proj(self.crs)

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Any, Any]:
        """x and z in metres, for numbers or arrays of WGS 84 degrees."""
        east, north = self._project(*_broadcast(lon, lat))
        return east, 0.0 - north

    def to_lonlat(self, x: ArrayLike, z: ArrayLike) -> tuple[Any, Any]:
        """Longitude and latitude in degrees, for numbers or arrays of metres."""
        east, south = _broadcast(x, z)
        return self._project(east, -south, inverse=True)

    @cached_property
    def timezone(self) -> str:
        """The IANA name of the origin's time zone. On the high seas it is one such as "Etc/GMT+2"."""
        return tzfpy.get_tz(*self.origin) or "Etc/UTC"

    @cached_property
    def country(self) -> str | None:
        """The ISO 3166 alpha-2 code of the origin's country, or None on the high seas."""
        table = (resources.files("tzdata") / "zoneinfo" / "zone.tab").read_text(encoding="utf-8")
        rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
        return next((code for code, _, zone, *_ in rows if zone == self.timezone), None)

    def as_json(self) -> dict[str, Any]:
        """What `info`, datasets and exports record."""
        return {"origin": list(self.origin), "crs": self.crs}


class MapCoordinates:
    """The coordinate system of the file `name`. With no `crs`, it is longitude and latitude."""

    def __init__(self, name: str, crs: str | None) -> None:
        self._name, self.crs = name, crs
        self._transformer = None if crs is None else _to_degrees(name, crs)

    @property
    def are_degrees(self) -> bool:
        source = self._transformer.source_crs if self._transformer else None
        return source is None or source.is_geographic

    def to_degrees(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Longitudes and latitudes for N x 2 points; NaN for those that are nowhere on Earth."""
        found = np.column_stack(self._transformer.transform(*points.T)) if self._transformer else points
        return np.where((np.abs(found) <= (360, 90)).all(axis=1, keepdims=True), found, np.nan)

    def from_degrees(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self._transformer:
            return points
        return np.column_stack(self._transformer.transform(points[:, 0], points[:, 1], direction="INVERSE"))

    def median(self, points: NDArray[np.float64]) -> LonLat:
        """The median longitude and latitude of N x 2 points. If most are nowhere on Earth, it says why."""
        longitude, latitude = (found := self.to_degrees(points))[np.isfinite(found[:, 0])].T
        if len(longitude) < len(points) / 2:
            raise InputError(_why_not_degrees(self._name, points, self.crs))
        # Longitudes are compared around one of their own, so that a map may straddle the antimeridian.
        reference = np.quantile(longitude, 0.5, method="nearest")
        middle = reference + np.quantile((longitude - reference + 180) % 360 - 180, 0.5, method="nearest")
        wrapped = middle - 360 * np.round(middle / 360)
        return float(wrapped), float(np.quantile(latitude, 0.5, method="nearest"))


class Projection:
    """From a file's coordinates to a world's metres. `middle` is the town's, which it keeps as (x, z)."""

    def __init__(self, coordinates: MapCoordinates, georeference: Georeference, middle: LonLat) -> None:
        self.coordinates, self.georeference = coordinates, georeference
        self.middle = np.array(georeference.from_lonlat(*middle))

    def __call__(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(x, z) for N x 2 points; NaN for those that are nowhere on Earth."""
        degrees = self.coordinates.to_degrees(points)
        return np.where(np.isnan(degrees), np.nan, np.column_stack(self.georeference.from_lonlat(*degrees.T)))


def default_origin(middle: LonLat) -> LonLat:
    """The origin of a map with this middle, where the scene names none."""
    return round(middle[0], ORIGIN_DECIMALS) + 0.0, round(middle[1], ORIGIN_DECIMALS) + 0.0


def find_strays(name: str, reach: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which buildings are misplaced, given how far each reaches from the middle. Too many are an error."""
    stray = ~(reach <= MAX_RADIUS)
    if stray.all() or stray.sum() > max(1, STRAY_SHARE * len(stray)):
        raise InputError(
            f"{name} reaches more than {MAX_RADIUS / 1000:.0f} km from its middle, the limit. Cut out a "
            f"part or, if its coordinates are not longitude and latitude, {SET_CRS}."
        )
    return stray


def _broadcast(first: ArrayLike, second: ArrayLike) -> tuple[Any, Any]:
    """Two floats, or two arrays of one shape."""
    try:
        one, other = np.broadcast_arrays(np.asarray(first, np.float64), np.asarray(second, np.float64))
    except (TypeError, ValueError):
        raise InputError("Coordinates are two numbers, or two arrays of numbers of one shape.") from None
    return (one, other) if one.ndim else (float(one), float(other))


def _to_degrees(name: str, crs: str) -> pyproj.Transformer:
    try:
        # GeoJSON puts the easting first, whatever order the system's own definition has.
        return pyproj.Transformer.from_crs(int(crs) if crs.isdecimal() else crs, 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"The coordinates of {name} are in the unknown system {crs!r}: {SET_CRS}.") from None


def _why_not_degrees(name: str, points: NDArray[np.float64], crs: str | None) -> str:
    first, second = np.median(points, axis=0)
    example = f"{name} has coordinates such as ({first:.8g}, {second:.8g})"
    if abs(first) <= 90 and abs(second) <= 180:
        return f"{example}, with the latitude first. The longitude must come first."
    return f"{example}, which are not {f'in {crs}' if crs else 'longitude and latitude'}: {SET_CRS}."

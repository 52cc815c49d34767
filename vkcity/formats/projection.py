"""From a map's coordinates to metres around its own middle: +X east, -Z north."""

import numpy as np
import pyproj
from numpy.typing import NDArray

from vkcity.errors import InputError

MAX_RADIUS = 50_000.0  # Metres from the middle. The flat ground stretches lengths there by 1 part in 100,000.
STRAY_SHARE = 0.1  # Up to this share of a map may lie beyond the radius and be skipped as misplaced.
SET_CRS = 'set city.crs to their system, such as "EPSG:2263"'


class Projection:
    """An azimuthal equidistant projection about the median of the N x 2 points of the file `name`."""

    def __init__(self, name: str, points: NDArray[np.float64], crs: str | None) -> None:
        self._transformer = None if crs is None else _to_degrees(name, crs)
        longitude, latitude, on_earth = self._degrees(points)
        if on_earth.mean() < 0.5:
            raise InputError(_why_not_degrees(name, points, crs))
        # Longitudes are compared around one of their own, so that a map may straddle the antimeridian.
        reference = np.quantile(longitude, 0.5, method="nearest")
        middle = reference + np.quantile((longitude - reference + 180) % 360 - 180, 0.5, method="nearest")
        self._project = pyproj.Proj(
            proj="aeqd", lon_0=middle, lat_0=np.quantile(latitude, 0.5, method="nearest"), ellps="WGS84"
        )

    @property
    def takes_degrees(self) -> bool:
        source = self._transformer.source_crs if self._transformer else None
        return source is None or source.is_geographic

    def __call__(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(x, z) for N x 2 points; NaN for those that are nowhere on Earth."""
        longitude, latitude, on_earth = self._degrees(points)
        east, north = self._project(longitude, latitude)
        local = np.full(points.shape, np.nan)
        local[on_earth] = np.column_stack([east, np.negative(north)])
        return local

    def _degrees(self, points: NDArray[np.float64]) -> tuple[NDArray, NDArray, NDArray[np.bool_]]:
        x, y = points.T
        longitude, latitude = np.array(self._transformer.transform(x, y)) if self._transformer else (x, y)
        on_earth = (np.abs(longitude) <= 360) & (np.abs(latitude) <= 90)
        return longitude[on_earth], latitude[on_earth], on_earth


def find_strays(name: str, reach: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which buildings are misplaced, given how far each reaches from the middle. Too many are an error."""
    stray = ~(reach <= MAX_RADIUS)
    if stray.all() or stray.sum() > max(1, STRAY_SHARE * len(stray)):
        raise InputError(
            f"{name} reaches more than {MAX_RADIUS / 1000:.0f} km from its middle, the limit. Cut out a "
            f"part or, if its coordinates are not longitude and latitude, {SET_CRS}."
        )
    return stray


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
        return f"{example}, with the latitude first. GeoJSON puts the longitude first."
    return f"{example}, which are not {f'in {crs}' if crs else 'longitude and latitude'}: {SET_CRS}."

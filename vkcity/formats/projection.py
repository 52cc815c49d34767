"""From a map's coordinates to metres around its own middle: +X east, -Z north."""

import numpy as np
import pyproj
from numpy.typing import NDArray

from vkcity.errors import InputError

MAX_RADIUS = 50_000.0  # Metres from the middle. The flat ground stretches lengths there by 1 part in 100,000.
STRAY_SHARE = 0.1  # Up to this share of a map may lie beyond the radius and be skipped as misplaced.
SET_CRS = 'set city.crs to their system, such as "EPSG:2263"'


def to_local_metres(name: str, points: NDArray[np.float64], crs: str | None) -> NDArray[np.float64]:
    """(x, z) for N x 2 points of the file called `name`; NaN for those that are nowhere on Earth."""
    longitude, latitude = _to_degrees(name, points, crs)
    on_earth = (np.abs(longitude) <= 360) & (np.abs(latitude) <= 90)
    if on_earth.mean() < 0.5:
        raise InputError(_why_not_degrees(name, points, crs))
    # Longitudes are compared around one of their own, so that a map may straddle the antimeridian.
    reference = np.quantile(longitude[on_earth], 0.5, method="nearest")
    turned = (longitude[on_earth] - reference + 180) % 360 - 180
    middle = reference + np.quantile(turned, 0.5, method="nearest")
    projection = pyproj.Proj(
        proj="aeqd", lon_0=middle, lat_0=np.quantile(latitude[on_earth], 0.5, method="nearest"), ellps="WGS84"
    )
    east, north = projection(longitude[on_earth], latitude[on_earth])
    local = np.full(points.shape, np.nan)
    local[on_earth] = np.column_stack([east, -north])
    return local


def find_strays(name: str, reach: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which buildings are misplaced, given how far each reaches from the middle. Too many are an error."""
    stray = ~(reach <= MAX_RADIUS)
    if stray.all() or stray.sum() > max(1, STRAY_SHARE * len(stray)):
        raise InputError(
            f"{name} reaches more than {MAX_RADIUS / 1000:.0f} km from its middle, the limit. Cut out a "
            f"part or, if its coordinates are not longitude and latitude, {SET_CRS}."
        )
    return stray


def _to_degrees(name: str, points: NDArray[np.float64], crs: str | None) -> tuple[NDArray, NDArray]:
    if crs is None:
        return points[:, 0], points[:, 1]
    try:
        # GeoJSON puts the easting first, whatever order the system's own definition has.
        transformer = pyproj.Transformer.from_crs(int(crs) if crs.isdecimal() else crs, 4326, always_xy=True)
        return transformer.transform(points[:, 0], points[:, 1])
    except pyproj.exceptions.ProjError:
        raise InputError(f"The coordinates of {name} are in the unknown system {crs!r}: {SET_CRS}.") from None


def _why_not_degrees(name: str, points: NDArray[np.float64], crs: str | None) -> str:
    first, second = np.median(points, axis=0)
    example = f"{name} has coordinates such as ({first:.8g}, {second:.8g})"
    if abs(first) <= 90 and abs(second) <= 180:
        return f"{example}, with the latitude first. GeoJSON puts the longitude first."
    return f"{example}, which are not {f'in {crs}' if crs else 'longitude and latitude'}: {SET_CRS}."

"""Elevation files laid out in metres east and north of BERLIN."""

import numpy as np
import pyproj
import rasterio
from rasterio.transform import Affine

from tests.maps import BERLIN

LOCAL = f"+proj=aeqd +lon_0={BERLIN[0]} +lat_0={BERLIN[1]} +datum=WGS84"


def write_heights(path, height, crs="EPSG:32633", pixel=20.0, size=120, middle=(0, 0), unit=None, **profile):
    """A GeoTIFF of `height(east, north)`, with `size` pixels a side. `pixel` is in the system's own unit."""
    to_file = pyproj.Transformer.from_crs(LOCAL, pyproj.CRS(crs).to_2d(), always_xy=True)
    x, y = to_file.transform(*middle)
    steps = (np.arange(size) + 0.5 - size / 2) * pixel
    heights = height(*to_file.transform(*np.meshgrid(x + steps, y - steps), direction="INVERSE"))
    transform = Affine(pixel, 0, x - size * pixel / 2, 0, -pixel, y + size * pixel / 2)
    profile = {
        "driver": "GTiff",
        "count": 1,
        "dtype": "float32",
        "crs": crs,
        "transform": transform,
    } | profile
    with rasterio.open(path, "w", width=size, height=size, **profile) as file:
        file.write(heights.astype(profile["dtype"]), 1)
        if unit:
            file.set_band_unit(1, unit)
    return path

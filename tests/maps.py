"""Small GeoJSON files, laid out in metres, and the real ones."""

import json
from pathlib import Path

import pyproj
import pytest

REAL_MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "footprints"
EARTH = pyproj.Geod(ellps="WGS84")
BERLIN = (13.4, 52.5)


def real_map(name):
    if not (REAL_MAPS / name).exists():
        pytest.skip(f"{REAL_MAPS / name} is absent")
    return REAL_MAPS / name


def ring(corners, origin=BERLIN):
    """A closed ring of longitudes and latitudes, from corners in metres east and north of the origin."""
    east = [EARTH.fwd(*origin, 90, x)[:2] for x, _ in corners]
    points = [list(EARTH.fwd(*start, 0, y)[:2]) for start, (_, y) in zip(east, corners, strict=True)]
    return [*points, points[0]]


def square(east=0, north=0, side=20, origin=BERLIN):
    corners = [(east, north), (east + side, north), (east + side, north + side), (east, north + side)]
    return ring(corners, origin)


def feature(*rings, **properties):
    geometry = {"type": "Polygon", "coordinates": list(rings or [square()])}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def write_map(folder, features, **members):
    path = folder / "town.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", **members, "features": features}))
    return path

"""Small GeoJSON files, laid out in metres, and the real ones."""

import json
from pathlib import Path

import numpy as np
import pyproj
import pytest

from vkcity import load_scene
from vkcity.world.world import World

REAL_MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "footprints"
EARTH = pyproj.Geod(ellps="WGS84")
BERLIN = (13.4, 52.5)


def real_map(name, folder=REAL_MAPS):
    if not (folder / name).exists():
        pytest.skip(f"{folder / name} is absent")
    return folder / name


def real_place(name):
    return real_map(name, REAL_MAPS.parent / "places")


def real_model(name):
    return real_map(name, REAL_MAPS.parent / "models")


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


def way(*corners, **properties):
    geometry = {"type": "LineString", "coordinates": line(*corners)}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def osm_xml(*ways, relations="", ids=1):
    """Each way is its longitudes and latitudes, and its tags. An editor's `ids` are -1."""
    nodes, lines = {}, []
    for number, (points, tags) in enumerate(ways, 1):
        refs = [nodes.setdefault(tuple(point), ids * (len(nodes) + 1)) for point in points]
        inner = [f'<nd ref="{ref}"/>' for ref in refs] + [f'<tag k="{k}" v="{v}"/>' for k, v in tags.items()]
        lines.append(f'<way id="{ids * number}">{"".join(inner)}</way>')
    placed = [f'<node id="{ref}" lat="{lat:.7f}" lon="{lon:.7f}"/>' for (lon, lat), ref in nodes.items()]
    return "\n".join(['<osm version="0.6">', *placed, *lines, relations, "</osm>"])


def line(*corners):
    return ring(corners)[:-1]


def box(west, south, east, north):
    return ring([(west, south), (east, south), (east, north), (west, north)])


def mapped_world(path, **overrides):
    """A map's world, and what turns metres east and north of BERLIN into its (x, z)."""
    world = World(load_scene(path, overrides))
    origin = np.array(world.from_lonlat(*BERLIN))
    return world, lambda east, north: origin + np.stack([east, np.negative(north)], axis=-1)

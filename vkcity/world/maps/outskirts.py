"""Whether a map is a cut from a larger city, which then goes on past its edge."""

import numpy as np
import shapely

from vkcity.arrays import Geometries, Records
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.regions import Architecture, Palette
from vkcity.world.buildings.styles import FACADE_COLOURS
from vkcity.world.ground.outskirts import PAINTED_TOWN

FEWEST_BUILDINGS = 30
RIM = 80.0  # Metres. The width of the band inside the buildings' convex hull that is looked at.
CITY_BULK = 1.5  # Metres. The depth to which buildings would cover that band: a village's is under 1.
CITY_STREETS, FEWEST_STREETS = 5.0, 20  # That cross the band's middle line: for each kilometre, and in all.
EDGE_MARGIN = 4.0  # Metres.
EAVES = 6.0, 20.0  # The least and the greatest height of a painted town, in metres.
(COLOURS,) = PAINTED_TOWN["roofs"].shape


def is_cut_from_city(buildings: Buildings, roads: Geometries | None) -> bool:
    """A whole town thins out towards its edge, and few roads leave it. A cut is built up to its edge."""
    if len(buildings) < FEWEST_BUILDINGS:
        return False
    outlines, shapes = buildings.outlines, buildings.shapes
    corners = outlines.points[outlines.point_starts[:-1]]
    hull = shapely.LineString(corners).convex_hull
    if not hull.area:
        return False
    core, middle = hull.buffer(-RIM), hull.buffer(-RIM / 2).boundary
    bulk = (outlines.areas * (shapes["top"] - shapes["bottom"]))[~shapely.contains_xy(core, *corners.T)].sum()
    crossings = 0 if roads is None else np.count_nonzero(shapely.intersects(middle, roads))
    is_gridded = crossings >= max(CITY_STREETS * middle.length / 1000, FEWEST_STREETS)
    return bool(is_gridded or bulk > CITY_BULK * (hull.area - core.area))


def map_edge(buildings: Buildings) -> Shape:
    """The smallest rectangle that holds the buildings and a pavement round them."""
    hull = shapely.LineString(buildings.outlines.points).convex_hull
    return hull.oriented_envelope.buffer(EDGE_MARGIN, join_style="mitre")


def town_past(edge: Shape, buildings: Buildings, style: Architecture) -> Records:
    """The PAINTED_TOWN that begins at a rectangle. It is as tall as these buildings mostly are."""
    corners, shapes = shapely.get_coordinates(edge), buildings.shapes
    sides = np.diff(corners[:3], axis=0)
    lengths = np.hypot(*sides.T)
    place = corners[:4].mean(axis=0), sides[0] / lengths[0], lengths / 2
    eaves = np.clip(np.average(shapes["top"] - shapes["bottom"], weights=buildings.outlines.areas), *EAVES)
    pitched = 1 + round(style.pitched_blocks)
    roofs = _some(style.tiles, pitched) + _some(style.flat_roofs, COLOURS - pitched)
    usual = max(style.flats, key=style.flats.__getitem__)
    walls = _some(style.walls.get(usual, FACADE_COLOURS[usual]), COLOURS)
    return np.array([(*place, eaves, 0, roofs, walls)], PAINTED_TOWN)


def _some(palette: Palette, count: int) -> list[int]:
    """Colours from evenly spaced places in a palette."""
    return [palette[int((number + 0.5) * len(palette) / count)] for number in range(count)]

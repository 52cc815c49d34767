"""Whether a map is a cut from a larger city, which then goes on past its edge."""

import numpy as np
import shapely

from vkcity.arrays import Geometries, Records
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.regions import ARCHITECTURE, Region
from vkcity.world.ground.outskirts import PAINTED_TOWN

FEWEST_BUILDINGS = 30
RIM = 80.0  # Metres. The width of the band inside the buildings' convex hull that is looked at.
CITY_BULK = 1.5  # Metres. The depth to which buildings would cover that band: a village's is under 1.
CITY_STREETS, FEWEST_STREETS = 5.0, 20  # That cross the band's middle line: for each kilometre, and in all.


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


def town_round(buildings: Buildings, region: Region) -> Records:
    """The PAINTED_TOWN that begins at the smallest rectangle round the buildings."""
    hull = shapely.LineString(buildings.outlines.points).convex_hull
    corners = shapely.get_coordinates(hull.oriented_envelope)
    sides, tiles = np.diff(corners[:3], axis=0), ARCHITECTURE[region].tiles
    lengths = np.hypot(*sides.T)
    place = corners[:4].mean(axis=0), sides[0] / lengths[0], lengths / 2
    return np.array([(*place, tiles[len(tiles) // 2], 0)], PAINTED_TOWN)

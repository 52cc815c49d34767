"""How high a map's water lies on hills: the sea at 0, each lake level, and rivers falling."""

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries
from vkcity.formats.scenery import Cover, Way
from vkcity.model.plane import Points, dot, from_pairs, lerp
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapFeatures, as_points
from vkcity.world.maps.roads.stretches import as_lines, segments_of

# Metres. Where the files put the coast farther than this from 0, they have a datum of their own.
SEA_TOLERANCE = 40.0
LOW_COAST = 0.1  # The share of a coast that they put at the water's level or below.
SHORE = 1.0  # Metres by which still water is grown, so that it holds its simplified outline.
RIVER_LIKE = 60.0  # Water along a waterway flows if its outline's length squared is this many times its area.
LAKE_SAMPLES = 16  # Along each side of a lake's bounds.
RIVER_STEP = 40.0  # Metres between the points at which a river's level is set.


class WaterLevels:
    def __init__(self, features: MapFeatures, seas: Geometries, natural: Ground) -> None:
        self._natural, coast = natural, shapely.get_coordinates(features.of_ways(Way.COAST)[0])
        low = float(np.quantile(natural.height(*coast.T), LOW_COAST)) if len(coast) else 0.0
        self.sea = low if abs(low) > SEA_TOLERANCE else 0.0  # Its y.
        courses = features.lines[np.isin(features.line_records["way"], (Way.RIVER, Way.STREAM))]
        bodies = shapely.get_parts(features.of_cover(Cover.WATER))
        flows = shapely.length(bodies) ** 2 > RIVER_LIKE * shapely.area(bodies)
        flows &= np.isin(np.arange(len(bodies)), shapely.STRtree(courses).query(bodies, "intersects")[0])
        # A lake that the map draws in several pieces has one level. The sea comes last, and so prevails.
        lakes = shapely.get_parts(shapely.union_all(shapely.buffer(bodies[~flows], SHORE, quad_segs=1)))
        self._still = np.append(lakes, shapely.buffer(seas, SHORE, quad_segs=1))
        self._levels = np.append([self._lake_level(lake) for lake in lakes], np.full(len(seas), self.sea))

        merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(courses), directed=True))
        self._reaches, river = segments_of(shapely.segmentize(merged, RIVER_STEP))
        beds = np.split(natural.under(self._reaches), np.flatnonzero(np.diff(river)) + 1)
        self._falls = np.concatenate([_falling(bed.ravel()).reshape(-1, 2) for bed in beds])
        if len(seas):
            self._falls = self._falls.clip(self.sea)
        self._rivers = shapely.STRtree(as_lines(self._reaches))

    def still(self, points: Points) -> Floats:
        """The level of the sea or the lake at each point, or NaN where there is none."""
        levels, places = np.full(len(points), np.nan), as_points(points)
        body, point = shapely.STRtree(places).query(self._still, "contains")
        levels[point] = self._levels[body]
        return levels

    def at(self, points: Points) -> Floats:
        """The level at points in any water. A river has that of the nearest point on its course."""
        levels = self.still(points)
        flows = points[np.isnan(levels)]
        if len(self._reaches) and len(flows):
            reach = self._rivers.nearest(as_points(flows))
            start, end = self._reaches[reach].T
            share = dot(flows - start, end - start) / np.abs(end - start) ** 2
            levels[np.isnan(levels)] = lerp(self._falls[reach, 0], self._falls[reach, 1], share.clip(0, 1))
        else:
            levels[np.isnan(levels)] = self._natural.under(flows)
        return levels

    def _lake_level(self, lake: Shape) -> float:
        low, high = np.reshape(lake.bounds, (2, 2))
        x, z = np.meshgrid(*np.linspace(low, high, LAKE_SAMPLES).T)
        inside, middle = (x + 1j * z)[shapely.contains_xy(lake, x, z)], lake.point_on_surface()
        return float(np.median(self._natural.under(np.append(inside, from_pairs(np.array(middle.coords))))))


def _falling(heights: Floats) -> Floats:
    """Heights near these that never rise towards the lower end, whichever way the map drew the river."""
    if len(heights) and heights[0] < heights[-1]:
        return _falling(heights[::-1])[::-1]
    return (np.minimum.accumulate(heights) + np.maximum.accumulate(heights[::-1])[::-1]) / 2

"""Cuts one plot of hilly ground into triangles, and gives each corner its height.

The outlines of all covers, footprints and roads are noded together, with the points of the grid of natural
heights. That makes one planar subdivision, so triangles neither overlap nor leave a gap. A triangle takes its
heights from what covers it, and wherever two disagree along a side, a wall joins them.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.builder import face_normals
from vkcity.model.materials import Label
from vkcity.model.plane import Points, lift
from vkcity.world.ground import covers
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.approaches import Approaches
from vkcity.world.maps.ground.grading import Grading
from vkcity.world.maps.ground.land import NOTHING, PLOT, ROAD_DETAIL, PlotLayers
from vkcity.world.maps.ground.land_cover import CoverLayer
from vkcity.world.maps.ground.landscape import Landscape
from vkcity.world.maps.ground.subdivision import Subdivision
from vkcity.world.maps.ground.water_levels import WaterLevels
from vkcity.world.maps.roads.stretches import as_lines

QUARTER = PLOT / 2  # No triangle crosses the lines that quarter a plot.
WELD = 0.08  # Metres. Land that is nearer than this to the height of its pavement takes that height.
BROOK_DEPTH = 0.05
# Metres. The asphalt's outline keeps inside the kerbs but at corners, or it would cross them again and again.
ROAD_INSET = 1.6 * ROAD_DETAIL


class Support(IntEnum):
    """What a triangle takes its heights from."""

    LAND = 0
    PAVEMENT = 1  # The nearest kerb.
    ROAD = 2  # The nearest kerb too: asphalt that rounds a corner or closes a gap.
    CARRIAGEWAY = 3  # Under a road's own triangles, which are drawn in its place.
    WATER = 4
    POND = 5  # Water that follows the land if it flows.
    BUILDING = 6  # The land, though it is drawn as a level floor.
    HOLE = 7  # The land, though it is not drawn.


class Drape(NamedTuple):
    """A plot's triangles. The first three fields are those of `Subdivision`."""

    points: Points
    triangles: Indices
    twins: Indices
    heights: Floats  # T x 3: the y of the ground, which covers lie on.
    support: Indices
    footprint: Indices  # Which one each triangle is in, or -1.
    layer: Indices  # What covers it, in `stack`, or -1 for open country.
    stack: list[CoverLayer]

    @staticmethod
    def join(drapes: Sequence["Drape"]) -> "Drape":
        """Several plots' triangles. They share no point, and no side has its twin in another plot."""
        moved, points, sides, layers = [], 0, 0, 0
        for each in drapes:
            twins, layer = (
                np.where(each.twins < 0, -1, each.twins + sides),
                each.layer + layers * (each.layer >= 0),
            )
            moved.append(each._replace(triangles=each.triangles + points, twins=twins, layer=layer)[:-1])
            points, sides, layers = points + len(each.points), sides + len(twins), layers + len(each.stack)
        stack = [cover for each in drapes for cover in each.stack]
        return Drape._make([*map(np.concatenate, zip(*moved, strict=True)), stack])

    def sides_facing(self, is_inside: Mask) -> tuple[Indices, Indices]:
        """The sides that other triangles share with these: N x 1 triangles, and N x 2 corners of each."""
        is_inside = is_inside.repeat(3)
        sides = np.flatnonzero(~is_inside & is_inside[self.twins] & (self.twins >= 0))[:, None]
        return sides // 3, (sides + np.arange(2)) % 3

    def along_footprints(self) -> tuple[Points, Floats]:
        """The middle of each side that adjoins a building, and the heights of its two ends."""
        sides = self.sides_facing(self.support == Support.BUILDING)
        return self.points[self.triangles[sides]].mean(axis=1), self.heights[sides]


def drape(
    layers: PlotLayers, footprints: MapLayer, approaches: Approaches, grading: Grading, landscape: Landscape
) -> Drape:
    box, stack = layers.box, layers.stack()
    areas = {id(layer.shape): layer.shape for layer in stack if layer.shape.area}
    near = (each.shapes[each.near(box)] for each in (footprints, approaches.strips))
    middle = complex(*box.bounds[:2]) + QUARTER * (1 + 1j)
    lines = [
        grading.off_roads(shapely.clip_by_rect(shapely.boundary([*areas.values()]), *box.bounds)),
        shapely.boundary(np.concatenate([shapely.get_parts(layers.holes), *near])),
        grading.breaklines.shapes[grading.breaklines.near(box)],
        as_lines(middle + QUARTER * np.array([(-1, 1), (-1j, 1j)])),
    ]
    parts = Subdivision(box, landscape.cell, np.concatenate(lines))
    support, footprint = _supports(parts, layers, grading), parts.last_of(footprints)
    support[footprint >= 0] = Support.BUILDING
    path = np.where(support == Support.LAND, parts.last_of(approaches.strips), -1)
    layer = np.where(support == Support.CARRIAGEWAY, 0, parts.first_of([each.shape for each in stack]))
    support, footprint, path, layer = (each[parts.face] for each in (support, footprint, path, layer))

    points, triangles = parts.points, parts.triangles
    heights = _heights(parts, support, grading, landscape.levels)
    is_steep = _slopes(parts, heights) > np.array([*(each.steepest for each in stack), np.inf])[layer]
    layer[is_steep], layer[path >= 0] = len(stack) - 1, len(stack)
    heights[path >= 0] = approaches.height(path[path >= 0, None], points[triangles[path >= 0]])
    stack.append(CoverLayer(NOTHING, covers.PAVEMENT, Label.PAVEMENT))
    return Drape(points, triangles, parts.twins, heights, support, footprint, layer, stack)


def _supports(parts: Subdivision, layers: PlotLayers, grading: Grading) -> Indices:
    """For each face, as if no building stood there."""
    zones = {
        Support.HOLE: layers.holes,
        Support.ROAD: layers.road,
        Support.POND: layers.ponds,
        Support.WATER: layers.open_water,
        Support.PAVEMENT: layers.verges,
    }
    support = np.array([*zones, Support.LAND])[parts.first_of([*zones.values()])]
    support[np.isfinite(grading.top_road(parts.inner_points)) & (support != Support.HOLE)] = (
        Support.CARRIAGEWAY
    )
    return support


def _heights(parts: Subdivision, support: Indices, grading: Grading, levels: WaterLevels | None) -> Floats:
    points, triangles = parts.points, parts.triangles
    paved, land, _ = grading.levels(points)
    is_wet = (support == Support.WATER) | (support == Support.POND)
    water = _water(points, triangles[is_wet], support[is_wet] == Support.POND, land, levels)
    bank, shore = land, triangles[support == Support.WATER]
    bank[shore] = np.fmax(land[shore], water[shore] + BROOK_DEPTH)  # A pond may be a basin, but not a river.
    bank = np.where(np.abs(bank - paved) < WELD, paved, bank)
    is_graded = (support >= Support.PAVEMENT) & (support <= Support.CARRIAGEWAY)
    return np.array([bank, paved, water])[(is_graded + 2 * is_wet)[:, None], triangles]


def _slopes(parts: Subdivision, heights: Floats) -> Floats:
    """For each triangle, the mean slope of its face."""
    x, y, z = face_normals(lift(parts.points[parts.triangles], heights)).T
    return (np.bincount(parts.face, np.hypot(x, z)) / np.bincount(parts.face, y))[parts.face]


def _water(points: Points, wet: Indices, is_pond: Mask, land: Floats, levels: WaterLevels | None) -> Floats:
    """The level of the water at each corner of the `wet` triangles, and NaN at the other points."""
    water = np.full(len(points), np.nan)
    if levels and len(wet):
        shallow, deep = np.unique(wet[is_pond]), np.unique(wet[~is_pond])
        still = levels.still(points[shallow])
        water[shallow] = np.where(np.isnan(still), land[shallow] - BROOK_DEPTH, still)
        water[deep] = levels.at(points[deep])
    return water

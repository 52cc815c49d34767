"""Partitions one square of a map's ground into road, water and land cover, with no overlap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Geometries, Mask
from vkcity.formats.scenery import Cover
from vkcity.model.materials import Label
from vkcity.model.plane import Points
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.city import parks, river
from vkcity.world.ground.covers import ASPHALT, GARDEN, PAVEMENT
from vkcity.world.maps.features import DETAIL, MapFeatures, MapLayer, as_points
from vkcity.world.maps.ground.land_cover import (
    MARGIN,
    CoverLayer,
    SquareCover,
    gathered,
    joined,
    mitred,
    only_polygons,
    within,
)
from vkcity.world.maps.ground.waters import Waters
from vkcity.world.maps.roads import network

PLOT = 400.0  # Working on squares this wide keeps the time proportional to the town's area.
CORNER = 2.0  # The radius of a kerb's corner.
PLINTH = 0.15  # Metres of land left round a building that stands in a road.
ROAD_DETAIL = DETAIL / 5  # Metres by which the outline of the asphalt may stray.
ROAD_MARGIN = 10.0  # A road that lies this far outside a square can still shape it.
NOTHING = shapely.Polygon()
PLANTED = ("parkland", "woods", "gardens")


class PlotLayers(NamedTuple):
    """What the map puts in one square. Shapes may overlap, and reach past it."""

    box: Shape
    road: Shape
    verges: Shape  # The road with its pavements.
    extent: list[Shape]  # What lies in none of these is open country, and what no cover takes is garden.
    covers: list[CoverLayer]  # Earlier ones lie over later ones.
    ponds: Shape = NOTHING
    open_water: Shape = NOTHING  # The deep water that is in view,
    wharves: Shape = NOTHING  # and that under piers and the edges of quays.
    holes: Shape = NOTHING  # Where no ground is drawn.

    def with_holes(self, holes: MapLayer) -> "PlotLayers":
        return self._replace(holes=gathered(holes, self.box))

    def stack(self) -> list[CoverLayer]:
        """Everything that is drawn, from the top down."""
        return [
            CoverLayer(self.road, ASPHALT, Label.ROAD),
            CoverLayer(self.ponds, parks.POND, Label.WATER),
            CoverLayer(self.open_water, river.WATER, Label.WATER),
            *self.covers,
            *(CoverLayer(shape, GARDEN, Label.GROUND, "gardens") for shape in self.extent),
        ]


class DryLand(NamedTuple):
    """Where lamps and trees may stand: all that is neither road nor water."""

    holds: Callable[[Points, str | None], Mask]  # Whether points are on it. A cover's name narrows that.
    planted: dict[str, list[Shape]]  # For each of PLANTED, shapes that hold all of that cover.
    level_woods: list[Shape]


@dataclass(frozen=True, eq=False)
class Plot:
    """A square of flat ground, whose shapes do not overlap."""

    land: Shape  # At kerb height: all of `covers`.
    box: Shape
    road: Shape
    covers: list[CoverLayer]
    ponds: Shape
    open_water: Shape
    wharves: Shape


def squares_over(reach: Shape) -> Geometries:
    """The plots that a shape meets."""
    low, high = np.floor(np.reshape(reach.bounds, (2, 2)) / PLOT)
    x, z = np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1) * PLOT
    squares = np.asarray(shapely.box(x, z, x + PLOT, z + PLOT))
    return squares[shapely.intersects(reach, squares)]


def has_scenery(squares: Geometries, features: MapFeatures, waters: Waters) -> Mask:
    """Which squares hold more than open country or open water."""
    windows = shapely.buffer(squares, MARGIN, join_style="mitre")
    reached = shapely.intersection(squares, features.reach)
    shores = MapLayer(shapely.boundary(np.append(waters.deep.shapes, waters.ponds.shapes)))
    lands = MapLayer(features.areas.shapes[features.covers != Cover.WATER])
    near = shapely.intersects(features.town, squares) | features.ways[0].meets(windows)
    return near | lands.meets(reached) | shores.meets(reached)


def find_layers(
    cover: SquareCover,
    footprints: MapLayer,
    asphalt: MapLayer,
    unpaved: Callable[[Shape], Shape],
    inset: float = 0.0,
) -> PlotLayers:
    """All but the holes. `unpaved` gives the ground near a window where a road has grass, and no pavement.

    The road's outline lies `inset` metres inside the asphalt's.
    """
    box, window, town, gardens, deep, ponds, ways, areas, covers = cover
    road = _road(asphalt.shapes[asphalt.near(box.buffer(ROAD_MARGIN))], footprints, inset)
    verges, open_water = road.buffer(network.PAVEMENT + inset, quad_segs=2).simplify(DETAIL), deep
    if areas[Cover.CARRIAGEWAY].area:
        # Each area was simplified alone, so it is grown to close the cracks between them.
        grown = _outside(mitred(areas[Cover.CARRIAGEWAY], DETAIL), footprints)
        road, verges = joined(road, grown), joined(verges, grown)
    if ponds.area or deep.area:
        routes = _reaching_into([verges, *ways.values()], [ponds, deep])
        ponds, open_water = ponds - routes, deep - joined(routes, areas[Cover.SQUARE]) if deep.area else deep
    beside = [
        CoverLayer(within(unpaved(window), verges), GARDEN, Label.GROUND),
        CoverLayer(verges if town.contains(box) else within(verges, town), PAVEMENT, Label.PAVEMENT),
    ]
    extent = [window] if gardens.contains(box) else [gardens, verges]
    wharves = only_polygons(deep - open_water)
    return PlotLayers(box, road, verges, extent, beside + covers, ponds, open_water, wharves)


def share_out(layers: PlotLayers) -> Plot:
    box, shapes = layers.box, [*layers.extent, *(each.shape for each in layers.covers[:-1])]
    whole = box if layers.extent[0].contains(box) else within(joined(*shapes), box)
    land = left = only_polygons(whole - joined(layers.road, layers.open_water, layers.ponds, layers.holes))
    covers = []
    for each in layers.covers:
        if each.shape.area and (taken := within(left, each.shape)).area:
            left = only_polygons(left - each.shape)
            covers.append(each._replace(shape=taken))
    covers.append(CoverLayer(left, GARDEN, Label.GROUND, "gardens"))
    road, ponds = (only_polygons(each - layers.holes) for each in (within(layers.road, box), layers.ponds))
    return Plot(land, box, road, covers, ponds, layers.open_water, layers.wharves)


def level_land(plots: Sequence[Plot]) -> DryLand:
    lands = np.array([plot.land for plot in plots])
    covers = [each for plot in plots for each in plot.covers]
    planted = {name: [each.shape for each in covers if each.planting == name] for name in PLANTED}

    def holds(points: Points, cover: str | None) -> Mask:
        return is_within(np.array(planted[cover], object) if cover else lands, points)

    return DryLand(holds, planted, planted["woods"])


def is_within(shapes: Geometries, points: Points) -> Mask:
    inside = shapely.STRtree(as_points(points)).query(shapes, "contains")[1]
    return np.bincount(inside, minlength=len(points)) > 0


def _road(pieces: Geometries, footprints: MapLayer, inset: float) -> Shape:
    grown = mitred(shapely.union_all(pieces), CORNER)
    return _outside(grown.buffer(-CORNER - inset, quad_segs=3).simplify(ROAD_DETAIL), footprints)


def _reaching_into(shapes: list[Shape], waters: list[Shape]) -> Shape:
    """What the shapes have in the waters, and a little more. A union of them whole would be slow."""
    parts, shores = shapely.get_parts(shapes), shapely.get_parts(waters)
    shore, part = shapely.STRtree(parts).query(shores, "intersects")
    return joined(*shapely.intersection(parts[part], mitred(shapely.envelope(shores[shore]), 1)))


def _outside(road: Shape, footprints: MapLayer) -> Shape:
    in_the_way = footprints.shapes[np.sort(footprints.tree.query(road, "intersects"))]
    return only_polygons(road - shapely.union_all(shapely.buffer(in_the_way, PLINTH, join_style="mitre")))

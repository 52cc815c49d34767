"""Partitions one square of a map's ground into road, water and land cover, with no overlap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Geometries, Mask, Seeds
from vkcity.formats.scenery import Cover, Way
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, pairs
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Use
from vkcity.world.city import parks, river
from vkcity.world.ground.covers import (
    ASPHALT,
    BALLAST,
    GARDEN,
    HARD_STANDING,
    PAVEMENT,
    SQUARE,
    UNDERGROWTH,
    YARD,
)
from vkcity.world.maps import network
from vkcity.world.maps.features import DETAIL, WIDTHS, MapFeatures, MapLayer
from vkcity.world.maps.waters import Waters

PLOT = 400.0  # Working on squares this wide keeps the time proportional to the town's area.
MARGIN = 36.0  # What lies this far outside a square can still shape it.
CORNER = 2.0  # The radius of a kerb's corner.
MITRE = 1.2  # The mitre limit of buffers, in multiples of their distance.
PLINTH = 0.15  # Metres of land left round a building that stands in a road.
YARD_REACH = 0.7, 30.0  # The paving round buildings but houses and sheds: in their widths, and most metres.
YARD_DETAIL = 3.0
LEAST_YARD_BUILDING = 120.0
STEEPEST_YARD = 0.18
SAND = pack_material(Pattern.PATH, 0xB4A07C)
NOTHING = shapely.Polygon()
PLANTED = ("parkland", "woods", "gardens")

_mitred = partial(shapely.buffer, join_style="mitre", mitre_limit=MITRE)


class CoverLayer(NamedTuple):
    shape: Shape
    material: Seeds
    label: Label
    planting: str | None = None  # Its name in PLANTED, if trees may grow on it.
    steepest: float = np.inf  # A piece of it with a greater mean slope is garden instead.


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

    def stack(self) -> list[CoverLayer]:
        """Everything that is drawn, from the top down."""
        return [
            CoverLayer(self.road, ASPHALT, Label.ROAD),
            CoverLayer(self.ponds, parks.POND, Label.WATER),
            CoverLayer(self.open_water, river.WATER, Label.WATER),
            *self.covers,
            *(CoverLayer(shape, GARDEN, Label.GROUND, "gardens") for shape in self.extent),
        ]


class Land(NamedTuple):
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
    box: Shape,
    features: MapFeatures,
    asphalt: MapLayer,
    waters: Waters,
    holes: MapLayer,
    unpaved: Callable[[Shape], Shape],
) -> PlotLayers:
    """`unpaved` gives the ground near a window where a road has grass beside it, and no pavement."""
    window = box.buffer(MARGIN, join_style="mitre")
    standing = features.footprints.near(window)
    road = _road(asphalt.shapes[asphalt.near(window)], features.footprints)
    verges = road.buffer(network.PAVEMENT, quad_segs=2).simplify(DETAIL)
    ways, areas = _ways(features, window), _areas(features, window)
    town, deep = _within(features.town, window), _within(_union(waters.deep, window), box)
    ponds, open_water = _within(_union(waters.ponds, window), box), deep
    if areas[Cover.CARRIAGEWAY].area:
        # Each area was simplified alone, so it is grown to close the cracks between them.
        grown = _outside(_mitred(areas[Cover.CARRIAGEWAY], DETAIL), features.footprints)
        road, verges = _joined(road, grown), _joined(verges, grown)
    if ponds.area or deep.area:
        routes = _joined(verges, *ways.values())
        ponds, open_water = ponds - routes, deep - _joined(routes, areas[Cover.SQUARE]) if deep.area else deep

    green = _joined(areas[Cover.PARK], areas[Cover.WOOD])
    gravel = _within(_joined(ways[Way.PATH], areas[Cover.SQUARE]), green) if green.area else green
    covers = [
        CoverLayer(_within(unpaved(window), verges), GARDEN, Label.GROUND),
        CoverLayer(verges if town.contains(box) else _within(verges, town), PAVEMENT, Label.PAVEMENT),
        CoverLayer(_joined(ways[Way.DRIVE], areas[Cover.CAR_PARK]), HARD_STANDING, Label.ROAD),
        CoverLayer(ways[Way.RAILWAY], BALLAST, Label.GROUND),
        CoverLayer(gravel, parks.GRAVEL, Label.PAVEMENT),
        CoverLayer(ways[Way.PATH], YARD, Label.PAVEMENT),
        CoverLayer(areas[Cover.SAND], SAND, Label.GROUND),
        CoverLayer(areas[Cover.WOOD], UNDERGROWTH, Label.GROUND, "woods"),
        CoverLayer(areas[Cover.LAWN], parks.LAWN, Label.GROUND),
        CoverLayer(_joined(ways[Way.MALL], areas[Cover.SQUARE]), SQUARE, Label.PAVEMENT),
        CoverLayer(areas[Cover.PARK], parks.LAWN, Label.GROUND, "parkland"),
        CoverLayer(areas[Cover.WORKS], HARD_STANDING, Label.ROAD),
        CoverLayer(
            _yards(features.footprints.shapes[standing], features.uses[standing]),
            YARD,
            Label.PAVEMENT,
            steepest=STEEPEST_YARD,
        ),
    ]
    extent = [window] if town.contains(box) else [town, verges]
    return PlotLayers(
        box,
        road,
        verges,
        extent,
        covers,
        ponds,
        open_water,
        _polygons(deep - open_water),
        _union(holes, window),
    )


def share_out(layers: PlotLayers) -> Plot:
    box, shapes = layers.box, [*layers.extent, *(each.shape for each in layers.covers[:-1])]
    whole = box if layers.extent[0].contains(box) else _within(_joined(*shapes), box)
    land = left = _polygons(whole - _joined(layers.road, layers.open_water, layers.ponds, layers.holes))
    covers = []
    for each in layers.covers:
        if each.shape.area and (taken := _within(left, each.shape)).area:
            left = _polygons(left - each.shape)
            covers.append(each._replace(shape=taken))
    covers.append(CoverLayer(left, GARDEN, Label.GROUND, "gardens"))
    road, ponds = (_polygons(each - layers.holes) for each in (_within(layers.road, box), layers.ponds))
    return Plot(land, box, road, covers, ponds, layers.open_water, layers.wharves)


def level_land(plots: Sequence[Plot]) -> Land:
    lands = np.array([plot.land for plot in plots])
    covers = [each for plot in plots for each in plot.covers]
    planted = {name: [each.shape for each in covers if each.planting == name] for name in PLANTED}

    def holds(points: Points, cover: str | None) -> Mask:
        return is_within(np.array(planted[cover], object) if cover else lands, points)

    return Land(holds, planted, planted["woods"])


def is_within(shapes: Geometries, points: Points) -> Mask:
    inside = shapely.STRtree(np.asarray(shapely.points(pairs(points)))).query(shapes, "contains")[1]
    return np.bincount(inside, minlength=len(points)) > 0


def _road(pieces: Geometries, footprints: MapLayer) -> Shape:
    road = shapely.union_all(_mitred(pieces, CORNER)).buffer(-CORNER, quad_segs=3).simplify(DETAIL / 5)
    return _outside(road, footprints)


def _outside(road: Shape, footprints: MapLayer) -> Shape:
    in_the_way = footprints.shapes[np.sort(footprints.tree.query(road, "intersects"))]
    return _polygons(road - shapely.union_all(shapely.buffer(in_the_way, PLINTH, join_style="mitre")))


def _ways(features: MapFeatures, window: Shape) -> dict[Way, Shape]:
    layer, records = features.ways
    near = layer.near(window)
    near = near[~records["bridge"][near]]
    lines = shapely.simplify(shapely.clip_by_rect(layer.shapes[near], *window.bounds), DETAIL)
    way = records["way"][near]
    return {
        each: shapely.union_all(_mitred(lines[way == each], width / 2, quad_segs=1))
        for each, width in WIDTHS.items()
    }


def _areas(features: MapFeatures, window: Shape) -> dict[Cover, Shape]:
    near = features.areas.near(window)
    shapes, covers = features.areas.shapes[near], features.covers[near]
    reach = _within(features.reach, window)
    found = {cover: shapely.union_all(shapes[covers == cover]) for cover in Cover if cover != Cover.WATER}
    beyond = [cover for cover, shape in found.items() if not reach.contains(shape.envelope)]
    return found | {cover: _within(found[cover], reach) for cover in beyond}


def _yards(footprints: Geometries, uses: np.ndarray) -> Shape:
    large = footprints[(uses != Use.HOUSE) & (shapely.area(footprints) > LEAST_YARD_BUILDING)]
    reach = np.minimum(YARD_REACH[0] * np.sqrt(shapely.area(large)), YARD_REACH[1])
    return shapely.union_all(_mitred(shapely.simplify(large, YARD_DETAIL), reach))


def _union(layer: MapLayer, window: Shape) -> Shape:
    return shapely.MultiPolygon(list(layer.shapes[layer.near(window)]))


def _joined(*shapes: Shape) -> Shape:
    return _polygons(shapely.union_all(shapes))


def _within(shape: Shape, other: Shape) -> Shape:
    return _polygons(shape & other)


def _polygons(shape: Shape) -> Shape:
    """Only the polygons of a shape, without the lines and points that overlays leave where shapes touch."""
    if isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        return shape
    pieces = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(pieces[shapely.area(pieces) > 0]))

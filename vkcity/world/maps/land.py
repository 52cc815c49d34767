"""Partitions one square of a map's ground into road, water and land cover, with no overlap."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from vkcity.arrays import Geometries, Seeds
from vkcity.formats.scenery import Cover, Way
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Use
from vkcity.world.city import parks
from vkcity.world.ground.covers import GARDEN, HARD_STANDING, PAVEMENT, SQUARE, UNDERGROWTH, YARD
from vkcity.world.maps import network
from vkcity.world.maps.features import DETAIL, MapFeatures, MapLayer
from vkcity.world.maps.waters import Waters

MARGIN = 36.0  # What lies this far outside a square can still shape it.
CORNER = 2.0  # The radius of a kerb's corner.
MITRE = 1.2  # The mitre limit of buffers, in multiples of their distance.
PLINTH = 0.15  # Metres of land left round a building that stands in a road.
YARD_REACH = 0.7, 30.0  # The paving round buildings but houses and sheds: in their widths, and most metres.
YARD_DETAIL = 3.0
LEAST_YARD_BUILDING = 120.0
WIDTHS = {Way.DRIVE: 3.6, Way.MALL: 9.0, Way.PATH: 2.4, Way.RAILWAY: 4.6}
BALLAST = pack_material(Pattern.PATH, 0x5E554C)
SAND = pack_material(Pattern.PATH, 0xB4A07C)

_mitred = partial(shapely.buffer, join_style="mitre", mitre_limit=MITRE)


@dataclass(frozen=True, eq=False)
class Plot:
    box: Shape
    road: Shape
    land: Shape  # At kerb height: all of `covers`.
    covers: list[tuple[Shape, Seeds, Label]]  # Each with its packed material.
    ponds: Shape
    open_water: Shape  # The deep water that no bridge covers,
    decks: Shape  # and the rest of it.
    parkland: Shape  # These three are covers that trees may grow on.
    woods: Shape
    gardens: Shape


def share_out(box: Shape, features: MapFeatures, asphalt: MapLayer, waters: Waters) -> Plot:
    window = box.buffer(MARGIN, join_style="mitre")
    standing = features.footprints.near(window)
    road = _road(asphalt.shapes[asphalt.near(window)], features.footprints)
    verges = road.buffer(network.PAVEMENT, quad_segs=2).simplify(DETAIL)
    ways, areas = _ways(features, window), _areas(features, window)
    town, deep = _within(features.town, window), _within(_union(waters.deep, window), box)
    routes = _joined(verges, *ways.values())
    ponds = _within(_union(waters.ponds, window), box) - routes
    open_water = deep - _joined(routes, areas[Cover.SQUARE]) if deep.area else deep

    whole = box if town.contains(box) else _within(_joined(town, routes, *areas.values()), box)
    land = left = _polygons(whole - _joined(road, open_water, ponds))
    covers = []

    def cover(shape: Shape, materials: Seeds, label: Label) -> Shape:
        nonlocal left
        taken = shape if shape.is_empty else _within(left, shape)
        if taken.area:
            left = _polygons(left - shape)
            covers.append((taken, materials, label))
        return taken

    cover(verges if town.contains(box) else _within(verges, town), PAVEMENT, Label.PAVEMENT)
    cover(_joined(ways[Way.DRIVE], areas[Cover.CAR_PARK]), HARD_STANDING, Label.ROAD)
    cover(ways[Way.RAILWAY], BALLAST, Label.GROUND)
    green = _joined(areas[Cover.PARK], areas[Cover.WOOD])
    cover(_within(_joined(ways[Way.PATH], areas[Cover.SQUARE]), green), parks.GRAVEL, Label.PAVEMENT)
    cover(ways[Way.PATH], YARD, Label.PAVEMENT)
    cover(areas[Cover.SAND], SAND, Label.GROUND)
    woods = cover(areas[Cover.WOOD], UNDERGROWTH, Label.GROUND)
    cover(areas[Cover.LAWN], parks.LAWN, Label.GROUND)
    cover(_joined(ways[Way.MALL], areas[Cover.SQUARE]), SQUARE, Label.PAVEMENT)
    parkland = cover(areas[Cover.PARK], parks.LAWN, Label.GROUND)
    cover(areas[Cover.WORKS], HARD_STANDING, Label.ROAD)
    cover(_yards(features.footprints.shapes[standing], features.uses[standing]), YARD, Label.PAVEMENT)
    covers.append((left, GARDEN, Label.GROUND))
    decks = _polygons(deep - open_water)
    return Plot(box, _within(road, box), land, covers, ponds, open_water, decks, parkland, woods, left)


def _road(pieces: Geometries, footprints: MapLayer) -> Shape:
    road = shapely.union_all(_mitred(pieces, CORNER)).buffer(-CORNER, quad_segs=3).simplify(DETAIL / 5)
    in_the_way = footprints.shapes[np.sort(footprints.tree.query(road, "intersects"))]
    return _polygons(road - shapely.union_all(shapely.buffer(in_the_way, PLINTH, join_style="mitre")))


def _ways(features: MapFeatures, window: Shape) -> dict[Way, Shape]:
    layer, records = features.ways
    near = layer.near(window)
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

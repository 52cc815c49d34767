"""The land cover and the water that a map puts in one square, which do not depend on its roads."""

from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Geometries, Seeds
from vkcity.formats.scenery import Cover, Way
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Use
from vkcity.world.city import parks
from vkcity.world.ground.covers import (
    BALLAST,
    HARD_STANDING,
    SQUARE,
    UNDERGROWTH,
    YARD,
)
from vkcity.world.maps.features import DETAIL, WIDTHS, MapFeatures, MapLayer
from vkcity.world.maps.ground.waters import Waters

MARGIN = 36.0  # What lies this far outside a square can still shape it.
MITRE = 1.2  # The mitre limit of buffers, in multiples of their distance.
YARD_REACH = 0.7, 30.0  # The paving round buildings but houses and sheds: in their widths, and most metres.
YARD_DETAIL = 3.0
LEAST_YARD_BUILDING = 120.0
STEEPEST_YARD = 0.18
SAND = pack_material(Pattern.PATH, 0xB4A07C)

mitred = partial(shapely.buffer, join_style="mitre", mitre_limit=MITRE)


class CoverLayer(NamedTuple):
    shape: Shape
    material: Seeds
    label: Label
    planting: str | None = None  # Its name in PLANTED, if trees may grow on it.
    steepest: float = np.inf  # A piece of it with a greater mean slope is garden instead.


class SquareCover(NamedTuple):
    """Shapes may overlap. Those of water are cut to the square, and the rest reach past it."""

    box: Shape
    window: Shape  # The square with its margin.
    town: Shape
    gardens: Shape
    deep: Shape
    ponds: Shape
    ways: dict[Way, Shape]
    areas: dict[Cover, Shape]
    covers: list[CoverLayer]  # Earlier ones lie over later ones.


def find_land_cover(box: Shape, features: MapFeatures, waters: Waters) -> SquareCover:
    window = box.buffer(MARGIN, join_style="mitre")
    standing = features.footprints.near(window)
    ways, areas = _ways(features, window), _areas(features, window)
    deep, ponds = (within(gathered(each, window), box) for each in (waters.deep, waters.ponds))
    green = joined(areas[Cover.PARK], areas[Cover.WOOD])
    gravel = within(joined(ways[Way.PATH], areas[Cover.SQUARE]), green) if green.area else green
    covers = [
        CoverLayer(joined(ways[Way.DRIVE], areas[Cover.CAR_PARK]), HARD_STANDING, Label.ROAD),
        CoverLayer(ways[Way.RAILWAY], BALLAST, Label.GROUND),
        CoverLayer(gravel, parks.GRAVEL, Label.PAVEMENT),
        CoverLayer(ways[Way.PATH], YARD, Label.PAVEMENT),
        CoverLayer(areas[Cover.SAND], SAND, Label.GROUND),
        CoverLayer(areas[Cover.WOOD], UNDERGROWTH, Label.GROUND, "woods"),
        CoverLayer(areas[Cover.LAWN], parks.LAWN, Label.GROUND),
        CoverLayer(joined(ways[Way.MALL], areas[Cover.SQUARE]), SQUARE, Label.PAVEMENT),
        CoverLayer(areas[Cover.PARK], parks.LAWN, Label.GROUND, "parkland"),
        CoverLayer(areas[Cover.WORKS], HARD_STANDING, Label.ROAD),
        CoverLayer(
            _yards(features.footprints.shapes[standing], features.uses[standing]),
            YARD,
            Label.PAVEMENT,
            steepest=STEEPEST_YARD,
        ),
    ]
    town, gardens = (within(each, window) for each in (features.town, features.gardens))
    return SquareCover(box, window, town, gardens, deep, ponds, ways, areas, covers)


def _ways(features: MapFeatures, window: Shape) -> dict[Way, Shape]:
    layer, records = features.ways
    near = layer.near(window)
    near = near[~records["bridge"][near]]
    lines = shapely.simplify(shapely.clip_by_rect(layer.shapes[near], *window.bounds), DETAIL)
    way = records["way"][near]
    return {
        each: shapely.union_all(mitred(lines[way == each], width / 2, quad_segs=1))
        for each, width in WIDTHS.items()
    }


def _areas(features: MapFeatures, window: Shape) -> dict[Cover, Shape]:
    near = features.areas.near(window)
    shapes, covers = features.areas.shapes[near], features.covers[near]
    reach = within(features.reach, window)
    found = {cover: shapely.union_all(shapes[covers == cover]) for cover in Cover if cover != Cover.WATER}
    beyond = [cover for cover, shape in found.items() if not reach.contains(shape.envelope)]
    return found | {cover: within(found[cover], reach) for cover in beyond}


def _yards(footprints: Geometries, uses: np.ndarray) -> Shape:
    large = footprints[(uses != Use.HOUSE) & (shapely.area(footprints) > LEAST_YARD_BUILDING)]
    reach = np.minimum(YARD_REACH[0] * np.sqrt(shapely.area(large)), YARD_REACH[1])
    return shapely.union_all(mitred(shapely.simplify(large, YARD_DETAIL), reach))


def gathered(layer: MapLayer, window: Shape) -> Shape:
    return shapely.MultiPolygon(list(layer.shapes[layer.near(window)]))


def joined(*shapes: Shape) -> Shape:
    return only_polygons(shapely.union_all(shapes))


def within(shape: Shape, other: Shape) -> Shape:
    return only_polygons(shape & other)


def only_polygons(shape: Shape) -> Shape:
    """Only the polygons of a shape, without the lines and points that overlays leave where shapes touch."""
    if isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        return shape
    pieces = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(pieces[shapely.area(pieces) > 0]))

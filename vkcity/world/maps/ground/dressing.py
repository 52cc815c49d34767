"""What stands on a map's ground: its own trees, and the lamps, trees and parked cars that it omits."""

from collections.abc import Sequence

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records, Seeds
from vkcity.formats.scenery import Cover, MapPoint, Way
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, from_pairs, lift, pairs, seeds_at, unit
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive, uniform
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.city import parking, planting
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import WIDTHS, MapFeatures, MapLayer, as_points
from vkcity.world.maps.ground.land import DryLand, is_within
from vkcity.world.props import lamps
from vkcity.world.props.cars import cars
from vkcity.world.roads import sections
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.sections import Road
from vkcity.world.vegetation import trees

LAMP_SPACING = 42.0  # On each side of a road.
LAMPS_APART = 9.0
WALK_LAMP_SPACING = 36.0
STREET_TREE_SPACING, ROW_SPACING = 15.0, 8.0
TREE_LINED = 0.45  # The share of roads, on a map with few trees of its own.
FEW_TREES = 0.2  # A map has few if it has under this many for each building.
TREE_WIDTH, NARROWEST_TREE = (6.0, 11.0), 3.5
TREES_APART, TREE_TO_LAMP = 7.0, 3.0
# For each cover: the spacing of places for trees, and the share of them that has one.
PLANTING = {"parkland": (16.0, 0.6), "gardens": (22.0, 0.35), "woods": (11.0, 0.9)}
GROVE_SPACING, GROVE_WIDTH = 42.0, 56.0
STRAY = 0.35  # How far a tree may stand from its place, in spacings.


def stand_props(props: list[Batch], ground: Ground) -> list[Batch]:
    """In the world, from heights above the ground. Parked cars lean with it, and the rest stay upright."""
    parked = [batch for batch in props if (batch.instances["label"] == Label.CAR).any()]
    return ground.stand(batch for batch in props if batch not in parked) + ground.lay(parked)


def dress(
    features: MapFeatures, marked: Records, land: DryLand, side: DrivingSide, seed: Seeds
) -> list[Batch]:
    marked = marked[~marked["carried"] & (marked["kind"] != Road.MOTORWAY)]
    kerbs, inward, stretch = _along_kerbs(marked, LAMP_SPACING, seed)
    tall = marked["kind"][stretch] != Road.BYWAY
    beside, outward = _along_walks(features, features.of_cover(Cover.PARK))
    kerbs, inward = np.append(kerbs, beside), np.append(inward, outward)
    tall, posts = np.append(tall, np.zeros(len(beside), bool)), kerbs + lamps.KERB_CLEARANCE * inward
    lit = land.holds(posts, None) & (_room(features.roofed, posts, 1) > lamps.KERB_CLEARANCE / 2)
    lit[lit] = _spaced(posts[lit], LAMPS_APART)
    return [
        *lamps.street_lamps(kerbs[lit], inward[lit], seeds_at(kerbs[lit], seed, "lamp"), tall[lit]),
        *_trees(features, marked, land, MapLayer(as_points(posts[lit])), seed),
        _parked_cars(marked, land, side, seed),
    ]


def _along_kerbs(marked: Records, spacing: float, seed: Seeds) -> tuple[Points, Points, Indices]:
    """Points on both kerbs, clear of crossings; the way into the pavement there; and their stretches."""
    stretch = np.repeat(np.arange(len(marked)), 2)
    ends, clear = (
        marked["ends"][stretch],
        parking.KERB_CLEARANCE * (marked["setbacks"][stretch] > sections.CORNER_ROUNDING),
    )
    heading, side = unit(np.diff(ends))[:, 0], np.tile((-1, 1), len(marked))
    usable = (np.abs(np.diff(ends))[:, 0] - clear.sum(axis=1)).clip(0)
    # Short stretches get their share by chance, unless the places are as close as parked cars.
    luck = uniform(derive(seeds_at(ends[:, 0], seed, "kerb"), side), "luck") * (spacing > parking.KERB_BAY)
    counts = np.floor(usable / spacing + luck)
    kerb, number = spread(counts)
    stagger = (spacing > parking.KERB_BAY) * side[kerb] / 4
    along = clear[kerb, 0] + usable[kerb] * (number + 0.5 + stagger) / counts[kerb]
    inward = (1j * heading * side)[kerb]
    points = ends[kerb, 0] + heading[kerb] * along + inward * marked["width"][stretch[kerb]] / 2
    return points, inward, stretch[kerb]


def _along_walks(features: MapFeatures, parks: Geometries) -> tuple[Points, Points]:
    """Points beside pedestrian streets and the paths of parks, and the way out from each."""
    lines, records = features.of_ways(Way.MALL, Way.PATH)
    line, number = spread(np.round(shapely.length(lines) / WALK_LAMP_SPACING))
    here, next_to = (
        from_pairs(shapely.get_coordinates(shapely.line_interpolate_point(lines[line], along)))
        for along in (number + 0.25) * WALK_LAMP_SPACING + np.array([[0], [1]])
    )
    is_mall, outward = records["way"][line] == Way.MALL, 1j * np.exp(1j * np.angle(next_to - here))
    beside = here + outward * np.where(is_mall, WIDTHS[Way.MALL], WIDTHS[Way.PATH]) / 2
    kept = is_mall | is_within(parks, here)
    return beside[kept], outward[kept]


def _parked_cars(marked: Records, land: DryLand, side: DrivingSide, seed: Seeds) -> Batch:
    marked = marked[marked["parking"]]
    kerbs, inward, stretch = _along_kerbs(marked, parking.KERB_BAY, seed)
    forwards = unit(np.diff(marked["ends"][stretch]))[:, 0]
    headings = np.where(marked["lanes"][stretch, 1] == 0, forwards, -1j * side * inward)
    ids = seeds_at(kerbs, seed, "car")
    # Not across a side road.
    taken = (uniform(ids, "taken") < parking.BAYS_TAKEN) & land.holds(kerbs + inward, None)
    return cars((kerbs - inward * sections.PARKING_WIDTH / 2)[taken], headings[taken], 0, ids[taken])


def _trees(
    features: MapFeatures, marked: Records, land: DryLand, posts: MapLayer, seed: Seeds
) -> list[Batch]:
    rows, _ = features.of_ways(Way.TREE_ROW)
    row, number = spread(shapely.length(rows) // ROW_SPACING + 1)
    in_rows = shapely.get_coordinates(shapely.line_interpolate_point(rows[row], number * ROW_SPACING))
    told = np.append(features.spots[MapPoint.TREE], from_pairs(in_rows))

    cores = [wood.buffer(-GROVE_WIDTH / 2, quad_segs=2) for wood in land.level_woods]
    groves = _scatter(cores, GROVE_SPACING, 1, seed)
    groves = groves[_room(features.roofed, groves, GROVE_WIDTH) > GROVE_WIDTH / 2]
    places = {cover: _scatter(land.planted[cover], *how, seed) for cover, how in PLANTING.items()}
    added = [points[land.holds(points, cover)] for cover, points in places.items()]
    if len(told) < FEW_TREES * len(features.footprints.shapes):
        lined = uniform(seeds_at(marked["ends"][:, 0] / LAMP_SPACING, seed, "lined"), "lined") < TREE_LINED
        kerbs, inward, _ = _along_kerbs(marked[lined & ~marked["bridge"]], STREET_TREE_SPACING, seed)
        added.append(kerbs + planting.TRUNK_FROM_KERB * inward)
    points = np.concatenate(added)
    points = points[_room(MapLayer(as_points(told)), points, TREES_APART) >= TREES_APART]
    is_open = _room(MapLayer(as_points(groves)), points, GROVE_WIDTH) > GROVE_SPACING / 2
    points = np.append(told, points[is_open])

    ids = seeds_at(points, seed, "tree")
    widths = np.minimum(uniform(ids, "width", *TREE_WIDTH), 2 * _room(features.roofed, points, TREE_WIDTH[1]))
    fits = (widths > NARROWEST_TREE) & (_room(posts, points, TREE_TO_LAMP) >= TREE_TO_LAMP)
    fits &= land.holds(points, None)
    grove_ids = seeds_at(groves, seed, "grove")
    sizes = lift(GROVE_WIDTH * (1 + 1j), uniform(grove_ids, "height", *planting.GROVE_HEIGHT))
    return [
        *planting.batches(planting.mixed(points[fits], widths[fits], ids[fits])),
        trees.groves(groves, np.exp(2j * np.pi * uniform(grove_ids, "turn")), sizes, grove_ids),
    ]


def _scatter(shapes: Sequence[Shape], spacing: float, share: float, seed: Seeds) -> Points:
    found = [_scatter_on(shape, spacing, share, seed) for shape in shapes if not shape.is_empty]
    return np.unique(np.concatenate([*found, np.empty(0, complex)]))


def _scatter_on(shape: Shape, spacing: float, share: float, seed: Seeds) -> Points:
    low, high = np.floor(np.reshape(shape.bounds, (2, 2)) / spacing)
    x, z = (np.arange(first, last + 1) for first, last in zip(low, high, strict=True))
    cells = (x + 1j * z[:, None]).ravel()
    ids = seeds_at(cells, seed, "place")
    strays = np.stack([uniform(ids, axis, -STRAY, STRAY) for axis in "xz"], axis=1)
    points = from_pairs((pairs(cells) + 0.5 + strays) * spacing)
    return points[(uniform(ids, "kept") < share) & shapely.contains_xy(shape, points.real, points.imag)]


def _spaced(points: Points, apart: float) -> Mask:
    first, second = shapely.STRtree(as_points(points)).query(as_points(points), "dwithin", apart)
    return np.bincount(first[first > second], minlength=len(points)) == 0


def _room(layer: MapLayer, points: Points, most: float) -> Floats:
    return layer.room(as_points(points), most)

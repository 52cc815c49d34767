"""A map's water: its lakes and rivers, and the sea or river that only a shoreline marks."""

from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Geometries
from vkcity.formats.scenery import Cover, Way
from vkcity.model.plane import Points, from_pairs, pairs, unit
from vkcity.util.hashing import uniform
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import DETAIL, MapFeatures, MapLayer, as_points
from vkcity.world.maps.roads.stretches import segments_of

USUAL_WIDTH = {Way.RIVER: 12.0, Way.STREAM: 2.5}
WIDEST = 60.0
HORIZON = 150_000.0
# A guessed shore has this many bends. At each, its bearing from the town changes by up to so many radians.
BENDS, BEND = 90, 0.035
OFFSHORE = 1.0  # From a coast to a point that is surely in the sea.
STRAY_BUILDINGS = 0.02  # The share of a town that may stand in its water: boathouses, and those on piers.
BANK = 2.0  # Left dry round a building that stands in water.
LARGEST_POND = 4_000.0  # Square metres.
BROOK = 5.0  # Water that is narrower on average lies level with the land, as a pond does.
# On hills, a shore that is cut is first traced over the ground: in so many steps of so many metres,
TRACED_STEPS, TRACED_STEP = 24, 50.0
TRACED_TURNS = np.radians(np.linspace(-80, 80, 17))  # each at one of these angles to the way out of town.
LOOKOUT = 400.0
SHORE_RISE = 2.0  # Metres by which land is above the water beside it.


class Waters(NamedTuple):
    deep: MapLayer  # Between quay walls.
    ponds: MapLayer
    seas: Geometries  # What lies off a coast, out to the horizon.


def find_waters(features: MapFeatures, natural: Ground) -> Waters:
    lines, records = features.of_ways(*USUAL_WIDTH)
    usual = np.where(records["way"] == Way.RIVER, USUAL_WIDTH[Way.RIVER], USUAL_WIDTH[Way.STREAM])
    widths = np.where(records["width"] < WIDEST, records["width"], usual)
    channels = shapely.buffer(lines, widths / 2, quad_segs=2)
    shored = _shored(features, natural)
    water = shapely.union_all(np.concatenate([features.of_cover(Cover.WATER), channels, shored]))
    standing = features.footprints.shapes[features.footprints.tree.query(water, "intersects")]
    water -= shapely.union_all(shapely.buffer(standing, BANK, join_style="mitre"))
    bodies = shapely.get_parts(water.simplify(DETAIL))
    bodies = bodies[shapely.area(bodies) > 0]
    deep = (shapely.area(bodies) > LARGEST_POND) & (2 * shapely.area(bodies) > BROOK * shapely.length(bodies))
    coasts = MapLayer(features.lines[features.line_records["way"] == Way.COAST])
    return Waters(MapLayer(bodies[deep]), MapLayer(bodies[~deep]), shored[coasts.meets(shored)])


def _shored(features: MapFeatures, natural: Ground) -> Geometries:
    """Water regions between shorelines. A shore that the file's edge cuts is extended to the horizon.

    A region is water if it lies off a coast or holds a river, and has almost no buildings. So a broken
    shoreline can leave a sea dry, but cannot flood the town.
    """
    way = features.line_records["way"]
    shorelines = features.lines[np.isin(way, (Way.COAST, Way.BANK))]
    shores = shapely.get_parts(shapely.line_merge(shapely.union_all(shorelines)))
    if not len(shores):
        return shores
    cut, middle = shores[~shapely.is_closed(shores)], complex(*features.town.centroid.coords[0])
    if len(cut) and not natural.is_level:
        shores = np.append(shores[shapely.is_closed(shores)], cut := _traced(cut, middle, natural))
    rays = _to_horizon(cut, middle)
    frame = shapely.box(-HORIZON, -HORIZON, HORIZON, HORIZON).exterior
    noded = shapely.union_all(np.concatenate([shores, rays, [frame]]))
    regions = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))

    coast, _ = segments_of(features.lines[way == Way.COAST])
    aside = 1j * unit(np.diff(coast))[:, 0] * OFFSHORE
    river, _ = segments_of(features.lines[way == Way.RIVER])

    def count(points: np.ndarray) -> np.ndarray:
        found = shapely.STRtree(as_points(points)).query(regions, "contains")[0]
        return np.bincount(found, minlength=len(regions))

    wet = count(np.append(coast.mean(axis=1) + aside, river.mean(axis=1))) > count(coast.mean(axis=1) - aside)
    built = count(from_pairs(shapely.get_coordinates(shapely.centroid(features.footprints.shapes))))
    return regions[wet & (built <= STRAY_BUILDINGS * len(features.footprints.shapes))]


def _to_horizon(shores: Geometries, middle: complex) -> Geometries:
    """Winding lines that lead away from the middle, from both ends of each shore. They do not cross."""
    if not len(shores):
        return shores
    tips = from_pairs(shapely.get_coordinates(shapely.get_point(shores[:, None], [0, -1])))
    farthest = np.abs(from_pairs(shapely.get_coordinates(shores)) - middle).max()
    bearings, points = np.angle(tips - middle), [tips]
    phases = uniform(np.arange(BENDS), "shore", 0, 2 * np.pi)
    for radius, phase in zip(np.geomspace(farthest + OFFSHORE, 2 * HORIZON, BENDS), phases, strict=True):
        points.append(middle + radius * np.exp(1j * bearings))
        # This rises with the bearings, and so keeps their order.
        bearings = bearings + BEND * np.sin(12 * bearings + phase)
    return np.asarray(shapely.linestrings(pairs(np.stack(points, axis=1))))


def _traced(shores: Geometries, middle: complex, natural: Ground) -> Geometries:
    """The shores, carried on at both ends along the ground's own."""
    tips = from_pairs(shapely.get_coordinates(shapely.get_point(shores[:, None], [0, -1])))
    paths = pairs(_along_shore(tips, unit(tips - middle), natural))[:, 1:]
    parts = zip(paths[::2, ::-1], map(shapely.get_coordinates, shores), paths[1::2], strict=True)
    return np.array([shapely.LineString(np.vstack(each)) for each in parts], object)


def _along_shore(tips: Points, outward: Points, natural: Ground) -> Points:
    """A path from each tip that keeps the lowest ground on one side, and higher ground on the other."""
    headings, path = outward[:, None] * np.exp(1j * TRACED_TURNS), [tips]
    for _ in range(TRACED_STEPS):
        ahead = path[-1][:, None] + TRACED_STEP * headings
        low, high = np.sort(natural.under(ahead + TRACED_STEP / 2 * headings * [[[1j]], [[-1j]]]), axis=0)
        # A tip may lie off the ground's own shore, as on new land, so a path is drawn to any land in sight.
        afar = natural.under(ahead + LOOKOUT * headings) - low
        rise = np.minimum(high - low, SHORE_RISE) + afar.clip(0, SHORE_RISE) / 4
        cost = low - rise + np.abs(TRACED_TURNS) / 10
        path.append(ahead[np.arange(len(tips)), cost.argmin(axis=1)])
    traced = np.stack(path, axis=1)
    traced[:, 1:-1] = (traced[:, :-2] + 2 * traced[:, 1:-1] + traced[:, 2:]) / 4  # It zigzags at a headland.
    return traced

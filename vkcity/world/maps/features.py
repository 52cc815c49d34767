"""A map's scenery as shapely shapes in local metres, cut to the surroundings of its buildings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records
from vkcity.formats.projection import MAX_RADIUS, Projection
from vkcity.formats.scenery import Cover, MapPoint, Ring, Scenery, Way
from vkcity.model.plane import Points, from_pairs, pairs
from vkcity.model.polygons import without_spikes
from vkcity.world.buildings.footprints import OVERHEAD
from vkcity.world.buildings.outline_repair import Shape, repair
from vkcity.world.buildings.records import Buildings

CELL = 60.0  # Metres. The town's outline is the union of the grid squares this wide that have a building,
TOWN_GAP, TOWN_MARGIN = 130.0, 35.0  # with gaps up to 2 * TOWN_GAP closed, and buffered by TOWN_MARGIN.
COUNTRY = 350.0  # Scenery is kept this far beyond the town.
DETAIL = 0.25  # Metres. Finer bends are straightened.
CAR_ROOM = 3.0  # Metres. Cars can pass under a shape whose bottom is this high.
WIDTHS = {Way.DRIVE: 3.6, Way.MALL: 9.0, Way.PATH: 2.4, Way.RAILWAY: 4.6}
LINE = np.dtype([
    ("way", "u1"), ("width", "f8"), ("layer", "i1"), ("bridge", "?"), ("tunnel", "?"),
    ("passage", "?"), ("headroom", "f8"),
    ("lanes", "u1", 2), ("speed", "f8"), ("motorway", "?"), ("link", "?"), ("roundabout", "?"),
    ("closed", "?"), ("no_parking", "?"),
])  # fmt: skip


class MapLayer:
    """Shapes with a spatial index."""

    def __init__(self, shapes: Geometries) -> None:
        self.shapes, self.tree = shapes, shapely.STRtree(shapes)

    def near(self, window: Shape) -> Indices:
        """The indices, ascending, of the shapes whose bounds overlap the window's."""
        return np.sort(self.tree.query(window))

    def room(self, shapes: Geometries, most: float) -> Floats:
        """Metres from each of `shapes` to the nearest shape of this layer, or `most` if that is less."""
        found, distances = self.tree.query_nearest(shapes, most, return_distance=True, all_matches=False)
        room = np.full(len(shapes), most)
        room[found[0]] = distances
        return room

    def meets(self, shapes: Geometries) -> Mask:
        return np.bincount(self.tree.query(shapes, "intersects")[0], minlength=len(shapes)) > 0


@dataclass(frozen=True, eq=False)
class MapFeatures:
    footprints: MapLayer  # Of the shapes that block the way at ground level.
    uses: NDArray[np.uint8]  # The `Use` of each footprint.
    tops: Floats  # Metres from the ground to the top of each one's roof.
    roofed: MapLayer  # The footprints, and raised shapes too low for a lamp or a tree to stand under.
    town: Shape
    gardens: Shape  # Where ground that the map says nothing of is garden: the town, up to any edge.
    reach: Shape  # The town and the country round it.
    lines: Geometries
    line_records: Records  # LINE
    areas: MapLayer
    covers: NDArray[np.uint8]
    spots: dict[MapPoint, Points]
    is_noded: bool  # As in `Scenery`.

    @cached_property
    def ways(self) -> tuple[MapLayer, Records]:
        """The lines clipped to `reach`, and the LINE record of each."""
        lines, cut = self.lines.copy(), ~shapely.contains(self.reach, self.lines)
        lines[cut] = shapely.intersection(lines[cut], self.reach)
        pieces, source = shapely.get_parts(lines, return_index=True)
        kept = shapely.length(pieces) > 0
        return MapLayer(pieces[kept]), self.line_records[source[kept]]

    def of_ways(self, *ways: Way) -> tuple[Geometries, Records]:
        layer, records = self.ways
        chosen = np.isin(records["way"], ways)
        return layer.shapes[chosen], records[chosen]

    def of_cover(self, cover: Cover) -> Geometries:
        return self.areas.shapes[self.covers == cover]


@dataclass(frozen=True, eq=False)
class PlacedScenery:
    """A map's scenery in local metres. It is not clipped, since a coast matters far beyond the town."""

    lines: Geometries
    line_records: Records  # LINE
    areas: Geometries
    covers: NDArray[np.uint8]
    spots: dict[MapPoint, Points]
    is_noded: bool  # As in `Scenery`.

    @property
    def roads(self) -> Geometries:
        """Those that a door could open on to."""
        records = self.line_records
        return self.lines[(records["way"] <= Way.STREET) & ~records["tunnel"] & ~records["motorway"]]


def place_scenery(scenery: Scenery, projection: Projection) -> PlacedScenery:
    points, line, whole = _project([each.points for each in scenery.lines], projection)
    given = {spot: np.reshape(scenery.spots.get(spot, []), (-1, 2)) for spot in MapPoint}
    spots = {spot: from_pairs(projection(coordinates)) for spot, coordinates in given.items()}
    return PlacedScenery(
        np.asarray(shapely.linestrings(points, indices=line))[whole],
        np.array([each[1:] for each in scenery.lines], LINE)[whole],
        *_areas(scenery, projection),
        {spot: found[np.isfinite(found)] for spot, found in spots.items()},
        scenery.is_noded,
    )


def find_features(scenery: PlacedScenery, buildings: Buildings, edge: Shape | None) -> MapFeatures:
    bottoms = buildings.shapes["bottom"] - buildings.elevations
    outlines = without_spikes(buildings.outlines.to_shapely())
    low = np.flatnonzero(bottoms < CAR_ROOM)
    town = _town(buildings.outlines.points)
    reach = town.buffer(COUNTRY, quad_segs=3)
    shapely.prepare(reach)
    near = shapely.intersects(reach, scenery.areas)
    return MapFeatures(
        MapLayer(outlines[low]),
        buildings.records["use"][buildings.shapes["building"][low]],
        (buildings.shapes["top"] + buildings.shapes["roof_rise"] - buildings.elevations)[low],
        MapLayer(outlines[bottoms < OVERHEAD]),
        town,
        town & edge if edge else town,
        reach,
        scenery.lines,
        scenery.line_records,
        MapLayer(scenery.areas[near]),
        scenery.covers[near],
        scenery.spots,
        scenery.is_noded,
    )


def _town(corners: Floats) -> Shape:
    cells = (np.unique(np.floor(corners / CELL) @ (1, 1j)) + (0.5 + 0.5j)) * CELL
    squares = shapely.buffer(shapely.points(cells.real, cells.imag), CELL / 2, cap_style="square")
    joined = shapely.union_all(squares).buffer(TOWN_GAP + TOWN_MARGIN, quad_segs=3)
    return joined.buffer(-TOWN_GAP, quad_segs=3).simplify(TOWN_MARGIN / 2)


def _project(rings: list[Ring], projection: Projection) -> tuple[NDArray, NDArray, Mask]:
    """The rings' points in local metres, the ring of each, and which rings lie wholly within range."""
    ring = np.repeat(np.arange(len(rings)), [len(each) for each in rings])
    points = projection(np.concatenate([*rings, np.empty((0, 2))]))
    lost = ~(np.hypot(*points.T) < 10 * MAX_RADIUS)
    return np.where(lost[:, None], 0, points), ring, np.bincount(ring, lost, len(rings)) == 0


def _areas(scenery: Scenery, projection: Projection) -> tuple[Geometries, NDArray[np.uint8]]:
    found = [([ring for ring in rings if len(ring) > 2], cover) for rings, cover in scenery.areas]
    found = [(rings, cover) for rings, cover in found if rings]
    if not found:
        return np.empty(0, object), np.empty(0, np.uint8)
    points, ring, whole = _project([ring for rings, _ in found for ring in rings], projection)
    area = np.repeat(np.arange(len(found)), [len(rings) for rings, _ in found])
    closed = np.asarray(shapely.linearrings(points, indices=ring))
    polygons = np.asarray(shapely.polygons(closed, indices=area))
    kept = np.bincount(area, ~whole) == 0
    covers = np.array([cover for _, cover in found], np.uint8)
    return repair(shapely.simplify(polygons[kept], DETAIL)), covers[kept]


def as_points(points: Points) -> Geometries:
    return np.asarray(shapely.points(pairs(points)))

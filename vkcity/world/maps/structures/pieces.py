"""The carriageways of structures and of the roads round them, in short pieces of one form each."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices, Mask
from vkcity.formats.scenery import Way
from vkcity.model.builder import face_normals
from vkcity.model.plane import Points, dot, from_pairs, lerp, pairs, part_way, unit
from vkcity.model.polygons import spread
from vkcity.world.ground.covers import ASPHALT_HEIGHT, KERB_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.landscape import FREEBOARD
from vkcity.world.maps.roads.carriageways import Carriageways, lay_carriageways
from vkcity.world.maps.roads.links import Links
from vkcity.world.maps.roads.profiles import DECK_DEPTH, Profiles
from vkcity.world.roads.sections import Road

PIECE = 10.0
SURROUNDINGS = 16.0  # Roads on the ground matter this near to a structure.
SLIVER = 0.01  # Square metres.
WELD = 0.00317  # Corners this close are one. No round number, which a map's own corners would straddle.
WELD_KEY = (1 << 26, 1j, 1)  # Makes one exact complex number of a corner's place on that grid.
LONGEST_MITRE = 2.0
# Between a carriageway and its parapet or wall:
FOOTWAY, TUNNEL_LEDGE, VERGE = 2.2, 0.9, 0.3
PARAPET_WIDTH = 0.35
CEILING, ROOF = 5.0, 5.4  # Over a tunnel's road.
# The greatest step within one level: between two structures, and to a road on the ground.
ONE_DECK, ONE_STREET = 1.2, 0.3
OVERHEAD = 2.5  # A road this far over another passes above it.
LEAST_HEADROOM = 4.5
LOWEST_SPAN = 1.0  # Under a deck. Any less is filled in.
UNEVEN = 0.4  # How far drawn hills may lie from their heights at a piece's corners.


class PieceForm(IntEnum):
    AT_GRADE = 0  # The ground carries it.
    WALLED = 1  # A ramp or a cutting between walls, or the abutment of a deck.
    DECK = 2
    TUNNEL = 3


class Plates(NamedTuple):
    """Quads of carriageway, wound as outlines are. A triangle repeats its first corner."""

    corners: Floats
    link: Indices
    form: Indices

    def take(self, which: Mask | Indices) -> "Plates":
        return Plates._make(field[which] for field in self)

    @staticmethod
    def of(links: Links, profiles: Profiles, roads: Carriageways) -> "Plates":
        """Those of every link and junction, in the form that the map's tags give them."""
        records, first = links.records.copy(), len(roads.corners)
        records["heights"] = _surface_heights(links, profiles.heights)[links.nodes]
        both = [roads, lay_carriageways(records[first:])] if first < len(records) else [roads]
        triangles = np.concatenate([each.junctions for each in both])[:, [0, 1, 2, 0]]
        link = np.concatenate([each.junction_stretch + first * number for number, each in enumerate(both)])
        node = np.concatenate([each.junction_node for each in both])
        is_tunnel = np.append(profiles.tunnels, links.touched(~profiles.tunnels)[node] == 0)
        is_bridge = np.append(records["bridge"], links.touched(records["bridge"])[node] > 0)
        on_ground = ~np.append(profiles.carried, profiles.carried_nodes[node])
        form = np.select(
            [on_ground, is_tunnel, is_bridge],
            [PieceForm.AT_GRADE, PieceForm.TUNNEL, PieceForm.DECK],
            PieceForm.WALLED,
        )
        corners = np.concatenate([*(each.corners for each in both), triangles])
        plates = Plates(corners, np.append(np.arange(len(records)), link), form)
        return plates.take(face_normals(corners)[:, 1] < -2 * SLIVER)


class Planes(NamedTuple):
    """The planes in which quads lie, as nearly as they do."""

    middles: Floats
    slopes: Points  # The rise for each metre along x, and along z.

    @staticmethod
    def of(corners: Floats) -> "Planes":
        normals = face_normals(corners)
        return Planes(corners.mean(axis=1), -from_pairs(normals[:, ::2]) / normals[:, 1])

    def height_at(self, quad: Indices, points: Points) -> Floats:
        middles = self.middles[quad]
        return middles[..., 1] + dot(points - from_pairs(middles[..., ::2]), self.slopes[quad])


class Pieces:
    """Short plates that share their vertices.

    Each vertex on a kerb has a way `outward`, and a `margin`: the metres to the parapet or the wall.
    """

    def __init__(
        self, plates: Plates, links: Links, ground: Ground, buildings: MapLayer, water: MapLayer
    ) -> None:
        self.plates = plates = _clear_of_roads(_near_structures(plates), links)
        corners, self.plate = _cut(plates.corners)
        self.link, self.form = plates.link[self.plate], plates.form[self.plate]
        self.way, self.is_road = links.way[self.link], links.is_road[self.link]
        # Those with no pavements, and a barrier in place of a railing.
        self.is_fast = (links.records["kind"][self.link] == Road.MOTORWAY) | (self.way == Way.RAILWAY)
        keys = np.round(corners.reshape(-1, 3) / WELD).astype(np.int64)
        _, first, vertex = np.unique(keys @ WELD_KEY, return_index=True, return_inverse=True)
        self.vertex, vertices = vertex.reshape(-1, 4), corners.reshape(-1, 3)[first]
        self.is_quad = self.vertex[:, 0] != self.vertex[:, 3]
        self.points, self.heights = from_pairs(vertices[:, ::2]), vertices[:, 1].copy()
        planes = Planes.of(corners)
        self.middles, self.height_at = planes.middles, planes.height_at
        self.carriageways = _polygons(self.points[self.vertex])
        self.edges = np.stack([self.vertex, np.roll(self.vertex, -1, axis=1)], axis=2).reshape(-1, 2)
        # Edge 4p + k is side k of piece p.
        self._twin = _twins(self.edges)
        self.is_kerb = (self._twin < 0) & (self.edges[:, 0] != self.edges[:, 1])
        self.outward = self._mitres()
        self.margin = self._margins(buildings)
        self.paved = _polygons(self.widened(0))
        walls = self.points + self.outward * (self.margin + PARAPET_WIDTH / 2)
        self.ground = ground.under(walls)  # Over deep water, it is about the water's level.
        self.ground[_within(np.asarray(shapely.points(pairs(walls))), water)] -= FREEBOARD
        self.uneven = UNEVEN * (not ground.is_level)
        self.is_wet = _within(self.paved, water)
        self._settle_forms(buildings)
        # For each edge, the form of the piece on its other side, or -1.
        self.across = np.where(self._twin < 0, -1, self.form[self._twin // 4])

    def widened(self, beyond: float) -> Points:
        """P x 4 corners, this far beyond the margins."""
        return (self.points + self.outward * (self.margin + beyond))[self.vertex]

    def outlines(self, beyond: float, which: Mask) -> Geometries:
        return _polygons(self.widened(beyond)[which])

    def over(self, shapes: Geometries, points: Points, heights: Floats) -> tuple[Indices, Indices, Floats]:
        """Each point and piece whose shape holds it, and how far that road is above the height given."""
        piece, point = shapely.STRtree(np.asarray(shapely.points(pairs(points)))).query(shapes, "intersects")
        return point, piece, self.height_at(piece, points[point]) - heights[point]

    def is_level_with(self, piece: Indices, rise: Floats) -> Mask:
        return np.abs(rise) < np.where(self.form[piece] == PieceForm.AT_GRADE, ONE_STREET, ONE_DECK)

    def at_vertices(self, which: Mask) -> Mask:
        return np.bincount(self.vertex[which].ravel(), minlength=len(self.points)) > 0

    def ceilings_below(self) -> Floats:
        """For each vertex, the y of the highest tunnel's ceiling under any of its pieces, or -inf."""
        is_roofed, ceilings = self.form == PieceForm.TUNNEL, np.full(len(self.points), -np.inf)
        lower = np.flatnonzero(is_roofed)
        upper, lower = self._passing(self.paved, self.outlines(2 * PARAPET_WIDTH, is_roofed), lower)
        highest = self.heights[self.vertex[lower]].max(axis=1, keepdims=True)
        np.maximum.at(ceilings, self.vertex[upper], highest + CEILING)
        return ceilings

    @cached_property
    def roofed_plates(self) -> Mask:
        """Which plates lie mostly in a tunnel, be that the map's or a cutting that was roofed over."""
        return np.bincount(self.plate, (self.form == PieceForm.TUNNEL) - 0.5) > 0

    @cached_property
    def is_apron(self) -> Mask:
        """The feet of ramps on level ground. The ground's own asphalt and pavements run on under them."""
        rise = (self.heights - self.ground)[self.vertex].min(axis=1)
        is_low = (rise > -SLIVER) & (rise < 2 * KERB_HEIGHT) & (not self.uneven)
        return is_low & self.is_road & (self.form == PieceForm.WALLED) & ~self.is_wet

    @cached_property
    def is_sunk(self) -> Mask:
        """Where the ground would run through the space that traffic needs, and so must have a hole."""
        depth = (self.ground - self.heights)[self.vertex]
        is_low = depth.max(axis=1) > np.where(self.is_road, -2 * KERB_HEIGHT - self.uneven, KERB_HEIGHT)
        is_buried = (self.form == PieceForm.TUNNEL) & (
            depth.min(axis=1) > ROOF + KERB_HEIGHT + self.uneven / 2
        )
        return (self.form != PieceForm.AT_GRADE) & is_low & ~is_buried & ~self.is_apron

    def _mitres(self) -> Points:
        """Vectors that move every kerb out by a metre. One that lies against another road hardly counts."""
        edges = self.edges[self.is_kerb]
        normals = -1j * unit(np.diff(self.points[edges]))[:, 0]
        beside = part_way(self.points[edges], [[0.1], [0.9]]) + normals * 0.1
        heights = part_way(self.heights[edges], [[0.1], [0.9]])
        point, piece, rise = self.over(self.carriageways, beside.ravel(), heights.ravel())
        is_covered = (
            np.bincount(point, self.is_level_with(piece, rise), beside.size).reshape(2, -1).all(axis=0)
        )
        sums, counts = np.zeros(len(self.points), complex), np.full(len(self.points), 1e-9)
        weights = np.where(is_covered, 1e-3, 1)[:, None]
        np.add.at(sums, edges, normals[:, None] * weights)
        np.add.at(counts, edges, weights)
        means = sums / counts
        return means / np.maximum(np.abs(means) ** 2, LONGEST_MITRE**-2)

    def _margins(self, buildings: MapLayer) -> Floats:
        """As wide as a pavement, unless the wall would then stand in a building or in another road."""
        kinds = [self.way == Way.PATH, ~self.is_road | self.is_fast, self.form == PieceForm.TUNNEL]
        usual = np.select(kinds, [0, VERGE, TUNNEL_LEDGE], FOOTWAY)
        margins = np.full(len(self.points), FOOTWAY)
        np.minimum.at(margins, self.vertex, usual[:, None])
        built = np.flatnonzero(
            self.at_vertices(np.isin(self.form, (PieceForm.WALLED, PieceForm.DECK))) & (margins > VERGE)
        )
        room = buildings.room(np.asarray(shapely.points(pairs(self.points[built]))), FOOTWAY + PARAPET_WIDTH)
        margins[built] = (room - PARAPET_WIDTH).clip(VERGE, margins[built])
        vertex, step = spread(
            np.ceil(margins / PARAPET_WIDTH) * self.at_vertices(self.form != PieceForm.AT_GRADE)
        )
        tried = (step + 1) * PARAPET_WIDTH
        points = self.points[vertex] + self.outward[vertex] * (tried + PARAPET_WIDTH)
        point, piece, rise = self.over(self.carriageways, points, self.heights[vertex])
        hit = point[self.is_road[piece] & ~self.is_level_with(piece, rise) & (np.abs(rise) < ROOF)]
        np.minimum.at(margins, vertex[hit], tried[hit] - PARAPET_WIDTH)
        return margins

    def _passing(self, plans: Geometries, below: Geometries, piece: Indices) -> tuple[Indices, Indices]:
        """Each piece whose plan passes over one of the shapes `below`, and the `piece` of that shape."""
        upper, shape = shapely.STRtree(below).query(plans)
        middles = self.middles[piece[shape]]
        rise = (
            np.minimum(self.height_at(upper, from_pairs(middles[:, ::2])), self.middles[upper, 1])
            - middles[:, 1]
        )
        upper, shape = upper[rise > OVERHEAD], shape[rise > OVERHEAD]
        meets = shapely.intersects(plans[upper], below[shape])
        return upper[meets], piece[shape[meets]]

    def _settle_forms(self, buildings: MapLayer) -> None:
        """A cutting is roofed under a street or a building. A deck has room, or a road, beneath it."""
        form = self.form
        upper, lower = self._passing(self.paved, self.carriageways, np.arange(len(form)))
        clear = (self.heights - self.ground)[self.vertex].min(axis=1)
        roofed = (form[lower] == PieceForm.WALLED) & (clear[lower] < -OVERHEAD) & (clear[upper] < OVERHEAD)
        form[lower[roofed & (self.middles[upper, 1] - self.middles[lower, 1] > CEILING)]] = PieceForm.TUNNEL
        deep = np.flatnonzero((form == PieceForm.WALLED) & (clear < -ROOF - KERB_HEIGHT))
        form[deep[buildings.meets(np.asarray(shapely.points(self.middles[deep, ::2])))]] = PieceForm.TUNNEL
        spans = _any(upper[form[lower] != PieceForm.TUNNEL], len(form))
        stands = (clear > DECK_DEPTH[self.way] + LOWEST_SPAN) | self.is_wet
        form[(form == PieceForm.DECK) & ~stands] = PieceForm.WALLED
        form[(form == PieceForm.WALLED) & spans] = PieceForm.DECK


def _surface_heights(links: Links, heights: Floats) -> Floats:
    """Other ways lie at the height of pavements, but dip just under any road that they run into."""
    at, widths = links.stations(~links.is_road, 0, 1), links.records["width"]
    index, other, gap = links.near(at, widths.max(initial=0) / 2)
    nodes = links.nodes[~links.is_road].ravel()
    rise = links.values(other, heights) - heights[nodes[index]]
    is_on = links.is_road[other.link] & (gap < widths[other.link] / 2) & (np.abs(rise) < ONE_DECK)
    offsets = KERB_HEIGHT * (links.touched(~links.is_road) > 0)
    np.minimum.at(offsets, nodes[index[is_on]], rise[is_on] + 2 * ASPHALT_HEIGHT)
    return heights + offsets


def _any(indices: ArrayLike, count: int) -> Mask:
    return np.bincount(indices, minlength=count) > 0


def _within(shapes: Geometries, layer: MapLayer) -> Mask:
    """As `layer.meets`, which is slower where the layer's shapes are few and intricate."""
    return _any(shapely.STRtree(shapes).query(layer.shapes, "intersects")[1], len(shapes))


def _polygons(corners: Points) -> Geometries:
    return np.asarray(shapely.polygons(pairs(corners)))


def _clear_of_roads(plates: Plates, links: Links) -> Plates:
    """Without the plates of any other way that could not be lifted clear of a road, and would block it."""
    is_road, plans = links.is_road[plates.link], from_pairs(plates.corners[..., ::2])
    other, roads = np.flatnonzero(~is_road & (plates.form != PieceForm.AT_GRADE)), np.flatnonzero(is_road)
    inner, outlines = shapely.buffer(_polygons(plans[other]), -VERGE, quad_segs=1), _polygons(plans[roads])
    one, road = shapely.STRtree(outlines).query(inner, "intersects")
    points, pair = shapely.get_coordinates(
        shapely.intersection(inner[one], outlines[road]), return_index=True
    )
    one, road, planes = other[one[pair]], roads[road[pair]], Planes.of(plates.corners)
    rise = planes.height_at(one, from_pairs(points)) - planes.height_at(road, from_pairs(points))
    is_over = np.bincount(pair, rise > ONE_STREET)[pair] > 0
    return plates.take(~_any(one[is_over & (rise < LEAST_HEADROOM)], len(plans)))


def _near_structures(plates: Plates) -> Plates:
    low, high = plates.corners[..., ::2].min(axis=1), plates.corners[..., ::2].max(axis=1)
    boxes = np.asarray(shapely.box(*(low - SURROUNDINGS / 2).T, *(high + SURROUNDINGS / 2).T))
    return plates.take(np.unique(shapely.STRtree(boxes).query(boxes[plates.form != PieceForm.AT_GRADE])[1]))


def _cut(corners: Floats) -> tuple[Floats, Indices]:
    """The corners of the pieces into which quads are cut across, and the quad of each."""
    lengths = np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1)
    counts = np.where((corners[:, 0] == corners[:, 3]).all(axis=1), 1, np.ceil(lengths / PIECE).clip(1))
    plate, number = spread(counts)
    shares = (number[:, None] + (0, 1, 1, 0)) / counts[plate, None]
    cut = lerp(corners[plate][:, [0, 0, 3, 3]], corners[plate][:, [1, 1, 2, 2]], shares[..., None])
    return cut, plate


def _twins(edges: Indices) -> Indices:
    keys, back = edges @ (1 << 32, 1), edges @ (1, 1 << 32)
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys, back, sorter=order).clip(0, len(keys) - 1)]
    return np.where((keys[found] == back) & (keys != back), found, -1)

"""Plates in short pieces of one form each, and the margins beside them."""

from functools import cached_property

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask
from vkcity.formats.scenery import Way
from vkcity.model.plane import Points, from_pairs, lerp, part_way, unit
from vkcity.model.polygons import spread
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapLayer, as_points
from vkcity.world.maps.ground.landscape import FREEBOARD
from vkcity.world.maps.roads.carriageways import SLIVER
from vkcity.world.maps.roads.links import Links
from vkcity.world.maps.roads.profiles import DECK_DEPTH
from vkcity.world.maps.structures.plates import (
    ONE_DECK,
    ONE_STREET,
    VERGE,
    PieceForm,
    Planes,
    Plates,
    QuadIndex,
    as_polygons,
)
from vkcity.world.roads.sections import Road

PIECE = 10.0
WELD = 0.00317  # Corners this close are one. No round number, which a map's own corners would straddle.
WELD_KEY = (1 << 26, 1j, 1)  # Makes one exact complex number of a corner's place on that grid.
LONGEST_MITRE = 2.0
# Between a carriageway and its parapet or wall:
FOOTWAY, TUNNEL_LEDGE = 2.2, 0.9  # Or a VERGE.
PARAPET_WIDTH = 0.35
CEILING, ROOF = 5.0, 5.4  # Over a tunnel's road.
OVERHEAD = 2.5  # A road this far over another passes above it.
LOWEST_SPAN = 1.0  # Under a deck. Any less is filled in.
UNEVEN = 0.4  # How far drawn hills may lie from their heights at a piece's corners.


class Pieces:
    """Short plates that share their vertices.

    Each vertex on a kerb has a way `outward`, and a `margin`: the metres to the parapet or the wall.
    """

    def __init__(
        self, plates: Plates, links: Links, ground: Ground, buildings: MapLayer, water: MapLayer
    ) -> None:
        self.plates = plates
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
        self.carriageways = as_polygons(self.points[self.vertex])
        self.on_carriageways = QuadIndex(self.points[self.vertex], self.heights[self.vertex])
        self.edges = np.stack([self.vertex, np.roll(self.vertex, -1, axis=1)], axis=2).reshape(-1, 2)
        # Edge 4p + k is side k of piece p.
        self._twin = _twins(self.edges)
        self.is_kerb = (self._twin < 0) & (self.edges[:, 0] != self.edges[:, 1])
        self.outward = self._mitres()
        self.margin = self._margins(buildings)
        self.paved, self.on_paved = as_polygons(self.widened(0)), self.index(0)
        self.is_wet = _within(self.paved, water)
        walls = self.points + self.outward * (self.margin + PARAPET_WIDTH / 2)
        self.ground = ground.under(walls)  # Over deep water, it is about the water's level.
        wet = np.flatnonzero(self.at_vertices(self.is_wet))
        self.ground[wet[_within(as_points(walls[wet]), water)]] -= FREEBOARD
        self.uneven = UNEVEN * (not ground.is_level)
        self._settle_forms(buildings)
        # For each edge, the form of the piece on its other side, or -1.
        self.across = np.where(self._twin < 0, -1, self.form[self._twin // 4])

    def widened(self, beyond: float) -> Points:
        """P x 4 corners, this far beyond the margins."""
        return (self.points + self.outward * (self.margin + beyond))[self.vertex]

    def outlines(self, beyond: float, which: Mask) -> Geometries:
        return as_polygons(self.widened(beyond)[which])

    def index(self, beyond: float) -> QuadIndex:
        return QuadIndex(self.widened(beyond), self.heights[self.vertex])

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
        return (self.form != PieceForm.AT_GRADE) & is_low & ~self.is_buried & ~self.is_apron

    @cached_property
    def is_buried(self) -> Mask:
        """The tunnels that the ground covers, and that are seen only from inside."""
        depth = (self.ground - self.heights)[self.vertex].min(axis=1)
        return (self.form == PieceForm.TUNNEL) & (depth > ROOF + KERB_HEIGHT + self.uneven / 2)

    def _mitres(self) -> Points:
        """Vectors that move every kerb out by a metre. One that lies against another road hardly counts."""
        edges = self.edges[self.is_kerb]
        normals = -1j * unit(np.diff(self.points[edges]))[:, 0]
        beside = part_way(self.points[edges], [[0.1], [0.9]]) + normals * 0.1
        heights = part_way(self.heights[edges], [[0.1], [0.9]])
        point, piece, rise = self.on_carriageways.over(beside.ravel(), heights.ravel())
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
        room = buildings.room(as_points(self.points[built]), FOOTWAY + PARAPET_WIDTH)
        margins[built] = (room - PARAPET_WIDTH).clip(VERGE, margins[built])
        vertex, step = spread(
            np.ceil(margins / PARAPET_WIDTH) * self.at_vertices(self.form != PieceForm.AT_GRADE)
        )
        tried = (step + 1) * PARAPET_WIDTH
        points = self.points[vertex] + self.outward[vertex] * (tried + PARAPET_WIDTH)
        point, piece, rise = self.on_carriageways.over(points, self.heights[vertex])
        hit = point[self.is_road[piece] & ~self.is_level_with(piece, rise) & (np.abs(rise) < ROOF)]
        np.minimum.at(margins, vertex[hit], tried[hit] - PARAPET_WIDTH)
        return margins

    def _passing(self, plans: Geometries, below: Geometries, piece: Indices) -> tuple[Indices, Indices]:
        """Each piece whose plan passes over one of the shapes `below`, and the `piece` of that shape."""
        upper, shape = shapely.STRtree(below).query(plans)
        middles = self.middles[piece[shape]]
        above = np.minimum(self.height_at(upper, from_pairs(middles[:, ::2])), self.middles[upper, 1])
        is_over = above > middles[:, 1] + OVERHEAD
        upper, shape = upper[is_over], shape[is_over]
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
        spans = np.bincount(upper, form[lower] != PieceForm.TUNNEL, len(form)) > 0
        stands = (clear > DECK_DEPTH[self.way] + LOWEST_SPAN) | self.is_wet
        form[(form == PieceForm.DECK) & ~stands] = PieceForm.WALLED
        form[(form == PieceForm.WALLED) & spans] = PieceForm.DECK


def _within(shapes: Geometries, layer: MapLayer) -> Mask:
    """As `layer.meets`, which is slower where the layer's shapes are few and intricate."""
    _, met = shapely.STRtree(shapes).query(layer.shapes, "intersects")
    return np.bincount(met, minlength=len(shapes)) > 0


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

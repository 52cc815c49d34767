"""The carriageways of structures and of the roads round them, as whole quads and triangles."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask
from vkcity.model.builder import face_normals
from vkcity.model.plane import Points, cross, dot, from_pairs, pairs
from vkcity.world.ground.covers import ASPHALT_HEIGHT, KERB_HEIGHT
from vkcity.world.ground.ground import FLAT
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.maps.roads.carriageways import SLIVER, Carriageways, lay_carriageways
from vkcity.world.maps.roads.links import Links
from vkcity.world.maps.roads.profiles import Profiles

SURROUNDINGS = 16.0  # Roads on the ground matter this near to a structure.
VERGE = 0.3  # The least room between a carriageway and a wall.
# The greatest step within one level: between two structures, and to a road on the ground.
ONE_DECK, ONE_STREET = 1.2, 0.3
LEAST_HEADROOM = 4.5
HALVES = (0, 1, 2), (0, 2, 3)  # Of a quad.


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
        """Those of the structures and the roads round them, in the form that the map's tags give them."""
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
        plates = plates.take(face_normals(corners)[:, 1] < -2 * SLIVER)
        return _clear_of_roads(_near_structures(plates), links)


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


class QuadIndex:
    """Finds which of N x 4 quads, with a height at each corner, lie over or under points."""

    def __init__(self, plan: Points, heights: Floats) -> None:
        corners, levels = plan[:, HALVES].reshape(-1, 3), heights[:, HALVES].reshape(-1, 3)
        kept = np.flatnonzero(np.abs(cross(*(corners[:, 1:] - corners[:, :1]).T)) > SLIVER**2)
        self._quad, self._mesh = kept // 2, TriangulatedGround(corners[kept], levels[kept], FLAT)

    def over(self, points: Points, heights: Floats) -> tuple[Indices, Indices, Floats]:
        """Each point and quad that holds it, and the metres by which that is above the point's height."""
        if not len(self._quad):
            return self._quad, self._quad, np.empty(0)
        point, triangle, found = self._mesh.locate(points)
        return point, self._quad[triangle], found - heights[point]


def as_polygons(corners: Points) -> Geometries:
    return np.asarray(shapely.polygons(pairs(corners)))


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


def _clear_of_roads(plates: Plates, links: Links) -> Plates:
    """Without the plates of any other way that could not be lifted clear of a road, and would block it."""
    is_road, plans = links.is_road[plates.link], from_pairs(plates.corners[..., ::2])
    other, roads = np.flatnonzero(~is_road & (plates.form != PieceForm.AT_GRADE)), np.flatnonzero(is_road)
    inner = shapely.buffer(as_polygons(plans[other]), -VERGE, quad_segs=1)
    outlines, planes = as_polygons(plans[roads]), Planes.of(plates.corners)
    one, road = shapely.STRtree(outlines).query(inner, "intersects")
    overlaps = shapely.intersection(inner[one], outlines[road])
    points, pair = shapely.get_coordinates(overlaps, return_index=True)
    one, road = other[one[pair]], roads[road[pair]]
    rise = planes.height_at(one, from_pairs(points)) - planes.height_at(road, from_pairs(points))
    is_over = np.bincount(pair, rise > ONE_STREET)[pair] > 0
    return plates.take(np.bincount(one, is_over & (rise < LEAST_HEADROOM), len(plans)) == 0)


def _near_structures(plates: Plates) -> Plates:
    low, high = plates.corners[..., ::2].min(axis=1), plates.corners[..., ::2].max(axis=1)
    boxes = np.asarray(shapely.box(*(low - SURROUNDINGS / 2).T, *(high + SURROUNDINGS / 2).T))
    return plates.take(np.unique(shapely.STRtree(boxes[plates.form != PieceForm.AT_GRADE]).query(boxes)[0]))

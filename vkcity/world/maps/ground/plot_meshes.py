"""What shows some draped plots: their covers, and the kerbs, quays and retaining walls between them.

Each quarter of a plot is a group, with levels of detail of its own. A coarser level clusters the corners
(Rossignac and Borrel 1993), but keeps those on the quarter's border, a shore or a hole, so no gap opens.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.builder import face_normals
from vkcity.model.materials import Label
from vkcity.model.plane import Points, cross, lift, pairs, unit
from vkcity.model.polygons import spread
from vkcity.world.ground import covers
from vkcity.world.ground.covers import ASPHALT_HEIGHT, KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.ground.smooth import SmoothMesh
from vkcity.world.maps.ground.draping import QUARTER, Drape, Support
from vkcity.world.maps.ground.landscape import Landscape
from vkcity.world.maps.ground.retaining import LEAST_WALL, Walls, battered_walls
from vkcity.world.maps.ground.subdivision import SIDES
from vkcity.world.maps.ground.surroundings import PAVING_REPEAT

# Metres from the middle of a quarter at which each level but the first starts, and the width of its clusters.
STARTS, CLUSTERS = (450.0, 1100.0, 2800.0), (QUARTER / 48, QUARTER / 16, QUARTER / 6)
QUARTERS = 4
COVER_BITS = 12  # In a vertex's key: for its layer, whether it is steep, and its quarter.
FAR_WALL = 0.1  # Of a cluster's width: lower walls are left out of a coarse level.
STEEPEST = 1.0  # Steeper grass is bare hillside, and steeper paving is a wall,
CLIFF = 30.0  # unless it is away from a road, on a triangle of over this many square metres.
DROP = 1.0  # Metres. A pavement that ends above a greater drop has a parapet.
SKIRT = 0.6  # Metres of wall under a plot's border, where the next plot carries on.
FOOTING, HAIRLINE = 0.15, 0.08  # Metres.
RIM, LINING = 0.7, 30.0  # Metres of wall round a near hole, and round a distant one.
UNDER_ROAD = 0.03  # Of a cluster's width: how far a coarse level keeps below the roads.


class Corner(IntEnum):
    """Only corners of one kind cluster together, so that roads and water stay clear."""

    LAND = 0
    KERB = 1
    WATER = 2
    UNDER_BUILDING = 3


CLUSTER_SCALES = np.array([1, 2 / 3, 8, 3])  # Of a cluster's width, for each Corner.


def quarter_of(places: Floats) -> Indices:
    """The quarter that holds each (x, z) from a plot's north-west corner, or the nearest."""
    return (places // QUARTER).clip(0, 1).astype(np.intp) @ (2, 1)


class PlotMeshes:
    """Several plots are meshed at once, in arrays large enough for NumPy to leave other threads the GIL."""

    def __init__(self, drapes: Sequence[Drape], floors: Floats, landscape: Landscape) -> None:
        """`floors` is the elevation of the building on each footprint."""
        drape = Drape.join(drapes)
        self._drape, self._landscape, support = drape, landscape, drape.support
        materials = np.array([*(each.material for each in drape.stack), covers.FIELDS], np.uint32)
        labels = np.array([*(each.label for each in drape.stack), Label.GROUND], np.uint8)
        self._materials, self._labels = materials[drape.layer], labels[drape.layer]
        self._is_wet, is_floor = np.isin(support, (Support.WATER, Support.POND)), support == Support.BUILDING
        is_road = np.isin(support, (Support.ROAD, Support.CARRIAGEWAY))
        rise = np.select(
            [self._is_wet, drape.layer < 0, is_road], [0, SHEET_HEIGHT, ASPHALT_HEIGHT], KERB_HEIGHT
        )
        self._tops = drape.heights + rise[:, None]
        self._tops[is_floor] = floors[drape.footprint[is_floor], None] + SHEET_HEIGHT
        self._plot, _ = spread([len(each.points) for each in drapes])  # Of each point.
        self._origins = np.array([each.points[0] for each in drapes])[self._plot]  # North-west corners.
        self._local = drape.points - self._origins
        quarter = quarter_of(pairs(self._local[drape.triangles].mean(axis=1)))
        self._quarter = QUARTERS * self._plot[drape.triangles[:, 0]] + quarter
        self._is_kept, self._kinds, self._walls = self._find_kept(), self._find_kinds(), self._find_walls()

    def levels(self, count: int) -> list[SmoothMesh]:
        """The finest sheet and `count` coarser ones. The finest leaves out floors and carriageways."""
        drape, (walls, _, is_guarded, is_asphalt) = self._drape, self._walls
        shown = ~np.isin(drape.support, (Support.HOLE, Support.BUILDING, Support.CARRIAGEWAY))
        rims = self._linings(RIM, drape.support != Support.BUILDING).sheet()
        near = [
            *self._covers(shown, drape.triangles, self._tops),
            walls.take(~is_asphalt).sheet(),
            walls.take(is_asphalt).sheet(covers.ASPHALT, Label.ROAD),
            *walls.take(is_guarded).parapets(),
            rims,
        ]
        linings = [rims, *[self._linings(LINING).sheet()] * (count - 1)]
        far = [[*self._clustered(width), lining] for width, lining in zip(CLUSTERS, linings, strict=False)]
        return [SmoothMesh.join(level) for level in (near, *far)]

    def _linings(self, depth: float, under: Mask | bool = True) -> Walls:
        """Walls round the holes. Structures have deeper ones of their own, but not at every distance."""
        drape, rim = self._drape, self._drape.sides_facing(self._drape.support == Support.HOLE)
        tops, triangle = self._tops[rim], rim[0][:, 0]
        walls = Walls(drape.points[drape.triangles[rim]], tops - depth, tops, self._quarter[triangle])
        return walls.take(np.full(len(drape.support), under)[triangle])

    def _covers(self, shown: Mask, triangles: Indices, tops: Floats) -> list[SmoothMesh]:
        """The chosen triangles, with these corners."""
        own = np.flatnonzero(shown)
        corners = lift(self._drape.points[triangles[own]], tops[own])
        normals = face_normals(corners)
        is_steep = (
            np.hypot(normals[:, 0], normals[:, 2]) > STEEPEST * np.abs(normals[:, 1])
        ) & ~self._is_wet[own]
        is_cliff = (self._drape.support[own] == Support.LAND) & (np.linalg.norm(normals, axis=1) > 2 * CLIFF)
        is_wall = is_steep & (self._labels[own] != Label.GROUND) & ~is_cliff
        walls = battered_walls(corners[is_wall], self._quarter[own[is_wall]])
        own, corners, normals, is_steep = (each[~is_wall] for each in (own, corners, normals, is_steep))

        # Corners at one height share a normal, except across the edge of a road or a pavement.
        steps = np.round((corners[..., 1] - self._tops.min() + 1) / LEAST_WALL).astype(np.int64)
        keys = (triangles[own] << 3 | self._drape.support[own, None]) << 24 | steps
        cover = (self._drape.layer[own] + 1) << 3 | is_steep << 2 | self._quarter[own] % QUARTERS
        keys, first, vertex = np.unique(
            keys << COVER_BITS | cover[:, None], return_index=True, return_inverse=True
        )
        corner = np.cumsum(np.diff(keys >> COVER_BITS, prepend=keys[:1] >> COVER_BITS) > 0)
        upwards = normals * np.sign(normals[:, 1:2]) + (0, 1e-12, 0)  # Clustering turns a few triangles over.
        smooth = [np.bincount(corner[vertex.ravel()], axis.repeat(3))[corner] for axis in upwards.T]
        points, source = corners.reshape(-1, 3)[first], own[first // 3]
        # Slabs line up from one plot to the next, and v stays clear of 0, where kerb stones are painted.
        uv = points[:, ::2] - pairs(self._origins[triangles[source, 0]]) + PAVING_REPEAT
        materials = np.where(is_steep[first // 3], covers.FIELDS, self._materials[source])
        fields = materials, self._labels[source], self._quarter[source], vertex.reshape(-1, 3)
        return [SmoothMesh(points, np.stack(smooth, axis=1, dtype=float), uv, *fields), walls]

    def _find_kept(self) -> Mask:
        """The points that every level has."""
        is_kept = (pairs(self._local) % QUARTER == 0).any(axis=1)
        is_gap = self._is_wet | (self._drape.support == Support.HOLE)
        touches = np.zeros((2, len(is_kept)), bool)
        touches[is_gap.astype(np.intp)[:, None], self._drape.triangles] = True
        return is_kept | touches.all(axis=0)

    def _find_kinds(self) -> Indices:
        """The Corner that each point is."""
        triangles, support = self._drape.triangles, self._drape.support
        kinds = np.full(len(self._local), Corner.UNDER_BUILDING)
        kinds[triangles[support != Support.BUILDING]] = Corner.LAND
        kinds[triangles[(support == Support.ROAD) | (support == Support.CARRIAGEWAY)]] = Corner.KERB
        kinds[triangles[self._is_wet]] = Corner.WATER
        return kinds

    def _clustered(self, width: float) -> list[SmoothMesh]:
        """Each cluster becomes its lowest point."""
        drape, is_kept = self._drape, self._is_kept
        tops = np.minimum(self._tops, drape.heights + KERB_HEIGHT)  # A floor stands on its plinth.
        lowest = np.full(len(is_kept), np.inf)
        np.minimum.at(lowest, drape.triangles.ravel(), tops.ravel())
        kind = self._kinds
        cells = np.floor(pairs(self._local) / (width * CLUSTER_SCALES[kind, None])) @ (1 << 10, 1)
        cells += self._plot << 20
        keys = np.where(is_kept, -1 - np.arange(len(kind)), 4 * cells + kind)
        order = np.argsort(lowest, kind="stable")
        _, first, cluster = np.unique(keys[order], return_index=True, return_inverse=True)
        chosen = np.empty_like(order)
        chosen[order] = order[first][cluster]

        sunk = lowest - UNDER_ROAD * width * ((kind == Corner.KERB) & ~is_kept)

        def moved(points: Indices, heights: Floats) -> Floats:
            is_own = is_kept[points] & (
                (heights < lowest[points]) | (heights > lowest[points] + FAR_WALL * width)
            )
            return np.where(is_own, heights, sunk[points])

        triangles, (walls, ends, *_) = chosen[drape.triangles], self._walls
        tops, ends = moved(triangles, self._tops), chosen[ends]
        has_area = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        # A wall tapers to nothing at an end that is not kept.
        bottoms, heads = moved(ends, walls.bottoms), moved(ends, walls.tops)
        lasting = Walls(drape.points[ends], bottoms, heads, walls.group).take(
            np.logical_or(*(heads > bottoms).T)
        )
        return [*self._covers(has_area & (drape.support != Support.HOLE), triangles, tops), lasting.sheet()]

    def _find_walls(self) -> tuple[Walls, Indices, Mask, Mask]:
        """From each side of each triangle down to what lies beyond it, where that is lower.

        Also returns the two points of each, whether it has a parapet, and whether it is a step in a road.
        """
        drape, landscape = self._drape, self._landscape
        sides, own = drape.triangles[:, SIDES].reshape(-1, 2), self._tops[:, SIDES].reshape(-1, 2)
        twin, support = drape.twins, drape.support.repeat(3)
        beyond, other = own[twin, ::-1], np.where(twin < 0, Support.LAND, support[twin])

        border = np.flatnonzero(twin < 0)
        ends: Points = drape.points[sides[border]]
        is_inner = landscape.is_plotted(ends.mean(axis=1) + 1j * unit(np.diff(ends))[:, 0])
        lowest, outer = np.full(len(drape.points), np.inf), border[~is_inner]
        np.minimum.at(lowest, sides[:, 0], own[:, 0])
        beyond[border[is_inner]] = lowest[sides[border[is_inner]]] - SKIRT
        beyond[outer] = landscape.country.under(ends[~is_inner]) + SHEET_HEIGHT

        # A road's own triangles bend between the corners of those under it, so a wall goes on into it.
        # Most asphalt beside them is a hairline along the kerb, which needs none.
        a, b, c = self._local[drape.triangles.T]
        is_hairline = (drape.support == Support.ROAD) & (
            cross(c - a, b - a) < HAIRLINE * (abs(b - a) + abs(c - a))
        )
        beyond[(other == Support.CARRIAGEWAY) & (support != other) & ~is_hairline.repeat(3)] -= FOOTING

        # Buildings have plinths, and what stands in a hole hides its edge.
        is_walled = (support < Support.BUILDING) & (other != Support.HOLE)
        is_walled &= (twin >= 0) | (support != Support.WATER)
        drops = own - beyond
        falls = np.flatnonzero(is_walled & (np.maximum(*drops.T) > LEAST_WALL))
        rises = outer[drops[outer].min(axis=1) < -LEAST_WALL]  # Up to the country.
        corners = np.concatenate([sides[falls], sides[rises, ::-1]])
        bottoms, tops = np.concatenate(
            [(beyond[falls], own[falls]), (own[rises, ::-1], beyond[rises, ::-1])], axis=1
        )
        is_guarded = (
            (support[falls] == Support.PAVEMENT) & (twin[falls] >= 0) & (drops[falls].mean(axis=1) > DROP)
        )
        is_guarded &= ~np.isin(other[falls], (Support.BUILDING, Support.WATER))
        walls = Walls(drape.points[corners], bottoms, tops, self._quarter[np.append(falls, rises) // 3])
        is_asphalt = np.isin(support[falls], (Support.ROAD, Support.CARRIAGEWAY))
        return walls, corners, np.pad(is_guarded, (0, len(rises))), np.pad(is_asphalt, (0, len(rises)))

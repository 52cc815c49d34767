"""What shows a draped plot: its covers, and the kerbs, quays and retaining walls between them.

Each quarter of a plot is a group, with levels of detail of its own. A coarser level clusters the corners
(Rossignac and Borrel 1993), but keeps those on the quarter's border and on a shore, so no gap opens there.
"""

from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.builder import face_normals
from vkcity.model.materials import Label
from vkcity.model.plane import Points, lift, pairs, unit
from vkcity.world.ground import covers
from vkcity.world.ground.covers import KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.ground.smooth import Sheet
from vkcity.world.maps.draping import QUARTER, Drape, Footing
from vkcity.world.maps.landscape import Landscape
from vkcity.world.maps.paving import ASPHALT_HEIGHT
from vkcity.world.maps.retaining import LEAST_WALL, RETAINING_WALL, Walls
from vkcity.world.maps.subdivision import SIDES
from vkcity.world.maps.surroundings import PAVING_REPEAT

# Metres from the middle of a quarter at which each level ends, and the width of the later ones' clusters.
UNTIL, CLUSTERS = (450.0, 1100.0, np.inf), (QUARTER / 48, QUARTER / 16)
STEEPEST = 1.0  # Steeper grass is bare hillside, and steeper paving is a wall.
DROP = 1.0  # Metres. A pavement that ends above a greater drop has a parapet.
SKIRT = 0.6  # Metres of wall under a plot's border, where the next plot carries on.
UNDER_ROAD = 0.03  # Of a cluster's width: how far a coarse level keeps below the roads.


class Terraces:
    def __init__(self, drape: Drape, floors: Floats, landscape: Landscape) -> None:
        """`floors` is the elevation of the building on each footprint."""
        layers = drape.stack
        self._drape, self._landscape, footing = drape, landscape, drape.footing
        self._materials = np.array([*(each.material for each in layers), covers.FIELDS], np.uint32)[
            drape.layer
        ]
        self._labels = np.array([*(each.label for each in layers), Label.GROUND], np.uint8)[drape.layer]
        self._is_wet, is_floor = np.isin(footing, (Footing.WATER, Footing.POND)), footing == Footing.BUILDING
        is_road = np.isin(footing, (Footing.ROAD, Footing.CARRIAGEWAY))
        rise = np.select(
            [self._is_wet, drape.layer < 0, is_road], [0, SHEET_HEIGHT, ASPHALT_HEIGHT], KERB_HEIGHT
        )
        self._tops = drape.heights + rise[:, None]
        self._tops[is_floor] = floors[drape.footprint[is_floor], None] + SHEET_HEIGHT
        self._local = drape.points - drape.points[0]  # The first is the plot's north-west corner.
        self._quarter = (pairs(self._local[drape.triangles].mean(axis=1)) // QUARTER @ (2, 1)).astype(np.intp)

    def levels(self) -> list[Sheet]:
        """A sheet for each of UNTIL. The finest leaves out floors, and the roads' own triangles."""
        drape, (walls, corners, is_guarded) = self._drape, self._walls
        shown = ~np.isin(drape.footing, (Footing.HOLE, Footing.BUILDING, Footing.CARRIAGEWAY))
        near = [
            self._covers(shown, drape.triangles, self._tops),
            walls.sheet(),
            *walls.take(is_guarded).parapets(),
        ]
        lasting = walls.take(np.logical_and(*self._is_kept[corners.T])).sheet()
        return [Sheet.join(near), *(Sheet.join([self._clustered(width), lasting]) for width in CLUSTERS)]

    def _covers(self, shown: Mask, triangles: Indices, tops: Floats) -> Sheet:
        triangles, tops = triangles[shown], tops[shown]
        materials, labels, quarter = self._materials[shown], self._labels[shown], self._quarter[shown]
        normals = face_normals(lift(self._local[triangles], tops))
        is_steep = (
            np.hypot(normals[:, 0], normals[:, 2]) > STEEPEST * np.abs(normals[:, 1])
        ) & ~self._is_wet[shown]
        is_wall = is_steep & (labels != Label.GROUND)
        materials[is_steep], materials[is_wall] = covers.FIELDS, RETAINING_WALL

        # Corners at one height share a normal, except across the edge of a road, a pavement or a wall.
        surface = np.where(is_wall, Footing.HOLE, self._drape.footing[shown])[:, None]
        steps = np.round((tops - self._tops.min()) / LEAST_WALL).astype(np.int64)
        corner = np.unique((triangles << 3 | surface) << 24 | steps, return_inverse=True)[1].ravel()
        upwards = normals * np.sign(normals[:, 1:2])  # Clustering turns a few triangles over.
        smooth = np.stack([np.bincount(corner, axis.repeat(3)) for axis in upwards.T], axis=1, dtype=float)
        cover = ((self._drape.layer[shown] + 1) << 3 | is_steep << 2 | quarter).repeat(3)
        _, first, vertex = np.unique(corner << 10 | cover, return_index=True, return_inverse=True)
        point, own = triangles.ravel()[first], first // 3
        # Slabs line up from one plot to the next, and v stays clear of 0, where kerb stones are painted.
        uv, points = (
            pairs(self._local[point]) + PAVING_REPEAT,
            lift(self._drape.points[point], tops.ravel()[first]),
        )
        smooth[:, 1] += 1e-12
        return Sheet(
            points,
            smooth[corner[first]],
            uv,
            materials[own],
            labels[own],
            quarter[own],
            vertex.reshape(-1, 3),
        )

    @cached_property
    def _is_kept(self) -> Mask:
        """The points that every level has."""
        is_kept = (pairs(self._local) % QUARTER == 0).any(axis=1)
        is_shore = np.zeros((2, len(is_kept)), bool)
        is_shore[self._is_wet.astype(np.intp)[:, None], self._drape.triangles] = True
        return is_kept | is_shore.all(axis=0)

    def _clustered(self, width: float) -> Sheet:
        """Each cluster becomes its lowest point. Kerbs cluster apart, so that roads stay clear."""
        drape, is_kept = self._drape, self._is_kept
        tops = np.minimum(self._tops, drape.heights + KERB_HEIGHT)  # A floor stands on its plinth.
        lowest, kind = np.full(len(is_kept), np.inf), np.zeros(len(is_kept), np.intp)
        np.minimum.at(lowest, drape.triangles.ravel(), tops.ravel())
        kind[drape.triangles[np.isin(drape.footing, (Footing.ROAD, Footing.CARRIAGEWAY))]] = 1
        kind[drape.triangles[self._is_wet]] = 2
        cells = (pairs(self._local) // np.where(kind == 1, width / 2, width)[:, None]).astype(np.intp) @ (
            1024,
            1,
        )
        keys = np.where(is_kept, -1 - np.arange(len(kind)), cells << 2 | kind)
        order = np.argsort(lowest, kind="stable")
        _, first, cluster = np.unique(keys[order], return_index=True, return_inverse=True)
        chosen = np.empty_like(order)
        chosen[order] = order[first][cluster]

        triangles = chosen[drape.triangles]
        lowest -= UNDER_ROAD * width * (kind == 1)
        tops = np.where(is_kept[triangles], self._tops, lowest[triangles])
        has_area = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        return self._covers(has_area & (drape.footing != Footing.HOLE), triangles, tops)

    @cached_property
    def _walls(self) -> tuple[Walls, Indices, Mask]:
        """From each side of each triangle down to what lies beyond it, where that is lower.

        Also returns the two points of each, and whether it has a parapet.
        """
        drape, landscape = self._drape, self._landscape
        sides, own = drape.triangles[:, SIDES].reshape(-1, 2), self._tops[:, SIDES].reshape(-1, 2)
        twin, footing = drape.twins, drape.footing.repeat(3)
        beyond, other = own[twin, ::-1], np.where(twin < 0, Footing.LAND, footing[twin])

        border = np.flatnonzero(twin < 0)
        ends: Points = drape.points[sides[border]]
        is_inner = landscape.is_plotted(ends.mean(axis=1) + 1j * unit(np.diff(ends))[:, 0])
        lowest, outer = np.full(len(drape.points), np.inf), border[~is_inner]
        np.minimum.at(lowest, sides[:, 0], own[:, 0])
        beyond[border[is_inner]] = lowest[sides[border[is_inner]]] - SKIRT
        beyond[outer] = landscape.country.under(ends[~is_inner]) + SHEET_HEIGHT

        # Buildings have plinths, and what stands in a hole hides its edge.
        is_walled = (footing < Footing.BUILDING) & (other != Footing.HOLE)
        is_walled &= (twin >= 0) | (footing != Footing.WATER)
        drops = own - beyond
        falls = np.flatnonzero(is_walled & (np.maximum(*drops.T) > LEAST_WALL))
        rises = outer[drops[outer].min(axis=1) < -LEAST_WALL]  # Up to the country.
        corners = np.concatenate([sides[falls], sides[rises, ::-1]])
        bottoms, tops = np.concatenate(
            [(beyond[falls], own[falls]), (own[rises, ::-1], beyond[rises, ::-1])], axis=1
        )
        is_guarded = (
            (footing[falls] == Footing.PAVEMENT) & (twin[falls] >= 0) & (drops[falls].mean(axis=1) > DROP)
        )
        is_guarded &= ~np.isin(other[falls], (Footing.BUILDING, Footing.WATER))
        walls = Walls(drape.points[corners], bottoms, tops, self._quarter[np.append(falls, rises) // 3])
        return walls, corners, np.pad(is_guarded, (0, len(rises)))

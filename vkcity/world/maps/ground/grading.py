"""The heights that roads impose on the ground beside them: level pavements, and banks beyond those."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices
from vkcity.model.plane import Points, corner_weights, cross, from_pairs, lerp, pairs, unit
from vkcity.model.polygons import spread
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.nearby import SegmentIndex
from vkcity.world.maps.roads.network import PAVEMENT
from vkcity.world.maps.roads.stretches import as_lines, segments_of

BANK_HEIGHT = 1.2  # Metres of a cutting or an embankment that earth takes up. A wall takes the rest.
BANK_WIDTH = 7.0
REACH = PAVEMENT + BANK_WIDTH
TRACK_BANK = 4.0  # Drives, pedestrian streets and railways take up this much, and have banks this wide.
PIECE = 10.0  # Kerbs and tracks are cut this short, so that few lie near any point.
# Two kerbs need a wall between them where their heights differ by so many metres, and so many for each metre.
STEP, STEEPEST = 0.8, 0.25
HALF_BATTER = 0.2  # Metres. That wall leans back by twice this.
TRACK_EDGE = 0.7  # Metres past its width that a track is level, since its outline is simplified and mitred.
NO_ROADS, NO_TRACKS, NO_WIDTHS = np.empty((0, 3, 3)), np.empty(0, object), np.empty(0)


class Grading(Ground):
    """Natural ground, graded to the roads on it."""

    def __init__(
        self,
        natural: Ground,
        roads: Floats = NO_ROADS,
        tracks: Geometries = NO_TRACKS,
        widths: Floats = NO_WIDTHS,
    ) -> None:
        """`roads` are T x 3 x 3 triangles, wound as outlines are.

        `tracks` are lines of these widths, which follow the land but are made level across.
        """
        corners = from_pairs(roads[..., ::2])
        has_area = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) > 1e-4
        self.natural, self.corners, self._heights = natural, corners[has_area], roads[has_area, :, 1]
        self._roads = TriangulatedGround(self.corners, self._heights, natural)
        self.top_road(np.empty(0, complex))  # Its index is made once, before threads ask.
        self.kerbs, self.kerb_heights = _outline(self.corners, self._heights)
        self._kerbs = SegmentIndex(*_chopped(self.kerbs, self.kerb_heights), REACH)
        ends, line = segments_of(shapely.segmentize(tracks, PIECE))
        self._half_widths = widths[line] / 2 + TRACK_EDGE
        _, middles, _ = self._beside_roads(ends.ravel(), TRACK_BANK)
        self._tracks = SegmentIndex(ends, middles.reshape(-1, 2), self._half_widths + TRACK_BANK)
        self.kerb_lines = MapLayer(as_lines(self.kerbs))
        # Noding takes time for each line, so the kerbs are joined end to end.
        chained = shapely.get_parts(
            shapely.line_merge(shapely.multilinestrings(as_lines(self.kerbs.round(6))))
        )
        self.breaklines = MapLayer(np.append(chained, self._walls_between_roads()))

    @property
    def span(self) -> tuple[float, float]:
        extremes = np.append(self.natural.span, self._heights)
        return float(extremes.min()), float(extremes.max())

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        paved, land, distance = self.levels(points.ravel())
        road = self.top_road(points.ravel())
        beside = np.where(distance <= PAVEMENT, paved, land)
        return np.where(np.isnan(road), beside, road).reshape(points.shape)

    def top_road(self, points: Points) -> Floats:
        """The y of the highest road at each point, or NaN where there is none."""
        heights, (point, _, found) = np.full(len(points), np.nan), self._roads.locate(points)
        np.fmax.at(heights, point, found)
        return heights

    def off_roads(self, lines: Geometries) -> Geometries:
        """The lines without their segments that lie wholly between two kerbs, where no ground is seen."""
        coordinates, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
        points = from_pairs(coordinates)
        is_inside, is_kept = np.isfinite(self.top_road(points)), np.diff(line) == 0
        inner = np.flatnonzero(is_kept & is_inside[:-1] & is_inside[1:])
        is_kept[inner] = self.kerb_lines.meets(as_lines(points[inner[:, None] + (0, 1)]))
        follows, leads = np.append(False, is_kept), np.append(is_kept, False)
        used, piece = follows | leads, np.cumsum(leads & ~follows) - 1
        return np.asarray(
            shapely.linestrings(coordinates[used], indices=piece[used]) if used.any() else lines[:0]
        )

    def levels(self, points: Points) -> tuple[Floats, Floats, Floats]:
        """At each point: the y that a pavement would have, that of the land, and the metres to a kerb."""
        paved, land, distance = self._beside_roads(points, BANK_HEIGHT)
        near = self._tracks.near(points)
        gaps = near.distance - self._half_widths[near.segment]
        rises = (near.height - land[near.point]) * (1 - gaps / TRACK_BANK).clip(0, 1)
        land += near.blend(rises, near.distance, len(points))
        return paved, land, distance

    def on_road(self, triangle: Indices, points: Points) -> Floats:
        """The y at each point of the plane of one of the triangles."""
        return (corner_weights(self.corners[triangle], points) * self._heights[triangle].T).sum(axis=0)

    def _beside_roads(self, points: Points, bank: float) -> tuple[Floats, Floats, Floats]:
        natural, near = self.natural.under(points), self._kerbs.near(points)
        paved, distance, nearest = natural.copy(), np.full(len(points), np.inf), near.nearest()
        paved[nearest.point], distance[nearest.point] = nearest.height, nearest.distance
        # Outlines of pavements are simplified, so a bank starts a little way past them.
        shares = ((REACH - near.distance) / (BANK_WIDTH - 1)).clip(0, 1)
        rises = shares * (near.height - natural[near.point]).clip(-bank, bank)
        return paved, natural + near.blend(rises, near.distance - PAVEMENT, len(points)), distance

    def _walls_between_roads(self) -> Geometries:
        """Where two roads at different heights share a pavement, each kerb's own side of it.

        The strip that is left between the two sides is too steep to walk on, and is drawn as a wall.
        """
        corners = self._kerbs.ends + 1e5 * self._kerbs.heights.round(2)  # Most are shared by two kerbs.
        _, first, corner = np.unique(corners.round(3), return_index=True, return_inverse=True)
        ends, heights = self._kerbs.ends.ravel()[first], self._kerbs.heights.ravel()[first]
        near = self._kerbs.near(ends)
        differs = np.abs(near.height - heights[near.point]) > STEP + STEEPEST * near.distance
        near = near.take(differs & (near.distance > 2 * HALF_BATTER) & (near.distance < 2 * PAVEMENT + 1))
        near, far = near.nearest(), ends + np.nan
        across = near.place - ends[near.point]
        far[near.point] = ends[near.point] + across / 2 - HALF_BATTER * unit(across)
        sides = np.hstack([self._kerbs.ends, far[corner].reshape(-1, 2)[:, ::-1]])
        return np.asarray(shapely.linestrings(pairs(sides[np.isfinite(sides).all(axis=1)][:, [1, 2, 3, 0]])))


def _outline(corners: Points, heights: Floats) -> tuple[Points, Floats]:
    """The sides that no two triangles share: N x 2 ends, and their heights."""
    ends, levels = (each[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2) for each in (corners, heights))
    _, side, counts = np.unique(ends.sum(axis=1).round(3), return_inverse=True, return_counts=True)
    return ends[counts[side] == 1], levels[counts[side] == 1]


def _chopped(ends: Points, heights: Floats) -> tuple[Points, Floats]:
    counts = np.ceil(np.abs(np.diff(ends))[:, 0] / PIECE)
    source, number = spread(counts)
    shares = (number[:, None] + (0, 1)) / counts[source, None]
    pieces, levels = (lerp(each[source, :1], each[source, 1:], shares) for each in (ends, heights))
    return pieces, levels

"""The outer wall of one shape as seen from inside: where its panes are, and where a wall may meet it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from vkcity.model.polygons import Polygons, starts_of
from vkcity.world.buildings.entrances import DOUBLE_DOOR
from vkcity.world.buildings.rooms import LARGEST_FLOOR
from vkcity.world.interiors.rects import (
    DECIMALS,
    TINY,
    Point,
    Rect,
    area,
    clamp,
    grown,
    holds,
    inscribed,
    narrowness,
    overlap,
)

PIER_MARGIN = 0.2  # A wall leaves the middle of a pier only while its centre stays this far from the panes.
LEAF_ROOM = 0.14  # How far in the street door reaches, with its handle.
NARROWEST_WING = 2.4
MOST_WINGS = 10
SHORTEST_WING = 4.6  # A shorter projection is no wing: it only deepens the rooms behind it.
RING_DEPTH = 22.0  # Wings deeper than this have a ring of corridors.
FEW_EDGES = 48  # With more edges than this, `edge_under` searches an STRtree.
NEAR_EDGE = 0.01
COMPACT = 0.76  # The share of its bounding box that a compact shape fills. A circle fills 0.785.


class BuildingFrame(NamedTuple):
    """A building's local (x, z) coordinates. `axis` is the unit (x, z) of its +X in the world."""

    origin: Point
    axis: Point

    def to_local(self, points: ArrayLike) -> NDArray[np.float64]:
        x, z = self.axis
        return np.subtract(points, self.origin) @ np.array([[x, -z], [z, x]])

    def to_world(self, points: ArrayLike) -> NDArray[np.float64]:
        x, z = self.axis
        return np.asarray(points) @ np.array([[x, z], [-z, x]]) + self.origin


class Edge(NamedTuple):
    """One straight outer wall. The inside is on its left, with x to the right and z up."""

    x0: float
    z0: float
    x1: float
    z1: float
    length: float
    bays: int
    number: int  # In `Buildings.outlines`.

    def at(self, share: float) -> Point:
        return self.x0 + (self.x1 - self.x0) * share, self.z0 + (self.z1 - self.z0) * share

    def share(self, point: Point) -> float:
        """How far along the edge a point is, from 0 to 1."""
        x0, z0, x1, z1, length = self[:5]
        return ((point[0] - x0) * (x1 - x0) + (point[1] - z0) * (z1 - z0)) / length**2

    def depth(self, point: Point) -> float:
        """How far a point is on the inner side of the edge's line."""
        x0, z0, x1, z1, length = self[:5]
        return ((point[1] - z0) * (x1 - x0) - (point[0] - x0) * (z1 - z0)) / length


class Entrance(NamedTuple):
    """The street door, in the middle of a bay."""

    edge: Edge
    bay: int
    width: float
    height: float  # Above the building's base.

    @property
    def leaves(self) -> int:
        return 2 if self.width > DOUBLE_DOOR else 1

    @property
    def along(self) -> Point:
        """The unit vector along its wall. Inwards is (-z, x)."""
        edge = self.edge
        return (edge.x1 - edge.x0) / edge.length, (edge.z1 - edge.z0) / edge.length

    @property
    def centre(self) -> Point:
        return self.edge.at((self.bay + 0.5) / self.edge.bays)


class Shell:
    """`glazing` is the share of a bay that the widest pane of any of its floors, or the entrance, takes."""

    def __init__(self, rings: Sequence[Sequence[Edge]], glazing: float) -> None:
        self.rings, self.glazing = rings, glazing
        self.edges = [edge for ring in rings for edge in ring]
        xs, zs = [edge.x0 for edge in self.edges], [edge.z0 for edge in self.edges]
        self.bounds: Rect = min(xs), min(zs), max(xs), max(zs)
        self.area = sum(edge.x0 * edge.z1 - edge.x1 * edge.z0 for edge in self.edges) / 2
        self.is_square = all(edge.x0 == edge.x1 or edge.z0 == edge.z1 for edge in self.edges)
        self.is_box = self.is_square and len(self.edges) == 4
        self.is_vast = self.area > LARGEST_FLOOR

    @cached_property
    def polygon(self) -> shapely.Polygon:
        outline, *holes = ([edge[:2] for edge in ring] for ring in self.rings)
        polygon = shapely.Polygon(outline, holes)
        shapely.prepare(polygon)
        return polygon

    @cached_property
    def outline(self) -> Polygons:
        """Its edges are in the order of `edges`."""
        rings = starts_of([len(ring) for ring in self.rings])
        return Polygons(np.array([edge[:2] for edge in self.edges]), rings, np.array([0, len(self.rings)]))

    @cached_property
    def boundary(self) -> shapely.Geometry:
        boundary = self.polygon.boundary
        shapely.prepare(boundary)
        return boundary

    def blank(self) -> "Shell":
        """The same outline with no windows."""
        return Shell([[edge._replace(bays=0) for edge in ring] for ring in self.rings], self.glazing)

    @cached_property
    def wings(self) -> list[Rect]:
        """Rectangles that approximate the shape, the main one first."""
        bounds = self.bounds
        if self.is_box or self.is_vast or (narrowness(bounds) > RING_DEPTH and self._is_compact(bounds)):
            return [bounds]
        wings: list[Rect] = []
        for rect in islice(inscribed([edge[:4] for edge in self.edges], NARROWEST_WING), MOST_WINGS):
            if not wings or _is_wing(rect, wings):
                wings.append(rect)
        return wings

    def _is_compact(self, bounds: Rect) -> bool:
        """Whether it is round, chamfered or notched, so that a ring of corridors suits it best."""
        return self.area > COMPACT * area(bounds) and self.covers(grown(bounds, -narrowness(bounds) / 5))

    def has_room_for(self, entrance: Entrance) -> bool:
        """Whether the shut street door lies inside the outline. Next to a sharp corner it may not."""
        (x, z), (dx, dz), half = entrance.centre, entrance.along, entrance.width / 2 + 0.01
        x, z = x - dz * LEAF_ROOM, z + dx * LEAF_ROOM
        ends = [(x - dx * half, z - dz * half), (x + dx * half, z + dz * half)]
        return self.is_box or self.polygon.covers(shapely.LineString(ends))

    def covers(self, rect: Rect) -> bool:
        if self.is_box:
            return holds(self.bounds, rect)
        return bool(shapely.covers(self.polygon, shapely.box(*rect)))

    @cached_property
    def _facing(self) -> dict[tuple[int, int], list[tuple[float, float, float, float, Edge]]]:
        """For each axis and each way across it, the edges a ray can leave by, in (along, across)."""
        facing: dict = {(axis, way): [] for axis in (0, 1) for way in (-1, 1)}
        for edge in self.edges:
            for axis in (0, 1):
                a0, b0, a1, b1 = edge[axis], edge[1 - axis], edge[2 + axis], edge[3 - axis]
                if a0 != a1:
                    way = 1 if (a1 > a0) == bool(axis) else -1
                    facing[axis, way].append((a0, a1, b0, b1, edge) if a0 < a1 else (a1, a0, b1, b0, edge))
        return facing

    def shoot(self, axis: int, along: float, start: float, way: int) -> tuple[float, Edge | None]:
        """Where, and through which edge, a ray across the axis leaves the shape."""
        nearest, found = math.inf, None
        for a0, a1, b0, b1, edge in self._facing[axis, way]:
            if a0 <= along <= a1:
                distance = (b0 + (b1 - b0) * (along - a0) / (a1 - a0) - start) * way
                if -TINY <= distance < nearest:
                    nearest, found = distance, edge
        return start + nearest * way, found

    def snap(self, axis: int, along: float, start: float, way: int) -> float:
        """The coordinate nearest to `along` from which the ray of `shoot` meets a pier, not a pane."""
        edge = self.shoot(axis, along, start, way)[1]
        if edge is None or not edge.bays:
            return along
        first, bay = edge[axis], (edge[axis + 2] - edge[axis]) / edge.bays
        number = round((along - first) / bay)
        slack = max(abs(bay) * (1 - self.glazing) / 2 - PIER_MARGIN, 0) if 0 < number < edge.bays else 0
        return round(clamp(along, first + bay * number - slack, first + bay * number + slack), DECIMALS)

    @cached_property
    def _lines(self) -> dict[tuple[int, float], list[Edge]]:
        """The edges that run along each axis, by where they lie across it."""
        lines = defaultdict(list)
        for edge in self.edges:
            for axis in (0, 1):
                if edge[1 - axis] == edge[3 - axis]:
                    lines[axis, edge[1 - axis]].append(edge)
        return lines

    def edge_under(self, start: Point, end: Point) -> Edge:
        """The edge that a piece of the outline lies on."""
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        axis = int(start[0] == end[0])
        for edge in self._lines.get((axis, start[1 - axis]), ()) if start[1 - axis] == end[1 - axis] else ():
            if 0 <= edge.share(middle) <= 1:
                return edge
        near = self.edges
        if len(near) > FEW_EDGES:
            found = self._tree.query(shapely.box(*grown((*middle, *middle), NEAR_EDGE)))
            near = [near[number] for number in np.sort(found)] or near
        return min(near, key=lambda edge: abs(edge.depth(middle)) + (not 0 <= edge.share(middle) <= 1))

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree([shapely.LineString([edge[:2], edge[2:4]]) for edge in self.edges])


def _is_wing(rect: Rect, wings: Sequence[Rect]) -> bool:
    joined = [wing for wing in wings if overlap(grown(rect, 0.01), wing)]
    axes = [int(rect[1] == wing[3] or rect[3] == wing[1]) for wing in joined]
    return all(rect[axis + 2] - rect[axis] >= SHORTEST_WING for axis in axes or (0, 1))


def pier_left(edge: Edge, point: Point, glazing: float) -> tuple[float, float]:
    """Metres of solid wall behind a point on an edge and ahead of it. One is negative in a pane."""
    share = edge.share(point)
    behind, ahead = share * edge.length, (1 - share) * edge.length
    if not edge.bays:
        return behind, ahead
    bay = edge.length / edge.bays
    off_centre, half = behind - round(share * edge.bays) * bay, bay * (1 - glazing) / 2
    return min(half + off_centre, behind), min(half - off_centre, ahead)

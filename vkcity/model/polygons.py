"""Many polygons with holes in a few flat arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Geometries

MANY_CORNERS = 500
HULL_STEP, HULL_POINTS = 2.0, 20_000  # A hull follows points this many metres apart, or at most so many.


def starts_of(counts: ArrayLike) -> NDArray[np.int64]:
    """Where each of these groups starts when they are laid end to end, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def spread(counts: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For the members of groups of these sizes, each one's group and its place in that group."""
    counts = np.asarray(counts, np.int64)
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - starts_of(counts)[group]


def members(starts: NDArray[np.int64], groups: NDArray[np.integer]) -> NDArray[np.int64]:
    """The members of these groups, in order, where group g runs from starts[g] to starts[g + 1]."""
    group, place = spread(starts[groups + 1] - starts[groups])
    return starts[groups][group] + place


def quarter_turn(directions: NDArray) -> NDArray:
    """(x, z) turned to the right, as seen from above: where an instance's +Z points, given its +X."""
    return directions[..., ::-1] * (-1, 1)


def without_spikes(polygons: Geometries) -> Geometries:
    """The polygons, with a concave hull for any of over MANY_CORNERS, whose buffer would take minutes."""
    import shapely

    polygons = polygons.copy()
    for each in np.flatnonzero(shapely.get_num_points(shapely.get_exterior_ring(polygons)) > MANY_CORNERS):
        ring = polygons[each].exterior
        step = max(HULL_STEP, ring.length / HULL_POINTS)
        ratio = min(3 * step / math.dist(ring.bounds[:2], ring.bounds[2:]), 1)
        polygons[each] = shapely.concave_hull(ring.segmentize(step), ratio).simplify(HULL_STEP / 8)
    return polygons


@dataclass(frozen=True, eq=False)
class Polygons:
    """Polygons on the ground, in (x, z).

    A polygon's first ring is its outline and the others are holes. Rings do not repeat their first point.
    Outlines have a positive shoelace area in (x, z) and holes a negative one, so the outward normal of an
    edge (dx, dz) is always (dz, -dx). Edge i runs from point i to the next of its ring.
    """

    points: Floats  # P x 2
    ring_starts: NDArray[np.int64]  # Ring r holds points[ring_starts[r]:ring_starts[r + 1]].
    polygon_starts: NDArray[np.int64]  # Polygon p holds the rings from polygon_starts[p] to the next's.

    @staticmethod
    def alike(points: Floats, ring_sizes: Sequence[int] = ()) -> "Polygons":
        """From N x K x 2 points. Each polygon has rings of these sizes, or else one ring."""
        count, corners = points.shape[:2]
        rings = ring_sizes or (corners,)
        return Polygons(
            points.reshape(-1, 2), starts_of(np.tile(rings, count)), np.arange(count + 1) * len(rings)
        )

    @staticmethod
    def join(parts: Sequence["Polygons"]) -> "Polygons":
        return Polygons(
            np.concatenate([part.points for part in parts]),
            starts_of(np.concatenate([np.diff(part.ring_starts) for part in parts])),
            starts_of(np.concatenate([np.diff(part.polygon_starts) for part in parts])),
        )

    @staticmethod
    def from_shapely(polygons: Geometries) -> "Polygons":
        """From an array of shapely polygons, whose y is our z, wound either way."""
        import shapely

        rings, owner = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
        sizes = shapely.get_num_points(rings)
        points = np.delete(shapely.get_coordinates(rings), np.cumsum(sizes) - 1, axis=0)
        return Polygons(points, starts_of(sizes - 1), starts_of(np.bincount(owner, minlength=len(polygons))))

    def take(self, chosen: NDArray[np.integer]) -> "Polygons":
        """These polygons, in this order."""
        rings = members(self.polygon_starts, chosen)
        return Polygons(
            self.points.take(self.edges_of(chosen), axis=0),
            starts_of(self.ring_starts[rings + 1] - self.ring_starts[rings]),
            starts_of(self.polygon_starts[chosen + 1] - self.polygon_starts[chosen]),
        )

    def edges_of(self, chosen: NDArray[np.integer]) -> NDArray[np.int64]:
        """The edges of these polygons, in the order that `take` gives them."""
        return members(self.point_starts, chosen)

    def to_shapely(self) -> Geometries:
        """An array of shapely polygons, whose y is our z."""
        import shapely

        rings = np.asarray(shapely.linearrings(self.points, indices=spread(np.diff(self.ring_starts))[0]))
        return np.asarray(shapely.polygons(rings, indices=spread(np.diff(self.polygon_starts))[0]))

    def __len__(self) -> int:
        return len(self.polygon_starts) - 1

    @cached_property
    def point_starts(self) -> NDArray[np.int64]:
        """Polygon p holds points[point_starts[p]:point_starts[p + 1]]."""
        return self.ring_starts[self.polygon_starts]

    @cached_property
    def owner(self) -> NDArray[np.int64]:
        """The polygon of each point."""
        return np.repeat(np.arange(len(self)), np.diff(self.point_starts))

    @cached_property
    def following(self) -> NDArray[np.int64]:
        """The next point of each point's ring."""
        following = np.arange(1, len(self.points) + 1)
        following[self.ring_starts[1:] - 1] = self.ring_starts[:-1]
        return following

    @cached_property
    def preceding(self) -> NDArray[np.int64]:
        """The previous point of each point's ring, which is also the edge that ends at it."""
        preceding = np.arange(-1, len(self.points) - 1)
        preceding[self.ring_starts[:-1]] = self.ring_starts[1:] - 1
        return preceding

    @cached_property
    def edges(self) -> Floats:
        """Each edge as (dx, dz)."""
        return self.points.take(self.following, axis=0) - self.points

    @cached_property
    def lengths(self) -> Floats:
        return np.sqrt(self.edges[:, 0] ** 2 + self.edges[:, 1] ** 2)

    @cached_property
    def normals(self) -> Floats:
        """Each edge's outward unit normal; zero for an edge of no length."""
        return self.edges[:, ::-1] * (1, -1) / np.where(self.lengths > 0, self.lengths, 1)[:, None]

    @cached_property
    def areas(self) -> Floats:
        """Each polygon's area, less its holes."""
        local = self.points - self.points.take(self.point_starts[self.owner], axis=0)
        doubled = local[:, 0] * self.edges[:, 1] - local[:, 1] * self.edges[:, 0]
        return np.bincount(self.owner, doubled, len(self)) / 2

"""The heights of blocks and of the country's cells, which follow from those of the roads round them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points, clearance, cross, dot, sides, unit
from vkcity.model.polygons import spread
from vkcity.world.city.relief import CityRelief
from vkcity.world.roads.network import RoadNetwork

SIDE_KEYS = 2_048.0  # Metres: more than any side is long.
BACKSTOP = -8.0  # The y of a floor under far ground, which shows in place of the sky where two laps part.
SLIVER = 1e-6  # Square metres.
ON_THE_SIDE = 1e-9  # Metres.


class Facets(NamedTuple):
    """Faces of the ground with equally many corners."""

    owner: Indices
    points: Points  # F x N
    heights: Floats

    def take(self, which: Mask | Indices) -> "Facets":
        return Facets._make(column[which] for column in self)

    def without_slivers(self) -> "Facets":
        a, b, c = self.points.T
        return self.take(np.abs(cross(b - a, c - a)) > SLIVER)

    @staticmethod
    def join(parts: "Sequence[Facets]") -> "Facets":
        return Facets._make(map(np.concatenate, zip(*parts, strict=True)))


class Profile(NamedTuple):
    """Points along the sides of quads, in order. The ground runs straight from each to the next."""

    side: Indices  # Four times the quad's index, plus its side.
    points: Points
    heights: Floats

    @staticmethod
    def join(*parts: "Profile") -> "Profile":
        return Profile._make(map(np.concatenate, zip(*parts, strict=True)))

    def stretches(self) -> Facets:
        """Each two neighbouring points of a side that are apart."""
        first = np.flatnonzero((np.diff(self.side) == 0) & (np.abs(np.diff(self.points)) > ON_THE_SIDE))
        ends = first[:, None] + (0, 1)
        return Facets(self.side[first], self.points[ends], self.heights[ends])

    def band_to(self, inner: "Profile") -> Facets:
        """The triangles between it and a profile of as many points inside it. Their owners are sides."""
        first = np.flatnonzero(np.diff(self.side) == 0)[:, None]
        corners = (
            first + np.array([0, 1, 1, 0, 1, 0]) + len(self.side) * np.array([0, 0, 1, 0, 1, 1])
        ).reshape(-1, 3)
        points, heights = (np.concatenate(pair)[corners] for pair in zip(self[1:], inner[1:], strict=True))
        return Facets(self.side[first].repeat(2), points, heights).without_slivers()


def corners_of(quads: Points, repeats: int = 1) -> Points:
    """N x 4 x 2K: the start and the end of each side, each K times."""
    return np.stack([quads, np.roll(quads, -1, axis=1)], axis=2).repeat(repeats, axis=2)


def mouths_beside(roads: RoadNetwork, edge: Indices, side: Indices) -> Profile:
    """Both ends of these edges' carriageways, as the unsorted knots of the sides that they run along."""
    heights = roads.nodes["height"][roads.edges["nodes"][edge]]
    return Profile(side.repeat(2), roads.mouths[edge].ravel(), heights.ravel())


def side_beside(quads: Points, points: Points) -> Indices:
    """The side of each quad whose line is nearest to its point."""
    return np.abs(clearance(quads, points)).argmin(axis=1)


@dataclass(frozen=True, eq=False)
class GradedQuads:
    """Quads between roads. From a road's middle to the back of its pavement, the ground is level across."""

    outer: Points  # N x 4, on the roads' middles.
    kerb: Points
    inner: Points
    knots: Profile  # Where the grade changes, in any order. Both ends of each side are level.
    relief: CityRelief

    def profile(self, ends: Points) -> Profile:
        """The knots, moved across to lines that start and end with N x 4 x 2K level points."""
        side, points, heights = self._sorted_knots
        count = ends.shape[-1] // 2
        ends = ends.reshape(-1, 2 * count)
        start, way = ends[side, count - 1], ends[side, count] - ends[side, count - 1]
        share = (dot(points - start, way) / dot(way, way)).clip(0, 1)
        every = np.arange(len(ends))
        first, last = (
            heights[np.searchsorted(side, every)],
            heights[np.searchsorted(side, every, "right") - 1],
        )
        parts = (
            (every.repeat(count), ends[:, :count].ravel(), first.repeat(count)),
            (
                side,
                np.where(share == 1, ends[side, count], start + way * share),
                np.select([share == 0, share == 1], [first[side], last[side]], heights),
            ),
            (every.repeat(count), ends[:, count:].ravel(), last.repeat(count)),
        )
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        return Profile._make(column[order] for column in columns)

    @cached_property
    def roadbeds(self) -> Facets:
        """From the middles of the roads to the kerbs."""
        return self.profile(corners_of(self.outer)).band_to(self.kerbs)

    @cached_property
    def kerbs(self) -> Profile:
        return self.profile(corners_of(self.kerb))

    @cached_property
    def rim(self) -> Profile:
        """The profile of `inner`."""
        return self.profile(corners_of(self.inner))

    def abreast(self, side: Indices, metres: Floats) -> Floats:
        """The rim's height so far along these sides."""
        return np.interp(side * SIDE_KEYS + metres, self._rim_keys, self.rim.heights)

    def height(self, quad: Indices, points: Points) -> Floats:
        """The relief at points inside the rim, bent to meet each side as it nears it (Shepard's method)."""
        corners = self.inner[quad]
        lengths, headings = np.abs(sides(corners)), unit(sides(corners))
        local = (points[:, None] - corners) * headings.conj()
        along = local.real.clip(0, lengths)
        rim = self.abreast(4 * quad[:, None] + np.arange(4), along)
        fill, weights = rim - self.relief.under(corners + headings * along), 1 / local.imag.clip(ON_THE_SIDE)
        return (
            self.relief.under(points) + np.average(fill, axis=1, weights=weights)
            if len(quad)
            else along[:, 0]
        )

    @cached_property
    def _sorted_knots(self) -> Profile:
        side, points, _ = self.knots
        order = np.lexsort((dot(points - self.outer.ravel()[side], sides(self.outer).ravel()[side]), side))
        return Profile._make(column[order] for column in self.knots)

    @cached_property
    def _rim_keys(self) -> Floats:
        side, points, _ = self.rim
        return side * SIDE_KEYS + np.abs(points - self.inner.ravel()[side])


def subdivide(counts: Indices) -> tuple[Indices, Floats, Floats]:
    """Grids of N x 2 columns and rows over quads: each cell's quad, and the u and the v of its corners."""
    quad, number = spread(counts.prod(axis=1))
    columns, rows = counts[quad].T[..., None]
    row, column = np.divmod(number[:, None], columns)
    return quad, (column + np.array([0, 1, 1, 0])) / columns, (row + np.array([0, 0, 1, 1])) / rows


def cells_of(quads: Points, spacing: float) -> Indices:
    """N x 2: how many cells of about this side fit along each quad's first side, and along its second."""
    return np.round(np.abs(sides(quads))[:, :2] / spacing).clip(1).astype(np.intp)


def points_in(quads: Points, u: Floats, v: Floats) -> Points:
    """As `plane.within`, for several points in each quad."""
    a, b, c, d = quads.T[..., None]
    return (a * (1 - u) + b * u) * (1 - v) + (d * (1 - u) + c * u) * v

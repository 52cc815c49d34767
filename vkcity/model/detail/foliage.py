"""Levels of detail for many small loose sheets, such as a tree's leaves.

Collapsed, they would vanish. Instead some are dropped and the rest grow to cover as much (Cook et al. 2007).
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.builder import Part, face_normals

LEAF_ERRORS = 2.5  # How many times the allowed error a leaf is across, when it is set apart and as it grows.
MOST_LEAF_TRIANGLES = 16
FEWEST_LEAVES = 32  # A few pieces are parts of a whole, and none can stand in for another.
FLATTEST_SOLID = 0.02  # Volume over area to the power of 1.5. A cube's is 0.068.
GOLDEN = (5**0.5 - 1) / 2  # Its multiples fall evenly between whole numbers.


class Leaves(NamedTuple):
    """The arrays after `part` have a row for each of its vertices."""

    part: Part
    sources: Indices
    middles: Floats  # Of the vertex's leaf,
    widths: Floats  # how far across that is,
    ranks: Floats  # and a number from 0 to 1. It stays while the share of leaves that do is greater.

    @staticmethod
    def of(part: Part, sources: Indices, pieces: Indices) -> "Leaves":
        """`pieces` numbers each triangle's leaf."""
        own = np.zeros(len(sources), np.intp)
        own[part.triangles] = np.unique(pieces, return_inverse=True)[1][:, None]
        middles, widths = _spans(part.vertices["position"], own)
        return Leaves(part, sources, middles[own], widths[own], own.astype(np.float64) * GOLDEN % 1)

    def thinned(self, error: float, low: Floats, high: Floats) -> tuple[Part, Indices]:
        """Those that stand in for all, and their vertices' sources. They stay between `low` and `high`."""
        growth = np.maximum(LEAF_ERRORS * error / self.widths, 1)
        stays = self.ranks * growth**2 < 1
        vertices, middles = self.part.vertices[stays], self.middles[stays]
        vertices["position"] = (middles + (vertices["position"] - middles) * growth[stays, None]).clip(
            low, high
        )
        triangles = (stays.cumsum() - 1)[self.part.triangles[stays[self.part.triangles[:, 0]]]]
        return Part(vertices, triangles), self.sources[stays]


def find_leaves(points: Floats, triangles: Indices, error: float) -> Indices:
    """For each triangle, the number of its piece if that is a leaf too small for this error, or else -1."""
    from scipy.sparse import coo_array  # For start-up: it takes 0.2 s, and most worlds import no model.
    from scipy.sparse.csgraph import connected_components

    edges = triangles[:, :1].repeat(2), triangles[:, 1:].ravel()
    graph = coo_array((np.ones(len(edges[0]), bool), edges), (len(points), len(points)))
    count, numbers = connected_components(graph, directed=False)
    if count < FEWEST_LEAVES:
        return np.full(len(triangles), -1)
    (middles, widths), pieces = _spans(points, numbers), numbers[triangles[:, 0]]
    is_small = (widths <= LEAF_ERRORS * error) & (np.bincount(pieces, minlength=count) <= MOST_LEAF_TRIANGLES)
    own = pieces[is_small[pieces]]
    corners = points[triangles[is_small[pieces]]] - middles[own, None]
    normals = face_normals(corners)
    areas = np.bincount(own, np.linalg.norm(normals, axis=1) / 2, count)
    volumes = np.bincount(own, (normals * corners[:, 0]).sum(axis=1) / 6, count)
    is_leaf = np.abs(volumes) < FLATTEST_SOLID * areas**1.5
    return np.where(is_leaf[pieces] & (is_leaf.sum() >= FEWEST_LEAVES), pieces, -1)


def _spans(points: Floats, pieces: Indices) -> tuple[Floats, Floats]:
    """Each piece's middle, and twice the distance from there to its farthest point."""
    counts = np.bincount(pieces)
    middles = np.column_stack([np.bincount(pieces, axis) / counts for axis in points.T])
    widths = np.zeros(len(counts))
    np.maximum.at(widths, pieces, 2 * np.linalg.norm(points - middles[pieces], axis=1))
    return middles, widths

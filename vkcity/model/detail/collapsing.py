"""A mesh that is made coarser step by step, by quadric edge collapse (Garland and Heckbert 1997).

Each pass moves many points, no two of them neighbours, onto a neighbour. So points never leave the original
surface, and keep their skin weights. Borders and seams, where uvs, colours or materials part, have quadrics
of their own, which hold their course. Loose pieces, which no edge joins, merge by vertex clustering
(Rossignac and Borrel 1993).

A *point* is a position, and a *wedge* is what triangles on one side of a seam have at a point (Hoppe 1999).
"""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask, unit_or_zero
from vkcity.model.builder import Part
from vkcity.model.detail.foliage import Leaves, find_leaves
from vkcity.model.detail.rows import LOW_HALF, NO_RANK, first_alike, least, ranked

QUADRIC_SHARE = 0.5  # Of the allowed error. A quadric gives a mean, and the worst is about twice that.
CELL_SHARE = 0.5  # Of the allowed error: the side of a cell whose points merge.
STEEPEST_TURN = 0.25  # The least cosine between a triangle's normals before and after a collapse.
LEAST_GAIN = 0.04  # The share of triangles that a pass must remove for another to follow,
CHEAP_TRIANGLES, CHEAP_PASSES = 5_000, 4  # but a mesh this small gets this many more.
SHORT_FIRST = 1e-4  # What an edge's squared length adds to its rank, so that flat faces thin out evenly.
SHUFFLING = 4.0  # Ranks vary at random by up to e to this power, so that a refused edge gives way to another.
CHOOSING_ROUNDS = 3
CHUNK = 1 << 14  # Edges whose quadrics fit the processor's cache.
CREASE = 0.7  # The cosine below which a corner's normal is too far from its new face's, and takes that.
ROWS, COLUMNS = np.triu_indices(4)  # A quadric is these ten entries of a symmetric matrix, and a weight.
NEXT = [1, 2, 0]
TINY = 1e-30


class CollapsingMesh:
    def __init__(self, part: Part, traits: NDArray | None = None) -> None:
        """`traits` are V x K values that blend across triangles, such as colours.

        To lose a difference of 1 along an edge is an error of that edge's length.
        """
        self._vertices, self._traits = part.vertices, traits
        self._random = np.random.default_rng(0)
        positions = part.vertices["position"] + np.float32(0)  # Without negative zeros.
        self.bounds = np.array([(axis.min(), axis.max()) for axis in positions.T]).T  # Low and high.
        self._positions = positions - self.bounds[0].astype(np.float64)
        points = first_alike(positions)
        wedges = first_alike(points, *(part.vertices[name] for name in ("uv", "cell", "material")))
        normals = first_alike(points, part.vertices["normal"])
        # Each point, and each corner's wedge and normal, is named by a vertex that has it.
        self._sources, self._points = np.arange(len(points)), self._positions
        self._triangles = points[part.triangles]
        self._corners = [wedges[part.triangles], normals[part.triangles]]
        self._heirs = [np.arange(len(points)), np.arange(len(points))]
        self._surfaces, self._seams = self._quadrics()
        self._move(np.arange(len(points)))

    def __len__(self) -> int:
        return len(self._triangles)

    def coarsen(self, error: float) -> None:
        """Remove what can go while the surface stays within about `error` of where it was at first."""
        self._move(self._cell_hubs(CELL_SHARE * error))
        spare = CHEAP_PASSES
        while before := len(self):
            self._move(self._collapses(error))
            if len(self) > (1 - LEAST_GAIN) * before:
                if len(self) > CHEAP_TRIANGLES or not spare:
                    break
                spare -= 1
        turns = (self._triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3
        is_first = first_alike(np.take_along_axis(self._triangles, turns, axis=1)) == np.arange(len(self))
        self._keep(is_first & _normals(self._points, self._triangles).any(axis=1))

    def take_leaves(self, error: float) -> Leaves | None:
        """Remove the loose sheets that collapsing to this error would lose, if there are many."""
        pieces = find_leaves(self._points, self._triangles, error)
        if not (is_leaf := pieces >= 0).any():
            return None
        leaves = Leaves.of(*self.part(is_leaf), pieces[is_leaf])
        self._keep(~is_leaf)
        return leaves

    def part(self, which: Mask | slice = slice(None)) -> tuple[Part, Indices]:
        """These triangles as they now are, and for each vertex the original one whose position it has."""
        triangles, wedges, shading = (each[which] for each in (self._triangles, *self._corners))
        faces = unit_or_zero(_normals(self._points, triangles))[:, None]
        normals = self._vertices["normal"][shading]
        is_smooth = (normals[..., :3] * faces).sum(axis=2, keepdims=True) > CREASE
        normals[..., :3] = np.where(is_smooth, normals[..., :3], faces)
        alike = first_alike(triangles.ravel(), wedges.ravel(), normals.reshape(-1, 4))
        is_first = alike == np.arange(len(alike))
        vertices, sources = (
            self._vertices.take(wedges.ravel()[is_first]),
            self._sources[triangles.ravel()[is_first]],
        )
        vertices["normal"] = normals.reshape(-1, 4)[is_first]
        for name in ("position", "offset"):
            vertices[name] = self._vertices[name][sources]
        return Part(vertices, (is_first.cumsum() - 1)[alike].reshape(-1, 3)), sources

    def _quadrics(self) -> tuple[Floats, Floats]:
        """For each point, those of its faces' planes, and of planes that stand upright on its seams."""
        points, triangles, wedges = self._points, self._triangles, self._corners[0]
        normals = _normals(points, triangles)
        faces = _plane_quadrics(unit_or_zero(normals), points[triangles[:, 0]], _lengths(normals) ** 0.5)
        surfaces = sum(_sums(corner, faces, len(points)) for corner in triangles.T)
        edges = np.minimum(wedges, wedges[:, NEXT]) << 32 | np.maximum(wedges, wedges[:, NEXT])
        _, numbers, uses = np.unique(edges.ravel(), return_inverse=True, return_counts=True)
        seams = np.flatnonzero(uses[numbers] == 1)
        ends = triangles.ravel()[seams], triangles[:, NEXT].ravel()[seams]
        along = points[ends[1]] - points[ends[0]]
        walls = _plane_quadrics(
            unit_or_zero(np.cross(along, normals[seams // 3])), points[ends[0]], _lengths(along)
        )
        return np.asarray(surfaces), _sums(ends[0], walls, len(points)) + _sums(ends[1], walls, len(points))

    def _cell_hubs(self, side: float) -> Indices:
        """For each point, the one in its cell that errs least."""
        cells = first_alike((self._points / side).astype(np.int32))
        shared = _sums(cells, self._surfaces + self._seams, len(cells))
        errors = _mean_squares(shared, cells, self._points, np.arange(len(cells)))
        return least(cells, errors, len(cells))[cells] & LOW_HALF

    def _collapses(self, error: float) -> Indices:
        """Where each point goes in one pass. Most stay."""
        points, starts, ends = self._points, self._triangles.ravel(), self._triangles[:, NEXT].ravel()
        costs = _mean_squares(self._surfaces, starts, points, ends)
        seams = np.flatnonzero((self._seams[:, -1] > 0)[starts])
        costs[seams] = np.maximum(
            costs[seams], _mean_squares(self._seams, starts[seams], points, ends[seams])
        )
        cheap = np.flatnonzero(costs <= (QUADRIC_SHARE * error) ** 2)
        squares = _squares(points.take(ends[cheap], axis=0) - points.take(starts[cheap], axis=0))
        ranks = costs[cheap] + SHORT_FIRST * squares
        if self._traits is not None:
            here, there = (each.ravel()[cheap] for each in (self._corners[0], self._corners[0][:, NEXT]))
            kept = (
                squares * _squares(self._traits.take(here, axis=0) - self._traits.take(there, axis=0))
                <= error**2
            )
            cheap, ranks = cheap[kept], ranks[kept]
        shuffled = ranks * np.exp(SHUFFLING * self._random.random(len(ranks), np.float32))
        best = least(starts[cheap], shuffled, len(points))
        moving, targets = _apart(best, starts, ends), np.arange(len(points))
        targets[moving] = ends[cheap[best[moving] & LOW_HALF]]
        refused = self._harmful(moving, targets, error)
        targets[refused] = refused
        return targets

    def _harmful(self, moving: Mask, targets: Indices, error: float) -> Indices:
        """The points whose move would fold a triangle over, drag a feature along, or end a piece."""
        triangles, corners = np.nonzero(moving[self._triangles])
        own, second, third = (self._triangles[triangles, (corners + step) % 3] for step in range(3))
        goals = targets[own]
        ends = (goals == second) | (goals == third)
        before, after = (
            _normals(self._points, np.column_stack([tip, second, third])) for tip in (own, goals)
        )
        before, step = unit_or_zero(before), self._points.take(goals, axis=0) - self._points.take(own, axis=0)
        folds = ~ends & (np.einsum("ij,ij->i", before, after) < STEEPEST_TURN * _lengths(after))
        drags = np.abs(np.einsum("ij,ij->i", before, step)) > error
        if self._traits is not None:
            drags |= self._smears(self._traits, triangles, step) * _lengths(step) > error
        uses, lost = (
            np.bincount(each, minlength=len(moving)) for each in (self._triangles.ravel(), own[ends])
        )
        return own[folds | drags | (uses[own] + uses[goals] == 2 * lost[own])]

    def _smears(self, traits: NDArray, triangles: Indices, steps: Floats) -> Floats:
        """How much the traits change over each step, if they go on as in its triangle. At most 1."""
        points, values = self._points[self._triangles[triangles]], traits[self._corners[0][triangles]]
        edges, rises = points[:, 1:] - points[:, :1], values[:, 1:] - values[:, :1]
        normals = np.cross(edges[:, 0], edges[:, 1])
        crossed = np.stack([np.cross(steps, edges[:, 1]), np.cross(edges[:, 0], steps)], axis=1)
        shares = np.einsum("nei,ni->ne", crossed, normals) / (_squares(normals)[:, None] + TINY)
        return np.minimum(_lengths(np.einsum("ne,nek->nk", shares, rises)), 1)

    def _move(self, targets: Indices) -> None:
        """Merge each point into its target, which stays where it is."""
        moved = targets[self._triangles]
        shrinks = moved == moved[:, NEXT]
        triangles, corners = np.nonzero(shrinks)
        pairs = 3 * triangles + np.array([corners, (corners + 1) % 3])
        pairs = np.hstack([pairs, pairs[::-1]])
        pairs = pairs[:, (moved != self._triangles).ravel()[pairs[0]]]
        goals = self._points.take(moved.ravel()[pairs[0]], axis=0)
        self._corners = [
            self._inherited(own, heirs, own.ravel()[pairs], goals)
            for own, heirs in zip(self._corners, self._heirs, strict=True)
        ]
        self._triangles, going = moved, np.flatnonzero(targets != np.arange(len(targets)))
        self._keep(~(shrinks[:, 0] | shrinks[:, 1] | shrinks[:, 2]))
        for quadrics in (self._surfaces, self._seams):
            added = going[quadrics[going, -1] > 0]
            entries = targets[added, None] * quadrics.shape[1] + np.arange(quadrics.shape[1])
            np.add.at(quadrics.reshape(-1), entries.ravel(), quadrics[added].ravel())
        is_used = np.bincount(self._triangles.ravel(), minlength=len(targets)) > 0
        self._triangles = (is_used.cumsum() - 1)[self._triangles]
        self._sources, self._points, self._surfaces, self._seams = (
            each.compress(is_used, axis=0)
            for each in (self._sources, self._points, self._surfaces, self._seams)
        )

    def _inherited(self, corners: Indices, heirs: Indices, pairs: Indices, goals: Floats) -> Indices:
        """Each moving wedge, the first of a pair, becomes the one nearest its goal that edges join it to.

        A wedge across a seam is joined to none, so its uv stays on its own part of the picture.
        """
        for wedges in pairs:
            heirs[wedges] = ranked(_squares(self._positions.take(wedges, axis=0) - goals), wedges)
        while (is_better := heirs[pairs[1]] < heirs[pairs[0]]).any():
            np.minimum.at(heirs, pairs[0, is_better], heirs[pairs[1, is_better]])
        return heirs[corners] & LOW_HALF

    def _keep(self, which: Mask) -> None:
        self._triangles, *self._corners = (
            each.compress(which, axis=0) for each in (self._triangles, *self._corners)
        )


def _apart(ranks: Indices, starts: Indices, ends: Indices) -> Mask:
    """Points of low rank, no two of which share an edge (Luby 1986)."""
    is_open, chosen = ranks < NO_RANK, np.zeros(len(ranks), bool)
    for _ in range(CHOOSING_ROUNDS):
        contested = np.flatnonzero(is_open[starts] & is_open[ends])
        starts, ends, wins = starts[contested], ends[contested], is_open.copy()
        wins[np.where(ranks[starts] > ranks[ends], starts, ends)] = False
        chosen |= wins
        is_open[wins] = is_open[ends[wins[starts]]] = is_open[starts[wins[ends]]] = False
    return chosen


def _plane_quadrics(normals: Floats, through: Floats, weights: Floats) -> Floats:
    planes = np.array([*normals.T, -np.einsum("ij,ij->i", normals, through)])
    terms = planes[ROWS] * planes[COLUMNS] * np.where(ROWS == COLUMNS, 1, 2)[:, None]
    return np.vstack([terms * weights, weights]).T


def _mean_squares(quadrics: Floats, which: Indices, points: Floats, at: Indices) -> Floats:
    """The mean squared distance from the planes of each of these quadrics to each of these points."""
    found, whole = np.empty(len(which)), np.array([*points.T, np.ones(len(points))])
    terms = np.ascontiguousarray((whole[ROWS] * whole[COLUMNS]).T) if len(which) else points
    for start in range(0, len(which), CHUNK):
        some = slice(start, start + CHUNK)
        own = quadrics.take(which[some], axis=0)
        found[some] = np.einsum("ij,ij->i", own[:, :-1], terms.take(at[some], axis=0)) / (own[:, -1] + TINY)
    return np.abs(found)


def _sums(groups: Indices, rows: Floats, count: int) -> Floats:
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1, dtype=np.float64)


def _normals(points: Floats, triangles: Indices) -> Floats:
    """As long as twice the area."""
    first, second, third = (points.take(corner, axis=0) for corner in triangles.T)
    return np.cross(second - first, third - first)


def _squares(vectors: NDArray) -> Floats:
    return np.einsum("ij,ij->i", vectors, vectors)


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(_squares(vectors))

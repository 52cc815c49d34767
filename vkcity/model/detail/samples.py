"""Points spread over a mesh, which say where its surface is and what colour it has there."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Records, unit_or_zero
from vkcity.model.builder import Part, face_normals, fan
from vkcity.model.detail.rows import LOW_HALF, least

SAMPLES = 30_000
CUT_OUT = 0.5  # The alpha below which a sample is in a hole.
TINY = 1e-60

Palette = Callable[[Records], NDArray]  # N x 4: the linear colours of some vertices, with alpha.


class SurfaceSamples:
    """Each array has a row for each sample. Long thin triangles get more than their area's share."""

    def __init__(self, part: Part, palette: Palette) -> None:
        corners, shares, self.areas = _scatter(part, SAMPLES)
        self.points = _blended(part.vertices["position"], corners, shares)
        self.sources = corners[np.arange(len(corners)), shares.argmax(axis=1)]  # The nearest of its corners.
        self._vertices = part.vertices.take(self.sources)
        self._vertices["uv"] = _blended(part.vertices["uv"], corners, shares)
        self.normals = self._vertices["normal"][:, :3].astype(np.float32)
        colours = palette(self._vertices)
        self._colours, self.is_shown = colours[:, :3], colours[:, 3] >= CUT_OUT
        self.bounds = np.array([self.points.min(axis=0), self.points.max(axis=0)])

    def nearby_areas(self, reach: float, other: Part | None = None) -> Floats:
        """For each sample, the area of its own mesh or of another within about 1.5 times `reach`.

        They are in squares of `reach`, so a flat wall gives 9.
        """
        from scipy.ndimage import uniform_filter  # For start-up.

        points, areas = self.points, self.areas
        if other is not None:
            corners, shares, areas = _scatter(other, SAMPLES, reach / 3)
            points = _blended(other.vertices["position"], corners, shares)
        shape = ((self.bounds[1] - self.bounds[0]) / reach).astype(np.intp) + 1
        theirs, ours = (
            np.ravel_multi_index(((each - self.bounds[0]) / reach).astype(np.intp).T, shape, mode="clip")
            for each in (points, self.points)
        )
        grid = np.bincount(theirs, areas / reach**2, shape.prod()).astype(np.float32).reshape(shape)
        return 27 * uniform_filter(grid, 3, mode="constant").ravel()[ours]

    def typical(self, some: Indices, weights: Floats, groups: Indices, count: int) -> Indices:
        """For each of `count` groups of these samples, the one nearest their weighted mean colour."""
        colours, weights = self._colours[some], weights + TINY
        sums = np.column_stack([np.bincount(groups, weights * channel) for channel in colours.T])
        gaps = np.abs(colours - sums[groups] / np.bincount(groups, weights)[groups, None]).sum(axis=1)
        return some.take(least(groups, gaps, count) & LOW_HALF, mode="clip")

    def faces(self, corners: Floats, near: Indices, looks: Indices) -> tuple[Part, Indices]:
        """F x N x 3 flat faces, and the source of each vertex.

        Each corner moves as the sample `near` it does, and each face has the colour of its one of `looks`.
        """
        normals, sides = unit_or_zero(face_normals(corners)), corners.shape[1]
        kept = normals.any(axis=1)
        vertices, near = self._vertices.take(looks[kept].repeat(sides)), near[kept].ravel()
        vertices["position"] = corners[kept].reshape(-1, 3)
        vertices["offset"] = self._vertices["offset"][near]
        vertices["normal"][:, :3] = normals[kept].repeat(sides, axis=0)
        return Part(vertices, fan(int(kept.sum()), sides)), self.sources[near]


def _scatter(part: Part, most: int, spacing: float = 0.0) -> tuple[Indices, Floats, Floats]:
    """For points about `spacing` apart: their triangles' vertices, the weights of those, and their areas."""
    corners = part.vertices["position"][part.triangles].astype(np.float64)
    areas = np.linalg.norm(face_normals(corners), axis=1) / 2
    if not areas.any():
        return part.triangles[:0], np.zeros((0, 3)), np.zeros(0)
    spacing = max(spacing, (areas.sum() / most) ** 0.5)
    lengths = np.linalg.norm(corners[:, 1:] - corners[:, :1], axis=2).max(axis=1)
    wanted = np.maximum(areas / spacing**2, lengths / spacing / 2)
    count = min(int(wanted.sum()) + 1, most)
    step = wanted.sum() / count
    random = np.random.default_rng(0)
    chosen = np.searchsorted(wanted.cumsum()[:-1], (np.arange(count) + random.random(count)) * step)
    return part.triangles[chosen], random.dirichlet((1, 1, 1), count), areas[chosen] / wanted[chosen] * step


def _blended(values: NDArray, corners: Indices, shares: Floats) -> Floats:
    return np.einsum("nc,nci->ni", shares, values[corners])

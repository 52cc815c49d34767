"""A closed skin round the cells that a mesh passes through, drawn onto its surface.

It stands in for what edge collapse would wear away: bricks, slats, or any model a few pixels wide.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Records, normalised
from vkcity.model.builder import BOX_CORNERS, CORNER_BITS, Part, face_normals, fan
from vkcity.model.detail.rows import LOW_HALF, first_alike, least

CELL_ERRORS = 2.5  # A cell's side, in allowed errors.
MOST_CELLS = 40  # Along a side.
SAMPLES = 30_000
RAYS = 6  # Across a cell, to find what is in sight from its side.
OUTWARD = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])  # As BOX_SIDES.

Palette = Callable[[Records], NDArray]  # N x 3: the linear colours of some vertices.


class SurfaceSamples:
    """Points spread evenly over a mesh."""

    def __init__(self, part: Part, colours: Palette) -> None:
        random, positions = np.random.default_rng(0), part.vertices["position"].astype(np.float64)
        areas = np.linalg.norm(face_normals(positions[part.triangles]), axis=1).cumsum()
        chosen = np.searchsorted(areas, (np.arange(SAMPLES) + 0.5) * areas[-1] / SAMPLES)
        corners, shares = part.triangles[chosen], random.dirichlet((1, 1, 1), SAMPLES)
        self._points = np.einsum("nc,nci->ni", shares, positions[corners])
        self._sources = corners[np.arange(SAMPLES), shares.argmax(axis=1)]
        self._vertices = part.vertices.take(self._sources)
        self._vertices["uv"] = np.einsum("nc,nci->ni", shares, part.vertices["uv"][corners])
        self._colours = colours(self._vertices)

    def wrapped(self, error: float) -> tuple[Part, Indices] | None:
        """The skin, and for each of its vertices an original one near it. None if it needs too many cells."""
        from scipy.ndimage import binary_fill_holes  # For start-up.

        low, size = self._points.min(axis=0), np.ptp(self._points, axis=0) + 1e-6 * error
        counts = np.maximum(np.rint(size / (CELL_ERRORS * error)), 1).astype(np.intp)
        if counts.max() > MOST_CELLS:
            return None
        # An empty cell on each side makes every neighbour a constant step away in the flattened grid.
        strides = np.array([(counts[1] + 2) * (counts[2] + 2), counts[2] + 2, 1])
        places = (self._points - low) / size * counts
        within = places.astype(np.intp)
        cells, is_full = (within + 1) @ strides, np.zeros(np.prod(counts + 2), bool)
        is_full[cells] = True
        is_full = binary_fill_holes(is_full.reshape(counts + 2)).ravel()
        gaps = np.linalg.norm((CORNER_BITS - places[:, None] % 1) * size / counts, axis=2)
        nearest = least((cells[:, None] + CORNER_BITS @ strides).ravel(), gaps.ravel(), len(is_full))
        corners, looks, full = [], [], np.flatnonzero(is_full)
        for outward, side in zip(OUTWARD, BOX_CORNERS, strict=True):
            exposed = full[~is_full[full + outward @ strides]]
            corners.append(
                (nearest[exposed[:, None] + CORNER_BITS[side] @ strides] & LOW_HALF) // len(CORNER_BITS)
            )
            looks.append(self._typical(cells, places % 1, outward, len(is_full))[exposed])
        return self._quads(np.concatenate(corners), np.concatenate(looks))

    def _typical(self, cells: Indices, places: Floats, outward: Floats, count: int) -> Indices:
        """For each cell, the sample whose colour is nearest the mean of what shows from this side.

        `places` are within the cells, from 0 to 1.
        """
        rays = first_alike(cells, (places[:, outward == 0] * RAYS).astype(np.intp))
        is_seen = least(rays, 1 - places @ outward, SAMPLES)[rays] & LOW_HALF == np.arange(SAMPLES)
        sums = np.column_stack([np.bincount(cells, is_seen * channel) for channel in self._colours.T])
        gaps = np.abs(self._colours - sums[cells] / np.bincount(cells, is_seen)[cells, None]).sum(axis=1)
        return least(cells, np.where(is_seen, gaps, np.inf), count) & LOW_HALF

    def _quads(self, corners: Indices, looks: Indices) -> tuple[Part, Indices]:
        """Each is between four samples, and of the one colour that a fifth has."""
        normals = face_normals(self._points[corners])
        has_area = normals.any(axis=1)
        corners, vertices = corners[has_area].ravel(), self._vertices.take(looks[has_area].repeat(4))
        vertices["position"], vertices["offset"] = self._points[corners], self._vertices["offset"][corners]
        vertices["normal"][:, :3] = normalised(normals[has_area]).repeat(4, axis=0)
        return Part(vertices, fan(len(vertices) // 4, 4)), self._sources[corners]

"""A closed skin round the cells that a mesh passes through, drawn onto its surface.

It stands in for what edge collapse would wear away or cannot reduce: bricks, slats, overlapping triangles,
or any model a few pixels wide.
"""

import math

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.builder import BOX_CORNERS, CORNER_BITS, Part
from vkcity.model.detail.rows import LOW_HALF, least
from vkcity.model.detail.samples import SurfaceSamples

CELL_ERRORS = 2.5  # A cell's side, in allowed errors.
MOST_CELLS = 40  # Along a side.
RAYS = 3  # Across a cell, to find what is in sight from its side.
GRAZING = 0.01  # What a sample counts for if it faces away, or along the side.
THIN_AREA = 3.0  # With less than this of `nearby_areas`, a sample is on a thin part, such as a mast.
FARTHEST_REACH = 1 / 12  # Of the diagonal. Measured from farther, every part would count as thin.
OUTWARD = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])  # As BOX_SIDES.


def voxel_skin(samples: SurfaceSamples, error: float) -> tuple[Part, Indices] | None:
    """The skin, and for each of its vertices an original one near it. Thin parts are left out.

    None if it needs too many cells, or if all parts are thin.
    """
    from scipy.ndimage import binary_fill_holes  # For start-up.

    if np.ptp(samples.bounds, axis=0).max() > MOST_CELLS * CELL_ERRORS * error:
        return None
    reach = min(error, FARTHEST_REACH * math.dist(*samples.bounds))
    if not len(solid := np.flatnonzero(samples.is_shown & (samples.nearby_areas(reach) >= THIN_AREA))):
        return None
    points = samples.points[solid]
    low, size = points.min(axis=0), np.ptp(points, axis=0) + 1e-6 * error
    counts = np.maximum(np.rint(size / (CELL_ERRORS * error)), 1).astype(np.intp)
    # An empty cell on each side makes every neighbour a constant step away in the flattened grid.
    strides = np.array([(counts[1] + 2) * (counts[2] + 2), counts[2] + 2, 1])
    places = (points - low) / size * counts
    within, whole = np.modf(places)
    cells, is_full = (whole.astype(np.intp) + 1) @ strides, np.zeros(np.prod(counts + 2), bool)
    is_full[cells] = True
    is_full = binary_fill_holes(is_full.reshape(counts + 2)).ravel()
    offsets = (CORNER_BITS - within[:, None]) * (size / counts)
    gaps = np.einsum("nci,nci->nc", offsets, offsets)
    nearest = least((cells[:, None] + CORNER_BITS @ strides).ravel(), gaps.ravel(), len(is_full)) & LOW_HALF
    corners, looks, full = [], [], np.flatnonzero(is_full)
    for outward, side in zip(OUTWARD, BOX_CORNERS, strict=True):
        exposed = full[~is_full[full + outward @ strides]]
        corners.append(solid[nearest[exposed[:, None] + CORNER_BITS[side] @ strides] // len(CORNER_BITS)])
        fronts = np.arange(len(is_full))  # For each cell, the exposed one through which it is seen.
        while len(behind := full[is_full[fronts[full] + outward @ strides]]):
            fronts[behind] += outward @ strides
        facing = samples.areas[solid] * np.maximum(samples.normals[solid] @ outward, GRAZING)
        seen = _in_sight(fronts[cells], places, facing / (CELL_ERRORS * error) ** 2, outward)
        looks.append(samples.typical(solid[seen], facing[seen], fronts[cells[seen]], len(is_full))[exposed])
    near = np.concatenate(corners)
    return samples.faces(samples.points[near], near, np.concatenate(looks))


def _in_sight(fronts: Indices, places: Floats, areas: Floats, outward: Floats) -> Indices:
    """The samples that show from one side, through their `fronts`. Places and areas are measured in cells."""
    rays = fronts * RAYS**2 + (places[:, outward == 0] % 1 * RAYS).astype(np.intp) @ (RAYS, 1)
    order = np.argsort(2 * MOST_CELLS * rays - places @ outward)
    rays, in_front = rays[order], areas[order].cumsum() - areas[order]
    in_front -= in_front[np.searchsorted(rays, rays)]
    return order[in_front < 1 / RAYS**2]

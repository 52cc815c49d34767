"""Puts back the thin parts that a level of detail has lost: trunks, masts, columns, lattices and arms.

In each cell of a grid, what was lost becomes one long tetrahedron along its principal axis. That has the
same area, and so covers as much of the picture (Cauchy's formula).
"""

import math

import numpy as np

from vkcity.arrays import Indices
from vkcity.model.builder import Part
from vkcity.model.detail.rows import LOW_HALF, first_alike, least
from vkcity.model.detail.samples import SurfaceSamples

LEAST_REACH = 1 / 96  # Of the diagonal,
LEAST_SPACINGS = 2.0  # and in the samples' spacing: the least distance over which areas are compared.
KEPT_SHARE = 0.4  # A sample is lost if the level has less than this share of the area round it,
BARE_AREA = 1.5  # and less than this of `nearby_areas`, so that no wall there can stand in for it.
CELL_REACHES = 3.0
FEWEST_SAMPLES = 4
FAINTEST = 0.05  # The least width of a strut, in allowed errors.
FACES = np.array([(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])


def lost_struts(samples: SurfaceSamples, level: Part, error: float) -> tuple[Part, Indices]:
    """What to add to a level of the sampled mesh, and for each new vertex an original one near it."""
    spacing = (samples.areas.sum() / len(samples.areas)) ** 0.5
    reach = max(error, LEAST_REACH * math.dist(*samples.bounds), LEAST_SPACINGS * spacing)
    before, after = samples.nearby_areas(reach), samples.nearby_areas(reach, level)
    lost = np.flatnonzero(samples.is_shown & (after < np.minimum(KEPT_SHARE * before, BARE_AREA)))
    # The grid is centred on the mesh, so that a trunk or a mast in its middle is in one column of cells.
    points = samples.points[lost]
    places = np.rint((points - samples.bounds.mean(axis=0)) / (CELL_REACHES * reach)).astype(np.intp)
    _, cells, counts = np.unique(first_alike(places), return_inverse=True, return_counts=True)
    areas = np.bincount(cells, samples.areas[lost] * (1 - after[lost] / before[lost]))

    middles, moments = np.zeros((len(counts), 3)), np.zeros((len(counts), 3, 3))
    np.add.at(middles, cells, points / counts[cells, None])
    offsets = points - middles[cells]
    np.add.at(moments, cells, offsets[:, :, None] * offsets[:, None])
    _, across, along = np.linalg.eigh(moments)[1].transpose(2, 0, 1)
    steps = np.einsum("ni,ni->n", offsets, along[cells])
    first, last = (
        least(cells, each - each.min(initial=0), len(counts)) & LOW_HALF for each in (steps, -steps)
    )
    starts, ends = steps[first, None] - error / 2, steps[last, None] + error / 2
    widths = np.minimum(areas[:, None] / (2 * (ends - starts)), CELL_REACHES * error)

    one, other = across * widths / 2, np.cross(along, across) * widths / 2
    tips = [starts * along + one, starts * along - one, ends * along + other, ends * along - other]
    kept = (counts >= FEWEST_SAMPLES) & (widths[:, 0] >= FAINTEST * error)
    corners = (middles[:, None] + np.stack(tips, axis=1)).clip(*samples.bounds)[kept]
    near = lost[np.column_stack([first, first, last, last])[kept]]
    looks = samples.typical(lost, samples.areas[lost], cells, len(counts))[kept].repeat(len(FACES))
    return samples.faces(corners[:, FACES].reshape(-1, 3, 3), near[:, FACES].reshape(-1, 3), looks)

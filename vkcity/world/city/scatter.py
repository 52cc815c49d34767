"""Jittered grids of points over blocks, and the free space round such points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.plane import Points, lerp, sides, unit
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive, uniform


class Places(NamedTuple):
    quad: Indices
    u: Floats  # Bilinear coordinates in the quad, as in `plane.within`.
    v: Floats
    points: Points
    cell: Points  # N x 2: the sides of each place's own cell.
    ids: Seeds


def scatter(
    quads: Points, seeds: Seeds, spacing: ArrayLike, share: ArrayLike = 1.0, stray: float = 0.24
) -> Places:
    """Points in a random `share` of the cells of a grid over each quad, jittered by up to `stray` cells."""
    lengths = np.abs(sides(quads))
    counts = (lengths[:, :2] + lengths[:, 2:]) / 2 / np.reshape(spacing, (-1, 1))
    columns, rows = np.maximum(np.round(counts), 1).astype(np.intp).T
    quad, number = spread(columns * rows)
    ids = derive(derive(seeds, "place")[quad], number)
    kept = uniform(ids, "kept") < np.broadcast_to(share, len(quads))[quad]
    quad, number, ids = quad[kept], number[kept], ids[kept]
    columns, rows, (a, b, c, d) = columns[quad], rows[quad], quads[quad].T
    u = (number % columns + 0.5 + uniform(ids, "u", -stray, stray)) / columns
    v = (number // columns + 0.5 + uniform(ids, "v", -stray, stray)) / rows
    north, south = lerp(a, b, u), lerp(d, c, u)
    cell = np.stack([lerp(b - a, c - d, v) / columns, (south - north) / rows], axis=1)
    return Places(quad, u, v, lerp(north, south, v), cell, ids)


def free_room(blocks: Records, block: Indices, points: Points) -> Floats:
    """Metres from each point to its block's pavement or to a strip of lots, whichever is nearer."""
    local = (points[:, None] - blocks["inner"][block]) * unit(sides(blocks["inner"])).conj()[block]
    start, end, depth = np.moveaxis(blocks["strips"][block], -1, 0)
    beside = np.maximum(start - local.real, local.real - end)
    from_strip = np.where(depth > 0, np.maximum(beside, local.imag - depth), np.inf)
    return np.minimum(local.imag, from_strip).min(axis=1)

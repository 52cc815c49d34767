"""How much of the picture a mesh covers."""

import numpy as np

from vkcity.arrays import Floats, normalised
from vkcity.model.builder import Part
from vkcity.model.polygons import spread

PIXELS = 64  # Across the box's diagonal.
# Towards the eye, off every axis so that no edge of a model runs along a row of pixels.
VIEWS = normalised([(0.93, 0.21, 0.3), (-0.27, 0.17, 0.95), (-0.4, 0.85, -0.33)])
MOST_TRIED = 1 << 19  # Pairs of a triangle and a pixel. Past this, an even share of the triangles is drawn.


def coverage(part: Part, bounds: Floats) -> int:
    """The pixels that it covers in three small views of the box between these two corners."""
    points = (part.vertices["position"] - bounds.mean(axis=0)) * (
        PIXELS / np.linalg.norm(bounds[1] - bounds[0])
    )
    covered = 0
    for view in VIEWS:
        across = normalised(np.cross(view, (0.1, 1, 0.2)))
        x, y = ((points @ axis + PIXELS / 2)[part.triangles.T] for axis in (across, np.cross(view, across)))
        covered += _covered(x, y)
    return covered


def _covered(x: Floats, y: Floats) -> int:
    """The whole (x, y) that lie in any triangle. Each argument is 3 x T."""
    left, top = (np.ceil(each.min(axis=0)).astype(np.intp) for each in (x, y))
    width, height = x.max(axis=0).astype(np.intp) + 1 - left, y.max(axis=0).astype(np.intp) + 1 - top
    some = np.flatnonzero(pixels := width * height)[:: pixels.sum() // MOST_TRIED + 1]
    owners, places = spread(pixels[some])
    own = some[owners]
    columns, rows = left[own] + places % width[own], top[own] + places // width[own]
    x, y = x[:, own] - columns, y[:, own] - rows
    sides = x * np.roll(y, 1, axis=0) - y * np.roll(x, 1, axis=0)
    is_inside = (sides.min(axis=0) > 0) | (sides.max(axis=0) < 0)
    return int(np.count_nonzero(np.bincount((rows * (PIXELS + 1) + columns)[is_inside])))

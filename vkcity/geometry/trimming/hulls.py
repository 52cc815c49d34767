"""The convex hull of all that a texture filter can reach from a tile's visible texels.

Polygons are N x 2, u right and v down, and run clockwise on the screen: their area is positive.
"""

import math

import numpy as np
from numpy.typing import NDArray

Polygon = NDArray[np.float64]
Span = tuple[float, float]  # A tile's two edges along one axis, in texels. They need not be whole.

FILTER_REACH = 0.5  # Texels beyond its own square at which a texel still has a bilinear weight.
NOTHING: Polygon = np.zeros((0, 2))


def area(polygon: Polygon) -> float:
    after = np.roll(polygon, -1, axis=0)
    return float((polygon[:, 0] * after[:, 1] - polygon[:, 1] * after[:, 0]).sum() / 2)


def bounding_rectangle(polygon: Polygon) -> Polygon:
    if not len(polygon):
        return polygon
    (left, top), (right, bottom) = polygon.min(axis=0), polygon.max(axis=0)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def convex_hull(points: Polygon) -> Polygon:
    """Andrew's monotone chain. Collinear points are dropped."""
    ordered = points[np.lexsort((points[:, 1], points[:, 0]))].tolist()
    return np.array(_chain(ordered)[:-1] + _chain(ordered[::-1])[:-1]).reshape(-1, 2)


def _chain(points: list[list[float]]) -> list[list[float]]:
    chain: list[list[float]] = []
    for x, y in points:
        while len(chain) > 1:
            (ax, ay), (bx, by) = chain[-2:]
            if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                break
            chain.pop()
        chain.append([x, y])
    return chain


def reachable_hull(visible: NDArray[np.bool_], across: Span, down: Span, mip: int) -> Polygon:
    """The hull in the tile's own UVs. A texel that straddles the tile's edge counts as inside."""
    left, top = math.floor(across[0]), math.floor(down[0])
    tile = visible[top : math.ceil(down[1]), left : math.ceil(across[1])]
    rows = np.flatnonzero(tile.any(axis=1))
    if not len(rows):
        return NOTHING
    # Only the two ends of a row can be on the hull.
    starts, stops = tile.argmax(axis=1)[rows], tile.shape[1] - tile[:, ::-1].argmax(axis=1)[rows]
    xs = np.clip(_reach(left + starts, left + stops, visible.shape[1], mip), *across)
    ys = np.clip(_reach(top + rows, top + rows + 1, visible.shape[0], mip), *down)
    corners = np.concatenate([np.column_stack([x, y]) for x in xs for y in ys])
    (low, high) = np.transpose([across, down])
    return (convex_hull(corners) - low) / (high - low)


def _reach(starts: NDArray, stops: NDArray, length: int, mip: int) -> NDArray[np.float64]:
    """The span that runs of texels affect under filtering, at this mip level and all finer ones."""
    low, high, size = starts - FILTER_REACH, stops + FILTER_REACH, length
    for _ in range(mip):
        # Of an odd size, some mipmappers drop the last texel and others stretch the rest. Allow for both.
        halved = max(size // 2, 1)
        starts, stops, size = starts * halved // size, np.minimum((stops + 1) // 2, halved), halved
        low = np.minimum(low, (starts - FILTER_REACH) * length / size)
        high = np.maximum(high, (stops + FILTER_REACH) * length / size)
    return np.array([low, high])

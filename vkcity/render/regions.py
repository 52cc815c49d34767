"""Things sorted into regions: the records that the GPU culls."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.render import layouts
from vkcity.render.layouts import INSTANCE, REGION, TILE

# Bounds grow by this many metres, and this share of their size, so that float32 never rounds them inward.
PADDING = 0.01
RELATIVE_PADDING = 1e-5


class Packed(NamedTuple):
    """Instances in the order they are drawn, and regions that lack only their level of detail."""

    instances: NDArray[np.void]
    labels: NDArray[np.uint8]
    regions: NDArray[np.void]
    parts: NDArray[np.uint16]


def tile_of(points: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The (x, z) number of each point's tile, and that tile's origin."""
    origins = np.round(points / TILE) * (TILE, 0, TILE)
    return origins[..., ::2] / TILE, origins


def tops(things: NDArray[np.void]) -> NDArray[np.float64]:
    return things["position"][:, 1] + things["size"][:, 1]


def skylines(things: NDArray[np.void], size: int) -> NDArray[np.float64]:
    """For each region, the height that only its tallest things pass."""
    heights = tops(things)
    filler = np.full(-len(heights) % size, heights[-1])
    ranked = np.sort(np.concatenate([heights, filler]).reshape(-1, size))
    return ranked[:, -1 - int(size * layouts.SKYLINE_SHARE)] + PADDING


def region_order(things: NDArray[np.void], size: int) -> NDArray[np.intp]:
    """Cut the ground into a grid whose cells hold `size` things each: into strips, then along each strip.

    In a cell they go by mesh and then by height, so that those drawn together make long runs.
    """
    order = np.arange(len(things))
    if len(things) > size:
        x, z = things["position"][:, 0].copy(), things["position"][:, 2].copy()
        cells = -(-len(things) // size)
        strips = np.clip(round(np.sqrt(cells * (np.ptp(x) + 1) / (np.ptp(z) + 1))), 1, cells)
        order = _sort_runs(np.argsort(x, kind="stable"), -(-cells // strips) * size, z)
    return _sort_runs(order, size, tops(things), things["mesh"].copy())


def _sort_runs(order: NDArray[np.intp], length: int, *keys: NDArray) -> NDArray[np.intp]:
    """Sort each run of this length by itself, as `np.lexsort` does."""
    whole = len(order) - len(order) % length
    runs, rest = order[:whole].reshape(-1, length), order[whole:]
    rest = rest[np.lexsort([key[rest] for key in keys])]
    if not whole:
        return rest
    return np.append(np.take_along_axis(runs, np.lexsort([key[runs] for key in keys]), axis=1), rest)


def pack(things: NDArray[np.void]) -> Packed:
    things = np.take(things, region_order(things, layouts.REGION_SIZE))
    return pack_in_order(things, enclose(things))


def pack_in_order(things: NDArray[np.void], regions: NDArray[np.void]) -> Packed:
    instances = np.zeros(len(things), INSTANCE)
    # The anchor decides the tile, so that things that share one get the very same distance.
    instances["tile"], origins = tile_of(things["anchor"])
    for name in ("position", "anchor"):
        instances[name] = things[name] - origins
    for name in ("size", "mesh", "axis", "paint", "grid"):
        instances[name] = things[name]
    instances["seed"] = things["id"]
    return Packed(instances, things["label"].copy(), regions, things["part"].copy())


def enclose(things: NDArray[np.void], size: int | None = None) -> NDArray[np.void]:
    """Regions round each `size` things in turn: by default, as many as one holds."""
    size = size or layouts.REGION_SIZE
    # A row for each coordinate: NumPy is several times faster along rows than across records.
    (width, height, depth), centres, anchors = (
        things[name].T.copy() for name in ("size", "position", "anchor")
    )
    cos, sin = np.abs(things["axis"].T, order="C")
    half = np.array([cos * width + sin * depth, height, sin * width + cos * depth]) / 2
    centres[1] += half[1]
    starts = np.arange(0, len(things), size)
    low = np.minimum.reduceat(np.minimum(centres - half, anchors), starts, axis=1).T
    high = np.maximum.reduceat(np.maximum(centres + half, anchors), starts, axis=1).T
    padding = PADDING + RELATIVE_PADDING * (high - low).max(axis=1, keepdims=True)
    largest_face = np.maximum(width * depth, np.maximum(width, depth) * height)

    regions = np.zeros(len(starts), REGION)
    regions["tile"], origins = tile_of((low + high) / 2)
    regions["low"], regions["high"] = low - padding - origins, high + padding - origins
    regions["first_instance"] = starts
    regions["count"] = np.minimum(len(things) - starts, size)
    regions["widest"] = np.sqrt(np.maximum.reduceat(largest_face, starts)) + PADDING
    regions["skyline"] = skylines(things, size)
    return regions

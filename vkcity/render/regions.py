"""Instances sorted into regions: the records that the GPU culls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.instances import Batch
from vkcity.model.rotations import bounds
from vkcity.render import layouts
from vkcity.render.layouts import GPU_INSTANCE, REGION, TILE

# Bounds grow by this many metres, and this share of their size, so that float32 never rounds them inward.
PADDING = 0.01
RELATIVE_PADDING = 1e-5
FARTHEST = float(np.finfo(np.float32).max)


class Packed(NamedTuple):
    """Instances in the order they are drawn, and regions that lack only their level of detail."""

    instances: Records
    labels: NDArray[np.uint8]
    regions: Records
    parts: NDArray[np.uint16]


def concatenate(parts: Sequence[Records]) -> Records:
    """Arrays of one kind of record, joined. Copying bytes is several times faster than NumPy's way."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), parts[0].dtype)


def tile_of(points: Floats) -> tuple[Floats, Floats]:
    """The (x, z) number of each point's tile, and that tile's origin."""
    origins = np.round(points / TILE) * (TILE, 0, TILE)
    return origins[..., ::2] / TILE, origins


def tile_origins(records: Records) -> Floats:
    """The points in the world that these GPU_INSTANCEs' positions are measured from."""
    return np.insert(records["tile"] * TILE, 1, 0, axis=1)


def tops(instances: Records) -> Floats:
    """Each instance's top, in metres, as if it were upright. Only for sorting."""
    return instances["position"][:, 1] + instances["size"][:, 1]


def skylines(heights: Floats, size: int) -> Floats:
    """For each region, the height in metres that only its tallest SKYLINE_SHARE of instances pass."""
    filler = np.full(-len(heights) % size, heights[-1])
    ranked = np.sort(np.concatenate([heights, filler]).reshape(-1, size))
    return ranked[:, -1 - int(size * layouts.SKYLINE_SHARE)] + PADDING


def region_order(instances: Records, size: int) -> Indices:
    """An order that groups neighbours by `size`: into strips, then along each (sort-tile-recursive).

    In a group they go by mesh and then by height, so that those drawn together make long runs.
    """
    order = np.arange(len(instances))
    if len(instances) > size:
        x, z = instances["position"][:, 0].copy(), instances["position"][:, 2].copy()
        cells = -(-len(instances) // size)
        strips = np.clip(round(np.sqrt(cells * (np.ptp(x) + 1) / (np.ptp(z) + 1))), 1, cells)
        order = _sort_runs(np.argsort(x, kind="stable"), -(-cells // strips) * size, z)
    return _sort_runs(order, size, tops(instances), instances["mesh"].copy())


def _sort_runs(order: Indices, length: int, *keys: NDArray) -> Indices:
    """Sort each run of this length by itself, as `np.lexsort` does."""
    whole = len(order) - len(order) % length
    runs, rest = order[:whole].reshape(-1, length), order[whole:]
    rest = rest[np.lexsort([key[rest] for key in keys])]
    if not whole:
        return rest
    return np.append(np.take_along_axis(runs, np.lexsort([key[runs] for key in keys]), axis=1), rest)


def pack(instances: Records) -> Packed:
    instances = np.take(instances, region_order(instances, layouts.REGION_SIZE))
    return pack_in_order(instances, enclose(instances))


def pack_in_order(instances: Records, regions: Records) -> Packed:
    records = np.zeros(len(instances), GPU_INSTANCE)
    # The anchor decides the tile, so that instances that share one get the very same distance.
    records["tile"], origins = tile_of(instances["anchor"])
    for name in ("position", "anchor"):
        records[name] = instances[name] - origins
    for name in ("size", "mesh", "rotation", "material", "grid", "pose"):
        records[name] = instances[name]
    records["seed"] = instances["id"]
    return Packed(records, instances["label"] | instances["stand_in"], regions, instances["part"].copy())


def with_levels(batch: Batch, packed: Packed) -> Packed:
    """The same instances, with regions for each level of detail. `first_mesh` holds the level's number."""
    if batch.building_index:
        packed.instances["building_index"] = batch.building_index
    ends = np.array([batch.near, *(level.until for level in batch.levels)])[:, None]
    regions = concatenate([packed.regions] * len(batch.levels)).reshape(len(batch.levels), -1)
    regions["first_mesh"], regions["layers"] = np.arange(len(batch.levels))[:, None], int(batch.layers)
    regions["near"], regions["far"] = ends[:-1], np.minimum(ends[1:], FARTHEST)
    return packed._replace(regions=regions.ravel())


def enclose(instances: Records, size: int | None = None) -> Records:
    """A region that bounds each run of `size` instances, by default REGION_SIZE."""
    size = size or layouts.REGION_SIZE
    (width, height, depth), anchors = (instances[name].T.copy() for name in ("size", "anchor"))
    centres, half = bounds(instances)
    starts = np.arange(0, len(instances), size)
    low = np.minimum.reduceat(np.minimum(centres - half, anchors), starts, axis=1).T
    high = np.maximum.reduceat(np.maximum(centres + half, anchors), starts, axis=1).T
    padding = PADDING + RELATIVE_PADDING * (high - low).max(axis=1, keepdims=True)
    largest_face = np.maximum(width * depth, np.maximum(width, depth) * height)

    regions = np.zeros(len(starts), REGION)
    regions["tile"], origins = tile_of((low + high) / 2)
    regions["low"], regions["high"] = low - padding - origins, high + padding - origins
    regions["first_instance"] = starts
    regions["count"] = np.minimum(len(instances) - starts, size)
    regions["widest"] = np.sqrt(np.maximum.reduceat(largest_face, starts)) + PADDING
    regions["skyline"] = skylines(centres[1] + half[1], size)
    return regions

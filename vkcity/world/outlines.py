"""Cleans a map's outlines with shapely, and packs them as Polygons."""

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.world.polygons import Polygons

STRAIGHT = 0.05  # Metres. A corner that bends a wall by less is rounding: 7 decimals of a degree are 1 cm.
SLIVER = 0.2  # Metres. What a cut leaves is dropped if it is thinner than this on average.

Geometries = NDArray[np.object_]


def repair(polygons: Geometries) -> Geometries:
    """Valid shapes for rings that cross themselves or each other."""
    return shapely.make_valid(polygons, method="structure", keep_collapsed=False)


def merge_groups(shapes: Geometries, group: NDArray[np.intp]) -> Geometries:
    """The union of each group of shapes, in the groups' order. `group` ascends."""
    _, first, dense, sizes = np.unique(group, return_index=True, return_inverse=True, return_counts=True)
    merged = shapes[first]
    if (many := sizes > 1).any():
        collections = np.asarray(shapely.geometrycollections(shapes, indices=dense))
        merged[many] = shapely.union_all(collections[many, None], axis=1)
    return merged


def without_overlaps(outlines: Geometries, heights: NDArray[np.float64]) -> tuple[Polygons, NDArray[np.intp]]:
    """Polygons that do not overlap, and the outline that each comes from.

    The taller building keeps shared ground, which leaves the skyline as it was and no two faces in one plane.
    """
    outlines = shapely.simplify(outlines, STRAIGHT)
    if (broken := ~shapely.is_valid(outlines)).any():
        outlines[broken] = repair(outlines[broken])
    order = np.argsort(-heights, kind="stable")
    # Copies go first: every pair of them overlaps, and the pairs would grow as their number squared.
    order = order[np.sort(np.unique(shapely.to_wkb(outlines[order]), return_index=True)[1])]
    ranked = outlines[order]

    lower, taller = shapely.STRtree(ranked).query(ranked)
    lower, taller = lower[lower > taller], taller[lower > taller]
    overlap = shapely.relate_pattern(ranked[lower], ranked[taller], "T********")
    lower, taller = lower[overlap], taller[overlap]
    cut = np.unique(lower)
    ranked[cut] = shapely.difference(ranked[cut], merge_groups(ranked[taller], lower))

    parts, rank = shapely.get_parts(ranked, return_index=True)
    thin = 2 * shapely.area(parts) <= SLIVER * shapely.length(parts)
    keep = np.flatnonzero((shapely.area(parts) > 0) & ~(thin & np.isin(rank, cut)))
    keep = keep[np.argsort(order[rank[keep]], kind="stable")]
    return pack(parts[keep]), order[rank[keep]]


def pack(polygons: Geometries) -> Polygons:
    _, points, (ring_starts, polygon_starts) = shapely.to_ragged_array(shapely.orient_polygons(polygons))
    open_points = np.delete(points, ring_starts[1:] - 1, axis=0)
    open_starts = ring_starts - np.arange(len(ring_starts))
    return Polygons(open_points, open_starts.astype(np.int64), polygon_starts.astype(np.int64))

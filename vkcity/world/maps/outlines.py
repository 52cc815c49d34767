"""Cleans a map's outlines with shapely, and shares out the space where they overlap."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries
from vkcity.world.buildings import Roof
from vkcity.world.threads import by_chunks

STRAIGHT = 0.05  # Metres. A corner that bends a wall by less is rounding: 7 decimals of a degree are 1 cm.
SLIVER = 0.2  # Metres. What a cut leaves is dropped if it is thinner than this on average.
SAME_HEIGHT = 0.01
WITHIN = 0.98  # Of its area: a volume this far inside a lower one of its building stands on that one.
ROUNDS = 4  # Of filling in under raised volumes. Each may uncover overlaps of its own.

Shape = Any  # A Polygon or a MultiPolygon, which may be empty.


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


def without_overlaps(shapes: Geometries, volumes: NDArray[np.void]) -> tuple[Geometries, NDArray[np.void]]:
    """Polygons, and a VOLUME for each, of which no two share any space.

    The taller keeps shared space, which leaves the skyline as it was and no two faces in one plane.
    """
    shapes = by_chunks(lambda some: shapely.simplify(some, STRAIGHT), shapes)
    if (broken := ~shapely.is_valid(shapes)).any():
        shapes[broken] = repair(shapes[broken])
    shapes, source = _polygons_of(shapes)
    volumes = volumes[source]
    # Copies go first: every pair of them overlaps, and the pairs would grow as their number squared.
    order = np.lexsort((shapely.area(shapes), -(volumes["top"] + volumes["rise"])))
    copies = zip(shapely.to_wkb(shapes[order]), volumes["bottom"][order].tolist(), strict=True)
    order = order[sorted(dict(reversed([(copy, rank) for rank, copy in enumerate(copies)])).values())]
    shapes, volumes = shapes[order], volumes[order]

    unsettled = 0
    for left in reversed(range(ROUNDS)):
        lower, taller = _overlaps(shapes, volumes, unsettled)
        if not unsettled:
            _seat(shapes, volumes, lower, taller)
            apart = volumes["bottom"][taller] >= volumes["top"][lower] - SAME_HEIGHT
            lower, taller = lower[~apart], taller[~apart]
        fillers, filled = _beneath(shapes, volumes, lower, taller)
        shapes, volumes = _cut(shapes, volumes, lower, taller)
        if not left or not len(fillers):
            break
        unsettled = len(shapes)
        shapes, volumes = np.concatenate([shapes, fillers]), np.concatenate([volumes, filled])
    return shapes, volumes


def _overlaps(shapes: Geometries, volumes: NDArray[np.void], first: int) -> tuple[NDArray, NDArray]:
    """Each volume from the first on, in order, with each earlier one that shares space with it."""
    later, earlier = shapely.STRtree(shapes).query(shapes[first:])
    later += first
    bottom, top = volumes["bottom"], volumes["top"]
    shared = np.minimum(top[later], top[earlier]) - np.maximum(bottom[later], bottom[earlier])
    later, earlier = (each[(later > earlier) & (shared > SAME_HEIGHT)] for each in (later, earlier))
    overlap = shapely.relate_pattern(shapes[later], shapes[earlier], "T********")
    return later[overlap], earlier[overlap]


def _seat(shapes: Geometries, volumes: NDArray[np.void], lower: NDArray, taller: NDArray) -> None:
    """Stand towers on their podiums, so that the floors of both can be reached from one door."""
    low, tall = volumes[lower], volumes[taller]
    may = (low["building"] == tall["building"]) & (low["roof"] == Roof.FLAT)
    may &= (low["bottom"] <= tall["bottom"]) & (low["top"] < tall["top"] - SAME_HEIGHT)
    lower, taller = lower[may], taller[may]
    shared = shapely.area(shapely.intersection(shapes[lower], shapes[taller]))
    within = shared > WITHIN * shapely.area(shapes[taller])
    np.maximum.at(volumes["bottom"], taller[within], volumes["top"][lower[within]])


def _beneath(
    shapes: Geometries, volumes: NDArray[np.void], lower: NDArray, taller: NDArray
) -> tuple[Geometries, NDArray[np.void]]:
    """What a lower volume keeps under a raised one that cuts it."""
    raised = volumes["bottom"][taller] > volumes["bottom"][lower] + SAME_HEIGHT
    lower, taller = lower[raised], taller[raised]
    fillers, pair = _polygons_of(shapely.intersection(shapes[lower], shapes[taller]))
    filled = volumes[lower[pair]]
    filled["top"], filled["roof"], filled["rise"] = volumes["bottom"][taller[pair]], Roof.FLAT, 0
    order = np.argsort(-filled["top"], kind="stable")
    order = order[~_is_thin(fillers[order])]
    return fillers[order], filled[order]


def _cut(
    shapes: Geometries, volumes: NDArray[np.void], lower: NDArray, taller: NDArray
) -> tuple[Geometries, NDArray[np.void]]:
    cut, shapes = np.unique(lower), shapes.copy()
    shapes[cut] = shapely.difference(shapes[cut], merge_groups(shapes[taller], lower))
    pieces, source = _polygons_of(shapes)
    kept = ~(_is_thin(pieces) & np.isin(source, cut))
    return pieces[kept], volumes[source[kept]]


def _polygons_of(shapes: Geometries) -> tuple[Geometries, NDArray[np.intp]]:
    pieces, source = shapely.get_parts(shapes, return_index=True)
    kept = shapely.area(pieces) > 0
    return pieces[kept], source[kept]


def _is_thin(polygons: Geometries) -> NDArray[np.bool_]:
    return 2 * shapely.area(polygons) <= SLIVER * shapely.length(polygons)

"""Cleans a map's outlines with shapely."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries

SLIVER = 0.2  # Metres. What a cut leaves is dropped if it is thinner than this on average.
SAME_HEIGHT = 0.01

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


def polygons_of(shapes: Geometries) -> tuple[Geometries, NDArray[np.intp]]:
    """The polygons in these shapes, without lines and points, and the shape of each."""
    pieces, source = shapely.get_parts(shapes, return_index=True)
    kept = shapely.area(pieces) > 0
    return pieces[kept], source[kept]


def solid_pieces(shape: Shape) -> Geometries:
    """The polygons that a cut has left, without slivers."""
    pieces = shapely.get_parts(shape)
    return pieces[2 * shapely.area(pieces) > SLIVER * shapely.length(pieces)]

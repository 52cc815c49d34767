"""Cleans a map's outlines with shapely."""

import math
from typing import Any

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices
from vkcity.errors import InputError

SLIVER = 0.2  # Metres. What a cut leaves is dropped if it is thinner than this on average.
SAME_HEIGHT = 0.01
# Overlays take time quadratic in a ring's corners. Each entry of THINNING is a width in metres and a count:
# corners narrower than that width are removed while the ring has more corners than that count.
MOST_CORNERS = 1_000
THINNING = dict.fromkeys((0.02, 0.05, 0.1, 0.2), MOST_CORNERS) | dict.fromkeys((0.4, 0.8, 1.6), 10_000)
MOST_CROSSINGS, SAMPLED = 20_000, 24
MOST_PIECES, PIECES_EACH = 20_000, 2  # The limit on pieces that crossings add: a base, plus per shape.
LARGE_GROUP = 128

Shape = Any  # A Polygon or a MultiPolygon, which may be empty.


def repair(polygons: Geometries) -> Geometries:
    """Valid shapes for polygons whose rings cross. One with too many crossings becomes its concave hull."""
    polygons = polygons.copy()
    for each in np.flatnonzero(shapely.get_num_coordinates(polygons) ** 2 > MOST_CROSSINGS):
        if not polygons[each].is_valid and _crossings(polygons[each]) > MOST_CROSSINGS:
            polygons[each] = shapely.concave_hull(polygons[each], ratio=0.5)
    return shapely.make_valid(polygons, method="structure", keep_collapsed=False)


def _crossings(shape: Shape) -> float:
    """About how many times its edges cross, from a sample of them."""
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shape)), return_index=True)
    edges = np.asarray(shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[np.diff(ring) == 0]))
    step = len(edges) // SAMPLED + 1
    return shapely.STRtree(edges[::step]).query(edges[::3], "crosses").shape[1] * step * 3 / 2


def thinned(polygon: Shape) -> Shape:
    """The polygon with each ring of over MOST_CORNERS corners simplified. The result may be invalid."""
    outline, *holes = (_thinned(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(polygon))
    return shapely.Polygon(outline, holes)


def _thinned(points: Floats) -> Floats:
    """As in Visvalingam and Whyatt (1993), but by each corner's width, and every third corner at a time."""
    for width, most in THINNING.items():
        before = math.inf
        while most < len(points) < 0.95 * before:
            before = len(points)
            for phase in range(3):
                corners = points @ (1, 1j)
                back, on = np.roll(corners, 1) - corners, np.roll(corners, -1) - corners
                thin = np.abs((back.conj() * on).imag) <= width * np.abs([back, on, on - back]).max(axis=0)
                thin[-1] = False  # It is next to the first.
                points = points[~(thin & (np.arange(len(points)) % 3 == phase))]
    return points


def merge_groups(shapes: Geometries, group: Indices) -> Geometries:
    """The union of each group of shapes, in the groups' order. `group` ascends."""
    _, first, dense, sizes = np.unique(group, return_index=True, return_inverse=True, return_counts=True)
    merged = shapes[first]
    for each in np.flatnonzero(sizes > LARGE_GROUP):
        merged[each] = _merge_large(shapes[first[each] : first[each] + sizes[each]])
    if (many := (sizes > 1) & (sizes <= LARGE_GROUP)).any():
        collections = np.asarray(shapely.geometrycollections(shapes, indices=dense))
        merged[many] = shapely.union_all(collections[many, None], axis=1)
    return merged


def _merge_large(shapes: Geometries) -> Shape:
    """The union, in growing random batches, so that a grid of crossing shapes is refused early."""
    shapes, count = np.random.default_rng(0).permutation(shapes), LARGE_GROUP
    own_holes = int(shapely.get_num_interior_rings(polygons_of(shapes)[0]).sum())
    merged = shapely.union_all(shapes[:count])
    while count < len(shapes):
        merged, count = merged | shapely.union_all(shapes[count : count * 3 // 2]), count * 3 // 2
        holes = int(shapely.get_num_interior_rings(shapely.get_parts(merged)).sum())
        check_pieces(holes - own_holes, len(shapes))
    return merged


def check_pieces(added: int, shapes: int) -> None:
    """Raise InputError if crossings among `shapes` footprints have added too many pieces or holes."""
    if added > MOST_PIECES + PIECES_EACH * shapes:
        raise InputError(
            f"The map's footprints cut one another into more than {MOST_PIECES:,} pieces, the limit. "
            "Remove those that cross."
        )


def polygons_of(shapes: Geometries) -> tuple[Geometries, Indices]:
    """The polygons in these shapes, without lines and points, and the index of the shape of each."""
    # Splitting copies a shape, so the many that are one polygon already are passed over.
    several = shapely.get_type_id(shapes) != shapely.GeometryType.POLYGON
    source = np.repeat(np.arange(len(shapes)), np.where(several, shapely.get_num_geometries(shapes), 1))
    pieces = shapes[source]
    pieces[several[source]] = shapely.get_parts(shapes[several])
    kept = shapely.area(pieces) > 0
    return pieces[kept], source[kept]


def solid_pieces(shape: Shape) -> Geometries:
    """The polygons that a cut has left, without slivers."""
    pieces = shapely.get_parts(shape)
    return pieces[2 * shapely.area(pieces) > SLIVER * shapely.length(pieces)]

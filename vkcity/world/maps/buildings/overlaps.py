"""Cuts a map's volumes so that none overlaps another."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries, Indices, Mask, Records
from vkcity.model.polygons import spread
from vkcity.util.threads import by_chunks
from vkcity.world.buildings.outline_repair import (
    SAME_HEIGHT,
    Shape,
    check_pieces,
    polygons_of,
    repair,
    solid_pieces,
)
from vkcity.world.buildings.records import Roof

STRAIGHT = 0.05  # Metres. A corner that bends a wall by less is rounding: 7 decimals of a degree are 1 cm.
MOST_HOLES = 500  # Smaller holes beyond this count are filled: triangulation is quadratic in their number.
WITHIN = 0.98  # A volume with this share of its area inside a lower one of its building stands on that one.
MOST_STACKED = 200  # In a building of more volumes than this, none is stood on another.
LEAST_BATCH, BATCHES = 256, 16  # A batch is this many volumes, or this fraction of those kept so far.
PILE, SAMPLED = 256, 250  # A map has a pile-up if the bounds of one of SAMPLED volumes overlap PILE others.
FEW = 16  # A volume with no more neighbours than this has them all tested at once.
Pairs = tuple[Indices, Indices]


def without_overlaps(shapes: Geometries, volumes: Records) -> tuple[Geometries, Records]:
    """Polygons, and a VOLUME for each, of which no two share any space.

    The taller keeps shared space, which leaves the skyline as it was and no two faces in one plane. Volumes
    are taken tallest first, and one that is left with nothing cuts no other. So where footprints pile up, the
    work for each depends on how many can be seen there, and not on how many there are.
    """
    shapes, source = polygons_of(by_chunks(_straightened, shapes))
    for each in np.flatnonzero(shapely.get_num_interior_rings(shapes) > MOST_HOLES):
        holes = sorted(shapes[each].interiors, key=lambda ring: -shapely.Polygon(ring).area)
        shapes[each] = shapely.Polygon(shapes[each].exterior, holes[:MOST_HOLES])
    volumes = volumes[source]
    order = np.lexsort((shapely.area(shapes), -(volumes["top"] + volumes["rise"])))
    order = order[~_is_copy(shapes[order], volumes["bottom"][order])]
    shapes, volumes = shapes[order], volumes[order]
    _stand_on_podiums(shapes, volumes)

    bounds, undersides, kept = shapely.bounds(shapes), volumes["bottom"], np.ones(len(shapes), bool)
    cut: dict[int, list[tuple[Shape, float]]] = {}
    added = 0
    for lower, taller in _nearby(shapes, kept):
        lower, taller = _overlapping(shapes, volumes, lower, taller)
        starts = np.flatnonzero(np.diff(lower, prepend=-1))
        for each, others in zip(lower[starts].tolist(), np.split(taller, starts[1:]), strict=False):
            if len(others := others[kept[others]]):
                bottoms = np.maximum(undersides[others] - undersides[each], SAME_HEIGHT)
                others = others[np.lexsort((np.abs(bounds[others] - bounds[each]).sum(axis=1), bottoms))]
                cut[each], made = _carve(shapes[each], volumes[each], shapes[others], undersides[others])
                kept[each], added = bool(cut[each]), added + made
                check_pieces(added, len(shapes))

    pieces = [(each, *piece) for each, left in cut.items() for piece in left]
    remains = volumes[[each for each, _, _ in pieces]]
    tops = np.array([top for _, _, top in pieces])
    beneath = tops < remains["top"]
    remains["top"], remains["roof"][beneath], remains["rise"][beneath] = tops, Roof.FLAT, 0
    whole = np.delete(np.arange(len(shapes)), list(cut))
    polygons = np.array([polygon for _, polygon, _ in pieces], object)
    return np.concatenate([shapes[whole], polygons]), np.concatenate([volumes[whole], remains])


def _straightened(shapes: Geometries) -> Geometries:
    shapes = shapely.simplify(shapes, STRAIGHT)
    if (broken := ~shapely.is_valid(shapes)).any():
        shapes[broken] = repair(shapes[broken])
    return shapes


def _is_copy(shapes: Geometries, bottoms: NDArray) -> Mask:
    """Which volumes repeat an earlier one's shape and bottom. Copies are common, and slow to cut away."""
    corners = shapely.bounds(shapes)[:, :2] @ (1, 1j)
    _, corner, counts = np.unique(corners, return_inverse=True, return_counts=True)
    alike = np.flatnonzero(counts[corner] > 1)
    keys = zip(shapely.to_wkb(shapes[alike]), bottoms[alike].tolist(), strict=True)
    first: dict[tuple[bytes, float], int] = {}
    copies = np.zeros(len(shapes), bool)
    copies[alike] = [first.setdefault(key, rank) != rank for rank, key in enumerate(keys)]
    return copies


def _nearby(shapes: Geometries, kept: Mask) -> Iterator[Pairs]:
    """Pairs whose bounds meet, in batches, in order of the first of each pair.

    A map with a pile-up comes in many batches, and each leaves out the shapes that are no longer `kept`.
    """
    tree = shapely.STRtree(shapes)
    if all(len(tree.query(shape)) < PILE for shape in shapes[:: len(shapes) // SAMPLED + 1]):
        yield tuple(tree.query(shapes))
        return
    first = 0
    while first < len(shapes):
        end = first + max(LEAST_BATCH, int(kept[:first].sum()) // BATCHES)
        among = np.flatnonzero(kept[:end])
        asked, found = shapely.STRtree(shapes[among]).query(shapes[first:end])
        yield first + asked, among[found]
        first = end


def _overlapping(shapes: Geometries, volumes: Records, later: Indices, earlier: Indices) -> Pairs:
    """Of these pairs, those in which a volume possible share space with an earlier one."""
    bottom, top = volumes["bottom"], volumes["top"]
    shared = np.minimum(top[later], top[earlier]) - np.maximum(bottom[later], bottom[earlier])
    later, earlier = (each[(later > earlier) & (shared > SAME_HEIGHT)] for each in (later, earlier))
    overlap = np.bincount(later)[later] > FEW
    few = ~overlap
    overlap[few] = shapely.relate_pattern(shapes[later[few]], shapes[earlier[few]], "T********")
    return later[overlap], earlier[overlap]


def _carve(
    shape: Shape, volume: np.void, others: Geometries, bottoms: NDArray
) -> tuple[list[tuple[Shape, float]], int]:
    """The polygons that taller volumes leave of this one, each with its top, and how many the cuts added.

    The count includes slivers, which are dropped. `bottoms` ascend. Under a raised volume, this one keeps the
    space up to its underside. `others` are cut in growing groups, since the first few usually leave nothing.
    """
    left: list[tuple[Shape, float]] = []
    grounded = int(np.count_nonzero(bottoms <= volume["bottom"] + SAME_HEIGHT))
    start, made, pieces = 0, 0, np.array([shape])
    while start < len(others) and len(pieces):
        rest = shapely.multipolygons(pieces)
        shapely.prepare(rest)
        end = min(2 * start + 1, grounded) if start < grounded else len(others)
        met = start + np.flatnonzero(shapely.intersects(rest, others[start:end]))
        if len(met) and start >= grounded:
            met = met[bottoms[met] <= bottoms[met[0]] + SAME_HEIGHT]
            end = met[-1] + 1
        if len(met):
            cover = shapely.union_all(others[met])
            if start >= grounded:
                left += [(piece, bottoms[met[0]]) for piece in solid_pieces(rest & cover)]
            remainder = rest - cover
            made += max(int(shapely.get_num_geometries(remainder)) - len(pieces), 0)
            pieces = solid_pieces(remainder)
        start = end
    return [(piece, volume["top"]) for piece in pieces] + left, made


def _stand_on_podiums(shapes: Geometries, volumes: Records) -> None:
    """Stand towers on their podiums, so that the floors of both can be reached from one door."""
    counts = np.bincount(volumes["building"])[volumes["building"]]
    chosen = np.flatnonzero((counts > 1) & (counts <= MOST_STACKED))
    chosen = chosen[np.argsort(volumes["building"][chosen], kind="stable")]
    building = volumes["building"][chosen]
    own = np.searchsorted(building, building)
    later, place = spread(np.arange(len(chosen)) - own)
    lower, taller = chosen[later], chosen[own[later] + place]
    bottom, top, areas = volumes["bottom"], volumes["top"], shapely.area(shapes)
    possible = (volumes["roof"][lower] == Roof.FLAT) & (areas[lower] > WITHIN * areas[taller])
    possible &= (bottom[lower] <= bottom[taller]) & (bottom[taller] < top[lower] - SAME_HEIGHT)
    possible &= top[lower] < top[taller] - SAME_HEIGHT
    lower, taller = lower[possible], taller[possible]
    within = shapely.area(shapely.intersection(shapes[lower], shapes[taller])) > WITHIN * areas[taller]
    np.maximum.at(bottom, taller[within], top[lower[within]])

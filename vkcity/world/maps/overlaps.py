"""Shares out the space where a map's volumes overlap."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries, Indices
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
MOST_HOLES = 500  # The smallest of any more are filled: a roof's triangles take time as their number squared.
WITHIN = 0.98  # Of its area: a volume this far inside a lower one of its building stands on that one.
MOST_SEATED = 200  # In a building of more volumes than this, none is stood on another.
LEAST_BATCH, BATCHES = 256, 16  # A batch is this many volumes, or this fraction of those kept so far.
HEAP, SAMPLED = 256, 250  # A map has a heap if, in a sample of its volumes, one's bounds meet so many.
FEW = 16  # A volume with no more neighbours than this has them all tested at once.


def without_overlaps(shapes: Geometries, volumes: NDArray[np.void]) -> tuple[Geometries, NDArray[np.void]]:
    """Polygons, and a VOLUME for each, of which no two share any space.

    The taller keeps shared space, which leaves the skyline as it was and no two faces in one plane. Volumes
    are taken tallest first, and one that is left with nothing cuts no other. So in a heap of footprints the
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
    _seat(shapes, volumes)

    bounds, kept = shapely.bounds(shapes), np.ones(len(shapes), bool)
    cut: dict[int, list[tuple[Shape, float]]] = {}
    added = 0
    for lower, taller in _nearby(shapes, kept):
        lower, taller = _overlapping(shapes, volumes, lower, taller)
        starts = np.flatnonzero(np.diff(lower, prepend=-1))
        for each, others in zip(lower[starts].tolist(), np.split(taller, starts[1:]), strict=False):
            if len(others := others[kept[others]]):
                bottoms = np.maximum(volumes["bottom"][others] - volumes["bottom"][each], SAME_HEIGHT)
                others = others[np.lexsort((np.abs(bounds[others] - bounds[each]).sum(axis=1), bottoms))]
                cut[each], made = _carve(
                    shapes[each], volumes[each], shapes[others], volumes["bottom"][others]
                )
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


def _is_copy(shapes: Geometries, bottoms: NDArray) -> NDArray[np.bool_]:
    """Which repeat an earlier shape and bottom. Those are common, and slow to drop by cutting."""
    _, corner, counts = np.unique(
        shapely.bounds(shapes)[:, :2] @ (1, 1j), return_inverse=True, return_counts=True
    )
    alike = np.flatnonzero(counts[corner] > 1)
    keys = zip(shapely.to_wkb(shapes[alike]), bottoms[alike].tolist(), strict=True)
    first: dict[tuple[bytes, float], int] = {}
    copies = np.zeros(len(shapes), bool)
    copies[alike] = [first.setdefault(key, rank) != rank for rank, key in enumerate(keys)]
    return copies


def _nearby(shapes: Geometries, kept: NDArray[np.bool_]) -> Iterator[tuple[Indices, Indices]]:
    """Pairs whose bounds meet, in batches, in order of the first of each pair.

    A map with a heap comes in many batches, and each leaves out the shapes that are no longer `kept`.
    """
    tree = shapely.STRtree(shapes)
    if all(len(tree.query(shape)) < HEAP for shape in shapes[:: len(shapes) // SAMPLED + 1]):
        yield tuple(tree.query(shapes))
        return
    first = 0
    while first < len(shapes):
        end = first + max(LEAST_BATCH, int(kept[:first].sum()) // BATCHES)
        among = np.flatnonzero(kept[:end])
        asked, found = shapely.STRtree(shapes[among]).query(shapes[first:end])
        yield first + asked, among[found]
        first = end


def _overlapping(
    shapes: Geometries, volumes: NDArray[np.void], later: Indices, earlier: Indices
) -> tuple[Indices, Indices]:
    """Of these pairs, those in which a volume may share space with an earlier one."""
    bottom, top = volumes["bottom"], volumes["top"]
    shared = np.minimum(top[later], top[earlier]) - np.maximum(bottom[later], bottom[earlier])
    later, earlier = (each[(later > earlier) & (shared > SAME_HEIGHT)] for each in (later, earlier))
    overlap = np.bincount(later)[later] > FEW
    overlap[~overlap] = shapely.relate_pattern(
        shapes[later[~overlap]], shapes[earlier[~overlap]], "T********"
    )
    return later[overlap], earlier[overlap]


def _carve(
    shape: Shape, volume: np.void, others: Geometries, bottoms: NDArray
) -> tuple[list[tuple[Shape, float]], int]:
    """The polygons that taller volumes leave of this one, each with its top, and how many the cuts added.

    That count includes slivers, which are dropped. `bottoms` ascend.
    Under a raised one it keeps the space up to that one's underside. The others are taken in ever larger
    groups, since the first few usually leave nothing.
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


def _seat(shapes: Geometries, volumes: NDArray[np.void]) -> None:
    """Stand towers on their podiums, so that the floors of both can be reached from one door."""
    counts = np.bincount(volumes["building"])[volumes["building"]]
    chosen = np.flatnonzero((counts > 1) & (counts <= MOST_SEATED))
    chosen = chosen[np.argsort(volumes["building"][chosen], kind="stable")]
    building = volumes["building"][chosen]
    own = np.searchsorted(building, building)
    later, place = spread(np.arange(len(chosen)) - own)
    lower, taller = chosen[later], chosen[own[later] + place]
    bottom, top, areas = volumes["bottom"], volumes["top"], shapely.area(shapes)
    may = (volumes["roof"][lower] == Roof.FLAT) & (areas[lower] > WITHIN * areas[taller])
    may &= (bottom[lower] <= bottom[taller]) & (bottom[taller] < top[lower] - SAME_HEIGHT)
    may &= top[lower] < top[taller] - SAME_HEIGHT
    lower, taller = lower[may], taller[may]
    within = shapely.area(shapely.intersection(shapes[lower], shapes[taller])) > WITHIN * areas[taller]
    np.maximum.at(bottom, taller[within], top[lower[within]])

"""Buildings that a map draws in parts, and what is left of an outline that its parts only partly cover."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries
from vkcity.formats.footprints import Footprint
from vkcity.world.buildings.outline_repair import SAME_HEIGHT, merge_groups, polygons_of
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.maps.buildings.estimates import LEVEL_HEIGHT

LEAST_INSIDE = 0.5  # Of a part's area, for it to belong to an outline.
FULL_FLOOR = 0.6  # A raised part that covers more of its outline is an upper floor, not a passage's ceiling.
AT_THE_WALL = 0.5  # Metres. A passage has to come this near the outline to be open.
NARROWEST_REST = 0.8  # Metres. Thinner strips between parts and their outline are mapping errors.
BELIEVABLE_LEVEL = (2.4, 6.0)
THINNEST = 0.3
ROOF_SLAB = 1.0  # A raised part with lower walls than this is only a roof.
SHEDS = ("shed", "barn", "farm_auxiliary", "cowshed", "stable", "hangar", "pavilion", "grandstand")
QUERIED, MOST_TRIED = 256, 12  # Parts at a time, and outlines for each.


def find_outlines(parts: Geometries, outlines: Geometries) -> NDArray[np.intp]:
    """For each part, the outline that it fits best, or -1."""
    part, outline = _likely_outlines(parts, outlines)
    shared = shapely.area(shapely.intersection(parts[part], outlines[outline]))
    inside = shared >= LEAST_INSIDE * shapely.area(parts[part])
    order = np.argsort((shared**2 / shapely.area(outlines[outline]))[inside], kind="stable")
    found = np.full(len(parts), -1)
    found[part[inside][order]] = outline[inside][order]
    return found


def _likely_outlines(parts: Geometries, outlines: Geometries) -> tuple[NDArray, NDArray]:
    """Pairs of a part and an outline that it meets: at most MOST_TRIED, whose bounds fit it best."""
    tree, inner, outer = shapely.STRtree(outlines), shapely.bounds(parts), shapely.bounds(outlines)
    pairs = [np.empty((2, 0), np.intp)]
    for first in range(0, len(parts), QUERIED):
        part, outline = tree.query(parts[first : first + QUERIED]) + np.array([[first], [0]])
        order = np.lexsort((np.abs(inner[part] - outer[outline]).sum(axis=1), part))
        rank = np.arange(len(part)) - np.searchsorted(part, part)
        pairs.append(np.stack([part, outline])[:, order[rank < MOST_TRIED]])
    part, outline = np.hstack(pairs)
    met = shapely.intersects(parts[part], outlines[outline])
    return part[met], outline[met]


def level_heights(stated: NDArray, levels: NDArray) -> NDArray[np.float64]:
    """The height of one level of each building."""
    each = (stated - KERB_HEIGHT) / levels
    return np.where((each >= BELIEVABLE_LEVEL[0]) & (each <= BELIEVABLE_LEVEL[1]), each, LEVEL_HEIGHT)


def spans(footprints: Sequence[Footprint], level: NDArray, fallback: NDArray) -> tuple[NDArray, NDArray]:
    """The bottom and the top of each, given the height of its levels and its top if it names none."""
    told = [(each.form.min_height, each.form.min_level, each.height, each.levels) for each in footprints]
    min_height, min_level, height, levels = np.array(told).reshape(-1, 4).T
    bottom = np.nan_to_num(np.where(min_height > 0, min_height, KERB_HEIGHT + min_level * level))
    top = np.where(height > 0, height, np.where(levels > 0, KERB_HEIGHT + levels * level, fallback))
    # Some mappers count a raised part's height from its own underside.
    own = np.where(height > 0, height, np.where(levels < min_level, levels * level, THINNEST))
    return bottom, np.where(top <= bottom, bottom + own, top)


def stated_tops(footprints: Sequence[Footprint], level: NDArray) -> NDArray[np.float64]:
    """The top of each as its height or its levels give it, less the kerb that levels start from; or NaN."""
    by_levels = np.array([not each.height > 0 for each in footprints], bool)
    return spans(footprints, level, np.array(np.nan))[1] - KERB_HEIGHT * by_levels


def open_roofs(
    parts: NDArray[np.void], polygons: Geometries, is_roof: NDArray[np.bool_], of_shed: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Which parts are roofs with nothing under them but other parts.

    A roof is often mapped as the only part of a house, whose outline then gives the walls. It is open only
    on a shed, or where the walls or posts that carry it are parts too.
    """
    roofs = (parts["bottom"] > KERB_HEIGHT) & (is_roof | (parts["top"] - parts["bottom"] < ROOF_SLAB))
    walls, chosen = np.flatnonzero(parts["bottom"] <= KERB_HEIGHT), np.flatnonzero(roofs)
    in_walls = shapely.STRtree(shapely.point_on_surface(polygons[walls]))
    roof, wall = in_walls.query(polygons[chosen], "contains")
    above, below = parts[chosen[roof]], parts[walls[wall]]
    carries = (below["top"] > above["bottom"] - ROOF_SLAB) & (below["top"] <= above["top"] + above["rise"])
    carried = chosen[roof[carries & (above["building"] == below["building"])]]
    return roofs & (of_shed | np.isin(np.arange(len(parts)), carried))


def body_heights(parts: NDArray[np.void], polygons: Geometries, outlines: Geometries) -> NDArray[np.float64]:
    """For outlines with no height of their own, what their largest low part suggests; NaN with no parts."""
    owner, areas = parts["building"], shapely.area(polygons)
    floor = (parts["bottom"] > 0) & (areas > FULL_FLOOR * shapely.area(outlines)[owner])
    order = np.lexsort((areas, -parts["bottom"]))
    order = order[areas[order] > (1 - FULL_FLOOR) / 2 * shapely.area(outlines)[owner[order]]]
    heights = np.full(len(outlines), np.nan)
    heights[owner[order]] = np.where(floor, parts["bottom"], parts["top"])[order]
    return heights


def rests(
    outlines: Geometries,
    bodies: NDArray[np.void],
    polygons: Geometries,
    parts: NDArray[np.void],
    is_open: NDArray[np.bool_],
) -> Geometries:
    """The area of each outline that is left to extrude once its parts are in place.

    Parts on the ground replace it, and so do open roofs and raised parts with a passage beneath. It carries
    the other raised ones. It also runs on under a taller part in its middle, which then stands on its roof.
    """
    owner = parts["building"]
    whole, body = outlines[owner], bodies[owner]
    raised = parts["bottom"] > body["bottom"] + SAME_HEIGHT
    at_wall = shapely.dwithin(polygons, shapely.boundary(whole), AT_THE_WALL)
    narrow = shapely.area(polygons) < FULL_FLOOR * shapely.area(whole)
    as_tall = np.abs(parts["top"] + parts["rise"] - body["top"] - body["rise"]) < LEVEL_HEIGHT / 4
    passage = at_wall & (parts["bottom"] < body["top"] - LEVEL_HEIGHT / 4) & (narrow | as_tall)
    passage |= is_open & at_wall & (parts["bottom"] < body["top"] + ROOF_SLAB)
    tower = ~at_wall & (parts["top"] > body["top"] + LEVEL_HEIGHT)

    def without(chosen: NDArray[np.bool_]) -> Geometries:
        left, cut = outlines.copy(), np.unique(owner[chosen])
        left[cut] = shapely.difference(left[cut], merge_groups(polygons[chosen], owner[chosen]))
        left[cut] = _without_strips(left[cut])
        return left

    replacing = np.where(raised, passage, True)
    left = without(replacing)
    return np.where(shapely.is_empty(left), left, without(replacing & ~tower)) if tower.any() else left


def _without_strips(shapes: Geometries) -> Geometries:
    """The shapes without thin strips. Each polygon is buffered alone: together takes quadratic time."""
    pieces, source = polygons_of(shapes)
    cores = shapely.buffer(pieces, -NARROWEST_REST / 2, join_style="mitre")
    regrown = shapely.buffer(cores, NARROWEST_REST / 2 + SAME_HEIGHT, join_style="mitre")
    pieces, piece = polygons_of(shapely.intersection(pieces, regrown))
    left = np.full(len(shapes), shapely.MultiPolygon())
    if len(pieces):
        shapely.multipolygons(pieces, indices=source[piece], out=left)
    return left

"""From a map's outlines and parts to the volumes that stand above ground. They may still overlap."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records
from vkcity.formats.footprints import Footprint
from vkcity.world.buildings.footprints import UNKNOWN
from vkcity.world.buildings.records import Roof
from vkcity.world.buildings.regions import ARCHITECTURE, WorldRegion
from vkcity.world.maps.buildings import forms, parts
from vkcity.world.maps.buildings.estimates import LEVEL_HEIGHT, estimate_heights
from vkcity.world.maps.buildings.outlines import Outlines


class MapVolumes(NamedTuple):
    """One volume for each outline and then each part. Its `building` is the number of a footprint here."""

    footprints: list[Footprint]
    shapes: Geometries  # Empty for those that are underground, or wholly replaced by their parts.
    volumes: Records  # VOLUME
    open_sided: Mask
    stated_tops: Floats  # As the map gives them, or NaN.
    heights: Floats  # Of the outlines, whether given or estimated.


def build_volumes(outlines: Outlines, pieces: Outlines, region: WorldRegion) -> MapVolumes:
    """The volumes of outlines and their parts."""
    pieces, owner = _above_ground(pieces, outlines)
    footprints, inner, inner_shapes, owned = outlines.footprints, pieces.footprints, pieces.shapes, owner >= 0
    underground, unwalled = outlines.have("underground"), outlines.have("open_sided")
    stated, levels = outlines.values("height"), outlines.values("levels")
    known = np.where(underground, np.nan, np.where(np.isnan(stated), levels * LEVEL_HEIGHT, stated))
    level = parts.level_heights(stated, levels)
    part_level = np.where(owned, level[owner], LEVEL_HEIGHT)
    part_tops = parts.spans(inner, part_level, np.array(np.nan))[1]
    heights = _heights(outlines, known, owner[owned], part_tops[owned])

    bodies, fitted = forms.describe(footprints), forms.describe(inner)
    bodies["building"] = np.arange(len(bodies))
    fitted["building"] = np.where(owned, owner, len(bodies) + np.arange(len(inner)))
    bodies["bottom"], bodies["top"] = parts.spans(footprints, level, heights)
    fallback = np.where(owned, bodies["top"][owner], np.median(heights))
    fitted["bottom"], fitted["top"] = parts.spans(inner, part_level, fallback)
    suggested = parts.body_heights(fitted[owned], inner_shapes[owned], outlines.shapes)
    bodies["top"] = np.where(np.isnan(known) & (suggested > bodies["bottom"]), suggested, bodies["top"])
    _inherit(fitted, bodies[owner], owned)

    guessed = forms.guess_roofs(bodies, footprints, outlines.shapes, heights, ARCHITECTURE[region])
    bodies["roof"][guessed & np.isin(bodies["building"], owner)] = Roof.FLAT
    forms.fit_roofs(bodies, footprints, outlines.shapes)
    forms.fit_roofs(fitted, inner, inner_shapes)
    sheds = unwalled | [each.kind in parts.SHEDS for each in footprints]
    is_open = parts.open_roofs(fitted, inner_shapes, pieces.have("open_sided"), sheds[owner])
    rests = parts.rests(outlines.shapes, bodies, inner_shapes[owned], fitted[owned], is_open[owned])

    rests[underground] = shapely.Polygon()
    shapes = np.concatenate([rests, inner_shapes])
    open_sided = np.append(unwalled, pieces.have("open_sided"))
    body_tops, part_tops = parts.stated_tops(footprints, level), parts.stated_tops(inner, part_level)
    tops = np.append(body_tops, np.where(np.isnan(part_tops) & owned, body_tops[owner], part_tops))
    return MapVolumes(footprints + inner, shapes, np.concatenate([bodies, fitted]), open_sided, tops, heights)


def _above_ground(pieces: Outlines, outlines: Outlines) -> tuple[Outlines, Indices]:
    """The parts that are to be drawn, in the order of their outlines, and the outline of each or -1."""
    owner = parts.find_outlines(pieces.shapes, outlines.shapes)
    unmeasured = np.isnan(pieces.values("height")) & np.isnan(pieces.values("levels"))
    below = pieces.have("underground") | (unmeasured & (owner >= 0) & outlines.have("underground")[owner])
    order = np.argsort(owner, kind="stable")
    order = order[~below[order]]
    return pieces.take(order), owner[order]


def _heights(outlines: Outlines, known: NDArray, owner: NDArray, part_tops: NDArray) -> Floats:
    """Known or estimated heights. Estimates count neighbours' parts, since an outline may be a podium."""
    tallest = known.copy()
    np.fmax.at(tallest, owner, part_tops)
    kinds = [footprint.kind for footprint in outlines.footprints]
    centres = shapely.get_coordinates(shapely.centroid(outlines.shapes))
    guesses = estimate_heights(tallest, kinds, shapely.area(outlines.shapes), centres)
    return np.where(np.isnan(known), guesses, known)


def _inherit(fitted: Records, bodies: Records, owned: Mask) -> None:
    """Fill the fields that a part leaves unset with those of its building."""
    unset = {"use": UNKNOWN, "shops": UNKNOWN, "facade": UNKNOWN, "lofty": 0, "colour": 0, "roof_colour": 0}
    for field, missing in unset.items():
        fitted[field] = np.where(owned & (fitted[field] == missing), bodies[field], fitted[field])

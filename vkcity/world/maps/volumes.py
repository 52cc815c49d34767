"""From a map's outlines and parts to the volumes that stand above ground. They may still overlap."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries
from vkcity.formats.footprints import Footprint
from vkcity.world.architecture.footprints import UNKNOWN
from vkcity.world.buildings import Roof
from vkcity.world.maps import canopies, forms, parts
from vkcity.world.maps.estimates import LEVEL_HEIGHT, estimate_heights


@dataclass(frozen=True, eq=False)
class Outlines:
    footprints: list[Footprint]
    shapes: Geometries
    repaired: int

    def told(self, name: str) -> NDArray[np.float64]:
        return np.array([getattr(footprint, name) for footprint in self.footprints])


def raise_volumes(
    outlines: Outlines, known: NDArray, pieces: Outlines
) -> tuple[Geometries, NDArray, NDArray]:
    """Shapes, a VOLUME for each, and each outline's height, estimated where it is not `known`."""
    owner = parts.find_outlines(pieces.shapes, outlines.shapes)
    order = np.argsort(owner, kind="stable")
    owner, inner_shapes = owner[order], pieces.shapes[order]
    footprints, inner, owned = outlines.footprints, [pieces.footprints[each] for each in order], owner >= 0
    level = parts.level_heights(outlines.told("height"), outlines.told("levels"))
    part_level = np.where(owned, level[owner], LEVEL_HEIGHT)
    heights = _heights(
        outlines, known, owner[owned], parts.spans(inner, part_level, np.array(np.nan))[1][owned]
    )

    bodies, fitted = forms.describe(footprints), forms.describe(inner)
    bodies["building"] = np.arange(len(bodies))
    fitted["building"] = np.where(owned, owner, len(bodies) + np.arange(len(inner)))
    bodies["bottom"], bodies["top"] = parts.spans(footprints, level, heights)
    fallback = np.where(owned, bodies["top"][owner], np.median(heights))
    fitted["bottom"], fitted["top"] = parts.spans(inner, part_level, fallback)
    suggested = parts.body_heights(fitted[owned], inner_shapes[owned], outlines.shapes)
    bodies["top"] = np.where(np.isnan(known) & (suggested > bodies["bottom"]), suggested, bodies["top"])
    _inherit(fitted, bodies[owner], owned)

    guessed = forms.guess_roofs(bodies, footprints, shapely.area(outlines.shapes), heights)
    bodies["roof"][guessed & np.isin(bodies["building"], owner)] = Roof.FLAT
    forms.fit_roofs(bodies, footprints, outlines.shapes)
    forms.fit_roofs(fitted, inner, inner_shapes)
    rests = parts.rests(outlines.shapes, bodies, inner_shapes[owned], fitted[owned])

    shapes, volumes = np.concatenate([rests, inner_shapes]), np.concatenate([bodies, fitted])
    shown = np.array([not each.form.underground for each in footprints + inner]) & ~shapely.is_empty(shapes)
    roofs = np.array([each.kind in canopies.KINDS for each in footprints + inner])
    return *canopies.open_up(shapes[shown], volumes[shown], roofs[shown]), heights


def _heights(outlines: Outlines, known: NDArray, owner: NDArray, part_tops: NDArray) -> NDArray[np.float64]:
    """Neighbours are asked how tall they are with their parts, since an outline may be only a podium."""
    tallest = known.copy()
    np.fmax.at(tallest, owner, part_tops)
    kinds = [footprint.kind for footprint in outlines.footprints]
    centres = shapely.get_coordinates(shapely.centroid(outlines.shapes))
    guesses = estimate_heights(tallest, kinds, shapely.area(outlines.shapes), centres)
    return np.where(np.isnan(known), guesses, known)


def _inherit(fitted: NDArray[np.void], bodies: NDArray[np.void], owned: NDArray[np.bool_]) -> None:
    """A part looks like its building in all that it does not say itself."""
    unsaid = {"use": UNKNOWN, "shops": UNKNOWN, "facade": UNKNOWN, "lofty": 0, "colour": 0, "roof_colour": 0}
    for field, nothing in unsaid.items():
        fitted[field] = np.where(owned & (fitted[field] == nothing), bodies[field], fitted[field])

"""From the tags of a building or a building part to its wall heights, its roof and its materials."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries, Mask, Records
from vkcity.formats.footprints import Footprint
from vkcity.model.materials import Pattern
from vkcity.util.hashing import uniform
from vkcity.world.buildings.footprints import UNKNOWN, VOLUME
from vkcity.world.buildings.records import Roof, Use
from vkcity.world.buildings.regions import Architecture

HOMES = ("house", "detached", "semidetached_house", "terrace", "bungalow", "cabin", "farm")
SANCTUARIES = ("church", "chapel", "cathedral", "temple", "synagogue", "religious")
ROOFS = {
    **dict.fromkeys(("gabled", "gable", "pitched", "saltbox", "double_saltbox", "crosspitched"), Roof.GABLED),
    **dict.fromkeys(("hipped", "hip", "half_hipped", "side_hipped", "hipped_and_gabled"), Roof.HIPPED),
    **dict.fromkeys(("pyramidal", "pyramid", "cone", "conical"), Roof.PYRAMIDAL),
    **dict.fromkeys(("skillion", "lean_to", "shed"), Roof.SKILLION),
    **dict.fromkeys(("dome", "spherical"), Roof.DOME),
    **dict.fromkeys(("mansard", "quadruple_saltbox"), Roof.MANSARD),
    "round": Roof.ROUND,
    "gambrel": Roof.GAMBREL,
    "onion": Roof.ONION,
}
USES = {
    **dict.fromkeys(HOMES, Use.HOUSE),
    **dict.fromkeys(("apartments", "dormitory", "hotel"), Use.FLATS),
    **dict.fromkeys(("office", "commercial", "retail", "public", "civic", "government"), Use.OFFICES),
    **dict.fromkeys(("school", "university", "hospital", "train_station", *SANCTUARIES), Use.OFFICES),
    **dict.fromkeys(("warehouse", "industrial", "hangar", "barn", "garage", "garages", "shed"), Use.STORAGE),
}
SHOPS = {
    **dict.fromkeys(("retail", "commercial", "supermarket", "kiosk"), 1),
    **dict.fromkeys(("school", "university", "hospital", "public", "civic", "government", *SANCTUARIES), 0),
}
FACADES = {
    **dict.fromkeys(("brick", "clay", "masonry"), Pattern.BRICK),
    **dict.fromkeys(("stone", "sandstone", "limestone", "granite", "marble"), Pattern.STONE),
    **dict.fromkeys(("concrete", "cement_block", "reinforced_concrete"), Pattern.CONCRETE),
    **dict.fromkeys(("plaster", "stucco", "wood", "timber_framing", "vinyl"), Pattern.PLASTER),
    **dict.fromkeys(("glass", "mirror"), Pattern.CURTAIN),
    **dict.fromkeys(("metal", "steel", "metal_plates"), Pattern.CLADDING),
}
# For a roof with no stated height: its rise as a share of the footprint's width, and the most in metres.
USUAL_RISE = {
    Roof.FLAT: (0.0, 0.0),
    Roof.PYRAMIDAL: (0.6, 12.0),
    Roof.SKILLION: (0.2, 3.0),
    Roof.DOME: (0.5, 30.0),
    Roof.ONION: (1.0, 20.0),
    Roof.ROUND: (0.35, 12.0),
    Roof.GAMBREL: (0.4, 6.0),
}
RIDGE_RISE = (0.32, 5.0)
ROOF_LEVEL = 3.0
GUESSED_ROOF_SHARE = 0.4  # Of a stated height, at most.
LEAST_WALL = 0.05
MOST_PITCHED = 2_000  # Corners. A footprint with more has a flat roof.
LEAST_FILL = 0.7  # A footprint that fills less of its box or hull gets a hipped roof, not one ridge or peak.
HOUSE_AREA, HOUSE_HEIGHT = (45.0, 300.0), 12.0
BLOCK_HEIGHT, BLOCK_DEPTH, BLOCK_CORNERS = 27.0, 22.0, 60  # The most for a block with a guessed roof.
PUREST, DARKEST, PALEST = 0.7, 40, 222  # Mapped colours are muted: no real wall is pure "red" or "white".


def describe(footprints: Sequence[Footprint]) -> Records:
    """A VOLUME for each footprint, with the fields that do not depend on its size filled in."""
    volumes = np.zeros(len(footprints), VOLUME)
    kinds, forms = [each.kind for each in footprints], [each.form for each in footprints]
    volumes["levels"] = [each.levels for each in footprints]
    volumes["use"] = [USES.get(kind, UNKNOWN) for kind in kinds]
    volumes["shops"] = [SHOPS.get(kind, UNKNOWN) for kind in kinds]
    volumes["roof"] = [ROOFS.get(form.roof, Roof.FLAT) for form in forms]
    volumes["facade"] = [FACADES.get(form.material, UNKNOWN) for form in forms]
    volumes["lofty"] = [kind in SANCTUARIES for kind in kinds]
    volumes["colour"] = _muted([form.colour for form in forms])
    volumes["roof_colour"] = _muted([form.roof_colour for form in forms])
    return volumes


def guess_roofs(
    volumes: Records,
    footprints: Sequence[Footprint],
    shapes: Geometries,
    heights: NDArray,
    style: Architecture,
) -> Mask:
    """Give pitched roofs to churches, and to houses and blocks as is usual, where the map names no shape.

    Returns a mask of those.
    """
    areas = shapely.area(shapes)
    seeds = np.round(areas).astype(np.int64)
    untagged = np.array([not each.form.roof for each in footprints])
    unmeasured = np.array([not each.height > 0 for each in footprints])
    bare = unmeasured & [each.kind in ("yes", "") for each in footprints]
    is_home = np.array([each.kind in (*HOMES, "residential") for each in footprints])
    small = (areas > HOUSE_AREA[0]) & (areas < HOUSE_AREA[1]) & (heights < HOUSE_HEIGHT)
    chance = uniform(seeds, "pitched")
    houses = untagged & small & (bare | is_home) & (chance < style.pitched_houses)
    blocks = untagged & unmeasured & ~houses & ~volumes["lofty"] & (chance < style.pitched_blocks)
    blocks &= (volumes["use"] != Use.STORAGE) & (areas > HOUSE_AREA[0]) & (heights < BLOCK_HEIGHT)
    blocks[blocks] = _are_old_blocks(shapes[blocks], shapes)
    guessed = houses | blocks | (untagged & volumes["lofty"])
    hipped = blocks | (small & (uniform(seeds, "hipped") < style.hipped))
    volumes["roof"][guessed] = np.where(hipped, Roof.HIPPED, Roof.GABLED)[guessed]
    return guessed


def _are_old_blocks(shapes: Geometries, every: Geometries) -> Mask:
    """Which of these have narrow, simple wings, and stand against another building, as in an old town."""
    old = shapely.area(shapes) < BLOCK_DEPTH / 2 * shapely.length(shapes)
    old &= shapely.get_num_coordinates(shapes) <= BLOCK_CORNERS
    if old.any():
        met = shapely.STRtree(every).query(shapes[old], "intersects")[0]
        old[old] = np.bincount(met, minlength=old.sum()) > 1  # Each meets itself.
    return old


def fit_roofs(volumes: Records, footprints: Sequence[Footprint], polygons: Geometries) -> None:
    """Give pitched roofs their ridges and rises. A stated height includes the roof; levels do not."""
    volumes["roof"][shapely.get_num_coordinates(polygons) > MOST_PITCHED] = Roof.FLAT
    pitched = np.flatnonzero(volumes["roof"] != Roof.FLAT)
    roofs, polygons = volumes[pitched], polygons[pitched]
    forms = [footprints[index].form for index in pitched.tolist()]
    stated = np.array([footprints[index].height > 0 for index in pitched.tolist()], bool)
    corners = shapely.get_coordinates(shapely.oriented_envelope(polygons)).reshape(-1, 5, 2) @ (1, 1j)
    sides = np.diff(corners[:, :3])
    short, long = np.take_along_axis(sides, np.abs(sides).argsort(axis=1), axis=1).T
    across = np.array([form.ridge_across for form in forms], bool)
    slope = np.radians([form.roof_direction for form in forms])
    roofs["ridge"] = np.where(np.isnan(slope), np.angle(np.where(across, short, long)), slope + np.pi)

    areas = shapely.area(polygons)
    peaked = np.isin(roofs["roof"], (Roof.PYRAMIDAL, Roof.DOME, Roof.ONION))
    fill = areas / np.where(peaked, shapely.area(shapely.convex_hull(polygons)), np.abs(short * long))
    winged = (fill < LEAST_FILL) | (shapely.get_num_interior_rings(polygons) > 0)
    roofs["roof"][winged & (peaked | (roofs["roof"] == Roof.GABLED))] = Roof.HIPPED
    width = np.where(winged, 2 * areas / shapely.length(polygons), np.abs(np.where(across, long, short)))

    share, most = np.array([USUAL_RISE.get(roof, RIDGE_RISE) for roof in Roof])[roofs["roof"]].T
    span = roofs["top"] - roofs["bottom"]
    usual = np.minimum(share * width, np.where(stated, np.minimum(most, GUESSED_ROOF_SHARE * span), most))
    height, levels = np.array([(form.roof_height, form.roof_levels) for form in forms]).reshape(-1, 2).T
    rise = np.where(height > 0, height, np.where(levels > 0, levels * ROOF_LEVEL, usual))
    roofs["rise"] = np.where(stated, np.clip(span - LEAST_WALL, 0, rise), rise)
    roofs["top"] -= stated * roofs["rise"]
    roofs["roof"][roofs["rise"] < LEAST_WALL] = Roof.FLAT
    volumes[pitched] = roofs


def _muted(colours: list[int]) -> NDArray[np.uint32]:
    packed, shifts = np.array(colours, np.uint32), np.array([16, 8, 0], np.uint32)
    channels = packed[:, None] >> shifts & 0xFF
    muted = PUREST * channels + (1 - PUREST) * channels.mean(axis=1, keepdims=True)
    toned = (DARKEST + muted * (PALEST - DARKEST) / 0xFF).astype(np.uint32)
    return np.where(packed > 0, (toned << shifts).sum(axis=1), 0).astype(np.uint32)

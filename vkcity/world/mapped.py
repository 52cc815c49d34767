"""Turns a map file's footprints into clean outlines in local metres, each with a height."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.formats.footprints import MapFile
from vkcity.formats.projection import find_strays, to_local_metres
from vkcity.world.estimates import LEVEL_HEIGHT, estimate_heights
from vkcity.world.outlines import Geometries, merge_groups, repair, without_overlaps
from vkcity.world.polygons import Polygons

MIN_AREA = 0.1  # Square metres.
MAX_SIDE = 3000.0  # Metres. Longer than any building: a boundary, or a corner in the wrong place.
TRIANGLE = 3


@dataclass(frozen=True, eq=False)
class MappedTown:
    """Buildings that taller ones wholly cover are in the summary, and not in the arrays."""

    polygons: Polygons
    building: NDArray[np.intp]  # Of each polygon; ascending, with no number left out.
    heights: NDArray[np.float64]  # Of each building.
    levels: NDArray[np.float64]  # NaN where the file does not say.
    summary: dict[str, Any]
    credit: str | None


def build_town(file: MapFile, crs: str | None = None) -> MappedTown:
    """`crs` replaces the coordinate system that the file names."""
    skipped = file.skipped.copy()
    outlines, source, repaired = _outlines(file, crs or file.crs, skipped)
    footprints = [file.footprints[index] for index in source]
    stated = np.array([footprint.height for footprint in footprints])
    levels = np.array([footprint.levels for footprint in footprints])
    known = np.where(np.isnan(stated), levels * LEVEL_HEIGHT, stated)
    areas = shapely.area(outlines)
    centres = shapely.get_coordinates(shapely.centroid(outlines))
    heights = estimate_heights(known, [footprint.kind for footprint in footprints], areas, centres)

    polygons, owner = without_overlaps(outlines, heights)
    standing, building = np.unique(owner, return_inverse=True)
    summary = {
        "buildings": len(outlines),
        "footprint_area_m2": round(float(areas.sum()), 1),
        "courtyards": int(shapely.get_num_interior_rings(shapely.get_parts(outlines)).sum()),
        "tallest_m": round(float(heights.max() if np.isnan(known).all() else np.nanmax(known)), 2),
        "skipped": dict(sorted((+skipped).items())),
        "repaired": repaired,
        "heights_stated": int(np.isfinite(stated).sum()),
        "heights_from_levels": int((np.isnan(stated) & np.isfinite(levels)).sum()),
        "heights_estimated": int(np.isnan(known).sum()),
        "heights_unreadable": file.unreadable_heights,
    }
    return MappedTown(polygons, building, heights[standing], levels[standing], summary, file.credit)


def _outlines(file: MapFile, crs: str | None, skipped: Counter[str]) -> tuple[Geometries, NDArray, int]:
    """A valid shape for each usable footprint, its index in the file, and how many needed repair."""
    polygons, owner = _polygons(file, crs, skipped)
    broken = ~shapely.is_valid(polygons)
    polygons[broken] = repair(polygons[broken])
    outlines, source = merge_groups(polygons, owner), np.unique(owner)

    bounds = shapely.bounds(outlines)
    small = shapely.area(outlines) < MIN_AREA
    large = ~small & ((bounds[:, 2:] - bounds[:, :2]).max(axis=1) > MAX_SIDE)
    skipped["no area"] += int(small.sum())
    skipped[f"over {MAX_SIDE / 1000:.0f} km long"] += int(large.sum())
    usable = ~(small | large)
    if not usable.any():
        raise _no_buildings(file.name, skipped)
    return outlines[usable], source[usable], int(np.isin(source[usable], owner[broken]).sum())


def _polygons(file: MapFile, crs: str | None, skipped: Counter[str]) -> tuple[Geometries, NDArray[np.intp]]:
    """The file's polygons in local metres, valid or not, and the footprint of each."""
    found = [
        (index, [ring for ring in rings if len(ring) >= TRIANGLE])
        for index, footprint in enumerate(file.footprints)
        for rings in footprint.polygons
        if rings and len(rings[0]) >= TRIANGLE
    ]
    owner = np.array([index for index, _ in found], np.intp)
    present, dense = np.unique(owner, return_inverse=True)
    skipped["no area"] += len(file.footprints) - len(present)
    if not found:
        raise _no_buildings(file.name, skipped)
    rings = [ring for _, polygon in found for ring in polygon]
    polygon_of_ring = np.repeat(np.arange(len(found)), [len(polygon) for _, polygon in found])
    ring_of_point = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    points = to_local_metres(file.name, np.concatenate(rings), crs)

    reach = np.zeros(len(present))
    distance = np.nan_to_num(np.hypot(*points.T), nan=np.inf)
    np.maximum.at(reach, dense[polygon_of_ring[ring_of_point]], distance)
    stray = find_strays(file.name, reach)
    skipped["far from the rest"] += int(stray.sum())
    closed = np.asarray(shapely.linearrings(np.nan_to_num(points), indices=ring_of_point))
    polygons = np.asarray(shapely.polygons(closed, indices=polygon_of_ring))
    return polygons[~stray[dense]], owner[~stray[dense]]


def _no_buildings(name: str, skipped: Counter[str]) -> InputError:
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in (+skipped).items())
    detail = f"Features skipped were {reasons}." if reasons else "It has no features."
    return InputError(f"{name} has no building footprints, which are Polygons or MultiPolygons. {detail}")

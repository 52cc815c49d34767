"""Turns a map file's footprints into volumes in local metres that do not overlap."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from vkcity.arrays import Geometries, Indices, Records
from vkcity.errors import InputError
from vkcity.formats.axis_order import check_axis_order
from vkcity.formats.footprints import Footprint, MapFile
from vkcity.formats.projection import MAX_RADIUS, Projection, find_strays
from vkcity.model.polygons import Polygons
from vkcity.util.threads import in_threads
from vkcity.world.buildings.outline_repair import MOST_CORNERS, merge_groups, polygons_of, repair, thinned
from vkcity.world.maps import canopies, parts, passages
from vkcity.world.maps.estimates import LEVEL_HEIGHT
from vkcity.world.maps.features import PlacedScenery, place_scenery
from vkcity.world.maps.overlaps import without_overlaps
from vkcity.world.maps.volumes import Outlines, build_volumes

MIN_AREA = 0.1  # Square metres.
MAX_SIDE = 3000.0  # Metres. Longer than any building: a boundary, or a corner in the wrong place.
TRIANGLE = 3
PROJECTED = 100_000  # Points that a thread takes at a time.


@dataclass(frozen=True, eq=False)
class MappedTown:
    """A map's volumes. Buildings that lie underground or inside taller ones count only in `summary`."""

    polygons: Polygons
    volumes: Records  # VOLUME, for each polygon.
    summary: dict[str, Any]
    credit: str | None
    scenery: PlacedScenery | None  # None for a map with neither roads nor water.


def build_town(file: MapFile, crs: str | None = None) -> MappedTown:
    """`crs` replaces the coordinate system that the file names."""
    skipped = file.skipped.copy()
    # A file of parts alone has nothing else to stand for its buildings.
    whole = file.footprints + file.possible_parts
    footprints, pieces = (whole, file.parts) if whole else (file.parts, [])
    polygons = [polygon for each in footprints for polygon in each.polygons]
    rings = [polygon[0] for polygon in polygons if polygon and len(polygon[0]) >= TRIANGLE]
    if not rings:
        raise _no_buildings(file.name, skipped + Counter({"no area": len(footprints)}))
    projection = Projection(file.name, np.concatenate(rings), crs or file.crs)
    if not (crs or file.axes_are_certain) and projection.takes_degrees:
        check_axis_order(file.name, rings)
    if file.footprints and file.possible_parts:
        footprints, pieces = _sort_possible_parts(file, projection)
    outlines = _outlines(footprints, projection, skipped, file.name)
    if not outlines.footprints:
        raise _no_buildings(file.name, skipped)

    stated, levels = outlines.values("height"), outlines.values("levels")
    known = np.where(np.isnan(stated), levels * LEVEL_HEIGHT, stated)
    pieces_found = _outlines(pieces, projection, skipped)
    built = build_volumes(outlines, known, pieces_found)
    if not len(built.shapes):
        raise InputError(f"Every building of {file.name} lies underground.")
    summary = {
        "buildings": len(known),
        "footprint_area_m2": round(float(outlines.areas.sum()), 1),
        "courtyards": int(shapely.get_num_interior_rings(polygons_of(outlines.shapes)[0]).sum()),
        "tallest_m": round(built.tallest, 2),
        "parts": len(pieces_found.footprints),
        "skipped": dict(sorted((+skipped).items())),
        "repaired": outlines.repaired + pieces_found.repaired,
        "heights_stated": int(np.isfinite(stated).sum()),
        "heights_from_levels": int((np.isnan(stated) & np.isfinite(levels)).sum()),
        "heights_estimated": int(np.isnan(known).sum()),
        "heights_unreadable": file.unreadable_heights,
    }
    scenery = place_scenery(file.scenery, projection)
    shapes, volumes = canopies.open_up(built.shapes, built.volumes, built.open_sided)
    shapes, volumes = passages.cut_through(*without_overlaps(shapes, volumes), scenery)
    order = np.lexsort((-shapely.area(shapes), volumes["bottom"], volumes["building"]))
    volumes["building"] = np.unique(volumes["building"], return_inverse=True)[1]
    drawn = scenery if file.scenery.is_drawn else None
    return MappedTown(Polygons.from_shapely(shapes[order]), volumes[order], summary, file.credit, drawn)


def _sort_possible_parts(file: MapFile, projection: Projection) -> tuple[list[Footprint], list[Footprint]]:
    """All the buildings and all the parts. A possible part counts as a part if it lies in an outline."""
    outlines = _outlines(file.footprints, projection, Counter())
    unsure = _outlines(file.possible_parts, projection, Counter())
    held = unsure.take(np.flatnonzero(parts.find_outlines(unsure.shapes, outlines.shapes) >= 0)).footprints
    taken = set(map(id, held))
    alone = [each for each in file.possible_parts if id(each) not in taken]
    return file.footprints + alone, file.parts + held


def _outlines(
    footprints: Sequence[Footprint], projection: Projection, skipped: Counter[str], name: str | None = None
) -> Outlines:
    """The usable footprints, with valid shapes. With the file's `name`, too many outliers raise an error."""
    polygons, owner = _polygons(footprints, projection, skipped, name)
    jagged = np.flatnonzero(shapely.get_num_coordinates(polygons) > MOST_CORNERS)
    lost = np.zeros(len(polygons))  # Square metres that simplifying removes.
    lost[jagged] = shapely.area(polygons[jagged])
    polygons[jagged] = [thinned(polygon) for polygon in polygons[jagged]]
    lost[jagged] -= shapely.area(polygons[jagged])
    broken = ~shapely.is_valid(polygons)
    polygons[broken] = repair(polygons[broken])
    lost[broken] = 0  # The area of a ring that crosses itself means nothing.
    outlines, source = merge_groups(polygons, owner), np.unique(owner)

    bounds = shapely.bounds(outlines)
    areas = shapely.area(outlines) + np.bincount(owner, lost)[source]
    small = areas < MIN_AREA
    large = ~small & ((bounds[:, 2:] - bounds[:, :2]).max(axis=1) > MAX_SIDE)
    skipped["no area"] += int(small.sum())
    skipped[f"over {MAX_SIDE / 1000:.0f} km long"] += int(large.sum())
    usable = ~(small | large)
    repaired = int(np.isin(source[usable], owner[broken]).sum())
    kept = [footprints[index] for index in source[usable]]
    return Outlines(kept, outlines[usable], areas[usable], repaired)


def _polygons(
    footprints: Sequence[Footprint], projection: Projection, skipped: Counter[str], name: str | None
) -> tuple[Geometries, Indices]:
    """The polygons in local metres, valid or not, and the footprint of each."""
    found = [
        (index, [ring for ring in rings if len(ring) >= TRIANGLE])
        for index, footprint in enumerate(footprints)
        for rings in footprint.polygons
        if rings and len(rings[0]) >= TRIANGLE
    ]
    owner = np.array([index for index, _ in found], np.intp)
    present, dense = np.unique(owner, return_inverse=True)
    skipped["no area"] += len(footprints) - len(present)
    if not found:
        return np.empty(0, object), owner
    rings = [ring for _, polygon in found for ring in polygon]
    polygon_of_ring = np.repeat(np.arange(len(found)), [len(polygon) for _, polygon in found])
    ring_of_point = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    batches = np.split(np.concatenate(rings), range(PROJECTED, len(ring_of_point), PROJECTED))
    points = np.concatenate(in_threads(projection, batches))

    reach = np.zeros(len(present))
    distance = np.nan_to_num(np.hypot(*points.T), nan=np.inf)
    np.maximum.at(reach, dense[polygon_of_ring[ring_of_point]], distance)
    stray = find_strays(name, reach) if name else reach > MAX_RADIUS
    skipped["far from the rest"] += int(stray.sum())
    closed = np.asarray(shapely.linearrings(np.nan_to_num(points), indices=ring_of_point))
    polygons = np.asarray(shapely.polygons(closed, indices=polygon_of_ring))
    return polygons[~stray[dense]], owner[~stray[dense]]


def _no_buildings(name: str, skipped: Counter[str]) -> InputError:
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in (+skipped).items())
    detail = f"Features skipped were {reasons}." if reasons else "It has no features tagged as buildings."
    return InputError(f"{name} has no building footprints, which are polygons or closed ways. {detail}")

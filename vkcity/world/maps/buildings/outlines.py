"""A map file's footprints as valid shapes in local metres. Those that cannot be used are counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask
from vkcity.formats.footprints import TRIANGLE, Footprint, MapFile
from vkcity.formats.projection import MAX_RADIUS, Projection, find_strays
from vkcity.util.threads import in_threads
from vkcity.world.buildings.outline_repair import MOST_CORNERS, merge_groups, repair, thinned
from vkcity.world.maps.buildings import parts

MIN_AREA = 0.1  # Square metres.
MAX_SIDE = 3000.0  # Metres. Longer than any building: a boundary, or a corner in the wrong place.
PROJECTED = 100_000  # Points that a thread takes at a time.


@dataclass(frozen=True, eq=False)
class Outlines:
    footprints: list[Footprint]
    shapes: Geometries
    areas: Floats  # As the file has them.
    repaired: int

    def values(self, name: str) -> Floats:
        return np.array([getattr(footprint, name) for footprint in self.footprints])

    def take(self, chosen: Indices) -> "Outlines":
        footprints = [self.footprints[index] for index in chosen]
        return Outlines(footprints, self.shapes[chosen], self.areas[chosen], self.repaired)

    def have(self, flag: str) -> Mask:
        """Which of them have this flag of their `Form` set."""
        return np.array([getattr(footprint.form, flag) for footprint in self.footprints], bool)


def place_outlines(file: MapFile, projection: Projection, skipped: Counter[str]) -> tuple[Outlines, Outlines]:
    """The file's buildings, and their parts."""
    footprints, pieces = file.buildings_and_parts()
    if file.footprints and file.possible_parts:
        footprints, pieces = _sort_possible_parts(file, projection)
    if file.has_grid_bearings:
        footprints, pieces = (_turned_to_north(each, projection) for each in (footprints, pieces))
    return _outlines(footprints, projection, skipped, file.name), _outlines(pieces, projection, skipped)


def _turned_to_north(footprints: list[Footprint], projection: Projection) -> list[Footprint]:
    """The footprints with their roofs' bearings from -Z. A national grid's +Y may be degrees off that."""
    found = list(footprints)
    sloping = [n for n, each in enumerate(found) if each.form.roof_height > 0 and each.polygons]
    corners = np.array([found[n].polygons[0][0][0] for n in sloping]).reshape(-1, 2)
    step = np.array([0, 1e-5 if projection.coordinates.are_degrees else 1])
    east, south = (projection(corners + step) - projection(corners)).T
    for n, turn in zip(sloping, np.degrees(np.arctan2(east, -south)).tolist(), strict=True):
        form = found[n].form
        found[n] = found[n]._replace(form=form._replace(roof_direction=form.roof_direction + turn))
    return found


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
    distance = np.nan_to_num(np.hypot(*(points - projection.middle).T), nan=np.inf)
    np.maximum.at(reach, dense[polygon_of_ring[ring_of_point]], distance)
    stray = find_strays(name, reach) if name else reach > MAX_RADIUS
    skipped["far from the rest"] += int(stray.sum())
    closed = np.asarray(shapely.linearrings(np.nan_to_num(points), indices=ring_of_point))
    polygons = np.asarray(shapely.polygons(closed, indices=polygon_of_ring))
    return polygons[~stray[dense]], owner[~stray[dense]]

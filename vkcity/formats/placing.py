"""Puts the files of one map, each in a coordinate system of its own, under one georeference."""

import math
from collections.abc import Sequence

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.axis_order import check_axis_order
from vkcity.formats.footprints import MapFile
from vkcity.formats.projection import (
    MAX_RADIUS,
    Georeference,
    LonLat,
    MapCoordinates,
    Projection,
    default_origin,
)
from vkcity.formats.scenery import Ring, Scenery


def place_files(files: Sequence[MapFile], crs: str | None, origin: LonLat | None) -> list[Projection]:
    """A projection for each file. Without `origin`, the first that has buildings alone decides it."""
    given = _takers_of_crs(files) if crs else []
    systems = [MapCoordinates(file.name, crs if file in given else file.crs) for file in files]
    middles = {}
    for file, system in zip(files, systems, strict=True):
        if rings := file.outer_rings():
            # One corner each, so that an intricate building counts no more than a plain one.
            middles[file] = system.median(np.array([ring[0] for ring in rings]))
            if not (crs or file.axes_are_certain) and system.are_degrees:
                check_axis_order(file.name, rings)
    if not middles:
        raise files[0].without_buildings()
    town, middle = next(iter(middles.items()))
    _check_near(town, middle, {"city.origin": origin} if origin else {})
    _check_near(town, middle, {file.name: own for file, own in middles.items()})
    georeference = Georeference(origin or default_origin(middle))
    return [Projection(system, georeference, middle) for system in systems]


def merged_scenery(files: Sequence[MapFile], projections: Sequence[Projection]) -> Scenery:
    """The scenery of all the files, in the coordinates of the first."""
    first = projections[0].coordinates
    merged = Scenery(is_noded=all(file.scenery.is_noded for file in files if file.scenery.lines))
    for file, projection in zip(files, projections, strict=True):

        def moved(points: Ring, own: MapCoordinates = projection.coordinates) -> Ring:
            return points if own.crs == first.crs else first.from_degrees(own.to_degrees(points))

        merged.lines += [line._replace(points=moved(line.points)) for line in file.scenery.lines]
        merged.areas += [([*map(moved, rings)], cover) for rings, cover in file.scenery.areas]
        for spot, points in file.scenery.spots.items():
            merged.spots[spot] += map(tuple, moved(np.reshape(points, (-1, 2))).tolist())
    return merged


def _takers_of_crs(files: Sequence[MapFile]) -> list[MapFile]:
    """The files that `city.crs` is for: those that name no system and are not in degrees, or the first."""
    return [file for file in files if not file.crs and _is_projected(file)] or [files[0]]


def _is_projected(file: MapFile) -> bool:
    rings = file.outer_rings() or [line.points for line in file.scenery.lines]
    return bool(rings) and np.median(np.abs([ring[0] for ring in rings])) > 360


def _check_near(town: MapFile, middle: LonLat, places: dict[str, LonLat]) -> None:
    around = Georeference(middle)
    for name, place in places.items():
        if (distance := math.hypot(*around.from_lonlat(*place))) > MAX_RADIUS:
            raise InputError(
                f"{name} is at ({place[0]:.5f}, {place[1]:.5f}), {distance / 1000:,.0f} km from the middle "
                f"of {town.name} at ({middle[0]:.5f}, {middle[1]:.5f}). The limit is "
                f"{MAX_RADIUS / 1000:.0f} km. The longitude comes first."
            )

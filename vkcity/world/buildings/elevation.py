"""Stands buildings on the ground."""

from dataclasses import replace

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.polygons import spread, starts_of
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground.ground import Ground

OUTSIDE = 0.1  # Metres from a wall at which the ground is measured,
SAMPLE_PITCH = 12.0  # and the most between two such places.


def elevate(buildings: Buildings, ground: Ground) -> Buildings:
    """New buildings, raised so that each door meets the ground. Their arrays are changed in place.

    A building with no door is raised to the highest ground round it.
    """
    records, shapes = buildings.records, buildings.shapes
    if ground.is_level or not len(buildings):
        records["elevation"] = ground.span[0]
    else:
        lines = _ground_lines(buildings, ground)
        highest = np.full(len(buildings), -np.inf)
        np.maximum.at(highest, shapes["building"][buildings.outlines.owner], lines[:, 1])
        records["elevation"], entered = highest, records["entrance_edge"] >= 0
        records["elevation"][entered] = ground.height(*doorsteps(buildings, OUTSIDE).T)
        buildings = replace(buildings, ground_lines=lines)
    return raise_to(buildings, records["elevation"])


def raise_to(buildings: Buildings, elevations: Floats) -> Buildings:
    """New buildings, each raised in place onto level ground at this y."""
    records, shapes = buildings.records, buildings.shapes
    records["elevation"] = elevations
    records["base"] += records["elevation"]
    shapes["bottom"] += (rise := buildings.elevations)
    shapes["top"] += rise
    return buildings


def doorsteps(buildings: Buildings, out: float = 0.0) -> Floats:
    """(x, z) of the point `out` metres in front of the middle of each street door that there is."""
    records, outlines = buildings.records[buildings.records["entrance_edge"] >= 0], buildings.outlines
    wall = records["entrance_edge"]
    share = (records["entrance_bay"] + 0.5) / buildings.bays[wall]
    return outlines.points[wall] + outlines.edges[wall] * share[:, None] + outlines.normals[wall] * out


def _ground_lines(buildings: Buildings, ground: Ground) -> Floats:
    """The least and the greatest y of the ground along each wall."""
    outlines = buildings.outlines
    counts = (outlines.lengths // SAMPLE_PITCH + 2).astype(np.int64)
    wall, number = spread(counts)
    along = outlines.edges[wall] * (number / (counts[wall] - 1))[:, None]
    heights = ground.height(*((outlines.points + outlines.normals * OUTSIDE)[wall] + along).T)
    first = starts_of(counts)[:-1]
    return np.stack([np.minimum.reduceat(heights, first), np.maximum.reduceat(heights, first)], axis=1)

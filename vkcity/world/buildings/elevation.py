"""Stands buildings on the ground."""

from dataclasses import replace

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.polygons import spread, starts_of
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground.ground import Ground

OUTSIDE = 0.1  # Metres from a wall at which the ground is measured,
SAMPLE_PITCH = 3.0  # and the most between two such places.
FINE_PITCH = 0.5


def elevate(buildings: Buildings, ground: Ground) -> Buildings:
    """New buildings, raised so that each door meets the ground. Their arrays are changed in place.

    A building with no door is raised to the highest ground round it.
    """
    records, shapes = buildings.records, buildings.shapes
    if ground.is_level or not len(buildings):
        records["elevation"] = ground.span[0]
    else:
        lines = _ground_lines(buildings, np.arange(len(buildings.bays)), ground, SAMPLE_PITCH)
        highest = np.full(len(buildings), -np.inf)
        np.maximum.at(highest, shapes["building"][buildings.outlines.owner], lines[:, 1])
        records["elevation"], entered = highest, records["entrance_edge"] >= 0
        records["elevation"][entered] = ground.height(*doorsteps(buildings, OUTSIDE).T)
        outlines = buildings.outlines
        lines[:, 0] = np.minimum.reduceat(lines[:, 0], outlines.point_starts[:-1])[outlines.owner]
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


def shorten_plinths(buildings: Buildings, walls: Indices, ground: Ground) -> None:
    """Let the plinths of these walls reach only the ground along each, so that a tunnel can pass beneath."""
    if buildings.ground_lines is not None and len(walls):
        buildings.ground_lines[walls, 0] = _ground_lines(buildings, walls, ground, FINE_PITCH)[:, 0]


def _ground_lines(buildings: Buildings, walls: Indices, ground: Ground, pitch: float) -> Floats:
    """The least and the greatest y of the ground along each of these walls."""
    outlines = buildings.outlines
    counts = (outlines.lengths[walls] // pitch + 2).astype(np.int64)
    wall, number = spread(counts)
    along = outlines.edges[walls[wall]] * (number / (counts[wall] - 1))[:, None]
    heights = ground.height(*((outlines.points + outlines.normals * OUTSIDE)[walls[wall]] + along).T)
    first = starts_of(counts)[:-1]
    return np.stack([np.minimum.reduceat(heights, first), np.maximum.reduceat(heights, first)], axis=1)

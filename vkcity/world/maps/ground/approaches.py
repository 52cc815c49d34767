"""Paths from street doors to the pavement, where a retaining wall would otherwise part the two."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.plane import Points, cross, dot, from_pairs, lerp, unit
from vkcity.world.buildings.elevation import doorsteps
from vkcity.world.buildings.records import Buildings
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.grading import Grading
from vkcity.world.maps.roads.highways import LONGEST_FORECOURT, WALKER
from vkcity.world.maps.roads.network import PAVEMENT
from vkcity.world.maps.roads.stretches import as_lines, as_strips

WIDTH = 3.0
FACING = 0.4  # The least sine of the angle between a path and its kerb.
LEAST_STEP = 0.1  # Metres. A lower wall needs no path through it.
LANDING, STEEPEST = 2.0, 0.2  # A path may rise at this slope for all but so many metres of its length.
DEEPEST = 5.0  # Metres above or below the land. A door that would need more stays on the land.


class Approaches(NamedTuple):
    strips: MapLayer  # From within the wall to the kerb.
    ends: Points  # N x 2: the door, and the back of the pavement.
    heights: Floats  # N x 2

    def height(self, path: Indices, points: Points) -> Floats:
        door, foot, sill, pavement = (each[path, end] for each in (self.ends, self.heights) for end in (0, 1))
        return lerp(sill, pavement, (dot(points - door, foot - door) / np.abs(foot - door) ** 2).clip(0, 1))


def find_approaches(buildings: Buildings, footprints: MapLayer, grading: Grading) -> Approaches:
    """Each runs straight out from its door, and brings that door towards the level of its street."""
    doors = from_pairs(doorsteps(buildings))
    outward = from_pairs(doorsteps(buildings, 1.0)) - doors
    rays = as_lines(doors[:, None] + outward[:, None] * (WALKER, LONGEST_FORECOURT + PAVEMENT))
    door, kerb = grading.kerb_lines.tree.query(rays, "crosses")
    start, along = grading.kerbs[kerb, 0], unit(np.diff(grading.kerbs[kerb]))[:, 0]
    sine = cross(along, outward[door])
    reach = cross(along, start - doors[door]) / sine
    order = np.lexsort((reach, door))
    first = order[np.diff(door[order], prepend=-1) > 0]
    first = first[sine[first] > FACING]
    doors, outward, reach = doors[door[first]], outward[door[first]], reach[first]

    length = (reach - PAVEMENT / sine[first]).clip(WALKER)
    ends = doors[:, None] + outward[:, None] * np.outer(length, (0, 1))
    (street, verge, _), land = grading.levels(ends[:, 1]), grading.levels(doors)[1]
    most = STEEPEST * (length - LANDING).clip(0)
    sill = street + (land - street).clip(-most, most)
    lines = doors[:, None] + outward[:, None] * np.stack([np.full_like(reach, WALKER), reach], axis=1)
    kept = (
        (np.abs(verge - street) > LEAST_STEP) & (np.abs(land - sill) < DEEPEST) & (reach > PAVEMENT - WALKER)
    )
    kept[kept] = ~footprints.meets(as_lines(lines[kept]))
    lines[:, 0] -= 2 * WALKER * outward
    return Approaches(
        MapLayer(as_strips(lines[kept], WIDTH)), ends[kept], np.stack([sill, street], axis=1)[kept]
    )

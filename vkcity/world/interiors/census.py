"""Counts rooms and objects without planning or furnishing the whole city."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.polygons import spread
from vkcity.scene.settings import Scene
from vkcity.util.hashing import uniform
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.records import Buildings
from vkcity.world.furnishing.objects import Flag
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.plan import BASEMENT

SAMPLE = 96  # Floors. So many or fewer are counted in full.


class Census(NamedTuple):
    rooms: int
    objects: int  # Placed in rooms.
    nested_objects: int  # On shelves, and drawers and doors. The contents of shut ones are not counted.


def estimate(buildings: Buildings, scene: Scene, seed: int = 0) -> Census:
    """Estimated totals. Floors are sampled in proportion to their area, as a few towers hold much of it.

    The sample is stratified by use, ground or upper floor, and size, which decide how large rooms are.
    """
    interiors = Interiors(BuildingChunk.of(buildings), scene)
    shapes, areas = buildings.shapes, buildings.outlines.areas
    shape, above = spread(shapes["floors"])
    floor = shapes["first_floor"][shape] + above
    chosen, weights = np.arange(len(shape)), np.ones(len(shape))
    if len(shape) > SAMPLE:
        order = np.lexsort((areas[shape], floor > 0, buildings.records["use"][shapes["building"][shape]]))
        reached = np.cumsum(areas[shape[order]])
        marks = (np.arange(SAMPLE) + uniform(seed, "sample")) / SAMPLE * reached[-1]
        chosen = order[np.searchsorted(reached, marks)]
        weights = reached[-1] / SAMPLE / areas[shape[chosen]]
    counts = np.reshape(
        [_count(interiors, int(shapes["building"][shape[n]]), int(shape[n]), int(floor[n])) for n in chosen],
        (-1, len(Census._fields)),
    )
    return Census(*np.rint(weights @ counts).astype(int).tolist())


def _count(interiors: Interiors, building: int, shape: int, floor: int) -> NDArray[np.int64]:
    """The `Census` of one floor of a shape. That of the ground floor includes the basement."""
    counts = np.zeros(len(Census._fields), int)
    for number in interiors.open_among(building, [(shape, range(floor or BASEMENT, floor + 1))]):
        made = interiors.floor(building, number)
        nested = made.furnish(opened={})["flags"] & Flag.NESTED.value > 0
        counts += len(made.layout.rooms), np.count_nonzero(~nested), np.count_nonzero(nested)
    return counts

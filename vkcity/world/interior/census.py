"""Counts rooms without planning the whole city."""

import numpy as np

from vkcity.world.buildings import Buildings
from vkcity.world.hashing import uniform
from vkcity.world.interior.plan import BASEMENT
from vkcity.world.interior.planner import plan_building
from vkcity.world.polygons import spread

SAMPLE = 96  # Floors.
COUNTED = 24  # Up to so many buildings are counted in full.


def estimate_rooms(buildings: Buildings, seed: int = 0) -> int:
    """About how many rooms there are.

    Floors are sampled in proportion to their area, since a few towers hold much of the whole, and evenly
    through uses, ground and upper floors, and sizes, since those decide how large rooms are.
    """
    if len(buildings) <= COUNTED:
        return sum(plan_building(buildings, index).room_count for index in range(len(buildings)))
    shapes, areas = buildings.shapes, buildings.outlines.areas
    shape, above = spread(shapes["floors"])
    if not len(shape):
        return 0
    floor = shapes["first_floor"][shape] + above
    order = np.lexsort((areas[shape], floor > 0, buildings.records["use"][shapes["building"][shape]]))
    reached = np.cumsum(areas[shape[order]])
    marks = (np.arange(SAMPLE) + uniform(seed, "sample")) / SAMPLE * reached[-1]
    chosen = order[np.searchsorted(reached, marks)]
    densities = [_rooms(buildings, shape[n], int(floor[n])) / areas[shape[n]] for n in chosen]
    return round(reached[-1] * float(np.mean(densities)))


def _rooms(buildings: Buildings, shape: int, floor: int) -> int:
    """Those of one floor of a shape. The ground floor stands for the basement too."""
    plan = plan_building(buildings, int(buildings.shapes["building"][shape]))
    floors = [floor] if floor else [floor, BASEMENT]
    return sum(len(plan.floors[n].rooms) for n in floors if n in plan.floors and shape in plan.shapes)

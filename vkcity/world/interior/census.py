"""Counts rooms without planning the whole city."""

import numpy as np

from vkcity.world.buildings import Buildings
from vkcity.world.hashing import uniform
from vkcity.world.interior.planner import plan_building

SAMPLE = 48


def estimate_rooms(buildings: Buildings, seed: int = 0) -> int:
    """About how many rooms there are: exact for up to SAMPLE buildings.

    Buildings are sampled in proportion to their floor area, since a few towers hold much of the whole, and
    evenly through their uses and sizes, since those decide how large rooms are.
    """
    if len(buildings) <= SAMPLE:
        return sum(plan_building(buildings, index).room_count for index in range(len(buildings)))
    shapes = buildings.shapes
    space = np.bincount(shapes["building"], buildings.outlines.areas * shapes["floors"], len(buildings))
    order = np.lexsort((space, buildings.records["use"]))
    reached = np.cumsum(space[order])
    if not reached[-1]:
        return 0
    marks = (np.arange(SAMPLE) + uniform(seed, "sample")) / SAMPLE * reached[-1]
    chosen = order[np.searchsorted(reached, marks, side="right")]
    densities = [plan_building(buildings, index).room_count / space[index] for index in chosen]
    return round(reached[-1] * float(np.mean(densities)))

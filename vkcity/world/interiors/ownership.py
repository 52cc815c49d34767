"""Finds the building that an instance is part of. Ids are hashes, so it makes the candidates and compares."""

from collections.abc import Iterable

import numpy as np

from vkcity.arrays import Records
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import id_of_door
from vkcity.world.interiors.envelope import LINING
from vkcity.world.interiors.geometry import PARTS
from vkcity.world.interiors.plan import BASEMENT, BuildingPlan

MOST_DOORS = 512  # On one floor.


class StructureOwners:
    """The building of each floor's walls, slab, ceiling and stair, for these BUILDING records."""

    def __init__(self, records: Records) -> None:
        building, floor = spread(records["floors"].astype(np.int64) - BASEMENT)
        ids, names = records["id"][building], (LINING, *(part.name for part in PARTS))
        parts = np.concatenate([derive(ids, name, floor + BASEMENT) for name in names])
        order = np.argsort(parts)
        self._parts, self._owners = parts[order], ids[order % len(ids)]

    def owner(self, instance: int) -> int | None:
        """The id of its building, or None."""
        at = np.searchsorted(self._parts, np.uint32(instance)) % len(self._parts)
        return int(self._owners[at]) if self._parts[at] == instance else None


def door_owner(instance: int, plans: Iterable[BuildingPlan]) -> int | None:
    """The id of the building, among these, that has this inner door; or None."""
    floors = np.array([(plan.id, floor) for plan in plans for floor in plan.floors]).reshape(-1, 2)
    found = np.nonzero(id_of_door(floors[:, :1], floors[:, 1:], np.arange(MOST_DOORS)) == instance)[0]
    return int(floors[found[0], 0]) if len(found) else None

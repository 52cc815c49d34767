"""From an instance's id to what the map's file says of its building."""

from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from vkcity.world.buildings.footprints import id_of_footprint
from vkcity.world.buildings.records import Buildings, id_of_door
from vkcity.world.interiors.cache import Interiors
from vkcity.world.maps.town import MappedTown

if TYPE_CHECKING:
    from vkcity.world.interiors.ownership import StructureOwners


class FeatureIndex:
    def __init__(self, town: MappedTown, seed: int) -> None:
        self._packed, self._sources = town.features, np.unique(town.volumes["source"])
        ids = id_of_footprint(seed, self._sources)
        # Of equal ids the first is found, so a building is never taken for another's street door.
        self._ids, self._places = np.unique(np.concatenate([ids, id_of_door(ids)]), return_index=True)
        self._structure: StructureOwners | None = None

    def find(self, instance: int, buildings: Buildings, interiors: Interiors | None) -> dict[str, Any] | None:
        """The feature of a building, or of one of its doors, inner walls, floors, ceilings or stairs."""
        found = self._outside(instance)
        if found or not (instance and interiors):
            return found
        from vkcity.world.interiors.ownership import StructureOwners, door_owner  # Slow to import.

        self._structure = self._structure or StructureOwners(buildings.records)
        owner = self._structure.owner(instance) or door_owner(instance, interiors.plans)
        return self._outside(owner) if owner else None

    def _outside(self, instance: int) -> dict[str, Any] | None:
        at = np.searchsorted(self._ids, np.uint32(instance)) % len(self._ids)
        if self._ids[at] != instance:
            return None
        return msgspec.json.decode(self._packed[self._sources[self._places[at] % len(self._sources)]])

"""Buildings with the numbers that they have in their world, which may hold far more than is made at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vkcity.world.buildings.proximity import Proximity
from vkcity.world.buildings.records import Buildings


class ChunkIndex(Protocol):
    """All of a world's buildings. Each is in one chunk, and always at the same place in it."""

    def around(self, x: float, y: float, z: float, radius: float) -> "Sequence[BuildingChunk]":
        """At least those that have a building within the radius of a point."""

    def find(self, building: int) -> "tuple[BuildingChunk, int] | None":
        """The chunk that has the building with this number, and its index there."""


@dataclass(frozen=True, eq=False)
class BuildingChunk:
    """By itself, it is the `ChunkIndex` of a world that is made whole."""

    buildings: Buildings
    numbers: NDArray[np.int64]  # Ascending.

    @staticmethod
    def of(buildings: Buildings) -> "BuildingChunk":
        return BuildingChunk(buildings, np.arange(len(buildings)))

    @cached_property
    def proximity(self) -> Proximity:
        return Proximity(self.buildings)

    def around(self, x: float, y: float, z: float, radius: float) -> "Sequence[BuildingChunk]":
        return (self,)

    def find(self, building: int) -> "tuple[BuildingChunk, int] | None":
        index = int(self.numbers.searchsorted(building))
        return (self, index) if index < len(self.numbers) and self.numbers[index] == building else None

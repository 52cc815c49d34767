"""Chunks of buildings with their world-wide numbers, for worlds too large to generate at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vkcity.world.buildings.proximity import Proximity
from vkcity.world.buildings.records import Buildings


class ChunkIndex(Protocol):
    """Looks up a world's buildings. A building always has the same chunk, and the same index in it."""

    def around(self, x: float, y: float, z: float, radius: float) -> "Sequence[BuildingChunk]":
        """The chunks with a building within `radius` metres of a point. May include others."""

    def find(self, building: int) -> "tuple[BuildingChunk, int] | None":
        """The chunk that has the building with this number, and its index there."""


@dataclass(frozen=True, eq=False)
class BuildingChunk:
    """Some numbered buildings. It is also the `ChunkIndex` of a world that has only this chunk."""

    buildings: Buildings
    numbers: NDArray[np.int64]  # Ascending.

    @staticmethod
    def of(buildings: Buildings) -> "BuildingChunk":
        return BuildingChunk(buildings, np.arange(len(buildings)))

    def __reduce__(self) -> tuple:
        return BuildingChunk, (self.buildings, self.numbers)

    @cached_property
    def proximity(self) -> Proximity:
        return Proximity(self.buildings)

    def around(self, x: float, y: float, z: float, radius: float) -> "Sequence[BuildingChunk]":
        return (self,)

    def find(self, building: int) -> "tuple[BuildingChunk, int] | None":
        index = int(self.numbers.searchsorted(building))
        return (self, index) if index < len(self.numbers) and self.numbers[index] == building else None

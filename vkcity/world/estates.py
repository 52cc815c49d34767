"""Buildings with the numbers that they have in their world, which may hold far more than is made at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vkcity.world.buildings import Buildings
from vkcity.world.proximity import Proximity


class Estates(Protocol):
    """All of a world's buildings. Each is in one estate, and always at the same place in it."""

    def around(self, x: float, y: float, z: float, radius: float) -> "Sequence[Estate]":
        """At least those that have a building within the radius of a point."""

    def find(self, building: int) -> "tuple[Estate, int] | None":
        """The estate that has the building with this number, and its index there."""


@dataclass(frozen=True, eq=False)
class Estate:
    """By itself, it is the `Estates` of a world that is made whole."""

    buildings: Buildings
    numbers: NDArray[np.int64]  # Ascending.

    @staticmethod
    def of(buildings: Buildings) -> "Estate":
        return Estate(buildings, np.arange(len(buildings)))

    @cached_property
    def proximity(self) -> Proximity:
        return Proximity(self.buildings)

    def around(self, x: float, y: float, z: float, radius: float) -> "Sequence[Estate]":
        return (self,)

    def find(self, building: int) -> "tuple[Estate, int] | None":
        index = int(self.numbers.searchsorted(building))
        return (self, index) if index < len(self.numbers) and self.numbers[index] == building else None

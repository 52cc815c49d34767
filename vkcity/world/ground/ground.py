"""How high the ground is. Generators work in heights above it, and are stood on it here."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Seeds
from vkcity.model.instances import Batch, Layer
from vkcity.model.materials import Label
from vkcity.model.plane import Points, from_pairs
from vkcity.model.rotations import headings_of, tilted
from vkcity.world.ground.covers import ASPHALT, FIELDS, SHEET_HEIGHT
from vkcity.world.ground.surfaces import Surfaces, floors, solid

FOOTHOLD = 0.65  # The share of its length and width between the points that a leaning instance rests on.


class Ground(ABC):
    """The terrain under a city. Roads lie on it."""

    @property
    @abstractmethod
    def span(self) -> tuple[float, float]:
        """Its least and its greatest height anywhere."""

    @abstractmethod
    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """Its y at each place. The two broadcast."""

    @property
    def is_level(self) -> bool:
        return self.span[0] == self.span[1]

    @property
    def layers(self) -> Layer:
        """Those of the surfaces that lie on it. Hills cast shadows."""
        return Layer.SOLID | Layer.KEEPS_DETAIL | (Layer(0) if self.is_level else Layer.CASTER)

    @property
    def rough(self) -> "Ground":
        """A ground that is quick to ask anywhere, and near this one but for its terraces."""
        return self

    def under(self, points: Points) -> Floats:
        """Its y at each x + iz."""
        return self.height(points.real, points.imag)

    def lift(self, points: ArrayLike) -> Floats:
        """Points in the world, from (x, height above the ground, z) along the last axis."""
        lifted = np.array(points, np.float64)
        lifted[..., 1] += self.height(lifted[..., 0], lifted[..., 2])
        return lifted

    def stand(self, batches: Iterable[Batch]) -> list[Batch]:
        """Batches in the world, from ones whose heights are above the ground. Empty ones are dropped."""
        stood = [batch for batch in batches if len(batch.instances)]
        if self.span != (0, 0):  # Else nothing moves, and a city's instances are slow to copy.
            stood = [replace(batch, instances=batch.instances.copy()) for batch in stood]
            for own in (batch.instances for batch in stood):
                is_apart = (own["anchor"] != own["position"]).any(axis=1)
                anchors = self.lift(own["anchor"][is_apart])
                own["position"] = own["anchor"] = self.lift(own["position"])
                own["anchor"][is_apart] = anchors
        return stood

    def lay(self, batches: Iterable[Batch]) -> list[Batch]:
        """As `stand`, for upright instances that lean with the ground, as a car does on its wheels."""
        laid = self.stand(batches)
        for own in () if self.is_level else (batch.instances for batch in laid):
            middle, axis = from_pairs(own["position"][:, ::2]), headings_of(own)
            length, width = FOOTHOLD * own["size"][:, ::2].T
            ahead, behind, right, left = self.under(
                middle + axis * np.array([length, -length, 1j * width, -1j * width]) / 2
            )
            own["rotation"] = tilted(own["rotation"], (ahead - behind) / length, (right - left) / width)
        return laid

    def mesh(self, cells: Points, ids: Seeds, is_paved: bool = False) -> list[Batch]:
        """The sheet of fields or asphalt under everything, on convex cells. Cells of one id share a mesh."""
        cover, label = (ASPHALT, Label.ROAD) if is_paved else (FIELDS, Label.GROUND)
        ids, group = np.unique(np.broadcast_to(ids, len(cells)), return_inverse=True)
        return self.stand([solid(Surfaces(ids, [[floors(group, cells, SHEET_HEIGHT, cover)]]), label)])


@dataclass(frozen=True)
class FlatGround(Ground):
    level: float = 0.0

    @property
    def span(self) -> tuple[float, float]:
        return self.level, self.level

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        return np.full(np.broadcast(x, z).shape, self.level, np.float64)


FLAT = FlatGround()

"""The ground of a whole city on hills, however large. It is worked out by patch, where it is asked."""

from collections import OrderedDict
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.util.lru import lru_get
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import FARTHEST, Endless
from vkcity.world.city.hillside.terraces import Doors
from vkcity.world.city.lattice import SPACING, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.relief import CityRelief
from vkcity.world.ground.ground import Ground

if TYPE_CHECKING:
    from vkcity.world.city.hillside.patches import HillPatch

KEPT = 48  # Patches.
PATCH_SIDE = 2  # Cells, as in the finest tiles.


class TerracedGround(Ground):
    """The relief, with the roads graded and the lots levelled. `whole` holds a city made at once."""

    def __init__(
        self, master: Bounded | Endless, relief: CityRelief, doors: Doors, whole: Patch | None
    ) -> None:
        self._master, self.relief, self._doors, self._whole = master, relief, doors, whole
        self._kept: OrderedDict[Patch, HillPatch] = OrderedDict()

    def __reduce__(self) -> tuple:
        return TerracedGround, (self._master, self.relief, self._doors, self._whole)

    @property
    def span(self) -> tuple[float, float]:
        return self.relief.span

    @property
    def rough(self) -> Ground:
        return self.relief

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        places, lattice = np.asarray(np.add(x, np.multiply(z, 1j))), self._master.lattice
        points, heights = places.ravel(), self.relief.under(places.ravel())
        reach = min((lattice.reach - 1) * SPACING, FARTHEST)
        near = np.flatnonzero(np.maximum(np.abs(points.real), np.abs(points.imag)) < reach)
        column, row = (number // PATCH_SIDE * (not self._whole) for number in lattice.cells_at(points[near]))
        order = np.lexsort((column, row))
        for own in np.split(order, np.flatnonzero(np.diff(column[order]) | np.diff(row[order])) + 1):
            if len(own):
                patch = self._over(self._patch_at(int(column[own[0]]), int(row[own[0]])))
                heights[near[own]] = patch.height(points[near[own]])
        return heights.reshape(places.shape)

    def graded(self, plan: Plan) -> "HillPatch":
        """The surfaces of a part of the city. Those that `height` asks too are made once."""
        # It imports shapely, which is slow to load and which flat cities do without.
        from vkcity.world.city.hillside.patches import HillPatch

        def make() -> HillPatch:
            return HillPatch(plan, self.relief, self._doors)

        is_asked = plan.patch == self._patch_at(plan.patch.west // PATCH_SIDE, plan.patch.north // PATCH_SIDE)
        return lru_get(self._kept, plan.patch, make, KEPT) if is_asked else make()

    def _over(self, patch: Patch) -> "HillPatch":
        return self._kept.get(patch) or self.graded(self._master.part(patch))

    def _patch_at(self, column: int, row: int) -> Patch:
        return self._whole or Patch(*(PATCH_SIDE * number for number in (column, row, column + 1, row + 1)))

"""Which of the user's objects are in the buildings near the eye.

Those in a farther building are drawn as if out of doors, since its walls hide them.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Mask
from vkcity.model.instances import building_index_of
from vkcity.render.features.lights.cells import CELL_REACH, cell_centre
from vkcity.scene.camera import Point
from vkcity.world.interiors.cache import Interiors
from vkcity.world.objects.enclosures import Enclosure
from vkcity.world.objects.groups import ObjectGroup


class NearEnclosures:
    """The buildings whose rooms are lit for an eye, and the objects that each holds."""

    def __init__(self, interiors: Interiors) -> None:
        self._interiors = interiors
        self._centre: tuple[float, ...] | None = None
        self._enclosures: dict[int, Enclosure] = {}
        self._held: dict[int, WeakKeyDictionary[ObjectGroup, Mask]] = {}  # By building.

    def follow(self, eye: Point) -> bool:
        """Returns whether the buildings changed."""
        if (centre := cell_centre(eye)) == self._centre:
            return False
        self._centre, interiors, old = centre, self._interiors, self._enclosures
        near = sorted(interiors.nearby(centre, interiors.radius + CELL_REACH))
        self._enclosures = {each: old.get(each) or Enclosure(*interiors.find(each)) for each in near}
        self._held = {each: self._held.get(each, WeakKeyDictionary()) for each in near}
        return self._enclosures.keys() != old.keys()

    def building_indices(self, groups: Sequence[ObjectGroup]) -> dict[ObjectGroup, NDArray[np.uint32]]:
        """For the groups that have any object indoors: each object's building index, or 0."""
        found: dict[ObjectGroup, NDArray[np.uint32]] = {}
        if not (groups and self._enclosures):
            return found
        buildings, boxes = list(self._enclosures), np.array([group.box for group in groups])[:, None]
        walls = np.array([enclosure.box for enclosure in self._enclosures.values()])
        meets = ((boxes[..., 0, :] <= walls[:, 1]) & (boxes[..., 1, :] >= walls[:, 0])).all(axis=2)
        for row, column in np.argwhere(meets).tolist():
            group, building = groups[row], buildings[column]
            if (held := self._held[building].get(group)) is None:
                held = self._held[building][group] = self._enclosures[building].holds(group.instances)
            if held.any():
                found.setdefault(group, np.zeros(group.count, np.uint32))[held] = building_index_of(building)
        return found

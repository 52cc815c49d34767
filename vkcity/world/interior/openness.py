"""Which doors stand open: by the seed, and then as the user left them."""

from collections.abc import Mapping
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.world.hashing import derive
from vkcity.world.interior.doors import Door
from vkcity.world.interior.floors import FloorPlan
from vkcity.world.interior.plan import BuildingPlan
from vkcity.world.rooms import RoomKind

STREET_DOOR = -1  # Its number, on floor 0. The others' are their places in `FloorPlan.doors`.
OPEN_AT_WORK, OPEN_AT_HOME = 0.25, 0.6
KEPT_SHUT = (RoomKind.BATHROOM, RoomKind.STORE_ROOM, RoomKind.STAIRS, RoomKind.ELEVATOR)
AT_HOME = (RoomKind.LIVING_ROOM, RoomKind.DINING_ROOM, RoomKind.BEDROOM, RoomKind.KITCHEN)


def door_id(plan: BuildingPlan, floor: ArrayLike, door: ArrayLike) -> NDArray[np.uint32]:
    """What `Frame.instance` shows for a door, and its key in `opened`. Floors and doors broadcast."""
    return np.maximum(derive(plan.id, "door", floor, door), 1)


class Doors:
    """The doors of all the floors that share one plan: a row for each floor and a column for each door."""

    def __init__(self, plan: BuildingPlan, layout: FloorPlan) -> None:
        self.floors = np.array(layout.floors)
        self.ids = door_id(plan, self.floors[:, None], np.arange(len(layout.doors)))
        self.by_seed = self.ids / 2.0**32 < np.array([_odds(layout, door) for door in layout.doors])
        self._movable = np.array([door.has_leaf and not is_lift(layout, door) for door in layout.doors], bool)

    @cached_property
    def _places(self) -> dict[int, tuple[int, int]]:
        rows, columns = np.nonzero(np.broadcast_to(self._movable, self.ids.shape))
        return dict(
            zip(
                self.ids[rows, columns].tolist(),
                zip(rows.tolist(), columns.tolist(), strict=True),
                strict=True,
            )
        )

    def standing_open(self, opened: Mapping[int, bool] | None) -> NDArray[np.bool_]:
        """A doorway with no leaf is always open, and a lift's door never."""
        changed = opened.keys() & self._places.keys() if opened else ()
        if not opened or not changed:
            return self.by_seed
        states = self.by_seed.copy()
        for door in changed:
            states[self._places[door]] = opened[door]
        return states


_DOORS: WeakKeyDictionary[FloorPlan, Doors] = WeakKeyDictionary()


def doors_of(plan: BuildingPlan, layout: FloorPlan) -> Doors:
    if layout not in _DOORS:
        _DOORS[layout] = Doors(plan, layout)
    return _DOORS[layout]


def starts_open(door: int) -> bool:
    """Whether this id is that of a door which the seed leaves open, in a plan that is still held."""
    return any(doors.by_seed[doors.ids == door].any() for doors in list(_DOORS.values()))


def is_lift(layout: FloorPlan, door: Door) -> bool:
    return layout.rooms[door.inner].kind is RoomKind.ELEVATOR


def _odds(layout: FloorPlan, door: Door) -> float:
    outer, inner = layout.rooms[door.outer], layout.rooms[door.inner]
    if not door.has_leaf:
        return 1.0
    if inner.kind in KEPT_SHUT or outer.dwelling != inner.dwelling:
        return 0.0
    if inner.kind is RoomKind.CORRIDOR and outer.kind is RoomKind.STAIRS:
        return 0.0
    return OPEN_AT_HOME if inner.kind in AT_HOME else OPEN_AT_WORK

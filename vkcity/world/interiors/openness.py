"""Which doors stand open: by the seed, and then as the user left them."""

from collections.abc import Mapping
from functools import cached_property
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.util.hashing import derive
from vkcity.world.buildings.records import id_of_door
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.interiors.doors import Door
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.plan import BuildingPlan

STREET_DOOR = -1  # The street door's number, on floor 0. Other doors' are indices into `FloorPlan.doors`.
OPEN_AT_WORK, OPEN_AT_HOME = 0.25, 0.6
KEPT_SHUT = (RoomKind.BATHROOM, RoomKind.STORE_ROOM, RoomKind.STAIRS, RoomKind.ELEVATOR)
BUSY_AT_WORK, BUSY_FLATS = 0.15, 0.3  # The shares of workrooms, and of flats, that people go in and out of.
SHARED = (RoomKind.ELEVATOR, RoomKind.LOBBY, RoomKind.OPEN_OFFICE, RoomKind.SHOP)
AT_HOME = (RoomKind.LIVING_ROOM, RoomKind.DINING_ROOM, RoomKind.BEDROOM, RoomKind.KITCHEN)


def door_id(plan: BuildingPlan, floor: ArrayLike, door: ArrayLike) -> NDArray[np.uint32]:
    """What `Frame.instance` shows for a door, and its key in `opened`. Floors and doors broadcast."""
    return id_of_door(plan.id, floor, door)


class DoorStates:
    """The doors of all the floors that share one plan: a row for each floor and a column for each door."""

    def __init__(self, plan: BuildingPlan, layout: FloorPlan) -> None:
        self.floors = np.array(layout.floors)
        self.ids = door_id(plan, self.floors[:, None], np.arange(len(layout.doors)))
        self.by_seed = self.ids / 2.0**32 < np.array([_odds(layout, door) for door in layout.doors])
        self._layout = ref(layout)
        self._seed = plan.id
        self._movable = np.array([door.has_leaf and not is_lift(layout, door) for door in layout.doors], bool)

    @cached_property
    def busy_rooms(self) -> NDArray[np.bool_]:
        """For each floor and room, whether people walk to, from or through it."""
        layout = self._layout()
        assert layout
        kinds, dwellings = np.array([(room.kind, room.dwelling) for room in layout.rooms]).T
        lots = np.where(dwellings, -dwellings, np.arange(len(kinds)))
        dice = derive(self._seed, "busy", self.floors[:, None], lots) / 2.0**32
        is_lived_in = np.isin(kinds, AT_HOME)
        is_only_flat = len(set(dwellings[dwellings > 0].tolist())) <= 1
        busy = np.where(
            is_lived_in,
            is_only_flat | (dice < BUSY_FLATS),
            np.isin(kinds, SHARED) | ((dice < BUSY_AT_WORK) & ~np.isin(kinds, KEPT_SHUT)),
        )
        for room in {layout.entrance_room, layout.stair_room} - {None}:
            busy[:, room] = True
        for door in reversed(layout.doors):
            busy[:, door.outer] |= busy[:, door.inner]
        return busy

    @cached_property
    def busy(self) -> NDArray[np.bool_]:
        """For each floor and door, whether it leads into a busy room, and so may open at any moment."""
        layout = self._layout()
        assert layout
        return self.busy_rooms[:, [door.inner for door in layout.doors]]

    @cached_property
    def _places(self) -> dict[int, tuple[int, int]]:
        rows, columns = np.nonzero(np.broadcast_to(self._movable, self.ids.shape))
        places = zip(rows.tolist(), columns.tolist(), strict=True)
        return dict(zip(self.ids[rows, columns].tolist(), places, strict=True))

    def standing_open(self, opened: Mapping[int, bool] | None) -> NDArray[np.bool_]:
        """For each floor and door, whether it is open: always if it has no leaf, never if a lift's."""
        changed = opened.keys() & self._places.keys() if opened else ()
        if not opened or not changed:
            return self.by_seed
        states = self.by_seed.copy()
        for door in changed:
            states[self._places[door]] = opened[door]
        return states


_DOORS: WeakKeyDictionary[FloorPlan, DoorStates] = WeakKeyDictionary()


def doors_of(plan: BuildingPlan, layout: FloorPlan) -> DoorStates:
    if layout not in _DOORS:
        _DOORS[layout] = DoorStates(plan, layout)
    return _DOORS[layout]


def starts_open(door: int) -> bool:
    """Whether this is the id of a door that the seed leaves open, in a plan that is still in memory."""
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

"""Which light's shadow map is in which slot, and which maps are out of date."""

from collections import OrderedDict
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.render.features.lights.ranking import CANDIDATE

SPILL = 0.3  # Metres past its reach from which a caster can still touch a light's filtered shadow.


class SlotState(IntEnum):
    FREE = 0
    KEPT = 1  # Its light is out of the ranking, but the map is kept for its return.
    IN_USE = 2
    REDRAWN = 3  # In use, and drawn in this frame.


class ShadowPool:
    """A map stays until its slot is needed. Slots come from the free list, then from the longest unused."""

    def __init__(self, slots: int) -> None:
        self.holders = np.zeros(slots, CANDIDATE)
        self.states = np.zeros(slots, np.uint8)  # SlotState, after the last `claim` and `note_redrawn`.
        self._valid = np.zeros(slots, bool)
        self._has_still = np.zeros(slots, bool)  # Whether its map of still instances alone is good.
        self._unverified = np.zeros(slots, bool)  # Traffic has moved since the GPU last validated it.
        self._drawn_in = np.zeros(slots, np.int64)  # The claim that last drew each for its light, or 0.
        self._claims = 0
        self._free = list(reversed(range(slots)))
        self._slots: OrderedDict[int, int] = OrderedDict()  # By key, the longest unused first.

    def assign_slots(self, lights: Records) -> Indices:
        """The slot of each of these CANDIDATEs. There must be no more of them than slots."""
        keys, slots = lights["key"].tolist(), self._slots
        for key in keys:
            if key in slots:
                slots.move_to_end(key)
        for number, key in enumerate(keys):
            if key not in slots:
                slot = slots[key] = self._free.pop() if self._free else slots.popitem(last=False)[1]
                self.holders[slot], self._valid[slot], self._drawn_in[slot] = lights[number], False, 0
                self._has_still[slot] = False
        return np.array([slots[key] for key in keys], np.intp)

    def claim(self, slots: Indices, most: int | None = None) -> Indices:
        """Use these slots in a frame. Returns those that it must redraw: up to `most`, the oldest first."""
        stale = slots[~self._valid[slots]]
        if most is not None and len(stale) > most:
            stale = stale[np.argsort(self._drawn_in[stale], kind="stable")[:most]]
        self._claims += 1
        self._valid[stale], self._drawn_in[stale] = True, self._claims
        np.minimum(self.states, SlotState.KEPT.value, out=self.states)
        self.states[slots], self.states[stale] = SlotState.IN_USE.value, SlotState.REDRAWN.value
        return stale

    def claim_stills(self, slots: Indices) -> Indices:
        """Those of these stale slots whose maps of still instances must be redrawn as well."""
        stale = slots[~self._has_still[slots]]
        self._has_still[stale] = True
        return stale

    def is_drawn(self, slots: Indices) -> Mask:
        """Whether each holds a map of its own light, however old."""
        return self._drawn_in[slots] > 0

    def is_current(self, slots: Indices) -> bool:
        return bool(self._valid[slots].all())

    def changed(self, low: ArrayLike, high: ArrayLike, indoors: ArrayLike = False) -> None:
        """Invalidate the maps that these boxes touch. They are N x 3 corners, or one of each.

        Those that are `indoors` touch no street lamp.
        """
        low, high = np.asarray(low).reshape(-1, 3), np.asarray(high).reshape(-1, 3)
        in_rooms = self._valid & self.holders["indoors"]
        self._touch(self._valid, in_rooms.nonzero()[0], low, high)
        if len(outside := np.full(len(low), np.logical_not(indoors)).nonzero()[0]):
            self._touch(self._valid, (self._valid & ~in_rooms).nonzero()[0], low[outside], high[outside])

    def rebuilt(self, low: Floats, high: Floats) -> None:
        """As `changed`, for a floor's still instances, such as walls, doors and furniture."""
        self.changed(low, high, indoors=True)
        self._touch(self._has_still, self._has_still.nonzero()[0], low, high)

    def _touch(self, is_good: Mask, slots: Indices, low: Floats, high: Floats) -> None:
        if not len(slots):
            return
        lights = self.holders.take(slots)
        x, y, z = lights["position"].T
        bottom = y - lights["depth"]
        # Most of a building's people are on other floors.
        level = (low[:, 1] < y.max()) & (high[:, 1] > bottom.min())
        (x0, y0, z0), (x1, y1, z1) = low[level].T[..., None], high[level].T[..., None]
        gaps = np.hypot(np.minimum(np.maximum(x, x0), x1) - x, np.minimum(np.maximum(z, z0), z1) - z)
        is_good[slots] = ~((gaps < lights["reach"] + SPILL) & (y0 < y) & (y1 > bottom)).any(axis=0)

    def mark_outdoors_unverified(self) -> None:
        self._unverified = ~self.holders["indoors"]

    def take_unverified(self, slots: Indices) -> Indices:
        """After `claim`: those of its valid slots that the GPU must still check for traffic."""
        unverified = slots[self._unverified[slots] & self._valid[slots]]
        self._unverified[unverified] = False
        return unverified[self.states[unverified] != SlotState.REDRAWN.value]

    def note_redrawn(self, is_redrawn: Mask) -> None:
        """Record which slots the GPU redrew, once their frame is done."""
        self.states[is_redrawn & (self.states == SlotState.IN_USE.value)] = SlotState.REDRAWN.value

    def forget_outdoors(self) -> None:
        self._valid &= self.holders["indoors"]

    def forget(self) -> None:
        self._valid[:] = self._has_still[:] = False

"""Regions tagged with the rooms in which they can be seen."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Mask, Records
from vkcity.render.layouts import REGION
from vkcity.render.regions import concatenate

ANY_ROOM = -1

Rooms = Mask


class Listing(NamedTuple):
    regions: Records
    rooms: NDArray[np.integer]  # Two for each region, which is drawn if either is seen.

    @staticmethod
    def join(parts: Iterable["Listing"]) -> "Listing":
        regions, rooms = zip(EMPTY, *parts, strict=True)
        return Listing(concatenate(regions), np.concatenate(rooms))

    def seen(self, rooms: Rooms) -> Records:
        shown = np.append(rooms, rooms.any()).take(self.rooms)
        return self.regions.compress(shown[:, 0] | shown[:, 1])


EMPTY = Listing(np.zeros(0, REGION), np.zeros((0, 2), int))


def room_pairs(rooms: NDArray[np.integer] | int, regions: int, levels: int = 1) -> NDArray[np.integer]:
    """A listing's rooms, from one for all regions or from a row for each region of one level of detail."""
    pairs = np.empty((levels, regions, 2), int)
    pairs[:] = rooms
    return pairs.reshape(-1, 2)

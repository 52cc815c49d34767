"""Regions that know which rooms they can be seen in, and a floor's fabric cut into such regions."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.render.layouts import REGION
from vkcity.render.page import Page
from vkcity.render.regions import enclose, pack, pack_in_order
from vkcity.world.batches import Batch
from vkcity.world.furnished import Floor
from vkcity.world.interior.geometry import TRIM_DISTANCE, room_boxes, split_walls

ANY_ROOM = -1

Rooms = NDArray[np.bool_]


class Listing(NamedTuple):
    regions: NDArray[np.void]
    rooms: NDArray[np.integer]  # Two for each region, which is drawn if either is seen.

    @staticmethod
    def of(regions: NDArray[np.void], rooms: NDArray[np.integer] | int = ANY_ROOM) -> "Listing":
        """`rooms` is one for all, or a row for each region of a level of detail."""
        return Listing(
            regions, np.resize(np.broadcast_to(rooms, (*np.shape(rooms)[:1], 2)), (len(regions), 2))
        )

    @staticmethod
    def join(parts: Iterable["Listing"]) -> "Listing":
        regions, rooms = zip(EMPTY, *parts, strict=True)
        return Listing(
            np.frombuffer(b"".join(part.tobytes() for part in regions), REGION), np.concatenate(rooms)
        )

    def seen(self, rooms: Rooms) -> NDArray[np.void]:
        shown = np.append(rooms, rooms.any())[self.rooms]
        return self.regions.compress(shown[:, 0] | shown[:, 1])


EMPTY = Listing(np.zeros(0, REGION), np.zeros((0, 2), int))


def store_fabric(page: Page, key: Hashable, floor: Floor) -> Listing:
    """Walls, floor, ceiling, stair and windows."""
    parts = []
    for name, batch in floor.parts().items():
        if name == "walls":
            parts.append(_store_walls(page, key, floor, batch))
        else:
            room = floor.layout.stair_room if name == "stair" else None
            parts.append(
                Listing.of(page.store(key, batch, pack(batch.things)), ANY_ROOM if room is None else room)
            )
    for batch in floor.outer_walls():
        if len(batch.things):
            parts.append(Listing.of(page.store(key, batch, pack(batch.things))))
    return Listing.join(parts)


def store_doors(page: Page, key: Hashable, floor: Floor, opened: Mapping[int, bool]) -> Listing:
    """Those that only the user moves."""
    doors = zip(floor.layout.doors, floor.busy_doors, strict=True)
    rooms = [(door.outer, door.inner) for door, is_busy in doors if door.has_leaf and not is_busy]
    parts = []
    for batch in floor.still_doors(opened):
        if len(batch.things):
            regions = page.store(key, batch, pack_in_order(batch.things, enclose(batch.things, 1)))
            parts.append(Listing.of(regions, np.array(rooms)))
    return Listing.join(parts)


def _store_walls(page: Page, key: Hashable, floor: Floor, whole: Batch) -> Listing:
    """Each room's triangles are drawn in the whole floor's box, so that no crack opens between rooms."""
    walls, boxes = split_walls(floor.plan, floor.number, whole), room_boxes(floor.plan, floor.number)
    walls.things["anchor"] = boxes["anchor"]
    regions = page.store(key, walls, pack_in_order(walls.things, enclose(boxes, 1)))
    near, far = regions.reshape(2, -1)
    near["far"] = far["near"] = np.hypot(*boxes["size"][:, ::2].T) / 2 + TRIM_DISTANCE
    regions["widest"] = whole.things["size"].max()
    return Listing.of(regions, np.arange(len(boxes))[:, None])

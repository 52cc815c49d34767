"""A floor's fabric (its walls, slabs, stair, windows and doors), cut into regions and ready for a page."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.instances import Batch, Layer
from vkcity.render.features.interiors.listing import ANY_ROOM, Listing, room_pairs
from vkcity.render.page import Page
from vkcity.render.regions import Packed, enclose, pack, pack_in_order
from vkcity.util.lru import lru_get
from vkcity.util.stepwise import Steps, Task
from vkcity.world.interiors.frames import window_meshes
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.geometry import TRIM_DISTANCE, room_boxes, split_walls
from vkcity.world.interiors.leaves import face_meshes, leaf_meshes
from vkcity.world.interiors.lids import ground_holes
from vkcity.world.interiors.plan import BASEMENT

KEPT_FLOORS = 96


class FabricPiece(NamedTuple):
    batch: Batch
    packed: Packed
    rooms: NDArray[np.integer]
    trim_reach: NDArray[np.float32] | None = None  # For walls: where each room's first level of detail ends.

    @staticmethod
    def of(batch: Batch, packed: Packed, rooms: NDArray[np.integer] | int = ANY_ROOM) -> "FabricPiece":
        return FabricPiece(batch, packed, room_pairs(rooms, len(packed.regions), len(batch.levels)))


class Fabric(NamedTuple):
    fixed: list[FabricPiece]
    doors: list[FabricPiece]
    door_states: tuple[bool | None, ...]  # Which doors were open when `doors` was made.


class Fabrics:
    """An LRU cache of the fabric of floors that were lately shown, or soon will be."""

    def __init__(self, opened: Mapping[int, bool]) -> None:
        self._opened = opened
        self._tasks: OrderedDict[tuple[int, int], Task[Fabric]] = OrderedDict()

    def task(self, floor: Floor) -> Task[Fabric]:
        start = partial(_make, floor, self._opened)
        return lru_get(self._tasks, floor.address, lambda: Task(start), KEPT_FLOORS)

    def doors(self, floor: Floor) -> list[FabricPiece]:
        """The floor's doors, each open or shut as it now is."""
        made = self.task(floor).result()
        return made.doors if made.door_states == floor.doors_in(self._opened) else _doors(floor, self._opened)


def make_fixed_meshes() -> None:
    """Cache the meshes of windows and doors, which would otherwise stall the first floor's frame."""
    window_meshes(), face_meshes(), leaf_meshes(handles=True), leaf_meshes(handles=False)


def store_pieces(page: Page, key: Hashable, pieces: Iterable[FabricPiece]) -> Listing:
    parts = []
    for batch, packed, rooms, trim_reach in pieces:
        regions = page.store(key, batch, packed)
        if trim_reach is not None:
            near, far = regions.reshape(2, -1)
            near["far"] = far["near"] = trim_reach
        parts.append(Listing(regions, rooms))
    return Listing.join(parts)


def _make(floor: Floor, opened: Mapping[int, bool]) -> Steps[Fabric]:
    yield from floor.prepare()
    yield
    fixed = []
    for name, batch in floor.parts().items():
        if name == "walls":
            fixed.append(_walls(floor, batch))
        else:
            room = floor.layout.stair_room if name == "stair" else None
            fixed.append(FabricPiece.of(batch, pack(batch.instances), ANY_ROOM if room is None else room))
    yield
    fixed += [FabricPiece.of(own, pack(own.instances)) for own in floor.outer_walls() if len(own.instances)]
    if floor.number == BASEMENT:
        fixed += _under_ground(floor, fixed)
    yield
    return Fabric(fixed, _doors(floor, opened), floor.doors_in(opened))


def _under_ground(floor: Floor, pieces: list[FabricPiece]) -> list[FabricPiece]:
    """The stair's holes in the ground. They erase the occluders behind them, so those are drawn again."""
    if (room := floor.layout.stair_room) is None:
        return []
    holes = [FabricPiece.of(batch, pack(batch.instances), room) for batch in ground_holes(floor.plan)]
    hiding = [piece for piece in pieces if Layer.OCCLUDER in piece.batch.layers]
    return holes + [piece._replace(batch=replace(piece.batch, layers=Layer.SOLID)) for piece in hiding]


def _doors(floor: Floor, opened: Mapping[int, bool]) -> list[FabricPiece]:
    """The doors that only the user moves. The indoor crowd draws the others."""
    doors = zip(floor.layout.doors, floor.busy_doors, strict=True)
    rooms = [(door.outer, door.inner) for door, is_busy in doors if door.has_leaf and not is_busy]
    return [
        FabricPiece.of(batch, pack_in_order(batch.instances, enclose(batch.instances, 1)), np.array(rooms))
        for batch in floor.still_doors(opened)
        if len(batch.instances)
    ]


def _walls(floor: Floor, whole: Batch) -> FabricPiece:
    """Each room's triangles are drawn in the whole floor's box, so that no crack opens between rooms."""
    walls, boxes = split_walls(floor.plan, floor.number, whole), room_boxes(floor.plan, floor.number)
    walls.instances["anchor"] = boxes["anchor"]
    regions = enclose(boxes, 1)
    regions["widest"] = whole.instances["size"].max()
    piece = FabricPiece.of(walls, pack_in_order(walls.instances, regions), np.arange(len(boxes))[:, None])
    return piece._replace(trim_reach=np.hypot(*boxes["size"][:, ::2].T) / 2 + TRIM_DISTANCE)

"""A floor's fabric (its walls, slabs, stair, windows and doors), cut into regions and ready for a page."""

from collections.abc import Hashable, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from vkcity.model.instances import INSTANCE, Batch, Layer
from vkcity.model.meshes import Meshes
from vkcity.render.features.interiors.listing import ANY_ROOM, EMPTY, Listing, room_pairs
from vkcity.render.page import Page
from vkcity.render.regions import Packed, concatenate, enclose, pack, pack_in_order, with_levels
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.frames import window_meshes
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.geometry import TRIM_DISTANCE, room_boxes, split_walls
from vkcity.world.interiors.leaves import face_meshes, leaf_meshes
from vkcity.world.interiors.lids import ground_holes
from vkcity.world.interiors.plan import BASEMENT

KEPT_SHEETS = 64


class FabricPiece(NamedTuple):
    """Instances with their regions at every level of detail, whose `first_mesh` is an index into `meshes`."""

    packed: Packed
    meshes: list[Meshes]
    rooms: NDArray[np.integer]

    @staticmethod
    def of(
        batch: Batch, rooms: NDArray[np.integer] | int = ANY_ROOM, packed: Packed | None = None
    ) -> "FabricPiece":
        packed, meshes = packed or pack(batch.instances), [level.meshes for level in batch.levels]
        return FabricPiece(
            with_levels(batch, packed), meshes, room_pairs(rooms, len(packed.regions), len(meshes))
        )

    @staticmethod
    def join(pieces: list["FabricPiece"]) -> "FabricPiece | None":
        """One piece, which is stored with one upload."""
        if not pieces:
            return None
        instances, labels, regions, parts = zip(*(piece.packed for piece in pieces), strict=True)
        joined, counts = concatenate(regions), [len(own) for own in regions]
        for name, lists in (
            ("first_instance", instances),
            ("first_mesh", [piece.meshes for piece in pieces]),
        ):
            joined[name] += np.array([0, *accumulate(map(len, lists[:-1]))], np.uint32).repeat(counts)
        packed = Packed(concatenate(instances), np.concatenate(labels), joined, np.concatenate(parts))
        meshes = [meshes for piece in pieces for meshes in piece.meshes]
        return FabricPiece(packed, meshes, np.concatenate([piece.rooms for piece in pieces]))


class Fabric(NamedTuple):
    fixed: FabricPiece | None
    doors: FabricPiece | None  # As the seed leaves them.


def make_fixed_meshes() -> None:
    """Cache the meshes of windows and doors, which would otherwise stall the first floor's frame."""
    window_meshes(), face_meshes(), leaf_meshes(handles=True), leaf_meshes(handles=False)


def store_piece(page: Page, key: Hashable, piece: FabricPiece | None) -> Listing:
    return Listing(page.store_levels(key, piece.packed, piece.meshes), piece.rooms) if piece else EMPTY


def floor_fabric(interiors: Interiors, building: int, number: int) -> Steps[Fabric]:
    floor = interiors.floor(building, number)
    yield from floor.prepare()
    yield
    parts, stair, fixed = floor.parts(), floor.layout.stair_room, []
    for name, batch in parts.items():
        room = stair if name == "stair" and stair is not None else ANY_ROOM
        fixed.append(_walls(floor, batch) if name == "walls" else FabricPiece.of(batch, room))
    if number == BASEMENT and stair is not None:
        # The stair's holes in the ground erase the occluders behind them, so those are drawn again.
        again = [
            _solid(own)
            for own, batch in zip(fixed, parts.values(), strict=True)
            if Layer.OCCLUDER in batch.layers
        ]
        fixed += [FabricPiece.of(batch, stair) for batch in ground_holes(floor.plan)] + again
    yield
    fixed += [FabricPiece.of(own) for own in floor.outer_walls() if len(own.instances)]
    yield
    return Fabric(FabricPiece.join(fixed), still_doors(floor, {}))


def pierced_shape(
    interiors: Interiors, building: int, shape: int, floors: tuple[int, ...]
) -> Steps[FabricPiece]:
    """A shape's outer walls, glass and roof, with real panes on these floors."""
    yield from interiors.plan(building).floors.draw_up(floors)
    batches = interiors.envelope(building).shape(shape, floors)
    pieces = [
        FabricPiece.of(own, packed=_packed_once(own.instances.tobytes()))
        for own in batches
        if len(own.instances)
    ]
    return cast(FabricPiece, FabricPiece.join(pieces))


@lru_cache(KEPT_SHEETS)
def _packed_once(instances: bytes) -> Packed:
    """Outer walls keep their instances as their meshes change."""
    return pack(np.frombuffer(instances, INSTANCE))


def _solid(piece: FabricPiece) -> FabricPiece:
    regions = piece.packed.regions.copy()
    regions["layers"] = Layer.SOLID
    return piece._replace(packed=piece.packed._replace(regions=regions))


def still_doors(floor: Floor, opened: Mapping[int, bool]) -> FabricPiece | None:
    """The doors that only the user moves. The indoor crowd draws the others."""
    doors = zip(floor.layout.doors, floor.busy_doors, strict=True)
    rooms = [(door.outer, door.inner) for door, is_busy in doors if door.has_leaf and not is_busy]
    return FabricPiece.join(
        [
            FabricPiece.of(
                batch, np.array(rooms), pack_in_order(batch.instances, enclose(batch.instances, 1))
            )
            for batch in floor.still_doors(opened)
            if len(batch.instances)
        ]
    )


def _walls(floor: Floor, whole: Batch) -> FabricPiece:
    """Each room's triangles are drawn in the whole floor's box, so that no crack opens between rooms."""
    walls, boxes = split_walls(floor.plan, floor.number, whole), room_boxes(floor.plan, floor.number)
    walls.instances["anchor"] = boxes["anchor"]
    regions = enclose(boxes, 1)
    regions["widest"] = whole.instances["size"].max()
    piece = FabricPiece.of(walls, np.arange(len(boxes))[:, None], pack_in_order(walls.instances, regions))
    near, far = piece.packed.regions.reshape(2, -1)  # Each room's trim ends at a distance of its own.
    near["far"] = far["near"] = np.hypot(*boxes["size"][:, ::2].T) / 2 + TRIM_DISTANCE
    return piece

"""One building near the camera: its floors on the GPU, the rooms that are drawn, and its outer walls."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vkcity.render.features.interiors.fabric import (
    FabricPiece,
    floor_fabric,
    pierced_shape,
    still_doors,
    store_piece,
)
from vkcity.render.features.interiors.furniture import Furniture, floor_objects
from vkcity.render.features.interiors.listing import Listing, Rooms
from vkcity.render.features.interiors.sight import Square, seen_from, square_of
from vkcity.render.gpu_scene import GpuScene
from vkcity.scene.camera import Point
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.openness import STREET_DOOR, door_id
from vkcity.world.interiors.visibility import STAIR_REACH, visible_rooms


class DrawOrder(IntEnum):
    """The first number of a key in the page, and so the order of drawing."""

    OUTSIDE = 0
    LISTED = 1
    FABRIC = 2  # This one and the next are stored only, and drawn through LISTED.
    DOORS = 3


@dataclass(eq=False)
class ResidentFloor:
    floor: Floor
    fabric: Listing
    doors: Listing
    seen: Rooms | None = None  # None until it is ready, and meanwhile its windows are faked.


class ResidentBuilding:
    def __init__(
        self,
        interiors: Interiors,
        building: int,
        scene: GpuScene,
        furniture: Furniture,
        opened: Mapping[int, bool],
    ) -> None:
        assert scene.indoors
        self._interiors, self._scene, self._page = interiors, scene, scene.indoors
        self._furniture, self._opened = furniture, opened
        self.building, self.plan = building, interiors.plan(building)
        self.storeys: dict[int, ResidentFloor] = {}
        self._pierced: dict[int, list[int]] = {}  # For each shape, the floors that its walls were built for.
        self._hidden: list[int] = []
        self._furnished: set[int] = set()  # The floors that have the objects of all the rooms they list.
        self._goal: tuple | None = None
        self._seen: dict[int, Rooms] | None = None  # For the goal.
        self._is_ready = False
        self._door_ids: set[int] | None = None  # Of all its floors, once an edit calls for them.

    def work(self, numbers: list[int], eye: Point, by_room: bool) -> Iterator[None]:
        """Make these floors ready, nearest first. Yields before each step that takes time."""
        square = square_of(self.plan, eye)
        if (sight := by_room and (square or eye), numbers) != self._goal:
            self._goal, self._seen, self._is_ready = (sight, numbers), None, False
            self.keep(numbers)
        if self._is_ready:
            return
        if self._seen is None:
            self._seen = yield from self._find_rooms(numbers, eye, square, by_room)
            for number, storey in self.storeys.items():
                if storey.seen is not None and storey.seen.tobytes() != self._seen[number].tobytes():
                    self._list(storey, self._seen[number])
                    self._furnished.discard(number)
        for number in sorted(set(numbers) - self._furnished, key=lambda n: abs(self.plan.level(n) - eye[1])):
            yield from self._make_ready(number, self._seen[number])
            self._furnished.add(number)
        self._is_ready = True

    def _find_rooms(
        self, numbers: list[int], eye: Point, square: Square | None, by_room: bool
    ) -> Steps[dict[int, Rooms]]:
        if by_room and square:
            if (yield from self._has_edited_door()):
                return (yield from seen_from(self._interiors, self.building, square, self._opened))
            return (yield from self._interiors.task(seen_from, self.building, square).run())
        yield from self.plan.floors.draw_up(range(numbers[0] - STAIR_REACH, numbers[-1] + STAIR_REACH + 1))
        if by_room:
            return visible_rooms(self.plan, eye, numbers, self._opened, has_life=True)
        return {each: np.ones(len(self.plan.floors[each].rooms), bool) for each in numbers}

    def _has_edited_door(self) -> Steps[bool]:
        if not self._opened:
            return False
        if self._door_ids is None:
            yield from self.plan.floors.draw_up(floors := self.plan.floors)
            own = (door_id(self.plan, n, np.arange(STREET_DOOR, len(floors[n].doors))) for n in floors)
            self._door_ids = {door for ids in own for door in ids.tolist()}
        return not self._door_ids.isdisjoint(self._opened)

    def keep(self, numbers: Collection[int]) -> None:
        """Free all other floors. Their objects stay until the budget needs the room."""
        for number in self.storeys.keys() - numbers:
            for key in (DrawOrder.LISTED, DrawOrder.FABRIC, DrawOrder.DOORS):
                self._page.remove((key, self.building, number))
            del self.storeys[number]
            self._furnished.discard(number)

    def pierce(self) -> None:
        """Swap the static walls for ones with real panes on the floors that are ready."""
        ready = sorted(floor for floor, own in self.storeys.items() if own.seen is not None and floor >= 0)
        if ready == [number for floors in self._pierced.values() for number in floors]:
            return
        envelope = self._interiors.envelope(self.building)
        before, self._pierced = self._pierced, envelope.by_shape(ready)
        for shape in before | self._pierced:
            if before.get(shape) != (floors := self._pierced.get(shape)):
                self._page.remove(key := (DrawOrder.OUTSIDE, self.building, shape))
                if floors:
                    piece = self._interiors.task(pierced_shape, self.building, shape, tuple(floors)).result()
                    self._page.add_levels(key, piece.packed, piece.meshes)
        if (hidden := envelope.replaced_parts(ready)) != self._hidden:
            self._hidden = hidden
            self._scene.hide(self.plan.id, hidden)

    def take_edits(self, instances: Collection[int], emptied: Collection[tuple[int, int]]) -> None:
        """Rebuild the doors among these instances, and furnish again the floors in `emptied`."""
        self._goal = None
        self._furnished.clear()
        for storey in self.storeys.values():
            floor = storey.floor
            if rehung := floor.has_door_among(instances):
                self._page.remove((DrawOrder.DOORS, *floor.address))
                storey.doors = self._hang_doors(floor, still_doors(floor, self._opened))
            if storey.seen is not None and (rehung or floor.address in emptied):
                self._furniture.make(floor, storey.seen, self._opened)
                self._list(storey, storey.seen)

    def _make_ready(self, number: int, rooms: Rooms) -> Iterator[None]:
        if number not in self.storeys:
            floor = self._interiors.floor(self.building, number)
            fabric = yield from self._interiors.task(floor_fabric, *floor.address).run()
            yield
            fixed = store_piece(self._page, (DrawOrder.FABRIC, *floor.address), fabric.fixed)
            doors = still_doors(floor, self._opened) if floor.has_door_among(self._opened) else fabric.doors
            self.storeys[number] = ResidentFloor(floor, fixed, self._hang_doors(floor, doors))
        storey = self.storeys[number]
        if is_missing := self._furniture.missing(storey.floor, rooms).any():
            yield from self._interiors.task(floor_objects, *storey.floor.address).steps()
            yield
            self._furniture.make(storey.floor, rooms, self._opened)
        if is_missing or storey.seen is None:
            self._list(storey, rooms)

    def _hang_doors(self, floor: Floor, doors: FabricPiece | None) -> Listing:
        return store_piece(self._page, (DrawOrder.DOORS, *floor.address), doors)

    def _list(self, storey: ResidentFloor, rooms: Rooms) -> None:
        storey.seen, parts = rooms, (storey.fabric, storey.doors, self._furniture.listing(storey.floor))
        self._page.relist((DrawOrder.LISTED, *storey.floor.address), Listing.join(parts).seen(rooms))

"""One floor of one building, with its furniture as it stands."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from vkcity.arrays import Mask, Records
from vkcity.model.instances import Batch, Layer, Level, building_index_of
from vkcity.util.stepwise import Steps, Task
from vkcity.world.furnishing.catalogue import Catalogue, object_batches
from vkcity.world.furnishing.floors import furnish, furnish_in_steps
from vkcity.world.furnishing.nesting import as_opened, shelved
from vkcity.world.furnishing.objects import joined
from vkcity.world.interiors.envelope import Envelope
from vkcity.world.interiors.geometry import door_batches, floor_batches, model_floor, named_batches
from vkcity.world.interiors.leaves import face_meshes, street_faces
from vkcity.world.interiors.openness import STREET_DOOR, door_id, doors_of
from vkcity.world.interiors.plan import BuildingPlan


class Owner(Protocol):
    """What a floor needs of the `Interiors` that keep it."""

    opened: dict[int, bool]
    edits: int

    @property
    def catalogue(self) -> Catalogue: ...

    def plan(self, building: int) -> BuildingPlan: ...

    def envelope(self, building: int) -> Envelope: ...

    def task(self, make: Callable[..., Steps[Records]], *key: Hashable) -> Task[Records]: ...


def standing_objects(interiors: Owner, building: int, number: int) -> Steps[Records]:
    plan = interiors.plan(building)
    rooms, clearances = plan.floors[number].records, plan.floors[number].clearances
    yield
    return (yield from furnish_in_steps(rooms, clearances, plan.floor_seed(number)))


class Floor:
    def __init__(self, interiors: Owner, building: int, number: int) -> None:
        self._interiors, self.building, self.number = interiors, building, number
        self.address = building, number
        self.plan = interiors.plan(building)
        self.layout = self.plan.floors[number]
        self.level = self.plan.level(number)
        self._objects: tuple[int, Records] | None = None

    def standing(self) -> Task[Records]:
        """The task that makes the OBJECTs of every room, with drawers and doors shut and shelves bare."""
        return self._interiors.task(standing_objects, *self.address)

    def furnish(self, rooms: Mask | slice | None = None, opened: Mapping[int, bool] | None = None) -> Records:
        """The OBJECTs of some rooms or all: with those on shelves, and in whatever the user has opened."""
        if rooms is None:
            standing = self.standing().result()
        else:
            standing = furnish(
                self.layout.records[rooms], self.layout.clearances, self.plan.floor_seed(self.number)
            )
        return as_opened(joined([standing, shelved(standing)]), self._or_users(opened))

    @property
    def objects(self) -> Records:
        """The OBJECTs of every room. The array is cached until the user's next edit."""
        if not self._objects or self._objects[0] != self._interiors.edits:
            self._objects = self._interiors.edits, self.furnish()
        return self._objects[1]

    def structure(self) -> list[Batch]:
        """Inner walls, floor, ceiling and stair."""
        return self._indoors(floor_batches(self.plan, [self.number]))

    def parts(self) -> dict[str, Batch]:
        """The batches of `structure`, by the names walls, slab, ceiling and stair."""
        return {name: self._indoors([batch])[0] for name, batch in named_batches(self.plan, [self.number])}

    def prepare(self) -> Iterator[None]:
        """Build and cache the meshes that floors of this plan share. Yields between steps."""
        yield from model_floor(self.plan, self.number)
        self._interiors.envelope(self.building).prepare(self.number)

    def outer_walls(self) -> list[Batch]:
        """The outer walls' inner face, and the reveals and frames of their windows."""
        return self._interiors.envelope(self.building).inside(self.number)

    def doors(self, opened: Mapping[int, bool] | None = None) -> list[Batch]:
        opened = self._or_users(opened)
        batches = self._indoors(door_batches(self.plan, [self.number], opened))
        if self.layout.entrance and len(faces := street_faces(self.plan, opened)):
            batches.append(Batch(faces, [Level(face_meshes())], Layer.SOLID))
        return batches

    def still_doors(self, opened: Mapping[int, bool] | None = None) -> list[Batch]:
        """As `doors`, less the street door and those that people use, which `sim/indoors` animates."""
        busy = door_id(self.plan, self.number, np.append(np.flatnonzero(self.busy_doors), STREET_DOOR))
        return [
            replace(own, instances=own.instances.compress((own.instances["id"][:, None] != busy).all(axis=1)))
            for own in self.doors(opened)
        ]

    @cached_property
    def busy_rooms(self) -> list[bool]:
        """For each room, whether people walk to, from or through it."""
        return doors_of(self.plan, self.layout).busy_rooms[self.layout.floors.index(self.number)].tolist()

    @cached_property
    def busy_doors(self) -> list[bool]:
        return [self.busy_rooms[door.inner] for door in self.layout.doors]

    @property
    def door_states(self) -> tuple[bool | None, ...]:
        """Whether the user left each door open, street door first, or None if it is untouched."""
        return tuple(map(self._interiors.opened.get, self.door_ids))

    @cached_property
    def door_ids(self) -> list[int]:
        return door_id(self.plan, self.number, np.arange(STREET_DOOR, len(self.layout.doors))).tolist()

    def has_door_among(self, instances: Collection[int]) -> bool:
        return bool(instances) and any(door in instances for door in self.door_ids)

    def furniture(self) -> list[Batch]:
        frame = self.plan.frame
        return object_batches(self.objects, frame.origin, frame.axis, self.level, self._interiors.catalogue)

    def _indoors(self, batches: list[Batch]) -> list[Batch]:
        return [replace(batch, building_index=building_index_of(self.building)) for batch in batches]

    def _or_users(self, opened: Mapping[int, bool] | None) -> Mapping[int, bool]:
        return self._interiors.opened if opened is None else opened

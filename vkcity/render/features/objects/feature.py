"""Keeps the GPU's copy of the user's objects equal to a frame's snapshot of them, a group at a time.

Out of doors they have pages of their own, which every cached map draws. Those in rooms are in the page of
moving instances, which the rooms' lamps, sunshine and mirrors draw. So are those that are animated.
"""

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.animated import AnimatedModel
from vkcity.model.instances import INSTANCE, Batch, Layer
from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.lights.casters import boxes, record_set
from vkcity.render.features.objects.animation import Animator, PlayingBatch
from vkcity.render.page import Capacity, Page
from vkcity.render.regions import pack
from vkcity.world.objects.groups import NO_OBJECTS, ObjectGroup

if TYPE_CHECKING:
    from vkcity.render.features.objects.indoors import NearEnclosures

RESERVED = Capacity(instances=1 << 12, vertices=1 << 16, indices=1 << 19, meshes=1 << 10, regions=1 << 10)


class StoredGroup(NamedTuple):
    key: tuple  # In the pages.
    indoors: bytes  # Its objects' building indices, or empty if all are out of doors.
    batches: list[Batch]
    playing: list[PlayingBatch]  # The same, if they are animated.


class Objects(RenderFeature):
    draws_flat = True

    def open(self) -> None:
        self._shown = NO_OBJECTS
        self._stored: dict[ObjectGroup, StoredGroup] = {}
        self._pages: list[Page] = []
        self._serials = count()
        self._enclosures: NearEnclosures | None = None
        self._animator = Animator(self.scene)

    def stream(self, context: FrameContext) -> bool:
        if context.objects or self._stored:
            has_new_rooms, objects = self._follow_rooms(context), context.objects
            if has_new_rooms or objects is not self._shown:
                gone, came = objects.since(self._shown)
                self._show(objects.groups() if has_new_rooms else came, gone)
                self._shown = objects
        return True

    @property
    def variant(self) -> int:
        return self._animator.capacity

    def add_passes(self, setup: FrameSetup) -> None:
        self._animator.add_passes(setup.graph)

    def update(self, context: FrameContext) -> None:
        self._animator.update(context.time)

    def _follow_rooms(self, context: FrameContext) -> bool:
        if not self._enclosures and (interiors := self.world.interiors) and interiors.radius:
            from vkcity.render.features.objects.indoors import NearEnclosures  # For start-up: shapely.

            self._enclosures = NearEnclosures(interiors)
        return bool(self._enclosures and self._enclosures.follow(context.camera.eye))

    def _show(self, groups: list[ObjectGroup], gone: list[ObjectGroup]) -> None:
        """Store each group that is new, or in which what is indoors has changed. Free those that are gone.

        Freeing comes last, so that a mesh which old and new groups share is not uploaded again.
        """
        indices = self._enclosures.building_indices(groups) if self._enclosures else {}
        freed, came = [self._stored.pop(group) for group in gone], []
        for group in groups:
            indoors = indices[group].tobytes() if group in indices else b""
            if old := self._stored.get(group):
                if old.indoors == indoors:
                    continue
                freed.append(old)
            self._stored[group] = self._store(group, indoors, _parted(group, indices.get(group)))
            came.append(self._stored[group])
        for stored in freed:
            self.scene.remove(stored.key)
        self._mark_dirty([batch for stored in freed + came for batch in stored.batches])
        if any(stored.playing for stored in freed + came):
            self._animator.play([batch for stored in self._stored.values() for batch in stored.playing])

    def _store(self, group: ObjectGroup, indoors: bytes, batches: list[Batch]) -> StoredGroup:
        stored = StoredGroup(("objects", group.order, next(self._serials)), indoors, batches, [])
        for batch in batches:
            model, page = group.series.model, self._page_for(batch)
            first = page.add(stored.key, batch, pack(batch.instances))
            if isinstance(model, AnimatedModel):
                stored.playing.append(
                    PlayingBatch(model, first, *boxes(batch.instances), batch.building_index > 0)
                )
        return stored

    def _page_for(self, batch: Batch) -> Page:
        if batch.building_index or batch.levels[0].meshes.skin:
            return self.scene.moving_page()
        for page in self._pages:
            if page.has_room(batch, len(batch.instances)):
                return page
        self._pages.append(self.scene.open_page(RESERVED))
        return self._pages[-1]

    def _mark_dirty(self, gone_and_came: list[Batch]) -> None:
        """Outdate the shadows round each object that changed. The rest of its group leaves them valid."""
        differing: dict[tuple, set[bytes]] = {}
        for batch in gone_and_came:
            kind = batch.layers, batch.building_index, batch.levels[0]
            differing.setdefault(kind, set()).symmetric_difference_update(record_set(batch.instances))
        dirty = self.scene.dirty
        for (layers, building_index, _), records in differing.items():
            if not records:
                continue
            low, high = boxes(np.frombuffer(b"".join(records), INSTANCE))
            dirty.add_moved(low, high, indoors=bool(building_index))
            if not building_index:
                dirty.add_edited(low, high)
            if Layer.OCCLUDER in layers:
                dirty.add(Layer.OCCLUDER, low, high)


def _parted(group: ObjectGroup, building_indices: NDArray[np.uint32] | None) -> list[Batch]:
    """A batch for the objects that are out of doors, and one for those of each building."""
    batch = group.batch
    if building_indices is None:
        return [batch]
    return [
        replace(
            batch,
            instances=batch.instances[building_indices == index],
            layers=batch.layers & ~Layer.OCCLUDER if index else batch.layers,
            building_index=index,
        )
        for index in np.unique(building_indices).tolist()
    ]

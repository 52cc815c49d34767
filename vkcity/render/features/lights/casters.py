"""What casts the shadows of lights indoors: the whole of the floors near the eye.

They have a page of their own, which is small and depends on distance alone. So shadows and mirrors show
things that the camera cannot see, whichever rooms culling has left out of the camera's page.
"""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.instances import INSTANCE, Batch
from vkcity.model.rotations import bounds
from vkcity.render.page import Page
from vkcity.render.regions import Packed, concatenate, pack

PackedBatches = list[tuple[Batch, Packed]]


def pack_batches(batches: Sequence[Batch]) -> PackedBatches:
    return [(batch, pack(batch.instances)) for batch in batches if len(batch.instances)]


class TrackedBatches:
    """Batches in a page, by key. `changed` gets the bounding boxes of instances that came or went."""

    def __init__(self, page: Page, changed: Callable[[Floats, Floats], None]) -> None:
        self.page, self._changed = page, changed
        self._instances: dict[Hashable, Records] = {}

    def put(self, key: Hashable, batches: PackedBatches) -> None:
        """Replace what is held under a key. With no batches, drop it."""
        differing = old = self._instances.pop(key, None)
        if batches:
            differing = new = self._instances[key] = concatenate([batch.instances for batch, _ in batches])
            if old is not None:
                differing = np.frombuffer(b"".join(record_set(old) ^ record_set(new)), INSTANCE)
        if differing is not None and len(differing):
            self.page.remove(key)
            for batch, packed in batches:
                self.page.add(key, batch, packed)
            self._changed(*boxes(differing))


def record_set(records: Records) -> set[bytes]:
    return set(records.view(f"V{records.itemsize}").tolist())


def boxes(instances: Records) -> tuple[Floats, Floats]:
    centres, half = bounds(instances)
    return (centres - half).T, (centres + half).T

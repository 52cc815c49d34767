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
from vkcity.render.regions import pack


class TrackedBatches:
    """Batches in a page, by key. `changed` gets the bounding boxes of instances that came or went."""

    def __init__(self, page: Page, changed: Callable[[Floats, Floats], None]) -> None:
        self.page, self._changed = page, changed
        self._instances: dict[Hashable, set[bytes]] = {}

    def put(self, key: Hashable, batches: Sequence[Batch]) -> None:
        """Replace what is held under a key. With no batches, drop it."""
        old = self._instances.pop(key, set())
        new = {record for batch in batches for record in record_set(batch.instances)}
        if new:
            self._instances[key] = new
        if new != old:
            self.page.remove(key)
            for batch in batches:
                if len(batch.instances):
                    self.page.add(key, batch, pack(batch.instances))
            self._changed(*boxes(np.frombuffer(b"".join(old ^ new), INSTANCE)))


def record_set(records: Records) -> set[bytes]:
    return set(records.view(f"V{records.itemsize}").tolist())


def boxes(instances: Records) -> tuple[Floats, Floats]:
    centres, half = bounds(instances)
    return (centres - half).T, (centres + half).T

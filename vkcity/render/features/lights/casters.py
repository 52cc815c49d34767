"""What casts the shadows of lights indoors: the whole of the floors near the eye.

They have a page of their own, which is small and depends on distance alone. So shadows and mirrors show
instances that the camera cannot see, whatever culling has left out of the camera's store.
"""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.model.instances import INSTANCE, Batch
from vkcity.model.rotations import bounds
from vkcity.render.page import Page
from vkcity.render.regions import pack

Corners = NDArray[np.float64]


class Watched:
    """Batches in a page, by key. `changed` gets the low and high corners of each instance that came or went."""

    def __init__(self, page: Page, changed: Callable[[Corners, Corners], None]) -> None:
        self.page, self._changed = page, changed
        self._instances: dict[Hashable, set[bytes]] = {}

    def put(self, key: Hashable, batches: Sequence[Batch]) -> None:
        """Replace what is held under a key. With no batches, drop it."""
        old = self._instances.pop(key, set())
        new = {
            instance
            for batch in batches
            for instance in batch.instances.view(f"V{INSTANCE.itemsize}").tolist()
        }
        if new:
            self._instances[key] = new
        if new != old:
            self.page.remove(key)
            for batch in batches:
                if len(batch.instances):
                    self.page.add(key, batch, pack(batch.instances))
            self._changed(*boxes(np.frombuffer(b"".join(old ^ new), INSTANCE)))


def boxes(instances: NDArray[np.void]) -> tuple[Corners, Corners]:
    centres, half = bounds(instances)
    return (centres - half).T, (centres + half).T

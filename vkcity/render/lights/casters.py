"""What casts the shadows of lights indoors: the whole of the floors near the eye.

They have a page of their own, which is small and depends on distance alone. So shadows and mirrors show
things that the camera cannot see, whatever culling has left out of the camera's store.
"""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.render.page import Page
from vkcity.render.regions import pack
from vkcity.world.batches import THING, Batch

Corners = NDArray[np.float64]


class Watched:
    """Batches in a page, by key. `changed` gets the low and high corners of each thing that came or went."""

    def __init__(self, page: Page, changed: Callable[[Corners, Corners], None]) -> None:
        self.page, self._changed = page, changed
        self._things: dict[Hashable, set[bytes]] = {}

    def put(self, key: Hashable, batches: Sequence[Batch]) -> None:
        """Replace what is held under a key. With no batches, drop it."""
        old = self._things.pop(key, set())
        new = {thing for batch in batches for thing in batch.things.view(f"V{THING.itemsize}").tolist()}
        if new:
            self._things[key] = new
        if new != old:
            self.page.remove(key)
            for batch in batches:
                if len(batch.things):
                    self.page.add(key, batch, pack(batch.things))
            self._changed(*boxes(np.frombuffer(b"".join(old ^ new), THING)))


def boxes(things: NDArray[np.void]) -> tuple[Corners, Corners]:
    width, height, depth = things["size"].T
    cos, sin = np.abs(things["axis"].T)
    half = np.stack([cos * width + sin * depth, height, sin * width + cos * depth], axis=1) / 2
    centres = things["position"] + half * (0, 1, 0)
    return centres - half, centres + half

"""Things that move: instances, in a page of their own, that a kernel rewrites before each frame is culled.

They are culled, drawn and labelled as all others are. The page is apart so that nothing cached ever holds
them, and so that only their vertices pay for bending at joints (`world/joints.py`).
"""

from collections.abc import Hashable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from vkcity.gpu.graph import FrameGraph
from vkcity.render.layouts import REGION, REGION_SIZE
from vkcity.render.page import Page
from vkcity.render.regions import pack_in_order, tile_of
from vkcity.render.shot import Shot
from vkcity.world.batches import Batch


class Mover(Protocol):
    def add_passes(self, graph: FrameGraph) -> None:
        """Add the kernels that write `store.moving_page().instances.buffer`, through `sim/moving.glsl`."""
        ...

    def update(self, shot: Shot) -> None:
        """Before each frame. What the kernels write must depend on the shot alone."""
        ...


def add_moving(page: Page, key: Hashable, batch: Batch, low: ArrayLike, high: ArrayLike) -> int:
    """Store things in their own order, and return the index of the first. `store.remove(key)` frees them.

    `low` and `high` are the corners of a box that no part of a thing ever leaves: one for all, or one each.
    Every 64 in a row are culled together first, so neighbours should follow one another.
    """
    things = batch.things
    starts = np.arange(0, len(things), REGION_SIZE)
    low = np.minimum.reduceat(np.broadcast_to(low, (len(things), 3)), starts)
    high = np.maximum.reduceat(np.broadcast_to(high, (len(things), 3)), starts)
    regions = np.zeros(len(starts), REGION)
    regions["tile"], origins = tile_of((low + high) / 2)
    regions["low"], regions["high"] = low - origins, high - origins
    regions["first_instance"], regions["count"] = starts, np.minimum(len(things) - starts, REGION_SIZE)
    return page.add(key, batch, pack_in_order(things, regions))

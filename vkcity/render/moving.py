"""Things that move: instances, in a page of their own, that a kernel rewrites before each frame is culled.

They are culled, drawn and labelled as all others are. The page is apart so that nothing cached ever holds
them, and so that only their vertices pay for bending at joints (`world/joints.py`).
"""

from collections.abc import Hashable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.gpu.graph import FrameGraph
from vkcity.render.layouts import REGION, REGION_SIZE
from vkcity.render.page import Page
from vkcity.render.regions import pack_in_order, tile_of
from vkcity.render.shot import Shot
from vkcity.world.batches import Batch

AGENT_KINDS = ("car", "person", "helicopter")


class Mover(Protocol):
    kind: str  # `Renderer.agents` lists the movers of one of AGENT_KINDS, in order.

    def positions(self, time: float) -> NDArray[np.float64]:
        """N x 3: the middle of each one's underside."""
        ...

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


def positions_of(movers: Sequence[Mover], kind: str, time: float) -> NDArray[np.float64]:
    if kind not in AGENT_KINDS:
        raise InputError(
            f"There are no agents of the kind {kind!r}. The kinds are: {', '.join(AGENT_KINDS)}."
        )
    return np.concatenate(
        [np.zeros((0, 3)), *(mover.positions(time) for mover in movers if mover.kind == kind)]
    )

"""Instances that move: instances, in a page of their own, that a kernel rewrites before each frame is culled.

They are culled, drawn and labelled as all others are. The page is apart so that nothing cached ever holds
them, and so that only their vertices pay for bending at joints (`model/skeletons.py`).
"""

from collections.abc import Hashable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.gpu.graph import FrameGraph
from vkcity.model.instances import Batch
from vkcity.render.context import FrameContext
from vkcity.render.layouts import REGION, REGION_SIZE
from vkcity.render.page import Page
from vkcity.render.regions import pack_in_order, tile_of
from vkcity.scene.camera import Point
from vkcity.scene.keys import match_choice

AGENT_KINDS = ("car", "person", "helicopter")
WIDEST_LISTING = 5_000.0  # Metres. All that lies within it has to be planned.


class Mover(Protocol):
    kind: str  # `Renderer.agents` lists the movers of one of AGENT_KINDS, in order.

    def positions(self, time: float) -> NDArray[np.float64]:
        """N x 3: the middle of each one's underside."""
        ...

    def add_passes(self, graph: FrameGraph) -> None:
        """Add the kernels that write `store.moving_page().instances.buffer`, through `agents/moving.glsl`."""
        ...

    def update(self, context: FrameContext) -> None:
        """Before each frame. What the kernels write must depend on the context alone."""
        ...


@runtime_checkable
class Roaming(Protocol):
    def around(self, point: Point, radius: float, time: float) -> NDArray[np.float64]:
        """The positions of some, among them all that are within the radius. Those far off cost nothing."""
        ...


def add_moving(page: Page, key: Hashable, batch: Batch, low: ArrayLike, high: ArrayLike) -> int:
    """Store instances in their own order, and return the index of the first. `store.remove(key)` frees them.

    `low` and `high` are the corners of a box that no part of an instance ever leaves: one for all, or one each.
    Every 64 in a row are culled together first, so neighbours should follow one another.
    """
    instances = batch.instances
    starts = np.arange(0, len(instances), REGION_SIZE)
    low = np.minimum.reduceat(np.broadcast_to(low, (len(instances), 3)), starts)
    high = np.maximum.reduceat(np.broadcast_to(high, (len(instances), 3)), starts)
    regions = np.zeros(len(starts), REGION)
    regions["tile"], origins = tile_of((low + high) / 2)
    regions["low"], regions["high"] = low - origins, high - origins
    regions["first_instance"], regions["count"] = starts, np.minimum(len(instances) - starts, REGION_SIZE)
    return page.add(key, batch, pack_in_order(instances, regions))


def positions_of(movers: Sequence[Mover], kind: str, time: float) -> NDArray[np.float64]:
    return np.concatenate([np.zeros((0, 3)), *(mover.positions(time) for mover in _of_kind(movers, kind))])


def positions_near(
    movers: Sequence[Mover], kind: str, time: float, near: ArrayLike, radius: float
) -> NDArray[np.float64]:
    from vkcity.query.probes import one_sphere

    sphere = one_sphere(near, radius)[0]
    (x, y, z), radius = sphere["origin"].tolist(), float(sphere["reach"])
    if radius > WIDEST_LISTING:
        raise InputError(
            f"Agents are listed within at most {WIDEST_LISTING:,.0f} m of a point, not {radius:,.0f}."
        )
    parts = (
        mover.around((x, y, z), radius, time) if isinstance(mover, Roaming) else mover.positions(time)
        for mover in _of_kind(movers, kind)
    )
    found = np.concatenate([np.zeros((0, 3)), *parts])
    return found[np.linalg.norm(found - (x, y, z), axis=1) <= radius]


def _of_kind(movers: Sequence[Mover], kind: str) -> list[Mover]:
    if not (chosen := match_choice(kind, AGENT_KINDS)):
        raise InputError(
            f"There are no agents of the kind {kind!r}. The kinds are: {', '.join(AGENT_KINDS)}."
        )
    return [mover for mover in movers if mover.kind == chosen]

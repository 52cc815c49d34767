"""Only the GPU knows where cars are, so it decides which street lamps' maps the traffic has changed."""

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.drawing import UNINDEXED_COMMAND, Draw, Indirect
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Buffer
from vkcity.render.draw_lists import DrawList

UINT = np.dtype("u4")
WIPING = Raster(depth_test="ALWAYS", depth_write=True)


def spare_untouched(
    graph: FrameGraph, moving: DrawList, slots: NDArray[np.uint32], signatures: Buffer, redrawn: Buffer
) -> Buffer:
    """Switch off the views whose maps are good. Returns a draw for each view, of 1 instance if it is on.

    `slots` holds each view's, and the other buffers a word for each slot, as in `lights/validate_cache.comp`.
    """
    wipes = graph.buffer(len(slots) * UNINDEXED_COMMAND.itemsize)
    reads = {
        "Slots": graph.values(slots),
        "Commands": moving.commands,
        "Survivors": moving.survivors,
        "Instances": moving.page.instances.buffer,
    }
    writes = {
        "Tallies": moving.tallies,
        "Switched": moving.views.buffer,
        "Signatures": signatures,
        "Redrawn": redrawn,
        "Wipes": wipes,
    }
    push = np.array([len(slots), moving.page.instances.capacity], UINT)
    graph.compute("lights/validate_cache", reads=reads, writes=writes, groups=(1,), push=push)
    return wipes


def wiping(wipes: Buffer, views: int) -> list[Draw]:
    """For each view, a draw that clears its map, or does nothing."""
    commands = (Indirect(wipes, view * UNINDEXED_COMMAND.itemsize) for view in range(views))
    return [Draw("common/fullscreen", None, command, WIPING) for command in commands]

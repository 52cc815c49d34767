"""Only the GPU knows where cars are, so it decides which street lamps' maps the traffic has changed."""

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.drawing import DRAW_COMMAND, Draw, Indirect
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Buffer
from vkcity.render.culling import DrawList

UINT = np.dtype("u4")
WIPING = Raster(depth_test="ALWAYS", depth_write=True)
TRIANGLE = np.arange(3, dtype=UINT)
ONE_TRIANGLE = np.array([(len(TRIANGLE), 1, 0, 0, 0)], DRAW_COMMAND)


def spare_untouched(
    graph: FrameGraph, moving: DrawList, slots: NDArray[np.uint32], signatures: Buffer, redrawn: Buffer
) -> Buffer:
    """Switch off the views whose maps are good. Returns a word for each view: 1 if its map is to be drawn.

    `slots` holds each view's, and the other buffers a word for each slot, as in `lights/spare.comp`.
    """
    wipes = graph.buffer(slots.nbytes)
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
    capacity = np.array([moving.page.instances.capacity], UINT)
    graph.compute("lights/spare", reads=reads, writes=writes, groups=slots.shape, push=capacity)
    return wipes


def wiping(graph: FrameGraph, wipes: Buffer, views: int) -> list[Draw]:
    """For each view, a draw that clears its map, or does nothing."""
    command, indices = graph.values(ONE_TRIANGLE), graph.values(TRIANGLE)
    counted = (Indirect(command, 0, wipes, view * UINT.itemsize, 1) for view in range(views))
    return [Draw("common/fullscreen", None, once, WIPING, indices=indices) for once in counted]

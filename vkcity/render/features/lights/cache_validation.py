"""Finds which street lamps' shadow maps the traffic has changed. Only the GPU knows where cars are."""

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.drawing import UNINDEXED_COMMAND, Draw, Indirect
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.render.draw_lists import DrawList
from vkcity.render.drawing import WRITE_DEPTH

UINT = np.dtype("u4")


def validate_maps(
    graph: FrameGraph, moving: DrawList, slots: NDArray[np.uint32], signatures: Buffer, redrawn: Buffer
) -> Buffer:
    """Switch off the views whose maps are still valid. Returns each view's indirect draw to clear its map.

    `slots` holds each view's slot. The buffers have a word for each slot: see `lights/validate_cache.comp`.
    """
    wipes = graph.buffer(len(slots) * UNINDEXED_COMMAND.itemsize)
    reads = {
        "Slots": graph.values(slots),
        "Commands": moving.commands,
        "Instances": moving.page.instances.buffer,
    }
    writes = {
        "Tallies": moving.tallies,
        "Switched": moving.views.buffer,
        "Signatures": signatures,
        "Redrawn": redrawn,
        "Wipes": wipes,
    }
    push = np.array([len(slots), moving.capacity], UINT)
    graph.compute("lights/validate_cache", reads=reads, writes=writes, groups=(1,), push=push)
    return wipes


def clearing_draws(wipes: Buffer, views: int) -> list[Draw]:
    """For each view, a draw that clears its map, or does nothing."""
    commands = (Indirect(wipes, view * UNINDEXED_COMMAND.itemsize) for view in range(views))
    return [Draw("common/fullscreen", None, command, WRITE_DEPTH) for command in commands]

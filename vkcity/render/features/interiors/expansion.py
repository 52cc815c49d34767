"""Objects go to the GPU as their 32-byte records, and a kernel there makes instances of them."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.render.layouts import EXPANSION, REGION_SIZE
from vkcity.world.furnishing import OBJECT, TURNS
from vkcity.world.furnishing.catalogue import MESH_NUMBERS
from vkcity.world.furnishing.palette import PALETTE

MOST_RUNS = 1024  # In one dispatch.
BYTE_VALUES = 256


def tables() -> NDArray[np.uint32]:
    """A look-up table for an OBJECT's bytes: a turn's (x, z), a kind's mesh, a colour's packed material."""
    rows = np.zeros((BYTE_VALUES, 4), np.uint32)
    rows[:, :2] = TURNS.astype(np.complex64).view(np.uint32).reshape(-1, 2)
    rows[: len(MESH_NUMBERS), 2], rows[: len(PALETTE), 3] = MESH_NUMBERS, PALETTE
    return rows


class Expander:
    """Runs the kernel in a graph of its own, so that the frame's graph never changes for it."""

    def __init__(self, graph: FrameGraph, instances: Buffer) -> None:
        self.graph, self.instances = graph, instances
        self._objects = graph.buffer(MOST_RUNS * REGION_SIZE * OBJECT.itemsize)
        self._runs = graph.buffer(MOST_RUNS * EXPANSION.itemsize)
        self._groups = np.ones(3, np.uint32)
        lookup = graph.buffer((rows := tables()).nbytes)
        transfer.upload(lookup, rows)
        reads = {"Objects": self._objects, "Runs": self._runs, "Lookup": lookup}
        graph.compute("interiors/expand", reads=reads, writes={"Expanded": instances}, groups=self._groups)

    def expand(self, objects: Records, runs: Records) -> None:
        """Each EXPANSION takes the next `count` objects. All is done before the next frame is drawn."""
        done = 0
        for start in range(0, len(runs), MOST_RUNS):
            part = runs[start : start + MOST_RUNS].copy()
            part["first_object"], count = np.cumsum(part["count"]) - part["count"], int(part["count"].sum())
            transfer.upload(self._objects, objects[done : done + count])
            transfer.upload(self._runs, part)
            self._groups[0], done = len(part), done + count
            self.graph.run()

"""The lights' records on the GPU, and the pass that bins each storey's lights into its clusters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pool import Pool
from vkcity.gpu.resources import Buffer
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.layouts import BIN_JOB, BUILDING, CLUSTER, LIGHT, STOREY
from vkcity.render.features.lights.packing import Cuts, pack_steps

MOST_JOBS = 4096  # Storeys binned in one frame: far more than fit within LIGHT_DISTANCE.
# Each table's records, and how many it starts with room for. Growing one rebuilds the frame's passes.
TABLES = {
    "Storeys": (STOREY, 1 << 13),
    "Steps": (np.dtype("u4"), 1 << 18),
    "Cells": (layouts.CELL, 1 << 17),
    "Rooms": (layouts.ROOM, 1 << 15),
    "Lights": (LIGHT, 1 << 14),
    "Clusters": (CLUSTER, 1 << 17),
}
SHADOW_OFFSET = LIGHT.fields["shadow"][1] if LIGHT.fields else 0


class Span(NamedTuple):
    table: str
    first: int
    length: int


class PlacedGrid(NamedTuple):
    """A grid on the GPU: a STOREY with no rooms or lights yet, and what it takes up."""

    storey: Records
    steps: Span
    cells: Span


class LightTables:
    """Each table starts with zeroed records, so a building or storey that is not loaded is merely dark."""

    def __init__(self, device: Device) -> None:
        self._pools = {name: Pool(device, dtype) for name, (dtype, _) in TABLES.items()}
        for name, (dtype, capacity) in TABLES.items():
            self._pools[name].reserve(capacity)
            self._pools[name].add(np.zeros(layouts.STREET + 1, dtype))
        self._buildings = Buffer(device, layouts.MOST_BUILDINGS * BUILDING.itemsize)
        transfer.fill(self._buildings, 0, 0, self._buildings.size)
        self._waiting: dict[int, tuple[int, int, float]] = {}
        self._jobs, self._groups = np.zeros(MOST_JOBS, BIN_JOB), np.ones(3, np.uint32)
        self._is_binning = False
        self._shadows: dict[int, int] = {}  # The shadow word of each light that has one.

    @property
    def bindings(self) -> dict[str, Buffer]:
        return {"Buildings": self._buildings} | {name: pool.buffer for name, pool in self._pools.items()}

    def add(self, table: str, records: NDArray) -> Span:
        return Span(table, self._pools[table].add(records), len(records))

    def free(self, *spans: Span) -> None:
        for table, first, length in spans:
            self._pools[table].remove(first, length)
            if table == "Lights":
                self._shadows = {at: own for at, own in self._shadows.items() if not 0 <= at - first < length}

    def place(self, low: NDArray, cuts: Cuts, cells: Records, height: float) -> PlacedGrid:
        steps, stored = self.add("Steps", pack_steps(cuts)), self.add("Cells", cells)
        ends, columns = [along[-1] for along in cuts], len(cuts[0]) - 1
        storey = np.array([(low, ends, steps.first, stored.first, columns, height, 0, 0, 0, 0)], STOREY)
        return PlacedGrid(storey, steps, stored)

    def set_building(self, building: int, record: Records) -> None:
        transfer.upload(self._buildings, record, building % layouts.MOST_BUILDINGS * BUILDING.itemsize)

    def set_storey(self, index: int, grid: PlacedGrid, first_room: int, lights: Records) -> list[Span]:
        """Returns the spans of its lights and clusters, if it has any. They are binned in the next frame."""
        storey, spans = grid.storey.copy(), []
        storey["first_room"] = first_room
        self._waiting.pop(index, None)
        if len(lights):
            spans = [self.add("Lights", lights), self.add("Clusters", np.zeros(grid.cells.length, CLUSTER))]
            storey["first_light"], storey["first_cluster"] = (span.first for span in spans)
            storey["light_count"] = len(lights)
            self._waiting[index] = index, grid.cells.length, float(lights["reach"].max())
        transfer.upload(self._pools["Storeys"].buffer, storey, index * STOREY.itemsize)
        return spans

    def clear_storey(self, index: int) -> None:
        self._waiting.pop(index, None)
        transfer.upload(self._pools["Storeys"].buffer, np.zeros(1, STOREY), index * STOREY.itemsize)

    def set_shadows(self, words: dict[int, int]) -> None:
        """Give these lights their shadow words, by their place in the table, and all others none."""
        old, self._shadows = self._shadows, words
        changes = dict.fromkeys(old.keys() - words.keys(), 0) | dict(words.items() - old.items())
        for light, word in changes.items():
            transfer.fill(self._pools["Lights"].buffer, word, light * LIGHT.itemsize + SHADOW_OFFSET, 4)

    def add_binning(self, graph: FrameGraph) -> None:
        with graph.section("bin lights", lambda: self._is_binning):
            reads = {**self.bindings, "Jobs": graph.values(self._jobs)}
            graph.compute("lights/bin", reads=reads, writes={"Lists": reads["Clusters"]}, groups=self._groups)

    def start_frame(self) -> None:
        """The coming frame bins the storeys that were set since the last."""
        jobs, self._waiting = list(self._waiting.values()), {}
        self._is_binning = bool(jobs)
        if jobs:
            self._jobs[: len(jobs)] = jobs
            self._groups[:2] = -(-max(cells for _, cells, _ in jobs) // layouts.BIN_GROUP_SIZE), len(jobs)

    def close(self) -> None:
        self._buildings.close()
        for pool in self._pools.values():
            pool.close()

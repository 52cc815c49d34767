"""The planets' patches on the GPU, in a pool whose size never changes."""

import math
from contextlib import ExitStack, closing
from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Buffer
from vkcity.gpu.transfer import upload
from vkcity.model.materials import Label
from vkcity.render.context import FrameContext
from vkcity.render.features.planets.layouts import BOUND, CELLS, COLUMN_BITS, PATCH_GROUP_SIZE, POINT_BYTES
from vkcity.render.legend import Legend, LegendPart
from vkcity.util.hashing import derive
from vkcity.world.planets.quadtree import PATCH, SLOTS, Focus, Quadtree
from vkcity.world.planets.system import PlanetSystem

LEAST_OTHER_ALTITUDE = 0.9  # Radii. Only the nearest planet gets fine patches, so the pool cannot run out.
# Points that a frame with a deadline may make, give or take one level: 10 ms on lavapipe.
POINTS_IN_A_FRAME = 60_000


class PatchTables(NamedTuple):
    """By slot, except the indices, which every patch shares."""

    points: Buffer
    patches: Buffer
    bounds: Buffer
    indices: Buffer


class PatchPool:
    """The id target holds two slots for each planet: its land and its sea."""

    def __init__(self, device: Device, system: PlanetSystem) -> None:
        self._device, self.system, self._closing = device, system, ExitStack()
        self.tree = Quadtree(system.radii)
        self.focus = Focus(np.zeros((0, 3)), np.zeros(0))
        self.cells = 0
        self._unmade: list[NDArray[np.integer]] = []  # Slots, some of which may be free again.
        self._settled_for: tuple | None = None

    def tables_for(self, cells: int) -> PatchTables:
        """The buffers for patches of `cells` cells a side. A change of size empties the pool."""
        if cells != self.cells:
            self._closing.close()
            indices = grid_indices(cells)
            slot_bytes = (cells + 1) ** 2 * POINT_BYTES, PATCH.itemsize, BOUND.itemsize
            sizes = *(SLOTS * each for each in slot_bytes), indices.nbytes
            buffers = (self._closing.enter_context(closing(Buffer(self._device, size))) for size in sizes)
            self._tables = PatchTables(*buffers)
            upload(self._tables.indices, indices)
            self.cells, self._unmade = cells, [np.flatnonzero(self.tree.used)]
        return self._tables

    @property
    def buffers(self) -> list[Buffer]:
        return list(self._tables) if self.cells else []

    def stream(self, context: FrameContext) -> bool:
        wanted = context.camera.eye, context.time, context.hour
        if wanted == self._settled_for:
            return True
        self.focus, self._settled_for = focus_of(self.system, context), None
        points = POINTS_IN_A_FRAME if context.is_budgeted else math.inf
        allowed = points / (CELLS[context.settings.quality] + 1) ** 2
        while len(made := self.tree.refine(self.focus)):
            self._unmade.append(made["slot"])
            allowed -= len(made)
            if allowed < 0 or perf_counter() > context.deadline:
                return False
        self._settled_for = wanted
        return True

    def take_unmade(self) -> Records:
        """The patches that the next frame must make."""
        if not self._unmade:
            return self.tree.patches[:0]
        slots, self._unmade = np.unique(np.concatenate(self._unmade)), []
        return self.tree.patches[slots[self.tree.used[slots]]]

    def legend(self) -> Legend:
        ids = [derive(body.relief.seed, part) for body in self.system.bodies for part in ("land", "sea")]
        labels = [Label.SKY, *[Label.GROUND, Label.WATER] * len(self.system.bodies)]
        return [LegendPart(0, np.array([0, *ids], np.uint32), np.array(labels, np.uint8))]

    def close(self) -> None:
        self._closing.close()


def focus_of(system: PlanetSystem, context: FrameContext) -> Focus:
    standing = system.standing(context.camera.eye, context.time, context.hour)
    radii, distances = system.radii.tolist(), standing.distances
    altitudes = [max(distances[at] / radius - 1, LEAST_OTHER_ALTITUDE) for at, radius in enumerate(radii)]
    altitudes[standing.planet] = abs(standing.altitude) / radii[standing.planet]
    return Focus(standing.ups, np.array(altitudes))


def grid_indices(cells: int) -> NDArray[np.uint32]:
    """The triangles of a patch and its skirt. Every diagonal runs one way, as its parent's do."""
    rows, columns = np.indices((cells + 2, cells + 2)).reshape(2, -1, 1)
    row = 1 << COLUMN_BITS
    return (rows * row + columns + (0, 1, row + 1, 0, row + 1, row)).astype(np.uint32)


class PatchBuilder:
    """The passes that fill the slots of new patches."""

    def __init__(
        self, graph: FrameGraph, pool: PatchPool, tables: PatchTables, reads: dict[str, Buffer]
    ) -> None:
        self._pool = pool
        self._jobs = graph.buffer(SLOTS * PATCH.itemsize)
        self._count = np.zeros(1, np.uint32)
        self._point_groups = np.array([*groups_for([(pool.cells + 1) ** 2], PATCH_GROUP_SIZE), 0, 1])
        self._patch_groups = np.ones(3, int)
        kernel = partial(graph.compute, reads=reads | {"Patchs": self._jobs}, constants={"CELLS": pool.cells})
        with graph.section("make patches", lambda: bool(self._count[0])):
            kernel("planets/patches/points", writes={"NewPoints": tables.points}, groups=self._point_groups)
            writes = {"FiledPatches": tables.patches, "FiledBounds": tables.bounds}
            kernel("planets/patches/bounds", writes=writes, groups=self._patch_groups, push=self._count)

    def update(self) -> None:
        jobs = self._pool.take_unmade()
        if not (len(jobs) or self._count[0]):
            return
        upload(self._jobs, jobs)
        self._count[0] = self._point_groups[1] = len(jobs)
        self._patch_groups[:1] = groups_for([len(jobs)], PATCH_GROUP_SIZE)

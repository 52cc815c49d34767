"""A page of the world on the GPU: instances, their regions and their meshes, each in one buffer."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import transfer
from vkcity.gpu.device import Device
from vkcity.gpu.pool import Pool
from vkcity.gpu.resources import Buffer
from vkcity.render.layouts import INSTANCE, REGION
from vkcity.render.regions import Packed
from vkcity.world.batches import Batch
from vkcity.world.meshes import MESH, VERTEX, Meshes

MOST_INSTANCES = 1 << 19
FIRST_REGION_CAPACITY = 256


class Stored(NamedTuple):
    """Where one `Meshes` is in the page's pools."""

    first_vertex: int
    first_index: int
    first_mesh: int


class Resident(NamedTuple):
    first_instance: int
    instances: int
    regions: NDArray[np.void]
    meshes: list[Meshes]


class Page:
    def __init__(self, device: Device, first_slot: int) -> None:
        self.first_slot = first_slot  # What the id target holds for instance 0.
        self.instances = Pool(device, INSTANCE, MOST_INSTANCES * INSTANCE.itemsize)
        self.vertices = Pool(device, VERTEX)
        self.indices = Pool(device, np.uint32)
        self.meshes = Pool(device, MESH)
        self.regions = Buffer(device, FIRST_REGION_CAPACITY * REGION.itemsize)
        self.region_count = np.zeros(1, np.uint32)
        self.ids = np.zeros(MOST_INSTANCES, np.uint32)
        self.labels = np.zeros(MOST_INSTANCES, np.uint8)
        self._residents: dict[Any, list[Resident]] = {}
        self._stored: dict[Meshes, Stored] = {}
        self._users: Counter[Meshes] = Counter()
        self._changed = False

    @property
    def region_capacity(self) -> int:
        return self.regions.size // REGION.itemsize

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        return (
            self.instances.buffer,
            self.vertices.buffer,
            self.indices.buffer,
            self.meshes.buffer,
            self.regions,
        )

    def has_room(self, batch: Batch) -> bool:
        new = {level.meshes for level in batch.levels} - self._stored.keys()
        return (
            self.instances.has_room(len(batch.things))
            and self.vertices.has_room(sum(len(meshes.vertices) for meshes in new))
            and self.indices.has_room(sum(len(meshes.indices) for meshes in new))
        )

    def add(self, key: Hashable, batch: Batch, packed: Packed) -> None:
        packed.instances["site"] = batch.site
        first, count = self.instances.add(packed.instances), len(packed.instances)
        self.ids[first : first + count] = packed.instances["seed"]
        self.labels[first : first + count] = packed.labels
        ends = np.array([batch.near, *(level.until for level in batch.levels)])[:, None]
        regions = np.tile(packed.regions, (len(batch.levels), 1))
        regions["first_instance"] += first
        regions["first_mesh"] = [[self._hold(level.meshes)] for level in batch.levels]
        regions["near"], regions["far"] = ends[:-1], np.minimum(ends[1:], np.finfo(np.float32).max)
        regions["layers"] = int(batch.layers)
        resident = Resident(first, count, regions.ravel(), [level.meshes for level in batch.levels])
        self._residents.setdefault(key, []).append(resident)
        self._changed = True

    def remove(self, key: Hashable) -> None:
        for resident in self._residents.pop(key, []):
            self.instances.remove(resident.first_instance, resident.instances)
            for meshes in resident.meshes:
                self._release(meshes)
            self._changed = True

    def commit(self) -> None:
        """List the regions by key. That is the order of drawing, whatever the order in which they came."""
        if not self._changed:
            return
        parts = [resident.regions for key in sorted(self._residents) for resident in self._residents[key]]
        table = np.frombuffer(b"".join(part.tobytes() for part in parts), REGION)
        if len(table) > self.region_capacity:
            self.regions.close()
            self.regions = Buffer(self.regions.device, REGION.itemsize << (len(table) - 1).bit_length())
        transfer.upload(self.regions, table)
        self.region_count[0], self._changed = len(table), False

    def _hold(self, meshes: Meshes) -> int:
        if meshes not in self._stored:
            first_vertex, first_index = self.vertices.add(meshes.vertices), self.indices.add(meshes.indices)
            table = meshes.table.copy()
            table["first_vertex"] += first_vertex
            table["first_index"] += first_index
            self._stored[meshes] = Stored(first_vertex, first_index, self.meshes.add(table))
        self._users[meshes] += 1
        return self._stored[meshes].first_mesh

    def _release(self, meshes: Meshes) -> None:
        self._users[meshes] -= 1
        if not self._users[meshes]:
            del self._users[meshes]
            stored = self._stored.pop(meshes)
            self.vertices.remove(stored.first_vertex, len(meshes.vertices))
            self.indices.remove(stored.first_index, len(meshes.indices))
            self.meshes.remove(stored.first_mesh, len(meshes.table))

    def close(self) -> None:
        for buffer in self.buffers:
            buffer.close()

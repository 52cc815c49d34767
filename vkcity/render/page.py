"""A page of the world on the GPU: instances, their regions and their meshes, each in one buffer."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.device import Device
from vkcity.gpu.pool import Pool
from vkcity.gpu.resources import Buffer
from vkcity.model.instances import Batch, Layer
from vkcity.model.material_table import Needs
from vkcity.model.meshes import MESH, VERTEX, Meshes
from vkcity.render.clusters import CLUSTER_BOUNDS, CLUSTER_TRIANGLES, CULLED_INDICES, cluster_bounds
from vkcity.render.layouts import GPU_INSTANCE, GPU_MESH, REGION
from vkcity.render.legend import LegendPart
from vkcity.render.materials.gpu_materials import GpuMaterials
from vkcity.render.regions import Packed, with_levels
from vkcity.render.skins import SKIN_BINDINGS, SkinStore
from vkcity.world.buildings.records import id_of_door

MOST_INSTANCES = 1 << 19
FIRST_REGION_CAPACITY = 256
HIDDEN_OFFSET = GPU_INSTANCE.fields["hidden"][1]  # type: ignore[index]


class StoredMeshes(NamedTuple):
    """Where one `Meshes` is in the page's pools."""

    first_vertex: int
    indices: tuple[int, int]  # The first, and how many.
    first_mesh: int
    bounds: tuple[int, int]  # Of their clusters: the first, and how many.


class Capacity(NamedTuple):
    instances: int
    vertices: int
    indices: int
    meshes: int
    regions: int


class StoredBatch(NamedTuple):
    first_instance: int
    instances: int
    regions: Records
    meshes: list[Meshes]


class Page:
    def __init__(
        self, device: Device, first_slot: int, moving: bool = False, materials: GpuMaterials | None = None
    ) -> None:
        self.materials = materials
        self.needs = Needs(0)  # Of all the materials that it has held.
        self.moving = moving  # Whether its instances move and bend. None of them is an occluder.
        self.first_slot = first_slot  # What the id target holds for instance 0.
        self.instances = Pool(device, GPU_INSTANCE, MOST_INSTANCES * GPU_INSTANCE.itemsize)
        self.vertices = Pool(device, VERTEX)
        self.indices = Pool(device, np.uint32)
        self.meshes = Pool(device, GPU_MESH)
        self.bounds = Pool(device, CLUSTER_BOUNDS)
        self.bounds.take(1)
        self._skins: SkinStore | None = None  # Until a mesh has one.
        self._culled_indices = 0
        self.pools = self.instances, self.vertices, self.indices, self.meshes
        self.regions = Buffer(device, FIRST_REGION_CAPACITY * REGION.itemsize)
        self.region_count = np.zeros(1, np.uint32)
        self.ids = np.zeros(MOST_INSTANCES, np.uint32)
        self.labels = np.zeros(MOST_INSTANCES, np.uint8)
        self._parts = np.zeros(MOST_INSTANCES, np.uint16)
        self._residents: dict[Any, list[StoredBatch]] = {}
        self._stored: dict[Meshes, StoredMeshes] = {}
        self._users: Counter[Meshes] = Counter()
        self._changed = False
        self._legend: tuple[int, LegendPart] | None = None

    @property
    def region_capacity(self) -> int:
        return self.regions.size // REGION.itemsize

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        skins = self._skins.buffers if self._skins else ()
        return *(pool.buffer for pool in self.pools), self.bounds.buffer, self.regions, *skins

    @property
    def posing(self) -> dict[str, bool]:
        """The specialisation constants that say how its vertices may move."""
        return {"POSED": self.moving, "SKINNED": bool(self._skins)}

    @property
    def skin_bindings(self) -> dict[str, Buffer]:
        """With no skin they are never read, but something must be bound."""
        buffers = self._skins.buffers if self._skins else (self.instances.buffer,) * len(SKIN_BINDINGS)
        return dict(zip(SKIN_BINDINGS, buffers, strict=True))

    def reserve(self, capacity: Capacity) -> None:
        self.bounds.reserve(capacity.indices // (3 * CLUSTER_TRIANGLES))
        capacity = capacity._replace(indices=capacity.indices + self._culled_indices)
        for pool, records in zip(self.pools, capacity, strict=False):
            pool.reserve(records)
        self._reserve_regions(capacity.regions)

    def reserve_culled(self, lists: int) -> None:
        """Set the first indices aside, for this many draw lists to keep the triangles that pass culling."""
        self._culled_indices = lists * CULLED_INDICES
        self.indices.take(self._culled_indices)

    def has_room(self, batch: Batch, instances: int) -> bool:
        new = {level.meshes for level in batch.levels} - self._stored.keys()
        return (
            self.instances.has_room(instances)
            and self.vertices.has_room(sum(len(meshes.vertices) for meshes in new))
            and self.indices.has_room(sum(len(self._as_drawn(meshes).indices) for meshes in new))
        )

    def add(self, key: Hashable, batch: Batch, packed: Packed) -> int:
        """Store a batch and draw it. Returns the index of its first instance."""
        return self.add_levels(key, with_levels(batch, packed), [level.meshes for level in batch.levels])

    def add_levels(self, key: Hashable, packed: Packed, meshes: list[Meshes]) -> int:
        """As `add`, for regions whose `first_mesh` is an index into `meshes`."""
        regions = self.store_levels(key, packed, meshes)
        resident = self._residents[key][-1] = self._residents[key][-1]._replace(regions=regions)
        self._changed = True
        return resident.first_instance

    def store(self, key: Hashable, batch: Batch, packed: Packed) -> Records:
        """Store a batch and return its regions, which are drawn only once they are given to `relist`."""
        return self.store_levels(key, with_levels(batch, packed), [level.meshes for level in batch.levels])

    def store_levels(self, key: Hashable, packed: Packed, meshes: list[Meshes]) -> Records:
        """As `store`, for regions whose `first_mesh` is an index into `meshes`."""
        first, count = self.instances.add(packed.instances), len(packed.instances)
        self._note(packed.instances["material"])
        self.ids[first : first + count] = packed.instances["seed"]
        self.labels[first : first + count] = packed.labels
        self._parts[first : first + count] = packed.parts
        regions = packed.regions.copy()
        regions["first_instance"] += first
        regions["first_mesh"] = np.array([self.hold(own) for own in meshes]).take(regions["first_mesh"])
        self._residents.setdefault(key, []).append(StoredBatch(first, count, regions[:0], meshes))
        return regions

    def claim(self, ids: NDArray[np.uint32], label: int) -> int:
        """Allocate instances for the caller to fill, `relist` and free. Returns the first one's index."""
        first = self.instances.take(len(ids))
        self.ids[first : first + len(ids)], self.labels[first : first + len(ids)] = ids, label
        return first

    def legend(self) -> LegendPart:
        """What its slots mean now. Frames share one copy until an instance is added."""
        if not self._legend or self._legend[0] != self.instances.allocations:
            end = self.instances.end
            part = LegendPart(self.first_slot, self.ids[:end].copy(), self.labels[:end].copy())
            self._legend = self.instances.allocations, part
        return self._legend[1]

    def relist(self, key: Hashable, regions: Records) -> None:
        self._residents[key], self._changed = [StoredBatch(0, 0, regions, [])], True

    def hide(self, building: int, parts: Sequence[int]) -> None:
        """Hide these parts of the building with this id from the camera, and show the rest. All cast."""
        ids = self.ids[: self.instances.capacity]
        own = np.flatnonzero((ids == building) | (ids == id_of_door(building)))
        for index in own[self._parts[own] > 0].tolist():
            layers = np.array([Layer.SOLID * (self._parts[index] in parts)], np.uint32)
            transfer.upload(self.instances.buffer, layers, index * GPU_INSTANCE.itemsize + HIDDEN_OFFSET)

    def remove(self, key: Hashable) -> None:
        for resident in self._residents.pop(key, []):
            self.instances.remove(resident.first_instance, resident.instances)
            for meshes in resident.meshes:
                self._release(meshes)
            self._changed = True

    def commit(self) -> None:
        """Upload the regions sorted by key, so that the order of drawing does not depend on arrival."""
        if not self._changed:
            return
        parts = [resident.regions for key in sorted(self._residents) for resident in self._residents[key]]
        table = np.frombuffer(b"".join([part.tobytes() for part in parts if len(part)]), REGION)
        self._reserve_regions(len(table))
        transfer.upload(self.regions, table)
        self.region_count[0], self._changed = len(table), False

    def _reserve_regions(self, count: int) -> None:
        if count > self.region_capacity:
            self.regions.close()
            self.regions = Buffer(self.regions.device, REGION.itemsize << (count - 1).bit_length())
            self._changed = True  # The new buffer is empty.

    def hold(self, meshes: Meshes) -> int:
        """Store these meshes if they are new, and return the number of the first."""
        if meshes not in self._stored:
            self._note(meshes.vertices["material"])
            drawn = self._as_drawn(meshes)
            first_vertex, first_index = self._add_vertices(meshes), self.indices.add(drawn.indices)
            table = np.zeros(len(meshes.table), GPU_MESH)
            table[list(MESH.fields or ())] = drawn.table
            table["first_vertex"] += first_vertex
            table["first_index"] += first_index
            bounds, firsts = cluster_bounds(drawn)
            stored = self.bounds.add(bounds), len(bounds)
            table["first_bounds"] = np.where(firsts < 0, 0, firsts + stored[0])
            indices = first_index, len(drawn.indices)
            self._stored[meshes] = StoredMeshes(first_vertex, indices, self.meshes.add(table), stored)
        self._users[meshes] += 1
        return self._stored[meshes].first_mesh

    def _note(self, packed: NDArray[np.uint32]) -> None:
        """Add what these materials need to the page's own needs."""
        if self.materials and (more := self.materials.table.all_needs(packed)) not in self.needs:
            self.needs |= more
            self.materials.page_changes += 1

    def _as_drawn(self, meshes: Meshes) -> Meshes:
        return self.materials.table.with_backs(meshes) if self.materials else meshes

    def _add_vertices(self, meshes: Meshes) -> int:
        if not meshes.skin:
            return self.vertices.add(meshes.vertices)
        self._skins = self._skins or SkinStore(self.regions.device)
        return self.vertices.add(self._skins.hold(meshes.skin, meshes.vertices))

    def _release(self, meshes: Meshes) -> None:
        self._users[meshes] -= 1
        if not self._users[meshes]:
            del self._users[meshes]
            stored = self._stored.pop(meshes)
            self.vertices.remove(stored.first_vertex, len(meshes.vertices))
            self.indices.remove(*stored.indices)
            self.meshes.remove(stored.first_mesh, len(meshes.table))
            self.bounds.remove(*stored.bounds)
            if self._skins and meshes.skin:
                self._skins.release(meshes.skin)

    def close(self) -> None:
        for buffer in self.buffers:
            buffer.close()

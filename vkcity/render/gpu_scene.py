"""The world's geometry on the GPU, in as many pages as it needs."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from vkcity.arrays import Records
from vkcity.gpu.device import Device
from vkcity.gpu.resources import Buffer
from vkcity.model.instances import Batch, Layer
from vkcity.model.material_table import MaterialTable
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.legend import Legend
from vkcity.render.materials.gpu_materials import GpuMaterials
from vkcity.render.page import MOST_INSTANCES, Capacity, Page
from vkcity.render.regions import pack

CAMERA_PHASES = 2


class GpuScene:
    """Batches are added and removed by key, and drawn in key order. In the id target, slot 0 is the sky."""

    def __init__(self, device: Device, table: MaterialTable | None = None) -> None:
        self.device = device
        self.materials = GpuMaterials(device, table or MaterialTable())
        self.pages: list[Page] = []
        self.indoors: Page | None = None  # One of the pages, which only interiors go into.
        self.has_terrain = False
        self.dirty = DirtyRegions()
        self.pools: dict[Hashable, list[Records]] = {}  # Street lamps: the instances of Layer.POOL.
        self._hidden: dict[int, Sequence[int]] = {}

    @property
    def outdoors(self) -> list[Page]:
        return [page for page in self.pages if page is not self.indoors and not page.moving]

    @property
    def moving(self) -> list[Page]:
        """The page of instances that move, once there is one."""
        return [page for page in self.pages if page.moving]

    def open_page(self, capacity: Capacity) -> Page:
        """A new page with this much room reserved."""
        page = self._new_page()
        page.reserve(capacity)
        return page

    def open_terrain(self, capacity: Capacity) -> Page:
        page = self.outdoors[-1] if self.outdoors else self._new_page()
        page.reserve(capacity)
        self.has_terrain = True
        return page

    def hide(self, building: int, parts: Sequence[int]) -> None:
        self._hidden[building] = parts
        for page in self.outdoors:
            page.hide(building, parts)
        if not parts:
            del self._hidden[building]

    def hide_again(self) -> None:
        """Apply `hide` again, to buildings that have been added since."""
        for building, parts in self._hidden.items():
            self.hide(building, parts)

    @property
    def buffers(self) -> list[Buffer]:
        """A graph that draws the scene is good for as long as these stay the same."""
        return [buffer for page in self.pages for buffer in page.buffers]

    def add(self, key: Hashable, batches: Iterable[Batch]) -> None:
        for batch in batches:
            if Layer.POOL in batch.layers:
                self.pools.setdefault(key, []).append(batch.instances)
            for start in range(0, len(batch.instances), MOST_INSTANCES):
                part = replace(batch, instances=batch.instances[start : start + MOST_INSTANCES])
                self.page_for(part, len(part.instances)).add(key, part, pack(part.instances))

    def moving_page(self) -> Page:
        """The page of moving instances, made on first use. It takes what `moving.pack_moving` gives."""
        return self.moving[0] if self.moving else self._new_page(moving=True)

    def remove(self, key: Hashable) -> None:
        self.pools.pop(key, None)
        for page in self.pages:
            page.remove(key)

    def commit(self) -> None:
        for page in self.pages:
            page.commit()

    def legend(self) -> Legend:
        return [page.legend() for page in self.pages]

    def page_for(self, batch: Batch, instances: int, *favourites: Page) -> Page:
        """A page with room for this many instances of a batch: a favourite, another or a new one.

        Materials of the table take slower shaders, so they are kept apart from the patterns.
        """
        used = batch.instances["material"], *(level.meshes.vertices["material"] for level in batch.levels)
        has_rows = any(map(self.materials.table.all_needs, used))
        alike = [page for page in self.outdoors if bool(page.needs) == has_rows]
        pages = (page for page in (*favourites, *alike) if page.has_room(batch, instances))
        return next(pages, None) or self._new_page()

    def _new_page(self, moving: bool = False) -> Page:
        self.pages.append(Page(self.device, 1 + len(self.pages) * MOST_INSTANCES, moving, self.materials))
        self.pages[-1].reserve_culled(CAMERA_PHASES)
        return self.pages[-1]

    def close(self) -> None:
        for page in self.pages:
            page.close()
        self.materials.close()
        self.pages = []

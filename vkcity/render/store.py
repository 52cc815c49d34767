"""The world's geometry on the GPU, in as many pages as it needs."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import Device
from vkcity.gpu.resources import Buffer
from vkcity.render.page import MOST_INSTANCES, Page
from vkcity.render.regions import pack
from vkcity.world.batches import Batch


class Store:
    """Batches come and go under keys, which must sort. The id target holds slots: 0 is sky."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self.pages: list[Page] = []

    @property
    def buffers(self) -> list[Buffer]:
        """A graph that draws the store is good for as long as these stay the same."""
        return [buffer for page in self.pages for buffer in page.buffers]

    def add(self, key: Hashable, batches: Iterable[Batch]) -> None:
        for batch in batches:
            for start in range(0, len(batch.things), MOST_INSTANCES):
                part = replace(batch, things=batch.things[start : start + MOST_INSTANCES])
                self._page_for(part).add(key, part, pack(part.things))

    def remove(self, key: Hashable) -> None:
        for page in self.pages:
            page.remove(key)

    def commit(self) -> None:
        for page in self.pages:
            page.commit()

    def ids(self, slots: NDArray[np.uint32]) -> NDArray[np.uint32]:
        return np.concatenate([np.zeros(1, np.uint32), *(page.ids for page in self.pages)])[slots]

    def labels(self, slots: NDArray[np.uint32]) -> NDArray[np.uint8]:
        return np.concatenate([np.zeros(1, np.uint8), *(page.labels for page in self.pages)])[slots]

    def _page_for(self, batch: Batch) -> Page:
        for page in self.pages:
            if page.has_room(batch):
                return page
        self.pages.append(Page(self._device, first_slot=1 + len(self.pages) * MOST_INSTANCES))
        return self.pages[-1]

    def close(self) -> None:
        for page in self.pages:
            page.close()
        self.pages = []

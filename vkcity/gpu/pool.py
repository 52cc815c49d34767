"""A growable GPU buffer, in which ranges of records are allocated and freed."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vkcity.errors import DeviceError
from vkcity.gpu import transfer
from vkcity.gpu.device import Device
from vkcity.gpu.ranges import Ranges
from vkcity.gpu.resources import Buffer

PAGE_BYTES = 128 << 20  # The largest storage buffer that every Vulkan device binds.
FIRST_CAPACITY = 1024


class Pool:
    """Doubles when full, up to a page. That replaces `buffer`, so a graph that binds it must be rebuilt."""

    def __init__(self, device: Device, dtype: DTypeLike, page_bytes: int = PAGE_BYTES) -> None:
        self._record_bytes = np.dtype(dtype).itemsize
        self._limit = page_bytes // self._record_bytes
        self._ranges = Ranges(min(FIRST_CAPACITY, self._limit))
        self.allocations = 0  # How many ranges it has handed out,
        self.end = 0  # and the end of the last record that any of them held.
        self.buffer = Buffer(device, self.capacity * self._record_bytes)

    @property
    def capacity(self) -> int:
        return self._ranges.size

    def has_room(self, count: int) -> bool:
        return count <= self._ranges.room_below(self._limit)

    def add(self, records: NDArray) -> int:
        """Upload records, and return the index of the first."""
        if not len(records):
            return 0
        first = self.take(len(records))
        transfer.upload(self.buffer, records, first * self._record_bytes)
        return first

    def take(self, count: int) -> int:
        """Allocate `count` records without filling them, and return the index of the first."""
        while (first := self._ranges.take(count)) is None:
            if not self.has_room(count):
                size = count * self._record_bytes >> 20
                raise DeviceError(f"{size} MiB of geometry does not fit in one page")
            self.reserve(self.capacity + max(self.capacity, count))
        self.allocations, self.end = self.allocations + 1, max(self.end, first + count)
        return first

    def remove(self, first: int, count: int) -> None:
        self._ranges.give_back(first, count)

    def reserve(self, capacity: int) -> None:
        capacity = min(capacity, self._limit)
        if capacity > self.capacity:
            old, self.buffer = self.buffer, Buffer(self.buffer.device, capacity * self._record_bytes)
            transfer.copy(old, self.buffer, old.size)
            old.close()
            self._ranges.grow(capacity)

    def close(self) -> None:
        self.buffer.close()

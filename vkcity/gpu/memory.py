"""Device memory, sub-allocated from large blocks."""

from dataclasses import dataclass
from enum import Enum
from functools import cache
from threading import Thread

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import DeviceError
from vkcity.gpu.binding import Handle, create, flags, vk
from vkcity.gpu.heap import prefault, use_huge_pages
from vkcity.gpu.ranges import Ranges

BLOCK_BYTES = 64 << 20
HELD_BYTES = 4096  # A whole page, since lavapipe needs images aligned to more bytes than it asks for.
MOST_PREFAULTED = 256 << 20  # Bytes that `expect_images` prefaults.
ANY_TYPE = ~0


class Place(Enum):
    """A kind of memory: the property flags that it must have, should have and should not have.

    On a discrete GPU, memory that is both device-local and host-visible may be a window of only 256 MiB.
    """

    DEVICE = ("", "DEVICE_LOCAL", "HOST_VISIBLE")
    UPLOAD = ("HOST_VISIBLE HOST_COHERENT", "", "DEVICE_LOCAL")
    READBACK = ("HOST_VISIBLE HOST_COHERENT", "HOST_CACHED", "DEVICE_LOCAL")


@dataclass(eq=False)
class Block:
    handle: Handle
    ranges: Ranges
    mapped: NDArray[np.uint8] | None
    prefaulting: Thread | None = None


@dataclass(frozen=True)
class Allocation:
    pool: list[Block]
    block: Block
    offset: int
    size: int


@cache
def choose_memory_type(properties: tuple[int, ...], allowed: int, place: Place) -> int:
    """The index of the best memory type. Among equals it is the first, as drivers list the best first."""
    needed, wanted, avoided = (flags("MEMORY_PROPERTY", names) for names in place.value)
    usable = [at for at, has in enumerate(properties) if allowed >> at & 1 and has & needed == needed]
    if not usable:
        raise DeviceError(f"The device has no memory for {place.name.lower()} use")
    return min(usable, key=lambda index: (wanted & ~properties[index], avoided & properties[index]))


class Memory:
    def __init__(self, device: Handle, adapter: Handle, is_the_heap: bool = False) -> None:
        self._device, self._is_the_heap = device, is_the_heap
        memory = vk.vkGetPhysicalDeviceMemoryProperties(adapter)
        self._properties = tuple(
            kind.propertyFlags for kind in memory.memoryTypes[0 : memory.memoryTypeCount]
        )
        # Images and buffers never share a block, so `bufferImageGranularity` cannot matter.
        self._pools: dict[tuple[int, Place, bool], list[Block]] = {}

    @property
    def used_bytes(self) -> int:
        return sum(block.ranges.used for pool in self._pools.values() for block in pool)

    def allocate(self, needs: Handle, place: Place, for_image: bool) -> Allocation:
        kind = choose_memory_type(self._properties, needs.memoryTypeBits, place)
        pool = self._pools.setdefault((kind, place, for_image), [])
        for block in pool:
            if (offset := block.ranges.take(needs.size, needs.alignment)) is not None:
                return Allocation(pool, block, offset, needs.size)
        pool.append(self._new_block(kind, max(needs.size, BLOCK_BYTES), place, for_image))
        return self.allocate(needs, place, for_image)

    def expect_images(self, size: int) -> Allocation | None:
        """On a CPU driver, prefault image memory in advance, or that takes a fifth of the first frame.

        That memory stays, as images come and go, until the page of it that this returns is freed.
        """
        kind = choose_memory_type(self._properties, ANY_TYPE, Place.DEVICE)
        pool = self._pools.setdefault((kind, Place.DEVICE, True), [])
        is_mappable = self._properties[kind] & flags("MEMORY_PROPERTY", "HOST_VISIBLE")
        if size > BLOCK_BYTES and not pool and is_mappable:
            pool.append(block := self._new_block(kind, min(size, MOST_PREFAULTED), Place.UPLOAD, True))
            assert block.mapped is not None
            block.prefaulting = prefault(block.mapped)
            return Allocation(pool, block, block.ranges.take(HELD_BYTES) or 0, HELD_BYTES)
        return None

    def free(self, allocation: Allocation) -> None:
        pool, block = allocation.pool, allocation.block
        block.ranges.give_back(allocation.offset, allocation.size)
        # One empty block of the ordinary size stays, or streaming would allocate and free one every frame.
        empty = [other for other in pool if not other.ranges.used]
        if block in empty and (len(empty) > 1 or block.ranges.size > BLOCK_BYTES):
            pool.remove(block)
            if block.prefaulting:
                block.prefaulting.join()
            vk.vkFreeMemory(self._device, block.handle, None)

    def _new_block(self, kind: int, size: int, place: Place, for_image: bool) -> Block:
        info = vk.VkMemoryAllocateInfo(allocationSize=size, memoryTypeIndex=kind)
        handle = create("vkAllocateMemory", "VkDeviceMemory", self._device, info)
        # Not the device's buffers: many are sized for the worst case, and most of each is never touched.
        has_huge_pages = self._is_the_heap and (for_image or place is not Place.DEVICE)
        if place is Place.DEVICE and not has_huge_pages:
            return Block(handle, Ranges(size), None)
        mapped = np.frombuffer(vk.vkMapMemory(self._device, handle, 0, size, 0), np.uint8)
        if has_huge_pages:
            use_huge_pages(mapped)
        return Block(handle, Ranges(size), mapped)

from contextlib import closing

import numpy as np
import pytest

from vkcity.errors import DeviceError
from vkcity.gpu import memory, transfer
from vkcity.gpu.binding import check, flags, vk
from vkcity.gpu.memory import Memory, Place, choose_memory_type
from vkcity.gpu.pool import Pool
from vkcity.gpu.resources import Buffer

LOCAL, HOST = "DEVICE_LOCAL", "HOST_VISIBLE HOST_COHERENT"
CACHED, WINDOW = f"{HOST} HOST_CACHED", f"{LOCAL} {HOST}"
EVERY_TYPE = ~0


def choose(table, place, allowed=EVERY_TYPE):
    return choose_memory_type(tuple(flags("MEMORY_PROPERTY", names) for names in table), allowed, place)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (["", LOCAL, HOST, CACHED, WINDOW], [1, 2, 3]),
        ([LOCAL, HOST, WINDOW, CACHED], [0, 1, 3]),
        ([LOCAL, WINDOW, CACHED], [0, 2, 2]),
        ([LOCAL, WINDOW, f"{LOCAL} {CACHED}"], [0, 1, 2]),
        ([WINDOW], [0, 0, 0]),
    ],
    ids=["plain type first", "window before cached", "window first", "integrated", "one type"],
)
def test_each_place_gets_its_best_memory_type(table, expected):
    assert [choose(table, place) for place in (Place.DEVICE, Place.UPLOAD, Place.READBACK)] == expected


def test_a_resource_gets_only_a_type_that_it_allows():
    table = [LOCAL, LOCAL, HOST, CACHED]
    assert choose(table, Place.DEVICE, 0b1110) == 1
    assert choose(table, Place.READBACK, 0b0111) == 2
    with pytest.raises(DeviceError, match="upload"):
        choose(table, Place.UPLOAD, 0b0011)


def test_a_block_is_kept_for_streaming_beside_a_full_one(device, monkeypatch):
    monkeypatch.setattr(memory, "BLOCK_BYTES", 4096)
    heap = Memory(device.handle, device.adapter.handle)
    needs = vk.VkMemoryRequirements(size=4096, alignment=256, memoryTypeBits=2**32 - 1)
    full, streamed = (heap.allocate(needs, Place.UPLOAD, for_image=False) for _ in range(2))
    heap.free(streamed)
    again = heap.allocate(needs, Place.UPLOAD, for_image=False)
    assert again.block is streamed.block
    heap.free(again)
    heap.free(full)
    assert (heap.used_bytes, len(full.pool)) == (0, 1)


def test_prefaulted_memory_outlasts_the_first_images_in_it(device, monkeypatch):
    monkeypatch.setattr(memory, "BLOCK_BYTES", 4096)
    heap = Memory(device.handle, device.adapter.handle)
    if not (held := heap.expect_images(4 << 20)):
        pytest.skip("The device's own memory cannot be mapped.")
    needs = vk.VkMemoryRequirements(size=8192, alignment=16, memoryTypeBits=2**32 - 1)
    for _ in range(2):
        image = heap.allocate(needs, Place.DEVICE, for_image=True)
        assert image.block is held.block and image.offset % 64 == 0
        heap.free(image)
    heap.free(held)
    assert not held.pool


def test_running_out_of_memory_says_what_to_try(device, monkeypatch):
    monkeypatch.setattr(
        Memory, "_new_block", lambda *_: check(vk.VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating")
    )
    with pytest.raises(DeviceError, match=r"no room for 512 MiB.*smaller"):
        Buffer(device, 512 << 20)


def test_a_pool_keeps_its_records_as_it_grows_and_reuses_gaps(device):
    random, held = np.random.default_rng(0), {}
    with closing(Pool(device, np.uint32)) as pool:
        for _ in range(2 * transfer.MOST_WAITING_COPIES):
            records = random.integers(2**32, size=random.integers(1, 60), dtype=np.uint32)
            held[pool.add(records)] = records
            if random.random() < 0.4:
                first = int(random.choice(list(held)))
                pool.remove(first, len(held.pop(first)))
        stored = transfer.download(pool.buffer, np.uint32)
    assert all(np.array_equal(stored[first:][: len(records)], records) for first, records in held.items())
    assert len(stored) < 2.5 * sum(map(len, held.values()))


def test_a_full_pool_refuses_more(device):
    with closing(Pool(device, np.uint32, page_bytes=400)) as pool:
        pool.add(np.ones(100, np.uint32))
        assert pool.add(np.ones(0, np.uint32)) == 0
        assert not pool.has_room(1)
        with pytest.raises(DeviceError, match="does not fit"):
            pool.add(np.ones(1, np.uint32))

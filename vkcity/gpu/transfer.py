"""Arrays to and from device-local memory, through staging buffers."""

import math
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vkcity.gpu.barriers import Access, prepare
from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.device import Device, lock
from vkcity.gpu.memory import Place
from vkcity.gpu.resources import Buffer, Image
from vkcity.gpu.uploads import Recorder

READ_BACK = "COPY", "TRANSFER_READ", "TRANSFER_SRC_OPTIMAL"  # How a download uses its image.
MOST_WAITING_COPIES = 256
UPDATE_BYTES = 1 << 16  # The limit of vkCmdUpdateBuffer.
MOST_UPDATES = 4  # So many of those cost less than making a staging buffer.


def record_copy(commands: Handle, source: Buffer, target: Buffer, size: int, target_offset: int = 0) -> None:
    region = vk.ffi.new("VkBufferCopy*", (0, target_offset, size))
    vk.lib.vkCmdCopyBuffer(commands, source.handle, target.handle, 1, region)


def copy(source: Buffer, target: Buffer, size: int, target_offset: int = 0) -> None:
    """Copy the start of `source`, ahead of the next submission."""
    record = partial(record_copy, source=source, target=target, size=size, target_offset=target_offset)
    _ahead(record, target, target_offset, size, source)


def fill(buffer: Buffer, word: int, offset: int, size: int) -> None:
    """Repeat a 32-bit word through `size` bytes, ahead of the next submission."""
    arguments = buffer.handle, offset, size, word
    _ahead(lambda commands: vk.lib.vkCmdFillBuffer(commands, *arguments), buffer, offset, size)


def _ahead(record: Recorder, target: Buffer, offset: int, size: int, source: Buffer | None = None) -> None:
    queue = target.device.queue
    queue.uploads.add(record, target, offset, size, source)
    if len(queue.uploads) >= MOST_WAITING_COPIES:
        queue.submit(lambda _commands: None)


@contextmanager
def staged(device: Device, array: NDArray) -> Iterator[Buffer]:
    with closing(Buffer(device, array.nbytes, Place.UPLOAD)) as staging:
        staging.mapped[: array.nbytes] = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        yield staging


def upload(buffer: Buffer, array: NDArray, offset: int = 0) -> None:
    """Write an array ahead of the next submission. Nothing waits, and the array may change at once."""
    if array.nbytes <= MOST_UPDATES * UPDATE_BYTES and not (array.nbytes % 4 or offset % 4):
        data = array.tobytes()
        for start in range(0, len(data), UPDATE_BYTES):
            piece, at = vk.ffi.from_buffer(data[start : start + UPDATE_BYTES]), offset + start
            _ahead(partial(_update, buffer.handle, at, piece), buffer, at, len(piece))
    elif array.size:
        with staged(buffer.device, array) as staging:
            copy(staging, buffer, array.nbytes, offset)


def _update(buffer: Handle, offset: int, data: Handle, commands: Handle) -> None:
    vk.lib.vkCmdUpdateBuffer(commands, buffer, offset, len(data), data)


def whole_image(image: Image, level: int = 0) -> Handle:
    layers = (image.aspects(with_stencil=False), level, 0, image.layers)
    size = (*(max(side >> level, 1) for side in image.size), 1)
    return vk.ffi.new("VkBufferImageCopy*", {"imageSubresource": layers, "imageExtent": size})


def upload_image(image: Image, texels: NDArray, level: int = 0) -> None:
    def record(commands: Handle) -> None:
        prepare(commands, Access(image, "COPY", "TRANSFER_WRITE", "TRANSFER_DST_OPTIMAL"))
        layout, region = vk.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, whole_image(image, level)
        vk.lib.vkCmdCopyBufferToImage(commands, staging.handle, image.handle, layout, 1, region)

    with staged(image.device, texels) as staging:
        image.device.queue.submit(record)


@contextmanager
def fetched(
    device: Device, size: int, record: Callable[[Handle, Buffer], None]
) -> Iterator[NDArray[np.uint8]]:
    with closing(Buffer(device, size, Place.READBACK)) as staging:
        device.queue.wait(device.queue.submit(lambda commands: record(commands, staging)))
        yield staging.mapped[:size]


def download(buffer: Buffer, dtype: DTypeLike) -> NDArray:
    """Wait for the GPU and return as many whole records as the buffer holds."""
    size = buffer.size - buffer.size % np.dtype(dtype).itemsize
    with fetched(buffer.device, size, lambda commands, to: record_copy(commands, buffer, to, size)) as data:
        return data.copy().view(dtype)


class Download:
    """A readback of an image. Its staging buffer is freed after `lend`, or with the object."""

    def __init__(self, image: Image, texel_bytes: int) -> None:
        self._image, self._ticket = image, 0
        self._size = math.prod(image.size) * image.layers * texel_bytes
        self._staging = Buffer(image.device, self._size, Place.READBACK)
        self._free = weakref.finalize(self, self._staging.close)
        self._free.atexit = False

    def record(self, commands: Handle) -> None:
        """Add the copy to the submission that is being recorded. The image must be ready for `READ_BACK`."""
        image, layout, target = self._image, vk.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, self._staging.handle
        vk.lib.vkCmdCopyImageToBuffer(commands, image.handle, layout, target, 1, whole_image(image))
        self._ticket = image.device.queue.submitted + 1

    def start(self) -> Self:
        """Submit the copy by itself."""

        def record(commands: Handle) -> None:
            prepare(commands, Access(self._image, *READ_BACK))
            self.record(commands)

        self._image.device.queue.submit(record)
        return self

    @contextmanager
    def lend(self, dtype: DTypeLike, channels: int = 1) -> Iterator[NDArray]:
        """Wait for the copy, and yield its texels once, as rows x width x channels. Layers are stacked."""
        with lock:
            self._image.device.queue.wait(self._ticket)
        try:
            yield self._staging.mapped[: self._size].view(dtype).reshape(-1, self._image.size[0], channels)
        finally:
            self._free()


def texels(image: Image, dtype: DTypeLike, channels: int = 1) -> AbstractContextManager[NDArray]:
    """Read the image back now. The texels are valid only inside the `with` block."""
    return Download(image, channels * np.dtype(dtype).itemsize).start().lend(dtype, channels)

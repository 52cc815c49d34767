"""Decodes the id target: which instance each pixel shows, and the slope of its depth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices, Records
from vkcity.gpu import transfer
from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.resources import Buffer
from vkcity.gpu.transfer import Download
from vkcity.render.layouts import GPU_INSTANCE
from vkcity.render.legend import Legend
from vkcity.render.page import Page
from vkcity.render.views import half_extent
from vkcity.scene.camera import Camera

SLOPE_SCALE = 256.0  # Scales the slopes in the id target into the range where half floats are precise.
STRIP_PIXELS = 1 << 15  # Normals are worked out this many at a time, which stay in the cache.
# Looking a half float up is several times faster than NumPy's conversion.
HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


class IdBuffer(NamedTuple):
    """The picture run-length encoded by instance, row by row. It needs nothing more from the GPU."""

    starts: Indices  # Of the runs, counted through the whole picture.
    lengths: Indices
    shown: Indices  # Which instance each run shows.
    ids: NDArray[np.uint32]  # This and the next two are by instance.
    labels: NDArray[np.uint8]
    instances: Records  # GPU_INSTANCE. Zeros for the sky and for planets.
    slopes: NDArray[np.uint32]  # H x W.

    def spread(self, values: NDArray) -> NDArray:
        """Expand a value for each instance to an H x W array."""
        return np.repeat(values[self.shown], self.lengths).reshape(self.slopes.shape)

    def normals(self, camera: Camera) -> NDArray[np.float32]:
        """Unit normals, 3 x H x W. 1 / depth is linear across a triangle, so its slopes give the plane."""
        height, width = self.slopes.shape
        pixel = np.float32(2 * half_extent(camera.fov, (width, height))[1] / height)
        x, y = (((np.arange(side) + 0.5 - side / 2) * pixel).astype(np.float32) for side in (width, height))
        with np.errstate(invalid="ignore"):
            tilts = HALVES.astype(np.float32) / (SLOPE_SCALE * pixel)
        to_world = (camera.basis().T * (-1, 1, -1)).astype(np.float32)  # And turned to face the eye.
        normals, is_surface = np.empty((3, height, width), np.float32), self.spread(self.labels > 0)
        step = max(STRIP_PIXELS // width, 1)
        for rows in (slice(top, top + step) for top in range(0, height, step)):
            right, down = tilts.take(self.slopes[rows] & 0xFFFF), tilts.take(self.slopes[rows] >> 16)
            ahead = 1 - right * x - down * y[rows, None]
            scale = is_surface[rows] / np.sqrt(right * right + down * down + ahead * ahead)
            for plane, (a, b, c) in zip(normals, to_world, strict=True):
                np.multiply(a * right + b * down + c * ahead, scale, out=plane[rows])
        return normals


def read_id_buffer(target: Download, legend: Legend, pages: Sequence[Page] = ()) -> IdBuffer:
    """`instances` are read from the pages, which must be as the frame left them, or else are zeros."""
    with target.lend(np.uint32, 2) as words:
        slots, slopes = words[..., 0].copy(), words[..., 1].copy()
    opens = np.ones(slots.shape, bool)
    np.not_equal(slots[:, 1:], slots[:, :-1], out=opens[:, 1:])
    starts = np.flatnonzero(opens)
    seen, shown = np.unique(slots.ravel()[starts], return_inverse=True)
    lengths, instances = np.diff(starts, append=slots.size), _gather(pages, seen)
    ids, labels = np.zeros(len(seen), np.uint32), np.zeros(len(seen), np.uint8)
    for first, own_ids, own_labels in legend:
        own = slice(*np.searchsorted(seen, (first, first + len(own_ids))))
        ids[own], labels[own] = own_ids[seen[own] - first], own_labels[seen[own] - first]
    return IdBuffer(starts, lengths, shown, ids, labels, instances, slopes)


def _gather(pages: Sequence[Page], slots: NDArray[np.uint32]) -> Records:
    """Download the instances in these ascending slots. Furniture and agents are placed on the GPU only."""
    instances, is_stored, copies = np.zeros(len(slots), GPU_INSTANCE), np.zeros(len(slots), bool), []
    for page in pages:
        first, end = np.searchsorted(slots, (page.first_slot, page.first_slot + len(page.ids)))
        if end > first:
            regions = np.ones((end - first, 3), np.uint64)  # VkBufferCopy: from, to and length.
            regions[:, 0], regions[:, 1] = slots[first:end] - page.first_slot, np.arange(first, end)
            copies.append((page.instances.buffer, regions * np.uint64(GPU_INSTANCE.itemsize)))
            is_stored[first:end] = True

    def record(commands: Handle, staging: Buffer) -> None:
        for instances, regions in copies:
            pointer = vk.ffi.from_buffer("VkBufferCopy[]", regions)
            vk.lib.vkCmdCopyBuffer(commands, instances.handle, staging.handle, len(regions), pointer)

    if copies:
        with transfer.fetched(pages[0].regions.device, instances.nbytes, record) as data:
            instances[is_stored] = data.view(GPU_INSTANCE)[is_stored]
    return instances

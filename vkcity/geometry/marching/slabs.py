"""Meshes a volume a slab of planes at a time, so that the GPU's memory does not grow with it."""

import math
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vkcity.errors import InputError
from vkcity.geometry.marching import kernels
from vkcity.geometry.marching.kernels import COUNTS, GRID, GROUP_SIZE, Marcher, SampleGrid
from vkcity.geometry.marching.samples import COPYING_THREADS, write_samples
from vkcity.gpu import glsl, transfer
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.memory import Place
from vkcity.gpu.pool import PAGE_BYTES
from vkcity.gpu.resources import Buffer
from vkcity.gpu.shaders import Shaders

SLAB_WORDS = 1 << 18  # Few, large slabs: the GPU is idle while the host waits for each one's counts.
PLANE_WORDS = 1 << 16  # So that even five triangles in every cell of a plane fit in one page.
HALO_PLANES = 3  # One before a slab and two after it.
MOST_VERTICES = (1 << 32) - 1
ROW_BYTES = 12  # A position, a normal or a triangle.
HEADROOM = 1.25  # Outputs are made this much larger than needed, to serve later slabs too.
MOST_GROWTH = 8  # The factor by which the mesh's arrays grow at once, however much of the volume is left.
WIDEST_DISPATCH = 65_535
OUTPUTS = {"Faces": np.uint32, "Positions": np.float32, "Normals": np.float32}

SLAB = np.dtype([
    ("vertices", "u4"),
    ("cells", "u4"),
    ("first_vertex", "u4"),
    ("origin", "f4"),  # The number of its first plane in the volume.
    ("spacing", "f4", 3),
    ("slope_scale", "f4", 3),
])  # fmt: skip


class SlabMesh(NamedTuple):
    """The slabs' meshes, joined."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    faces: NDArray[np.uint32]
    has_gaps: bool


class GrowingRows:
    """An N x 3 array that is filled a slab at a time. Room that is never written costs no memory."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._array, self._count = np.empty((0, 3), dtype), 0

    def append(self, data: NDArray[np.uint8], share_done: float, copiers: Executor) -> None:
        rows = data.view(self._array.dtype).reshape(-1, 3)
        start, self._count = self._count, self._count + len(rows)
        if self._count > len(self._array):
            room = math.ceil(self._count * min(1 + (1 / share_done - 1) * HEADROOM, MOST_GROWTH))
            old, self._array = self._array, np.empty((room, 3), rows.dtype)
            self._array[:start] = old[:start]
        parts = (np.array_split(array, COPYING_THREADS) for array in (self._array[start : self._count], rows))
        list(copiers.map(np.copyto, *parts))

    def finish(self) -> NDArray:
        self._array.resize((self._count, 3), refcheck=False)
        return self._array


def generated() -> dict[str, str]:
    return {**kernels.generated(), "generated/slab.glsl": glsl.struct("Slab", SLAB)}


@cache
def _shaders() -> Shaders:
    return Shaders(generated())


def plane_words(shape: tuple[int, ...]) -> int:
    return SampleGrid((1, shape[1], shape[2]), 0, 1).words


def mesh_slabs(device: Device, volume: NDArray, level: float, spacing: NDArray[np.float64]) -> SlabMesh:
    planes = SLAB_WORDS // plane_words(volume.shape)
    with ExitStack() as cleanup:
        mesher = SlabMesher(device, SampleGrid(volume[: planes + HALO_PLANES].shape, 0, 0), spacing, cleanup)
        first = 0
        while first < len(volume):
            start, end = max(first - 1, 0), min(first + planes, len(volume))
            block = volume[start : end + HALO_PLANES - 1]
            if mesher.count(block, level, SampleGrid(block.shape, first - start, end - start)):
                mesher.write(start, end / len(volume))
                first = end
            elif not (planes := (end - first) // 2):
                raise InputError("The mesh between two planes of the volume is too large for the device.")
        return mesher.finish()


class SlabMesher:
    """Meshes a volume's slabs in order. It reuses its graphs, since building them costs as much as a slab."""

    def __init__(
        self, device: Device, largest: SampleGrid, spacing: NDArray[np.float64], cleanup: ExitStack
    ) -> None:
        self._device = device
        size = math.prod(largest.padded_size) * np.dtype(np.float32).itemsize
        self._staging = cleanup.enter_context(closing(Buffer(device, size, Place.UPLOAD)))
        self._counting = graph = cleanup.enter_context(FrameGraph(device, _shaders()))
        self._samples = self._staging if device.traits.host_memory else graph.buffer(size)
        self._marcher = Marcher(graph, largest, self._samples)
        self._marcher.classify(graph)
        self._marcher.count(graph)
        buffers = self._marcher.buffers
        self._reports = [graph.report(buffers[name], COUNTS.itemsize) for name in ("Totals", "Gaps")]
        self._push = np.zeros((), [("grid", GRID), ("slab", SLAB)])
        self._slab = self._push["slab"]
        self._slab["spacing"], self._slab["slope_scale"] = spacing, spacing.min() / spacing
        self._groups = np.ones((2, 3), np.uint32)
        self._sized = cleanup.enter_context(ExitStack())  # Owns the resources that are sized for `_capacity`.
        self._capacity = np.zeros(len(COUNTS.names or ()), np.int64)
        self._results = {name: GrowingRows(dtype) for name, dtype in OUTPUTS.items()}
        self._has_gaps = self._built_for_gaps = False
        self._copiers = cleanup.enter_context(ThreadPoolExecutor(COPYING_THREADS, "copies"))

    def count(self, block: NDArray, level: float, grid: SampleGrid) -> bool:
        """Upload the next slab and count its mesh. False if that is too large for a page."""
        self._upload(block, level, grid)
        self._marcher.push[...] = self._push["grid"] = grid.record()
        run = self._counting.run()
        self._counts, gaps = (run.read(report, np.dtype(np.uint32)) for report in self._reports)
        self._has_gaps |= bool(gaps[0])
        _, _, triangles, vertices = self._counts.tolist()
        return max(triangles, vertices) * ROW_BYTES <= PAGE_BYTES

    def write(self, origin: int, share_done: float) -> None:
        """Add the mesh of the slab that was just counted, whose first plane is the volume's `origin`."""
        numbered, cells, triangles, vertices = self._counts.tolist()
        if int(self._slab["first_vertex"]) + numbered > MOST_VERTICES:
            raise InputError("The mesh has more vertices than 32-bit indices can number.")
        if not numbered:
            return
        if (self._counts >= self._capacity).any() or self._built_for_gaps != self._has_gaps:
            self._build_writing(np.maximum(self._capacity, (self._counts * HEADROOM).astype(np.int64) + 1))
        self._slab["vertices"], self._slab["cells"], self._slab["origin"] = vertices, cells, origin
        self._groups[:, :2] = _rows_of_groups(vertices), _rows_of_groups(cells)
        self._writing.run().wait()
        self._slab["first_vertex"] += vertices
        for name, rows in zip(OUTPUTS, (triangles, vertices, vertices), strict=True):
            data = self._outputs[name].mapped[: rows * ROW_BYTES]
            self._results[name].append(data, share_done, self._copiers)

    def finish(self) -> SlabMesh:
        faces, positions, normals = (rows.finish() for rows in self._results.values())
        return SlabMesh(positions, normals, faces, self._has_gaps)

    def _upload(self, block: NDArray, level: float, grid: SampleGrid) -> None:
        rows = self._staging.mapped.view(np.float32).reshape(-1, *grid.padded_size[1:])
        write_samples(block, level, rows[: len(block), :, : grid.size[2]], self._copiers)
        if self._samples is not self._staging:
            transfer.copy(self._staging, self._samples, self._staging.size)

    def _build_writing(self, capacity: NDArray[np.int64]) -> None:
        self._sized.close()
        numbered, cells, triangles, vertices = capacity.tolist()
        sizes = np.minimum(np.multiply((triangles, vertices, vertices), ROW_BYTES), PAGE_BYTES).tolist()
        self._outputs = {
            name: self._sized.enter_context(closing(Buffer(self._device, size, Place.READBACK)))
            for name, size in zip(OUTPUTS, sizes, strict=True)
        }
        self._writing = graph = self._sized.enter_context(FrameGraph(self._device, _shaders()))
        self._marcher.list(graph, numbered, cells)
        reads, constants = self._marcher.buffers, {"HAS_GAPS": self._has_gaps}
        for shader, groups in zip(("marching/vertices", "marching/faces"), self._groups, strict=True):
            graph.compute(
                shader, reads=reads, writes=self._outputs, groups=groups, constants=constants, push=self._push
            )
        self._capacity, self._built_for_gaps = capacity, self._has_gaps


def _rows_of_groups(threads: int) -> tuple[int, int]:
    rows = threads // (GROUP_SIZE * WIDEST_DISPATCH) + 1
    return -(-threads // (GROUP_SIZE * rows)), rows

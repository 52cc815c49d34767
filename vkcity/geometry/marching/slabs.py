"""Meshes a volume a slab of planes at a time, so that the GPU's memory does not grow with it."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.geometry.marching import kernels
from vkcity.geometry.marching.kernels import COUNTS, GRID, GROUP_SIZE, Marcher, SampleGrid
from vkcity.geometry.marching.samples import write_samples
from vkcity.gpu import glsl, transfer
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.memory import Place
from vkcity.gpu.pool import PAGE_BYTES
from vkcity.gpu.resources import Buffer
from vkcity.gpu.shaders import Shaders

SLAB_WORDS = 1 << 16  # So that even five triangles in every cell fit in one page.
HALO_PLANES = 3  # One before a slab and two after it.
MOST_VERTICES = (1 << 32) - 1
ROW_BYTES = 12  # A position, a normal or a triangle.
HEADROOM = 1.25  # Outputs are made this much larger than needed, to serve later slabs too.
WIDEST_DISPATCH = 65_535

SLAB = np.dtype([
    ("vertices", "u4"),
    ("cells", "u4"),
    ("first_vertex", "u4"),
    ("origin", "f4"),  # The number of its first plane in the volume.
    ("spacing", "f4", 3),
    ("slope_scale", "f4", 3),
])  # fmt: skip


class SlabMesh(NamedTuple):
    """A slab's share of the mesh."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    faces: NDArray[np.uint32]
    has_gaps: bool


def generated() -> dict[str, str]:
    return {**kernels.generated(), "generated/slab.glsl": glsl.struct("Slab", SLAB)}


@cache
def _shaders() -> Shaders:
    return Shaders(generated())


def plane_words(shape: tuple[int, ...]) -> int:
    return SampleGrid((1, shape[1], shape[2]), 0, 1).words


def mesh_slabs(
    device: Device, volume: NDArray, level: float, spacing: NDArray[np.float64]
) -> Iterator[SlabMesh]:
    planes = SLAB_WORDS // plane_words(volume.shape)
    with ExitStack() as cleanup:
        mesher = SlabMesher(device, SampleGrid(volume[: planes + HALO_PLANES].shape, 0, 0), spacing, cleanup)
        for first in range(0, len(volume), planes):
            start, end = max(first - 1, 0), min(first + planes, len(volume))
            block = volume[start : end + HALO_PLANES - 1]
            yield mesher.mesh(block, level, SampleGrid(block.shape, first - start, end - start), start)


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

    def mesh(self, block: NDArray, level: float, grid: SampleGrid, origin: int) -> SlabMesh:
        self._upload(block, level, grid)
        self._marcher.push[...] = self._push["grid"] = grid.record()
        run = self._counting.run()
        counts, gaps = (run.read(report, np.dtype(np.uint32)) for report in self._reports)
        numbered, cells, triangles, vertices = counts.tolist()
        if int(self._slab["first_vertex"]) + numbered > MOST_VERTICES:
            raise InputError("The mesh has more vertices than 32-bit indices can number.")
        if (counts >= self._capacity).any():
            self._build_writing(np.maximum(self._capacity, (counts * HEADROOM).astype(np.int64) + 1))
        self._slab["vertices"], self._slab["cells"], self._slab["origin"] = vertices, cells, origin
        if numbered:
            self._groups[:, :2] = _rows_of_groups(vertices), _rows_of_groups(cells)
            self._writing.run().wait()
        self._slab["first_vertex"] += vertices
        positions, normals = (self._read(key, vertices).view(np.float32) for key in ("Positions", "Normals"))
        return SlabMesh(positions, normals, self._read("Faces", triangles), bool(gaps[0]))

    def _upload(self, block: NDArray, level: float, grid: SampleGrid) -> None:
        rows = self._staging.mapped.view(np.float32).reshape(-1, *grid.padded_size[1:])
        write_samples(block, level, rows[: len(block), :, : grid.size[2]])
        if self._samples is not self._staging:
            transfer.copy(self._staging, self._samples, self._staging.size)

    def _build_writing(self, capacity: NDArray[np.int64]) -> None:
        self._sized.close()
        numbered, cells, triangles, vertices = capacity.tolist()
        sizes = np.minimum(np.multiply((vertices, vertices, triangles), ROW_BYTES), PAGE_BYTES).tolist()
        self._outputs = {
            name: self._sized.enter_context(closing(Buffer(self._device, size, Place.READBACK)))
            for name, size in zip(("Positions", "Normals", "Faces"), sizes, strict=True)
        }
        self._writing = graph = self._sized.enter_context(FrameGraph(self._device, _shaders()))
        self._marcher.list(graph, numbered, cells)
        reads = self._marcher.buffers
        for shader, groups in zip(("marching/vertices", "marching/faces"), self._groups, strict=True):
            graph.compute(shader, reads=reads, writes=self._outputs, groups=groups, push=self._push)
        self._capacity = capacity

    def _read(self, name: str, rows: int) -> NDArray[np.uint32]:
        return self._outputs[name].mapped[: rows * ROW_BYTES].copy().view(np.uint32).reshape(-1, 3)


def _rows_of_groups(threads: int) -> tuple[int, int]:
    rows = threads // (GROUP_SIZE * WIDEST_DISPATCH) + 1
    return -(-threads // (GROUP_SIZE * rows)), rows

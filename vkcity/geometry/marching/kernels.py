"""The passes that every use of marching cubes shares: which edges and cells the surface crosses, in order.

Samples become bits, 32 to a word along the last axis, so that one thread counts 32 cells with no loop.
A scan of the counts gives every vertex and triangle its place, and so the output's order is repeatable.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.geometry.marching import cases
from vkcity.gpu import glsl, transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Buffer

GROUP_SIZE = 128
WORD_BITS = 32
RUN_WORDS = 8  # One thread counts, and later lists, this many words.
SCAN_WIDTH = 64
SCAN_LEVELS = ("RunSums", "BlockSums", "SectionSums")
TEXEL_BYTES = 16
SAMPLES_IN_A_TEXEL = 4
PLACE_BITS = 24  # A listed cell packs its bit index in these low bits, and its case above them.
LISTED_EDGE_BYTES, LISTED_CELL_BYTES = 4, 8

GRID = np.dtype([
    ("size", "u4", 3),
    ("row_words", "u4"),
    ("row_texels", "u4"),
    # The planes whose edges and cells are wanted. Those around them serve gradients and numbering.
    ("first_plane", "u4"),
    ("end_plane", "u4"),
])  # fmt: skip
# `numbered` also counts the edges of the plane after the last, whose vertices the next slab makes.
COUNTS = np.dtype([("numbered", "u4"), ("cells", "u4"), ("triangles", "u4"), ("vertices", "u4")])


def generated() -> dict[str, str]:
    values = {"MARCHING_GROUP_SIZE": GROUP_SIZE, "EDGE_BITS": cases.EDGE_BITS}
    sizes = glsl.named(globals(), "WORD_BITS RUN_WORDS SCAN_WIDTH PLACE_BITS")
    return glsl.includes({"marching": [sizes, glsl.constants(values), glsl.struct("Grid", GRID)]})


class SampleGrid(NamedTuple):
    """Float32 samples, positive inside and NaN where unknown, with each row padded to whole texels."""

    size: tuple[int, int, int]
    first_plane: int
    end_plane: int

    @property
    def row_words(self) -> int:
        return -(-self.size[2] // WORD_BITS)

    @property
    def padded_size(self) -> tuple[int, int, int]:
        return *self.size[:2], self.size[2] + -self.size[2] % SAMPLES_IN_A_TEXEL

    @property
    def words(self) -> int:
        return self.size[0] * self.size[1] * self.row_words

    def record(self) -> NDArray[np.void]:
        row_texels = self.padded_size[2] // SAMPLES_IN_A_TEXEL
        return np.array((self.size, self.row_words, row_texels, self.first_plane, self.end_plane), GRID)


def threads(count: int) -> tuple[int, ...]:
    return groups_for((count,), GROUP_SIZE)


class Marcher:
    """The working buffers for grids up to this size, and the passes over them."""

    def __init__(self, graph: FrameGraph, grid: SampleGrid, samples: Buffer) -> None:
        self.push = grid.record()
        self._sizes = [grid.words, -(-grid.words // RUN_WORDS)]
        for _ in SCAN_LEVELS:
            self._sizes.append(-(-self._sizes[-1] // SCAN_WIDTH))
        sizes = zip(("Masks", *SCAN_LEVELS, "Totals"), self._sizes, strict=True)
        self.buffers = {name: graph.buffer(size * TEXEL_BYTES) for name, size in sizes}
        self.buffers |= {
            "Samples": samples,
            "Crossings": graph.buffer(grid.words * TEXEL_BYTES),
            "Gaps": graph.buffer(TEXEL_BYTES),  # Not zero if any sample is unknown.
            "Cases": graph.buffer(cases.case_table().nbytes),
        }
        transfer.upload(self.buffers["Cases"], cases.case_table())

    def classify(self, graph: FrameGraph) -> None:
        graph.zero(self.buffers["Gaps"])
        self._run(graph, "marching/classify", self._sizes[0], {}, "Masks", "Gaps")

    def count(self, graph: FrameGraph, shader: str = "marching/count", more: Bindings | None = None) -> None:
        """Write the COUNTS to "Totals". A custom shader, with `more` bindings, may skip cells."""
        self._run(graph, shader, self._sizes[1], more or {}, SCAN_LEVELS[0])
        levels = [self.buffers[name] for name in (*SCAN_LEVELS, "Totals")]
        for level, (count, sums) in enumerate(zip(self._sizes[1:], self._sizes[2:], strict=False)):
            writes = {"Counts": levels[level], "Sums": levels[level + 1]}
            push = np.array([count], np.uint32)
            graph.compute("marching/scan", reads={}, writes=writes, groups=threads(sums), push=push)

    def list(
        self,
        graph: FrameGraph,
        edges: int,
        cells: int,
        shader: str = "marching/list",
        more: Bindings | None = None,
    ) -> None:
        """List the crossed edges and cells, of which there are at most this many."""
        self.buffers["ListedEdges"] = graph.buffer(whole_texels(edges * LISTED_EDGE_BYTES))
        self.buffers["ListedCells"] = graph.buffer(whole_texels(cells * LISTED_CELL_BYTES))
        self._run(graph, shader, self._sizes[1], more or {}, "Crossings", "ListedEdges", "ListedCells")

    def _run(self, graph: FrameGraph, shader: str, count: int, more: Bindings, *written: str) -> None:
        writes = {name: self.buffers[name] for name in written}
        reads = {**self.buffers, **more}
        graph.compute(shader, reads=reads, writes=writes, groups=threads(count), push=self.push)


def whole_texels(size: int) -> int:
    return size + -size % TEXEL_BYTES

"""Meshes batches of chunks into a page. The GPU writes the vertices, the indices and each draw's count.

The host sets aside room for a batch beforehand. It learns later how much was used, and takes back the rest.
"""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.errors import InputError
from vkcity.geometry.marching import kernels
from vkcity.geometry.marching.kernels import GROUP_SIZE, SAMPLES_IN_A_TEXEL, TEXEL_BYTES, Marcher, SampleGrid
from vkcity.gpu import transfer
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph, GroupsIn
from vkcity.gpu.pipelines import pipeline
from vkcity.gpu.pool import PAGE_BYTES
from vkcity.gpu.resources import Buffer
from vkcity.gpu.schedule import Run
from vkcity.gpu.shaders import Shaders
from vkcity.model.instances import place
from vkcity.render.features.terrain import layouts
from vkcity.render.features.terrain.layouts import BRICK, BRICK_PLANES, BRICK_SAMPLES, REACH, REACH_STEPS
from vkcity.render.layouts import REGION
from vkcity.render.page import Page
from vkcity.render.regions import enclose, pack_in_order
from vkcity.world.terrain.chunks import MARGIN_CELLS, Recipe, bounds, joined
from vkcity.world.terrain.terms import TERM, Term, marker, with_shortcuts

MOST_BRICKS = 16
BRICK_TEXELS = BRICK_PLANES * BRICK_SAMPLES * -(-BRICK_SAMPLES // SAMPLES_IN_A_TEXEL)
USUAL_VERTICES = 2_500  # Room for each brick of a batch, on the first try.
INDICES_A_VERTEX = 6
FIRST_TERMS = 4_096
STARTS = np.dtype([("vertex", "u4"), ("index", "u4")])
DISPATCH_BYTES = 12
OWN_KERNELS = ("terrain/sample", "terrain/draws", "terrain/vertices", "terrain/faces")
KERNELS = (*OWN_KERNELS, "terrain/count", "terrain/list", "marching/classify", "marching/scan")


@dataclass(eq=False)
class Brick:
    """One solid's mesh in one chunk."""

    instance: int
    mesh: int
    region: Records
    vertices: range = range(0)  # Of the page's pools, once they are known.
    indices: range | None = None

    @property
    def is_empty(self) -> bool:
        return self.indices is not None and not self.indices


@dataclass(eq=False)
class MeshingJob:
    recipes: Sequence[Recipe]
    bricks: list[list[Brick]]  # For each recipe.
    drop_buried: bool
    room: tuple[range, range] = (range(0), range(0))
    run: Run | None = None


@cache
def terrain_shaders() -> Shaders:
    return Shaders(layouts.generated())


def prepare_hill_kernels(device: Device) -> None:
    """Have the driver start compiling the kernels, ahead of the first job."""
    shaders = terrain_shaders().for_traits(device.traits)
    for name in KERNELS:
        constants = {"SHADED": False} if name in OWN_KERNELS else {}
        pipeline(device, {"COMPUTE": shaders.spirv(f"{name}.comp")}, constants)


def grid_of(bricks: int) -> SampleGrid:
    """The sample grid of so many bricks, with one more plane to mark where the last one's output ends."""
    return SampleGrid((bricks * BRICK_PLANES + 1, BRICK_SAMPLES, BRICK_SAMPLES), 0, bricks * BRICK_PLANES - 1)


class ChunkMesher:
    """One job at a time. Its bricks can be drawn as soon as it has been started."""

    def __init__(self, page: Page, shaded: bool) -> None:
        self._page, self._shaded, self._device = page, shaded, page.regions.device
        self._cleanup = ExitStack()
        self._built_for: tuple[Buffer, ...] = ()
        self._term_capacity = FIRST_TERMS
        self._push = np.zeros((), layouts.PUSHED)
        self._groups = np.array([BRICK_TEXELS // GROUP_SIZE, 0, 1], np.uint32)

    @property
    def gpu_bytes(self) -> int:
        return self._graph.owned_bytes if self._built_for else 0

    def start(self, recipes: Sequence[Recipe], drop_buried: bool) -> MeshingJob:
        """Mesh chunks with at most MOST_BRICKS pieces in all."""
        job = MeshingJob(recipes, self._place(recipes), drop_buried)
        vertices = USUAL_VERTICES * sum(map(len, job.bricks))
        self._submit(job, vertices, vertices * INDICES_A_VERTEX)
        return job

    def finish(self, job: MeshingJob) -> None:
        """Wait for a job and free its unused room. One that overflowed drew nothing, and runs again."""
        assert job.run
        bricks = list(chain(*job.bricks))
        starts = job.run.read(self._report, STARTS).tolist()[: len(bricks) + 1]
        (vertices, indices), (used_vertices, used_indices) = job.room, starts[-1]
        if used_vertices > len(vertices) or used_indices > len(indices):
            self._give_back(vertices, indices)
            self._submit(job, used_vertices, used_indices)
            return self.finish(job)
        self._give_back(vertices[used_vertices:], indices[used_indices:])
        for brick, start, end in zip(bricks, starts, starts[1:], strict=False):
            brick.vertices, brick.indices = vertices[start[0] : end[0]], indices[start[1] : end[1]]
        _tighten(bricks, job.run.read(self._reaches, REACH)[: len(bricks)])

    def free(self, brick: Brick) -> None:
        assert brick.indices is not None, "its job must be finished"
        self._give_back(brick.vertices, brick.indices)
        self._page.instances.remove(brick.instance, 1)
        self._page.meshes.remove(brick.mesh, 1)

    def close(self) -> None:
        self._cleanup.close()
        self._built_for = ()

    def _give_back(self, vertices: range, indices: range) -> None:
        self._page.vertices.remove(vertices.start, len(vertices))
        self._page.indices.remove(indices.start, len(indices))

    def _place(self, recipes: Sequence[Recipe]) -> list[list[Brick]]:
        """An instance for each piece, whose box is its chunk's with the margin."""
        page = self._page
        pieces = [(recipe.chunk, piece.solid) for recipe in recipes for piece in recipe.pieces]
        low, high = bounds([chunk for chunk, _ in pieces], MARGIN_CELLS)
        ids, labels = np.array([(solid.instance, solid.label) for _, solid in pieces], np.uint32).T
        instances = place(low + (high - low) * (0.5, 0, 0.5), size=high - low, id=ids)
        packed = pack_in_order(instances, enclose(instances, 1))
        first, first_mesh = page.instances.add(packed.instances), page.meshes.take(len(instances))
        page.ids[first : first + len(ids)], page.labels[first : first + len(ids)] = ids, labels
        regions = packed.regions
        regions["first_instance"] += first
        regions["first_mesh"], regions["far"] = first_mesh + np.arange(len(ids)), np.finfo(np.float32).max
        bricks = (Brick(first + at, first_mesh + at, regions[at : at + 1]) for at in range(len(ids)))
        return [[next(bricks) for _ in recipe.pieces] for recipe in recipes]

    def _submit(self, job: MeshingJob, vertices: int, indices: int) -> None:
        page, (records, terms) = self._page, _encode(job)
        if not (page.vertices.has_room(vertices) and page.indices.has_room(indices)):
            for brick in chain(*job.bricks):
                brick.indices = range(0)
            raise InputError(
                f"The terrain has more surface near the camera than fits in {PAGE_BYTES >> 20} MiB. "
                "Lower the amplitude of its noise, or raise the wavelength."
            )
        first_vertex, first_index = page.vertices.take(vertices), page.indices.take(indices)
        job.room = range(first_vertex, first_vertex + vertices), range(first_index, first_index + indices)
        pools = page.vertices.buffer, page.indices.buffer, page.meshes.buffer
        if pools != self._built_for or len(terms) > self._term_capacity:
            self._term_capacity = max(self._term_capacity, 1 << math.ceil(math.log2(len(terms))))
            self._build(pools)
        transfer.upload(self._buffers["Bricks"], records)
        transfer.upload(self._buffers["Terms"], terms)
        self._push["grid"] = self._marcher.push[...] = grid_of(len(records)).record()
        self._push["room"], self._groups[1] = (first_vertex, vertices, first_index, indices), len(records)
        job.run = self._graph.run()

    def _build(self, pools: tuple[Buffer, ...]) -> None:
        self.close()
        self._graph = graph = self._cleanup.enter_context(FrameGraph(self._device, terrain_shaders()))
        grid = grid_of(MOST_BRICKS)
        samples = math.prod(grid.padded_size)
        values = graph.buffer(samples // SAMPLES_IN_A_TEXEL * TEXEL_BYTES)
        self._marcher = marcher = Marcher(graph, grid, values)
        self._buffers = own = marcher.buffers
        own |= dict(zip(("Vertices", "Indices", "Meshes"), pools, strict=True))
        own["Bricks"] = graph.buffer(MOST_BRICKS * BRICK.itemsize)
        own["Terms"] = graph.buffer(self._term_capacity * TERM.itemsize)
        own["Starts"] = graph.buffer((MOST_BRICKS + 1) * STARTS.itemsize)
        own["Reaches"] = reaches = graph.buffer(MOST_BRICKS * REACH.itemsize)
        own["Dispatches"] = dispatches = graph.buffer(2 * DISPATCH_BYTES)

        def run(shader: str, groups: tuple[int, ...] | GroupsIn | NDArray) -> None:
            constants = {"SHADED": self._shaded}
            graph.compute(shader, reads={}, writes=own, groups=groups, constants=constants, push=self._push)

        run("terrain/sample", self._groups)
        marcher.classify(graph)
        marcher.count(graph, "terrain/count")
        marcher.list(graph, 3 * samples, samples, "terrain/list")
        run("terrain/draws", kernels.threads(MOST_BRICKS + 1))
        graph.zero(reaches)
        run("terrain/vertices", GroupsIn(dispatches))
        run("terrain/faces", GroupsIn(dispatches, DISPATCH_BYTES))
        self._reaches = graph.report(reaches, reaches.size)
        self._report, self._built_for = graph.report(own["Starts"], own["Starts"].size), pools


def _tighten(bricks: Sequence[Brick], reaches: Records) -> None:
    """Shrink the bricks' bounds to their meshes. A whole cube is mostly air, and is seldom occluded."""
    regions = joined_regions(bricks)
    low, high = regions["low"].copy(), regions["high"].copy()
    step = (high - low) / REACH_STEPS
    regions["high"] = np.minimum(low + (reaches["from_low"] + 1) * step, high)
    regions["low"] = np.maximum(high - (reaches["from_high"] + 1) * step, low)
    # Whether a brick occludes goes by its cube's middle, which may now be nearer than all of its region.
    regions["widest"] *= 2
    for at, brick in enumerate(bricks):
        brick.region = regions[at : at + 1]


def joined_regions(bricks: Sequence[Brick]) -> Records:
    return np.frombuffer(b"".join(brick.region.tobytes() for brick in bricks), REGION).copy()


def _encode(job: MeshingJob) -> tuple[Records, Records]:
    """The BRICK records, and the terms that they point to."""
    rows: list[tuple] = []
    programs, length, end = [], 0, marker(Term.END)
    for (chunk, pieces, shade), bricks in zip(job.recipes, job.bricks, strict=True):
        first_shade, siblings = length, (len(rows), len(rows) + len(pieces) * job.drop_buried)
        programs += [shade, end]
        length += len(shade) + 1
        for (solid, terms), brick in zip(pieces, bricks, strict=True):
            rows.append((*chunk, length, first_shade, *siblings, solid.material, brick.mesh, 0))
            programs += [terms, end]
            length += len(terms) + 1
    return np.array(rows, BRICK), with_shortcuts(joined(programs))

"""Marching cubes and the terrain's chunks, against a mesher in NumPy and the host's field."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Mask
from vkcity.geometry.marching import cases
from vkcity.geometry.marching.slabs import mesh_slabs
from vkcity.gpu import transfer
from vkcity.model.meshes import VERTEX
from vkcity.render.features.terrain.layouts import BRICK_SAMPLES
from vkcity.render.features.terrain.mesher import ChunkMesher
from vkcity.render.layouts import GPU_MESH
from vkcity.render.page import Page
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.scene.terrain import Shape, Surface
from vkcity.world.terrain.building import build_field
from vkcity.world.terrain.chunks import CHUNK_CELLS, MARGIN_CELLS, Chunk, ChunkPiece, bounds, recipes

TOLERANCE = 2e-3  # Of a cell.
CHUNK = Chunk((-14.0, -14.0, -14.0), 1.0)
LAND = {
    "floor": Shape(kind="ground"),
    "hills": Shape(kind="noise", form="ridges", amplitude=3, wavelength=20, octaves=2, clearing=2),
    "wall": Shape(kind="box", size=(14, 16, 5), radius=1, turn=20, blend=3),
    "hole": Shape(kind="capsule", op="subtract", at=(0, 4, -9), to=(1, 3, 9), radius=2.5, blend=1),
    "wear": Shape(kind="noise", form="rough", amplitude=0.6, wavelength=7, octaves=2),
}
BALL = {"ball": Shape(kind="sphere", at=(6.1, 0.2, 6.3), radius=5.2)}


def checks(rig: Rig) -> Iterator[Check]:
    volume = noise("volume", 9, 11, 70) - 0.5
    mesh = mesh_slabs(rig.device, volume, 0.0, np.ones(3))
    yield _compared("marching cubes, white noise", mesh.vertices[mesh.faces], reference(volume))
    yield from _chunk_checks(rig)


def reference(values: NDArray, skipped: Mask | None = None) -> Floats:
    """The corners of every triangle, a cell at a time."""
    corners = np.array([[corner >> axis & 1 for axis in range(3)] for corner in range(8)])
    cells = np.lib.stride_tricks.sliding_window_view(values > 0, (2, 2, 2))
    numbers = (cells[..., corners[:, 0], corners[:, 1], corners[:, 2]] << np.arange(8)).sum(axis=-1)
    numbers[skipped if skipped is not None else np.zeros(numbers.shape, bool)] = 0
    table = [cases.triangles(case) for case in range(256)]
    rows = [(*cell, *edges) for cell in np.argwhere(numbers).tolist() for edges in table[numbers[*cell]]]
    cell, edges = np.split(np.array(rows), 2, axis=1)
    corner, axis = np.moveaxis(np.array(cases.EDGES)[edges], -1, 0)
    start, along = cell[:, None] + corners[corner], np.eye(3, dtype=int)[axis]
    low, high = (values[*np.moveaxis(end, -1, 0)] for end in (start, start + along))
    return start + along * (low / (low - high))[..., None]


def _compared(
    name: str, found: NDArray, expected: NDArray, counted: NDArray | np.bool_ | None = None
) -> Check:
    if found.shape != expected.shape:
        return Check(name, False, f"{len(found):,} triangles, not {len(expected):,}")
    error = float(np.abs(found - expected)[... if counted is None else counted].max())
    return Check(name, error < TOLERANCE, f"{len(found):,} triangles, within {error:.1e} of a cell")


def _chunk_checks(rig: Rig) -> Iterator[Check]:
    field = build_field({"land": Surface(shapes=LAND), "ball": Surface(shapes=BALL)}, seed=1)
    (recipe,) = recipes(field, [CHUNK])
    with closing(Page(rig.device, 1)) as page, closing(ChunkMesher(page, shaded=True)) as mesher:
        job = mesher.start([recipe], drop_buried=True)
        mesher.finish(job)
        vertices = transfer.download(page.vertices.buffer, VERTEX)
        indices = transfer.download(page.indices.buffer, np.uint32)
        meshes = transfer.download(page.meshes.buffer, GPU_MESH)
    samples = [_samples(piece) for piece in recipe.pieces]
    for name, brick, own, other in zip(("land", "ball"), job.bricks[0], samples, samples[::-1], strict=True):
        first_index, count, first_vertex, _ = meshes[brick.mesh].item()
        corners = vertices["position"][first_vertex + indices[first_index : first_index + count]]
        lattice = (corners + np.array([0.5, 0, 0.5])) * (CHUNK_CELLS + 2 * MARGIN_CELLS) - MARGIN_CELLS + 1
        found = lattice.reshape(-1, 3, 3)
        cells = np.lib.stride_tricks.sliding_window_view(other[2:-2, 2:-2, 2:-2] > 0, (2, 2, 2))
        expected = reference(own, np.pad(cells.all(axis=(3, 4, 5)), 2))  # Buried cells are skipped.
        is_own = ((expected >= 1) & (expected <= CHUNK_CELLS + 1)).all(axis=-1)  # The rest are skirts.
        yield _compared(f"terrain chunk, {name}", np.roll(found, 1, axis=-1), expected, is_own)
        yield _enclosed(f"terrain bounds, {name}", vertices["position"][brick.vertices], brick.region[0])


def _enclosed(name: str, positions: NDArray, region: np.void) -> Check:
    (low,), (high,) = bounds([CHUNK])
    points = low + (positions + np.array([0.5, 0, 0.5])) * (high - low)
    spare = np.array([points.min(axis=0) - region["low"], region["high"] - points.max(axis=0)]) / CHUNK.cell
    least, most = float(spare.min()), float(spare.max())
    return Check(name, least >= 0 and most < 1, f"{least:.2f} to {most:.2f} cells to spare")


def _samples(piece: ChunkPiece) -> Floats:
    """The solid's field at a brick's samples, with axes along the world's z, x and y."""
    lattice = np.roll(np.indices((BRICK_SAMPLES,) * 3).reshape(3, -1).T, -1, axis=1)
    points = CHUNK.corner + (lattice - 1) * CHUNK.cell
    return piece.solid.values(points[None]).reshape((BRICK_SAMPLES,) * 3)

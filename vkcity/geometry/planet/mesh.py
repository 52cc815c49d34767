"""A cube-sphere, made on the GPU a slice of rows at a time."""

import numbers
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.geometry.planet.programs import ROW_GROUP_SIZE, generated
from vkcity.gpu.device import Device, lock, open_device
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.memory import Place
from vkcity.gpu.resources import Buffer
from vkcity.gpu.schedule import Run
from vkcity.gpu.shaders import Shaders
from vkcity.util.hashing import fold_seed
from vkcity.world.planets.cube import FACE_COUNT
from vkcity.world.planets.kinds import KINDS, PALETTE, Palette
from vkcity.world.planets.relief import MOST_OCTAVES, RELIEF, Relief, relief_seed

MOST_RESOLUTION = 2048  # 1.7 GB of arrays.
SLICE_VERTICES = 1 << 17  # The device is held for one slice at a time: about 10 ms on lavapipe.
RECIPE = np.dtype([("relief", RELIEF), ("palette", PALETTE)])


@dataclass(frozen=True)
class PlanetMesh:
    """Each cube face has its own vertices, row by row. Those on a seam match their neighbour's exactly."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    tangents: NDArray[np.float32]  # The way that u grows. v grows towards normal x tangent.
    uvs: NDArray[np.float32]
    faces: NDArray[np.uint32]  # Counter-clockwise from outside.
    colours: NDArray[np.float32]  # Linear RGB. Empty unless the mesh was made with a palette.


class Slice(NamedTuple):
    rows: range
    run: Run
    buffers: dict[str, Buffer]


def planet_mesh(
    resolution: int = 256, seed: int = 0, octaves: int = 8, *, device: str | int | None = None
) -> PlanetMesh:
    """A planet of radius about 1, with `resolution` vertices along each edge of its six faces."""
    relief = mesh_relief(whole_number("seed", seed))
    resolution = whole_number("resolution", resolution, range(2, MOST_RESOLUTION + 1))
    octaves = whole_number("octaves", octaves, range(1, MOST_OCTAVES + 1))
    return build_mesh(open_device(device), relief, resolution, octaves)


def mesh_relief(seed: int) -> Relief:
    """Far more rugged than a real planet, so that it shows in a mesh."""
    return Relief(relief_seed(fold_seed(seed)), height=0.04, land=0.1, mountains=0.7, ranges=0.8, craters=2.0)


def whole_number(name: str, value: object, allowed: range | None = None) -> int:
    if isinstance(value, numbers.Integral) and (allowed is None or int(value) in allowed):
        return int(value)
    limits = f" from {allowed[0]} to {allowed[-1]:,}" if allowed else ""
    raise InputError(f"A planet's {name} must be a whole number{limits}, not {value!r}.")


def build_mesh(
    device: Device, relief: Relief, resolution: int, octaves: int, palette: Palette | None = None
) -> PlanetMesh:
    """With a palette the mesh has colours and a level sea. Other threads may draw between slices."""
    count = FACE_COUNT * resolution**2
    vertices, normals, tangents = (np.empty((count, 3), np.float32) for _ in range(3))
    faces = np.empty((2 * FACE_COUNT * (resolution - 1) ** 2, 3), np.uint32)
    uvs, colours = np.empty((count, 2), np.float32), np.empty((count if palette else 0, 3), np.float32)
    mesh = PlanetMesh(vertices, normals, tangents, uvs, faces, colours)
    with slicer(device, relief, resolution, octaves, palette) as slices:
        earlier = next(slices)
        for later in slices:  # The GPU works on one while the other is copied.
            copy_out(earlier, mesh, resolution)
            earlier = later
        copy_out(earlier, mesh, resolution)
    return mesh


@contextmanager
def slicer(
    device: Device, relief: Relief, resolution: int, octaves: int, palette: Palette | None
) -> Iterator[Iterator[Slice]]:
    """Yield an iterator that submits a slice at each step. It is double-buffered: a slice lasts two steps."""
    all_rows = FACE_COUNT * resolution
    step = min(max(SLICE_VERTICES // resolution, 1), all_rows)
    recipe = np.array([(relief, palette or KINDS["barren"].palette)], RECIPE)
    push, groups = np.array([0, resolution, octaves], np.uint32), np.ones(3, np.uint32)
    shaders, cleanup = Shaders(generated()), ExitStack()

    def make_graph() -> tuple[FrameGraph, dict[str, Buffer]]:
        graph = cleanup.enter_context(FrameGraph(device, shaders))
        words = {"Vertices": 3, "Normals": 3, "Tangents": 3, "Uvs": 2, "Faces": 6}  # For each vertex.
        words["Colours"] = 3 if palette else 0
        buffers = {
            name: cleanup.enter_context(closing(Buffer(device, 4 * each * step * resolution, Place.READBACK)))
            for name, each in words.items()
        }
        reads, constants = {"Recipe": graph.values(recipe)}, {"PAINTED": palette is not None}
        graph.compute(
            "planets/mesh/rows", reads=reads, writes=buffers, groups=groups, constants=constants, push=push
        )
        return graph, buffers

    def start(first: int) -> Slice:
        rows, (graph, buffers) = (
            range(first, min(first + step, all_rows)),
            graphs[first // step % len(graphs)],
        )
        push[0], groups[:2] = first, (*groups_for([resolution], ROW_GROUP_SIZE), len(rows))
        with lock:
            return Slice(rows, graph.run(), buffers)

    try:
        with lock:
            graphs = make_graph(), make_graph()
        yield map(start, range(0, all_rows, step))
    finally:
        with lock:
            cleanup.close()
            device.queue.drain()


def copy_out(done: Slice, mesh: PlanetMesh, resolution: int) -> None:
    ends = np.array([done.rows.start, done.rows.stop])
    triangles = 2 * (resolution - 1) * (ends - ends // resolution)  # A face's last row has none.
    done.run.wait()
    for name, buffer in done.buffers.items():
        target = getattr(mesh, name.lower())[slice(*(triangles if name == "Faces" else ends * resolution))]
        target.reshape(-1).view(np.uint8)[:] = buffer.mapped[: target.nbytes]

"""Marching cubes on a gyroid, from array to mesh with normals, beside other libraries."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from statistics import median
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

import vkcity
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio

PERIODS = 4
TARGET_SIDE = 256
TARGETS = {"scikit-image": 2.0, "VTK": 1.0}  # Times their speed, on lavapipe.


def gyroid(side: int) -> NDArray[np.float32]:
    angles = (np.arange(side, dtype=np.float32) + 0.3) * np.float32(2 * np.pi * PERIODS / side)
    x, y, z = np.ix_(angles, angles, angles)
    return np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)


def with_vtk(volume: NDArray[np.float32]) -> None:
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkSMPTools
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

    vtkSMPTools.SetBackend("STDThread")
    image = vtkImageData()
    image.SetDimensions(*volume.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(volume.ravel()))
    edges = vtkFlyingEdges3D()
    edges.SetInputData(image)
    edges.SetValue(0, 0.0)
    edges.ComputeNormalsOn()
    edges.ComputeScalarsOff()
    edges.Update()


def with_skimage(volume: NDArray[np.float32]) -> None:
    from skimage.measure import marching_cubes

    marching_cubes(volume, 0.0)


def with_pymcubes(volume: NDArray[np.float32]) -> None:
    """It makes no normals."""
    import mcubes

    mcubes.marching_cubes(volume, 0.0)


PEERS = {
    "VTK": ("vtkmodules", with_vtk),
    "scikit-image": ("skimage", with_skimage),
    "PyMCubes": ("mcubes", with_pymcubes),
}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--sides", type=int, nargs="+", default=[128, 256], help="samples along each axis")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="whom to run beside")


def milliseconds(mesher: Callable[[NDArray[np.float32]], object], volume: NDArray[np.float32]) -> float:
    start = perf_counter()
    mesher(volume)
    return (perf_counter() - start) * 1000


def measure(options: Namespace) -> Iterator[Row]:
    if missing := [name for name in options.peers if not find_spec(PEERS[name][0])]:
        raise vkcity.Error(f"{', '.join(missing)} not installed. Run: pip install '.[peers]'")
    meshers = {"vkcity": partial(vkcity.marching_cubes, level=0.0)} | {
        name: PEERS[name][1] for name in options.peers
    }
    for mesher in meshers.values():
        mesher(gyroid(PERIODS * 4))  # Imports and compiles.
    for side in options.sides:
        volume = gyroid(side)
        mesh = vkcity.marching_cubes(volume, 0.0)
        times = interleave(
            {name: partial(milliseconds, one, volume) for name, one in meshers.items()}, options.rounds
        )
        yield Row(f"{side}³, vkcity", median(times["vkcity"]), "ms", detail=f"{len(mesh.faces):,} triangles")
        unshared = mesh.faces.size * (mesh.vertices[0].nbytes + mesh.normals[0].nbytes)
        detail = f"{len(mesh.vertices):,} vertices, not {mesh.faces.size:,}"
        yield Row(
            f"{side}³, shared vertices", unshared / sum(a.nbytes for a in mesh), "x smaller", detail=detail
        )
        for name in options.peers:
            target = TARGETS.get(name) if side == TARGET_SIDE else None
            speed = median_ratio(times[name], times["vkcity"])
            yield Row(
                f"{side}³, beside {name}", speed, "x faster", target, detail=f"{median(times[name]):.0f} ms"
            )

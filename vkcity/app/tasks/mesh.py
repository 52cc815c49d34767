"""Meshes a volume's file with marching cubes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.formats.meshes import MESH_SUFFIXES, check_writer, write_mesh
from vkcity.formats.outputs import check_output
from vkcity.formats.volumes import read_volume
from vkcity.geometry.marching.mesher import marching_cubes
from vkcity.gpu.device import open_device


def mesh_volume(
    volume: Path,
    array: str | None,
    level: float,
    spacing: list[float] | None,
    output: Path,
    device: str | None,
    validate: bool,
) -> None:
    check_output(output, MESH_SUFFIXES, [volume])
    check_writer(output)
    grid = read_volume(volume, array)
    made = marching_cubes(grid.samples, level, spacing or grid.spacing, device=device, validate=validate)
    if validate:
        open_device(device, validate).check_validation()
    if not len(made.faces):
        raise InputError(
            f"{volume} has no surface at level {level:g}: {_value_range(grid.samples)}. Nothing was written."
        )
    write_mesh(output, *grid.place(*made))
    unit = f", in {grid.unit}" if grid.unit else ""
    print(f"Wrote {output}: {len(made.vertices):,} vertices and {len(made.faces):,} triangles{unit}.")


def _value_range(samples: NDArray) -> str:
    low, high = (float(extreme.reduce(samples, axis=None)) for extreme in (np.fmin, np.fmax))
    return "all its values are NaN" if np.isnan(low) else f"its values run from {low:g} to {high:g}"

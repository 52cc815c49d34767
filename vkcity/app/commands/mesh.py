"""`vkcity mesh`."""

import re
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from typer import Argument, Option

from vkcity.app.commands import options
from vkcity.app.commands.session import check_validation
from vkcity.errors import InputError
from vkcity.formats.outputs import check_output


def mesh(
    volume: Annotated[Path, Argument(metavar="VOLUME", help="A 3D array: .npy, .npz, .nii or .nii.gz.")],
    level: Annotated[float, Option("--level", metavar="L", help="Values above it are inside.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The .glb, .ply, .obj or .stl to write.")
    ],
    spacing: Annotated[
        str | None,
        Option(metavar="A,B,C", help="Between samples along each axis. By default a NIfTI file's own, or 1."),
    ] = None,
    array: Annotated[
        str | None, Option("--array", metavar="NAME", help="Which array of a .npz that holds several.")
    ] = None,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Mesh a volume with marching cubes."""
    from vkcity.formats.meshes import MESH_SUFFIXES, check_writer, write_mesh
    from vkcity.formats.volumes import read_volume
    from vkcity.geometry.marching.mesher import marching_cubes
    from vkcity.gpu.device import open_device

    volume, output = volume.expanduser(), output.expanduser()
    check_output(output, MESH_SUFFIXES, [volume])
    check_writer()
    grid = read_volume(volume, array)
    steps = grid.spacing if spacing is None else _parse_spacing(spacing)
    made = marching_cubes(grid.samples, level, steps, device=device, validate=validate)
    if validate:
        check_validation(open_device(device, validate).messages)
    if not len(made.faces):
        raise InputError(
            f"{volume} has no surface at level {level:g}: {_value_range(grid.samples)}. Nothing was written."
        )
    write_mesh(output, *grid.place(*made))
    unit = f", in {grid.unit}" if grid.unit else ""
    print(f"Wrote {output}: {len(made.vertices):,} vertices and {len(made.faces):,} triangles{unit}.")


def _parse_spacing(text: str) -> list[float]:
    try:
        return [float(part) for part in re.split(r"[\s,xX]+", text.strip("()[] "))]
    except ValueError:
        raise InputError(f"--spacing must be 3 numbers, such as 1,1,2.5, not {text!r}.") from None


def _value_range(samples: NDArray) -> str:
    low, high = (float(extreme.reduce(samples, axis=None)) for extreme in (np.fmin, np.fmax))
    return "all its values are NaN" if np.isnan(low) else f"its values run from {low:g} to {high:g}"

"""`vkcity mesh`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vkcity.app.commands import options
from vkcity.errors import InputError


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
    steps = None if spacing is None else _parse_spacing(spacing)
    from vkcity.app.tasks.mesh import mesh_volume

    mesh_volume(volume.expanduser(), array, level, steps, output.expanduser(), device, validate)


def _parse_spacing(text: str) -> list[float]:
    try:
        return [float(part) for part in re.split(r"[\s,xX]+", text.strip("()[] "))]
    except ValueError:
        raise InputError(f"--spacing must be 3 numbers, such as 1,1,2.5, not {text!r}.") from None

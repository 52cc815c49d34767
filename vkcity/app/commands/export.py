"""`vkcity export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity.app import session
from vkcity.app.commands import options
from vkcity.errors import InputError
from vkcity.formats.gltf import GLTF_SUFFIXES
from vkcity.formats.outputs import check_output
from vkcity.scene.settings import Scene

MOST_RESOLUTION = 1000  # Eight planets then just fit in a .glb.


class ExportDetail(StrEnum):
    FINE = "fine"
    COARSE = "coarse"


Building = Annotated[
    str | None,
    Option(metavar="ID|X,Z|VIEW", help="One building, furnished: by its id, or nearest a point or a view."),
]
Detail = Annotated[
    ExportDetail | None, Option(case_sensitive=False, help="By default fine, and coarse for a large city.")
]
Resolution = Annotated[
    int | None,
    Option(min=2, max=MOST_RESOLUTION, metavar="N", help="Samples along terrain's side or a planet's face."),
]


def export(
    scene: options.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .glb to write.")],
    area: options.AreaOption = None,
    building: Building = None,
    detail: Detail = None,
    resolution: Resolution = None,
    overrides: options.Overrides = None,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Write a city, an area, one furnished building, terrain or planets as glTF."""
    settings, output = session.load(scene, overrides), output.expanduser()
    check_output(output, GLTF_SUFFIXES, session.input_files(scene, settings))
    _check_choices(settings, {"area": area, "building": building, "detail": detail, "resolution": resolution})
    corners = None if area is None else options.parse_area(area)
    from vkcity.app.tasks.export import export_city, export_landscape

    if settings.planets or settings.terrain:
        export_landscape(settings, output, corners, resolution, detail, time, device, validate)
    else:
        export_city(settings, output, corners, building, detail)


def _check_choices(scene: Scene, given: dict[str, object]) -> None:
    if scene.planets:
        what, allowed = "planets", {"resolution"}
    elif scene.terrain:
        what, allowed = "terrain", {"area", "detail", "resolution"}
    elif given["building"] is not None:
        what, allowed = "one building", {"building"}
    else:
        what, allowed = "a city", {"area", "detail"}
    for name, value in given.items():
        if value is not None and name not in allowed:
            raise InputError(f"--{name} does not apply to an export of {what}.")

"""`vkcity sun`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity.app import session
from vkcity.app.commands import options
from vkcity.app.tables import printable
from vkcity.formats.outputs import check_output
from vkcity.formats.sun_maps import SUN_MAP_SUFFIXES, check_writer

Cell = Annotated[
    float | None, Option(metavar="METRES", help="A cell's side. By default 1, or more for over 2 km.")
]
Bare = Annotated[bool, Option("--bare", help="Leave out trees, parked cars and street furniture.")]


def sun(
    scene: options.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .png or .tif to write.")],
    area: options.AreaOption = None,
    cell: Cell = None,
    bare: Bare = False,
    overrides: options.Overrides = None,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Map the hours of direct sun on the ground on sky.date."""
    settings, output = session.load(scene, overrides), output.expanduser()
    check_output(output, SUN_MAP_SUFFIXES, session.input_files(scene, settings))
    check_writer(output)
    corners = None if area is None else options.parse_area(area)
    from vkcity.sensors.sun_hours.study import checked_grid, sun_hours
    from vkcity.world.world import World

    checked_grid(settings, corners, cell)
    world = World(settings)
    session.report_map(world.source)  # Estimated heights make estimated shade.
    found = sun_hours(settings, corners, cell, bare=bare, device=device, validate=validate, world=world)
    found.save(output)
    print(f"Wrote {output}: {printable(found.describe())}")

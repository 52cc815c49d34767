"""`vkcity render`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity.app.commands import options, session
from vkcity.formats.outputs import check_output


def render(
    scene: options.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .png or .jpg to write.")],
    overrides: options.Overrides = None,
    size: options.Size = options.DEFAULT_SIZE,
    view: options.View = None,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Render a still, with no display."""
    from vkcity.formats.pictures import PICTURE_SUFFIXES, write_picture

    width, height = options.parse_size(size)
    settings = session.load(scene, overrides, view)
    output = output.expanduser()
    check_output(output, PICTURE_SUFFIXES, session.input_files(scene, settings))
    with session.open_renderer(settings, (width, height), device, validate) as renderer:
        write_picture(output, renderer.render(renderer.view(view), time=time).color, renderer.world.credit)
        print(f"Wrote {output}, {width}x{height}, on {session.describe_device(renderer)}.")

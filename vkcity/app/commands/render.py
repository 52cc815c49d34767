"""`vkcity render`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from vkcity.app import session
from vkcity.app.commands import options
from vkcity.app.commands.options import positive
from vkcity.app.progress import counting
from vkcity.errors import InputError
from vkcity.formats import video
from vkcity.formats.legends import with_legend
from vkcity.formats.outputs import check_output
from vkcity.formats.pictures import PICTURE_SUFFIXES, write_picture
from vkcity.scene.keyframes import MOST_SECONDS

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from vkcity.render.frame import Frame
    from vkcity.render.renderer import Renderer

DEFAULT_FPS, MOST_FPS = 30.0, 240
SECONDS_HELP = "A video's length. By default, one lap of the tour."
FPS_HELP = f"A video's frames a second. By default, {DEFAULT_FPS:g}."

Seconds = Annotated[
    float | None,
    Option("--seconds", "--duration", max=MOST_SECONDS, metavar="S", callback=positive, help=SECONDS_HELP),
]
Fps = Annotated[float | None, Option(min=1, max=MOST_FPS, metavar="N", callback=positive, help=FPS_HELP)]


def render(
    scene: options.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .png, .jpg or .mp4 to write.")],
    overrides: options.Overrides = None,
    size: options.Size = options.DEFAULT_SIZE,
    view: options.View = None,
    time: options.Time = 0.0,
    seconds: Seconds = None,
    fps: Fps = None,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Render a still, or the tour as a video, with no display."""
    asked = options.parse_size(size)
    settings = session.load(scene, overrides, view)
    output = output.expanduser()
    check_output(output, (*PICTURE_SUFFIXES, *video.VIDEO_SUFFIXES), session.input_files(scene, settings))
    if is_video := output.suffix.lower() in video.VIDEO_SUFFIXES:
        video.check_encoder()
    elif seconds or fps:
        raise InputError(f"--seconds and --fps are for a video, and {output} is a still. Name an .mp4.")
    width, height = pixels = video.even_size(asked) if is_video else asked
    with session.open_renderer(settings, pixels, device, validate) as renderer:
        world, notes = renderer.world, "" if pixels == asked else " (a video's sides are even)"
        if is_video:
            fps = fps or DEFAULT_FPS
            frames = max(round((seconds or world.tour_seconds) * fps), 1)
            video.write_video(output, _frames(renderer, view, time, frames, fps), pixels, fps, world.credit)
            notes += f", {frames:,} frames at {fps:g} a second"
        else:
            color = renderer.render(renderer.view(view), time=time).color
            write_picture(output, with_legend(color, world.legend), world.credit)
        print(f"Wrote {output}, {width}x{height}{notes}, on {session.describe_device(renderer)}.")


def _frames(
    renderer: "Renderer", view: str | None, start: float, frames: int, fps: float
) -> Iterator["NDArray"]:
    """The colours of a video's frames. The caller encodes each while the next is drawn."""
    in_flight: list[Frame] = []
    camera = renderer.view(view) if view else renderer.world.tour
    with counting(frames) as advance:
        for number in range(frames):
            in_flight.append(renderer.submit(camera, start + number / fps, budget=math.inf))
            # The first is read at once, so that the renderer copies the others' colours as it draws them.
            kept = 1 if 0 < number < frames - 1 else 0
            while len(in_flight) > kept:
                yield with_legend(in_flight.pop(0).color, renderer.world.legend)
                advance()

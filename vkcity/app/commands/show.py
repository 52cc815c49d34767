"""`vkcity SCENE`."""

import os
from pathlib import Path
from time import perf_counter

from vkcity.app import session
from vkcity.app.commands import options
from vkcity.errors import NoDisplayError
from vkcity.formats.legends import with_legend
from vkcity.formats.outputs import check_output, unused_path
from vkcity.formats.pictures import write_picture
from vkcity.scene.loading import locate_scene
from vkcity.scene.overrides import parse_overrides


def show(
    scene: options.SceneArgument,
    overrides: options.Overrides = None,
    size: options.Size = options.DEFAULT_SIZE,
    view: options.View = None,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Open a scene in a window. With no display, render it to a picture named after the scene."""
    pixels = options.parse_size(size)
    settings = session.load(scene, overrides)
    view = view and session.check_view(settings, view)
    if os.getenv("WAYLAND_DISPLAY") and not os.getenv("DISPLAY"):
        # The glfw package goes by XDG_SESSION_TYPE, which a compositor started by hand leaves as it was.
        os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "wayland")
    from vkcity.app.window import run

    try:
        return run(scene, parse_overrides(overrides or []), pixels, view, time, device, validate)
    except NoDisplayError as error:
        print(f"{str(error).rstrip('.')}. Rendering a picture in place of the window.", flush=True)
    output = unused_path(Path(locate_scene(scene).with_suffix(".png").name))
    check_output(output)
    with session.open_renderer(settings, pixels, device, validate) as renderer:
        camera = renderer.view(view)
        renderer.render(camera, time=time)  # The first frame also builds pipelines, so the second is timed.
        start = perf_counter()
        frame = renderer.render(camera, time=time)
        frame_ms = (perf_counter() - start) * 1000
        write_picture(output, with_legend(frame.color, renderer.world.legend), renderer.world.credit)
        print(f"Wrote {output}. Frame time: {frame_ms:.1f} ms on {session.describe_device(renderer)}.")

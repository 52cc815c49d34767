"""The window: a scene to fly through, with an overlay, that reloads when its files are saved."""

from contextlib import closing

from vkcity.app.window.display import Display
from vkcity.gpu.device import lock, open_device
from vkcity.gpu.resources import Size
from vkcity.gpu.swapchain import Swapchain
from vkcity.scene.overrides import Overrides


def run(
    source: str,
    overrides: Overrides,
    size: Size,
    view: str | None,
    time: float,
    device: str | None,
    validate: bool,
) -> None:
    """Show a scene until the window is closed. Raises NoDisplayError, before any world is built."""
    with lock, closing(Display(size)) as display:
        gpu = open_device(device, validate)
        with closing(Swapchain(gpu, display.make_surface, vsync=not display.paces_frames)) as swapchain:
            from vkcity.app.window.loop import run_viewer

            run_viewer(display, swapchain, source, overrides, view, time)
    if validate:
        gpu.check_validation()

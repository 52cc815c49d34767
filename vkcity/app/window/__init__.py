"""The window: a scene to fly through, with an overlay, that reloads when its files are saved."""

from contextlib import ExitStack, closing
from typing import Any

from vkcity.app.commands.session import check_validation
from vkcity.app.window.display import Display
from vkcity.gpu.device import lock, open_device
from vkcity.gpu.swapchain import Swapchain


def run(
    scene_argument: str,
    overrides: dict[str, Any],
    *,
    size: tuple[int, int],
    view: str | None,
    time: float,
    device: str | None,
    validate: bool,
) -> None:
    """Show a scene until the window is closed. Raises NoDisplayError, before any world is built."""
    with lock, ExitStack() as cleanup:
        display = cleanup.enter_context(closing(Display(size)))
        gpu = open_device(device, validate)
        swapchain = cleanup.enter_context(
            closing(Swapchain(gpu, display.make_surface, vsync=not display.paces_frames))
        )

        # Imported once there is a window, so that a machine with none pays nothing for the overlay.
        from vkcity.app.window.screen import Screen
        from vkcity.app.window.stage import Stage
        from vkcity.app.window.viewer import Viewer

        stage = cleanup.enter_context(closing(Stage(scene_argument, overrides, gpu, validate)))
        screen = cleanup.enter_context(closing(Screen(gpu, swapchain, display.wait_for_refresh)))
        cleanup.enter_context(closing(Viewer(display, screen, stage, view, time))).run()
    if validate:
        check_validation(gpu.messages)

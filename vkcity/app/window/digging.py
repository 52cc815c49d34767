"""Digging and adding terrain with the mouse."""

import glfw

from vkcity.app.window.display import Input
from vkcity.app.window.picking import Pointer
from vkcity.render.views import Size, half_extent
from vkcity.scene.camera import Camera
from vkcity.world.world import World

BUTTON = glfw.MOUSE_BUTTON_RIGHT
ADD_KEYS = {glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT}
REACH = 1_000.0
LEAST_RADIUS, RADIUS_SHARE = 1.2, 0.07  # Metres, or a share of the distance, so that far strokes show.


def sculpt(happened: Input, pointer: Pointer, world: World, camera: Camera, pixels: Size) -> None:
    """Remove this button's clicks from the input, and dig or fill where they point."""
    strokes = happened.clicks.count((BUTTON, True))
    happened.clicks = [click for click in happened.clicks if click[0] != BUTTON]
    across, down = (2 * share - 1 for share in pointer.shares(pixels))
    width, height = half_extent(camera.fov, pixels)
    edit = world.fill if ADD_KEYS & happened.held else world.dig
    for _ in range(strokes):
        if hit := world.raycast(camera.eye, (across * width, -down * height, 1) @ camera.basis(), REACH):
            edit(hit.point, max(LEAST_RADIUS, RADIUS_SHARE * hit.distance))

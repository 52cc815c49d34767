"""Every control. The overlay's help and the table in docs/controls.md follow from here."""

from collections.abc import Callable
from typing import NamedTuple

import glfw

from vkcity.app.window.controllers import BOOST, Steering
from vkcity.app.window.display import Input
from vkcity.app.window.viewer import Viewer


class KeyBinding(NamedTuple):
    label: str
    help: str
    key: int | None = None  # Only with an action. Keys that are held down are read by `steering`.
    action: Callable[[Viewer], None] | None = None


# The keys that move the camera each way along right, up and forward.
AXES = ((glfw.KEY_D, glfw.KEY_A), (glfw.KEY_E, glfw.KEY_Q), (glfw.KEY_W, glfw.KEY_S))
BOOST_KEYS = {glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT}
QUIT_KEY = glfw.KEY_ESCAPE

BINDINGS = (
    KeyBinding("W A S D", "Move"),
    KeyBinding("Q E", "Down, up"),
    KeyBinding("Drag", "Look around"),
    KeyBinding("Shift", f"{BOOST:g} times as fast"),
    KeyBinding("Wheel", "Set the speed"),
    KeyBinding("Click", "Show the data of a mapped building or an object"),
    KeyBinding("Right click", "Dig terrain; with Shift, add"),
    KeyBinding("G", "Walk or fly", glfw.KEY_G, Viewer.toggle_walking),
    KeyBinding("Space", "Open, close or press", glfw.KEY_SPACE, Viewer.use),
    KeyBinding("L", "Switch the room's lights", glfw.KEY_L, Viewer.switch_lights),
    KeyBinding("B", "Throw a ball", glfw.KEY_B, Viewer.throw_ball),
    KeyBinding("T", "Resume or stop the tour", glfw.KEY_T, Viewer.toggle_tour),
    KeyBinding("K", "Pause or resume time", glfw.KEY_K, Viewer.pause_time),
    KeyBinding(",", "Slow time down", glfw.KEY_COMMA, lambda viewer: viewer.scale_time(1 / 2)),
    KeyBinding(".", "Speed time up", glfw.KEY_PERIOD, lambda viewer: viewer.scale_time(2)),
    KeyBinding("V", "Go to the next view", glfw.KEY_V, Viewer.next_view),
    KeyBinding("F", "Freeze or thaw culling", glfw.KEY_F, Viewer.toggle_freeze),
    KeyBinding("P", "Save a screenshot", glfw.KEY_P, Viewer.save_screenshot),
    KeyBinding("C", "Print the camera as TOML", glfw.KEY_C, Viewer.print_camera),
    KeyBinding("H", "Hide or show the overlay", glfw.KEY_H, Viewer.toggle_overlay),
    KeyBinding("Esc", "Quit"),
)
# The only ones that a small window lists.
FIRST_BINDINGS = tuple(binding for binding in BINDINGS if binding.label in ("W A S D", "Drag", "G"))
ACTIONS = {binding.key: binding.action for binding in BINDINGS if binding.action}


def steering(happened: Input) -> Steering:
    right, up, forward = ((more in happened.held) - (less in happened.held) for more, less in AXES)
    return Steering((right, up, forward), happened.drag, bool(BOOST_KEYS & happened.held), happened.wheel)


def takes_over(happened: Input) -> bool:
    """Whether the input ends the tour: a drag, or any key that has no action of its own."""
    return any(happened.drag) or any(key not in ACTIONS for key in happened.pressed)

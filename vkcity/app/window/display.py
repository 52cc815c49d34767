"""The glfw window, and what the user did to it since the last frame."""

import os
from dataclasses import dataclass, field
from time import monotonic

import glfw

from vkcity.app.window import wayland
from vkcity.errors import NoDisplayError
from vkcity.gpu.binding import Handle, loader_entry_point
from vkcity.gpu.resources import Size

NAME = "vkcity"
REFRESH_TIMEOUT = 0.25  # Seconds that a Wayland compositor may take to ask a visible window for a frame.
RETRY_SECONDS = 1.0  # Between frames while it asks for none. It may need one before it shows a window again.


@dataclass
class Input:
    """Keys and buttons are glfw's numbers."""

    pressed: list[int] = field(default_factory=list)
    held: set[int] = field(default_factory=set)  # Also those tapped between two frames.
    clicks: list[tuple[int, bool]] = field(default_factory=list)  # A button, and whether it went down.
    pointer: tuple[float, float] | None = None  # Where it moved to, in pixels.
    drag: tuple[float, float] = (0.0, 0.0)  # How far it moved while grabbed, right and down.
    wheel: float = 0.0
    dropped: str | None = None


class Display:
    def __init__(self, size: Size) -> None:
        glfw.ERROR_REPORTING = "ignore"  # Failures that matter show in the calls' return values.
        if glfw.platform_supported(glfw.PLATFORM_WAYLAND) and wayland.lacks_seat():
            raise NoDisplayError("The Wayland compositor has no keyboard or mouse, which a window needs.")
        glfw.init_vulkan_loader(loader_entry_point())
        if not glfw.init():
            raise no_display()
        glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
        for hint in (glfw.X11_CLASS_NAME, glfw.WAYLAND_APP_ID):
            glfw.window_hint_string(hint, NAME)
        self._window = glfw.create_window(*size, NAME, None, None)
        if not self._window:
            raise no_display()
        self._callback: wayland.FrameCallback | None = None
        if glfw.get_platform() == glfw.PLATFORM_WAYLAND:
            self._callback = wayland.FrameCallback(glfw.get_wayland_window(self._window))
        self._unanswered_at: float | None = None  # When the wait for the callback last ran out.
        self._input = Input()
        self._held: set[int] = set()
        self._grabbed_at: tuple[float, float] | None = None
        glfw.set_key_callback(self._window, self._on_key)
        glfw.set_mouse_button_callback(self._window, self._on_button)
        glfw.set_cursor_pos_callback(self._window, self._on_pointer)
        glfw.set_scroll_callback(self._window, self._on_wheel)
        glfw.set_drop_callback(self._window, self._on_drop)  # type: ignore[arg-type]

    def make_surface(self, instance: Handle, surface: Handle) -> int:
        return glfw.create_window_surface(instance, self._window, None, surface)

    @property
    def pixels(self) -> Size:
        """The framebuffer's size. On a HiDPI screen it may be more than the size that was asked for."""
        return glfw.get_framebuffer_size(self._window)

    @property
    def density(self) -> float:
        """Pixels for each point, the overlay's unit of length."""
        return glfw.get_window_content_scale(self._window)[0] or 1.0

    @property
    def refresh_rate(self) -> int | None:
        """The refresh rate of the fastest screen in hertz, or None if it is unknown."""
        modes = filter(None, map(glfw.get_video_mode, glfw.get_monitors()))
        return max((mode.refresh_rate for mode in modes), default=0) or None

    @property
    def paces_frames(self) -> bool:
        """Whether `wait_for_refresh` keeps to the screen's rate, so that the swapchain must not.

        On Wayland a driver's own wait has no time limit, and lasts as long as the window is hidden.
        """
        return self._callback is not None

    def wait_for_refresh(self) -> None:
        """Call before presenting. Input that comes meanwhile is kept for `poll`."""
        if not self._callback:
            return
        deadline = monotonic() + (0.0 if self._unanswered_at else REFRESH_TIMEOUT)
        glfw.poll_events()
        while self._callback.is_pending and (left := deadline - monotonic()) > 0:
            glfw.wait_events_timeout(left)
        self._unanswered_at = monotonic() if self._callback.is_pending else None
        self._callback.request()

    @property
    def is_hidden(self) -> bool:
        if self._callback and self._callback.is_pending and self._unanswered_at:
            return monotonic() < self._unanswered_at + RETRY_SECONDS  # Wayland has no other way to tell.
        minimised = glfw.get_window_attrib(self._window, glfw.ICONIFIED)
        return bool(minimised or not glfw.get_window_attrib(self._window, glfw.VISIBLE))

    @property
    def is_closing(self) -> bool:
        return bool(glfw.window_should_close(self._window))

    def quit(self) -> None:
        glfw.set_window_should_close(self._window, True)

    def set_title(self, scene: str) -> None:
        glfw.set_window_title(self._window, f"{scene} - {NAME}")

    def grab_pointer(self, grabbed: bool) -> None:
        """A grabbed pointer is hidden, never meets the screen's edge, and reports `drag`."""
        mode = glfw.CURSOR_DISABLED if grabbed else glfw.CURSOR_NORMAL
        glfw.set_input_mode(self._window, glfw.CURSOR, mode)
        self._grabbed_at = glfw.get_cursor_pos(self._window) if grabbed else None

    def poll(self, timeout: float = 0.0) -> Input:
        """The input since the last call, after waiting up to `timeout` seconds for any."""
        if timeout:
            glfw.wait_events_timeout(timeout)
        else:
            glfw.poll_events()
        happened, self._input = self._input, Input()
        happened.held = self._held | set(happened.pressed)
        return happened

    def close(self) -> None:
        if self._callback:
            self._callback.close()
        glfw.terminate()

    def _on_key(self, _window: Handle, key: int, _scancode: int, action: int, _modifiers: int) -> None:
        if action == glfw.PRESS:
            self._input.pressed.append(key)
            self._held.add(key)
        elif action == glfw.RELEASE:
            self._held.discard(key)

    def _on_button(self, _window: Handle, button: int, action: int, _modifiers: int) -> None:
        self._input.clicks.append((button, action == glfw.PRESS))

    def _on_pointer(self, _window: Handle, x: float, y: float) -> None:
        if self._grabbed_at:
            (right, down), (from_x, from_y) = self._input.drag, self._grabbed_at
            self._input.drag, self._grabbed_at = (right + x - from_x, down + y - from_y), (x, y)
        else:
            scale = self.pixels[0] / max(glfw.get_window_size(self._window)[0], 1)
            self._input.pointer = x * scale, y * scale

    def _on_wheel(self, _window: Handle, _across: float, along: float) -> None:
        self._input.wheel += along

    def _on_drop(self, _window: Handle, paths: list[str]) -> None:
        self._input.dropped = next(iter(paths), None)


def no_display() -> NoDisplayError:
    _, reason = glfw.get_error()
    glfw.terminate()
    return NoDisplayError(f"There is no display to open a window on ({os.fsdecode(reason or 'unknown')}).")

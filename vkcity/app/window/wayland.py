"""What GLFW does not say about a Wayland compositor, asked through libwayland-client."""

import ctypes
import os
from ctypes import CFUNCTYPE, c_char_p, c_uint32, c_void_p
from functools import cache
from typing import Any

# Opcodes in wayland.xml, of wl_display.get_registry and wl_surface.frame.
GET_REGISTRY, FRAME = 1, 3

OnGlobal = CFUNCTYPE(None, c_void_p, c_void_p, c_uint32, c_char_p, c_uint32)
OnNumber = CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)  # wl_registry.global_remove and wl_callback.done.


@cache
def client() -> ctypes.CDLL:
    library = ctypes.CDLL("libwayland-client.so.0")
    library.wl_display_connect.restype = library.wl_proxy_marshal_constructor.restype = c_void_p
    return library


def request(owner: c_void_p, opcode: int, interface: str, listener: ctypes.Array) -> c_void_p:
    """Send a request that creates an object, whose events go to `listener`. The caller keeps that alive."""
    description = ctypes.byref(ctypes.c_char.in_dll(client(), f"{interface}_interface"))
    made = c_void_p(client().wl_proxy_marshal_constructor(owner, opcode, description, None))
    client().wl_proxy_add_listener(made, listener, None)
    return made


def listener(*handlers: Any) -> ctypes.Array:
    return (c_void_p * len(handlers))(*(ctypes.cast(handler, c_void_p) for handler in handlers))


def lacks_seat() -> bool:
    """Whether the compositor has no input devices, as when headless. GLFW 3.4 crashes on such compositors."""
    if "WAYLAND_DISPLAY" not in os.environ or "WAYLAND_SOCKET" in os.environ:  # A socket serves only once.
        return False
    try:
        display = c_void_p(client().wl_display_connect(None))
    except OSError:
        return False
    if not display:
        return False
    offered = set()
    on_global = OnGlobal(lambda _data, _registry, _id, name, _version: offered.add(name))
    on_remove = OnNumber(lambda *_: None)
    events = listener(on_global, on_remove)
    registry = request(display, GET_REGISTRY, "wl_registry", events)
    client().wl_display_roundtrip(display)
    client().wl_proxy_destroy(registry)
    client().wl_display_disconnect(display)
    return b"wl_seat" not in offered


class FrameCallback:
    """A wl_surface.frame callback, by which the compositor asks for the next frame of a visible surface.

    It arrives while GLFW handles events.
    """

    def __init__(self, surface: int) -> None:
        self._surface = c_void_p(surface)
        self._pending: c_void_p | None = None
        self._on_done = OnNumber(lambda *_: self.close())
        self._events = listener(self._on_done)

    @property
    def is_pending(self) -> bool:
        return self._pending is not None

    def request(self) -> None:
        """Ask for the next callback. Call it before presenting, which commits the request."""
        self._pending = self._pending or request(self._surface, FRAME, "wl_callback", self._events)

    def close(self) -> None:
        if self._pending:
            client().wl_proxy_destroy(self._pending)
        self._pending = None

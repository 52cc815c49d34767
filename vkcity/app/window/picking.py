"""Where the pointer is and when it clicks, and what is shown of a map's building that is clicked."""

import math
from typing import Any

import glfw
import numpy as np

from vkcity.app.window.display import Input
from vkcity.render.views import Size

SLIP = 4.0  # Points that the mouse may move between the press and the release of a click.


class Pointer:
    def __init__(self) -> None:
        self._place: tuple[float, float] | None = None
        self._dragged = math.inf  # Points since the left button went down.

    def follow(self, happened: Input) -> None:
        self._place = happened.pointer or self._place

    def is_clicked(self, happened: Input) -> bool:
        """Whether the left button came up, with no drag since it went down."""
        if (glfw.MOUSE_BUTTON_LEFT, True) in happened.clicks:
            self._dragged = 0.0
        self._dragged += math.hypot(*happened.drag)
        if (glfw.MOUSE_BUTTON_LEFT, False) not in happened.clicks:
            return False
        dragged, self._dragged = self._dragged, math.inf
        return dragged < SLIP

    def shares(self, pixels: Size) -> tuple[float, float]:
        """How far across and down the window it is, from 0 to 1."""
        x, y = np.clip(np.divide(self._place, pixels), 0, 1) if self._place else (0.5, 0.5)
        return x, y


def describe_feature(feature: dict[str, Any], kind: str) -> list[tuple[str, str]]:
    """Its kind and id, and then each property that has a value, as names and texts."""
    stated = {name: value for name, value in feature["properties"].items() if value not in (None, "")}
    return [
        (kind, str(feature["id"])),
        *((name, str(value)) for name, value in stated.items() if name != "id"),
    ]

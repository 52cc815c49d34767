"""The options that several commands share."""

import math
import re
from typing import Annotated

from typer import Argument, Option

from vkcity.errors import InputError
from vkcity.scene.camera import MAX_COORDINATE

MAX_SIDE = 8192
DEFAULT_SIZE = "1280x720"


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise InputError(f"An option needs a finite number, not {value}.")
    return value


SceneArgument = Annotated[
    str, Argument(metavar="SCENE", help="A .toml file, a bundled scene such as city, or a map.")
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Set a scene key, such as sky.hour=21. Repeatable."),
]
Size = Annotated[str, Option("--size", metavar="WxH", help="Width and height in pixels.")]
View = Annotated[
    str | None, Option("--view", metavar="NAME", help="street, aerial, or a view that the scene names.")
]
Time = Annotated[float, Option("--time", metavar="SECONDS", callback=finite, help="The world's clock.")]
Device = Annotated[
    str | None,
    Option("--device", metavar="NAME|INDEX", help="Part of a name, or an index, that `doctor` lists."),
]
AreaOption = Annotated[
    str | None, Option(metavar="X,Z,X,Z", help="Only what lies between these two corners, in metres.")
]
Validate = Annotated[
    bool, Option("--validate", help="Turn on Vulkan's validation layer, and fail on any message from it.")
]


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise InputError(f"--seconds and --fps need a number above 0, not {value}.")
    return value


def parse_pair(text: str) -> tuple[int, int] | None:
    """The two whole numbers of a text such as "4x2", or None."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7,]\s*(\d{1,9})\s*", text)
    return (int(match[1]), int(match[2])) if match else None


def parse_size(text: str) -> tuple[int, int]:
    if not (size := parse_pair(text)) or not all(1 <= side <= MAX_SIDE for side in size):
        raise InputError(f"--size must be WxH, such as 1280x720, each from 1 to {MAX_SIDE}, not {text!r}.")
    return size


def parse_area(text: str) -> tuple[float, float, float, float]:
    """West, north, east and south, in metres."""
    try:
        x0, z0, x1, z1 = numbers = list(map(float, text.strip("()[] ").replace(",", " ").split()))
        if x0 != x1 and z0 != z1 and all(abs(number) <= MAX_COORDINATE for number in numbers):
            return min(x0, x1), min(z0, z1), max(x0, x1), max(z0, z1)
    except ValueError:
        pass
    raise InputError(f"--area takes two opposite corners in metres, such as -200,-200,200,200, not {text!r}.")

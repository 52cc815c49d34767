"""The pinhole camera."""

import math
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.scene.fields import doc

MIN_FOV, MAX_FOV = 1, 170
MAX_COORDINATE = 1_000_000_000  # Metres: room to stand back from the largest world.
# A view this close to vertical, as a sine, takes its up direction from north, not from rounding errors.
VERTICAL = 1e-9
UP = (0.0, 1.0, 0.0)

Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate, Coordinate]


class CameraError(InputError, ValueError):
    """An invalid camera. It is also a ValueError, which msgspec reports as a fault in the scene."""


class Camera(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A pinhole camera. Unless told, +Y is up in its picture, or north when it looks straight down."""

    eye: Annotated[Point, doc("Where the camera is, in metres: +X east, +Y up, -Z north.")]
    target: Annotated[Point, doc("The point in the middle of the picture.")]
    fov: Annotated[float, doc("The vertical field of view, in degrees.", ge=MIN_FOV, le=MAX_FOV)] = 60.0
    up: Annotated[Point, doc("The way that is up in the picture, such as away from a planet.")] = UP

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "eye", _point("eye", self.eye))
        msgspec.structs.force_setattr(self, "target", _point("target", self.target))
        msgspec.structs.force_setattr(self, "fov", _angle(self.fov))
        msgspec.structs.force_setattr(self, "up", _point("up", self.up))
        if not any(self.up):
            raise CameraError("A camera's up must be a direction, not (0, 0, 0).")
        if self.eye == self.target:
            raise CameraError(f"A camera's eye and target must differ, but both are {self.eye}.")

    def basis(self) -> NDArray[np.float64]:
        """The unit vectors right, up and forward, as rows."""
        length = math.dist(self.target, self.eye)
        x, y, z = ((to - start) / length for to, start in zip(self.target, self.eye, strict=True))
        if self.up != UP:
            a, b, c = (part / math.hypot(*self.up) for part in self.up)
            right = y * c - z * b, z * a - x * c, x * b - y * a
            if (sine := math.hypot(*right)) >= VERTICAL:
                a, b, c = (part / sine for part in right)
                return np.array([(a, b, c), (b * z - c * y, c * x - a * z, a * y - b * x), (x, y, z)])
        level = math.hypot(x, z)
        if level < VERTICAL:
            sign = math.copysign(1.0, y)
            return np.array([(1.0, 0.0, 0.0), (0.0, 0.0, sign), (0.0, sign, 0.0)])
        return np.array([(-z / level, 0.0, x / level), (-x * y / level, level, -z * y / level), (x, y, z)])


def _point(name: str, value: Point) -> Point:
    try:
        x, y, z = map(float, value)
    except (TypeError, ValueError, OverflowError):
        x = y = z = math.nan
    if isinstance(value, str) or not all(abs(part) <= MAX_COORDINATE for part in (x, y, z)):
        raise CameraError(
            f"A camera's {name} must be three numbers within {MAX_COORDINATE:,} m of 0, not {value!r}."
        )
    return x, y, z


def _angle(value: float) -> float:
    try:
        fov = float(value)
    except (TypeError, ValueError, OverflowError):
        fov = math.nan
    if not MIN_FOV <= fov <= MAX_FOV:
        raise CameraError(f"A camera's fov must be from {MIN_FOV} to {MAX_FOV} degrees, not {value!r}.")
    return fov

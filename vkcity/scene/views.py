"""A scene's named views, whose points are in metres or in longitude and latitude."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from msgspec import Meta

from vkcity.scene.camera import MAX_COORDINATE, MAX_FOV, MIN_FOV, UP, Camera, Point
from vkcity.scene.fields import doc

Longitude = Annotated[float, Meta(ge=-180, le=180, title="longitude")]
Latitude = Annotated[float, Meta(ge=-90, le=90, title="latitude")]
Place = tuple[
    Longitude, Latitude, Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE, title="height")]
]


class ViewSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A camera, with each of its eye and target given once: in metres, or by longitude and latitude."""

    eye: Annotated[Point | None, doc("Where the camera is, in metres: +X east, +Y up, -Z north.")] = None
    target: Annotated[Point | None, doc("The point in the middle of the picture.")] = None
    eye_lonlat: Annotated[Place | None, doc("In place of `eye`. The height is above the ground.")] = None
    target_lonlat: Annotated[Place | None, doc("In place of `target`, likewise.")] = None
    fov: Annotated[float, doc("The vertical field of view, in degrees.", ge=MIN_FOV, le=MAX_FOV)] = 60.0
    up: Annotated[Point, doc("The way that is up in the picture, such as away from a planet.")] = UP

    def __post_init__(self) -> None:
        for name, point, place in self._points():
            if point and place:
                raise ValueError(f"{name} and {name}_lonlat are both set. Keep one.")
            if not (point or place):
                raise ValueError(f"{name} is missing. Set it to [x, y, z], or set {name}_lonlat.")
        if self.eye and self.target:
            Camera(self.eye, self.target, self.fov, self.up)

    def simplest(self) -> "Camera | ViewSettings":
        """The camera itself, unless it needs a world's georeference."""
        return Camera(self.eye, self.target, self.fov, self.up) if self.eye and self.target else self

    def camera(self, locate: Callable[[Place], Point]) -> Camera:
        """`locate` gives the point in the world for a longitude, a latitude and a height."""
        eye, target = (point or locate(place) for _, point, place in self._points())  # type: ignore[arg-type]
        return Camera(eye, target, self.fov, self.up)

    def _points(self) -> list[tuple[str, Point | None, Place | None]]:
        return [("eye", self.eye, self.eye_lonlat), ("target", self.target, self.target_lonlat)]


_ONE_OF_EACH = [
    {"oneOf": [{"required": [key]}, {"required": [f"{key}_lonlat"]}]} for key in ("eye", "target")
]
NamedView = Annotated[ViewSettings, Meta(extra_json_schema={"allOf": _ONE_OF_EACH})]

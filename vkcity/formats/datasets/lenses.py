"""The lenses of pose files. Only a centred pinhole with square pixels can be drawn, so others are refused."""

import math
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec

from vkcity.errors import InputError
from vkcity.formats.datasets.cameras import Size

TOLERANCE = 0.1  # Pixels by which any point may be drawn from where the file's lens would put it.
NO_DISTORTION = 1e-9
ONLY_PINHOLES = "vkcity draws only centred pinholes with square pixels and no distortion."

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]


class CameraModel(NamedTuple):
    name: str
    parameters: str
    is_perspective: bool  # Whether it is a pinhole when its distortion is zero. A fisheye never is.


# COLMAP's, in the order of their ids. nerfstudio uses the same names.
CAMERA_MODELS = (
    CameraModel("SIMPLE_PINHOLE", "f cx cy", True),
    CameraModel("PINHOLE", "fx fy cx cy", True),
    CameraModel("SIMPLE_RADIAL", "f cx cy k", True),
    CameraModel("RADIAL", "f cx cy k1 k2", True),
    CameraModel("OPENCV", "fx fy cx cy k1 k2 p1 p2", True),
    CameraModel("OPENCV_FISHEYE", "fx fy cx cy k1 k2 k3 k4", False),
    CameraModel("FULL_OPENCV", "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6", True),
    CameraModel("FOV", "fx fy cx cy omega", True),
    CameraModel("SIMPLE_RADIAL_FISHEYE", "f cx cy k", False),
    CameraModel("RADIAL_FISHEYE", "f cx cy k1 k2", False),
    CameraModel("THIN_PRISM_FISHEYE", "fx fy cx cy k1 k2 p1 p2 k3 k4 sx1 sy1", False),
    CameraModel("RAD_TAN_THIN_PRISM_FISHEYE", "fx fy cx cy k0 k1 k2 k3 k4 k5 p0 p1 s0 s1 s2 s3", False),
    CameraModel("SIMPLE_DIVISION", "f cx cy k", True),
    CameraModel("DIVISION", "fx fy cx cy k", True),
    CameraModel("SIMPLE_FISHEYE", "f cx cy", False),
    CameraModel("FISHEYE", "fx fy cx cy", False),
    CameraModel("EUCM", "fx fy cx cy alpha beta", True),
    CameraModel("EQUIRECTANGULAR", "w h", False),
)
PERSPECTIVE = {"PERSPECTIVE", *(model.name for model in CAMERA_MODELS if model.is_perspective)}
COEFFICIENTS = ("k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2")
PROJECTION_FLAGS = ("is_fisheye", "latlong", "equirectangular", "orthographic", "ftheta_p0")


class Lens(msgspec.Struct, kw_only=True):
    """The keys of nerfstudio, Blender's exporters and Instant NGP. Lengths are pixels and angles radians."""

    w: Positive | None = None
    h: Positive | None = None
    fl_x: Positive | None = None
    fl_y: Positive | None = None
    camera_angle_x: Positive | None = None
    camera_angle_y: Positive | None = None
    cx: float | None = None
    cy: float | None = None
    camera_model: str | None = None
    k1: float | None = None
    k2: float | None = None
    k3: float | None = None
    k4: float | None = None
    k5: float | None = None
    k6: float | None = None
    p1: float | None = None
    p2: float | None = None
    distortion_params: list[float] | None = None
    is_fisheye: bool | None = None
    latlong: bool | None = None
    equirectangular: bool | None = None
    orthographic: bool | None = None
    ftheta_p0: float | None = None

    def over(self, shared: "Lens") -> "Lens":
        """The file's `shared` lens, overridden by the keys that this frame sets."""
        own = {name: value for name in Lens.__struct_fields__ if (value := getattr(self, name)) is not None}
        if self.camera_angle_x or self.camera_angle_y:
            own = dict.fromkeys(("fl_x", "fl_y", "camera_angle_x", "camera_angle_y")) | own
        return msgspec.structs.replace(shared, **own)

    @property
    def size(self) -> Size | None:
        return (math.ceil(self.w), math.ceil(self.h)) if self.w and self.h else None

    def fov(self, size: Size) -> float:
        """The vertical field of view in degrees. `size` serves if the lens states none."""
        check_projection(self.camera_model or "PINHOLE")
        for flag in PROJECTION_FLAGS:
            if getattr(self, flag) not in (None, False):
                raise InputError(f"Its lens has {flag}. {ONLY_PINHOLES}")
        listed = {f"distortion_params[{at}]": value for at, value in enumerate(self.distortion_params or ())}
        check_undistorted({name: getattr(self, name) or 0 for name in COEFFICIENTS} | listed)
        width, height = self.w or size[0], self.h or size[1]
        for name, stated, middle in (("cx", self.cx, width / 2), ("cy", self.cy, height / 2)):
            if stated is not None and not abs(stated - middle) <= TOLERANCE:
                raise InputError(
                    f"Its lens is off centre: {name} is {stated:g}, not {middle:g}. {ONLY_PINHOLES}"
                )
        across, upright = self._focal_lengths(width, height)
        if abs(across / upright - 1) * width / 2 > TOLERANCE:
            raise InputError(
                f"Its lens has focal lengths of {across:g} pixels across and {upright:g} up, "
                f"in a picture of {width:g}x{height:g}. {ONLY_PINHOLES}"
            )
        if self.camera_angle_y and not (self.fl_x or self.fl_y):
            return math.degrees(self.camera_angle_y)
        return math.degrees(2 * math.atan(height / 2 / upright))

    def _focal_lengths(self, width: float, height: float) -> tuple[float, float]:
        angles = (self.camera_angle_x, width), (self.camera_angle_y, height)
        stated = [focal for focal in (self.fl_x, self.fl_y) if focal]
        if not stated and any(angle and angle >= math.pi for angle, _ in angles):
            raise InputError("Its camera_angle_x and camera_angle_y must be radians, under 3.14.")
        if not (found := stated or [side / 2 / math.tan(angle / 2) for angle, side in angles if angle]):
            raise InputError("It has no fl_y, fl_x, camera_angle_y or camera_angle_x.")
        return found[0], found[-1]


def check_projection(name: str) -> None:
    if name.upper() not in PERSPECTIVE:
        raise InputError(f"Its lens is {name!r}. {ONLY_PINHOLES}")


def check_undistorted(coefficients: Mapping[str, float]) -> None:
    if bent := [f"{name} is {k:g}" for name, k in coefficients.items() if not abs(k) <= NO_DISTORTION]:
        raise InputError(f"Its lens has distortion: {', '.join(bent)}. {ONLY_PINHOLES}")

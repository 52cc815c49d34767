"""The lens, shutter and sensor that every picture of a scene is taken with."""

from typing import Annotated

import msgspec
from msgspec import Meta

from vkcity.scene.camera import MAX_COORDINATE
from vkcity.scene.fields import doc

NEEDING_SAMPLES = {"f_number": "depth of field", "shutter": "motion blur"}
FULL_FRAME, READ_NOISE = 24.0, 3.0  # Millimetres, and electrons.


class CameraSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The lens, shutter and sensor. They leave the picture's brightness to `render.exposure`."""

    f_number: Annotated[
        Annotated[float, Meta(ge=0.1, le=128)] | None,
        doc("The aperture, for depth of field: 2.8 is f/2.8. Needs samples."),
    ] = None
    focus_distance: Annotated[
        Annotated[float, Meta(ge=0.1, le=MAX_COORDINATE)] | None,
        doc("Metres along the view axis that are sharp. Left unset, what the middle pixel shows."),
    ] = None
    sensor_height: Annotated[
        float, doc("Millimetres. A larger one has less depth of field, and the same view.", ge=1, le=10_000)
    ] = FULL_FRAME
    shutter: Annotated[
        float, doc("Seconds of motion blur, centred on the frame's time. Needs samples.", ge=0, le=30)
    ] = 0.0
    iso: Annotated[
        Annotated[float, Meta(ge=25, le=1_000_000)] | None,
        doc("Adds the shot and read noise of a sensor at this gain."),
    ] = None
    read_noise: Annotated[
        float, doc("The standard deviation of the read noise, in electrons.", ge=0, le=1000)
    ] = READ_NOISE
    noise_seed: Annotated[int, doc("Gives other noise in the same world.")] = 0
    vignetting: Annotated[
        Annotated[float, Meta(ge=0, le=8)] | None,
        doc("Stops that the corners lose. Left unset, about a quarter, or none in flat shading."),
    ] = None

    def __post_init__(self) -> None:
        if not self.f_number and (self.focus_distance or self.sensor_height != FULL_FRAME):
            raise ValueError("focus_distance and sensor_height do nothing without f_number. Set that too.")
        if not self.iso and (self.noise_seed or self.read_noise != READ_NOISE):
            raise ValueError("read_noise and noise_seed do nothing without iso. Set that too.")

    def without_blur(self) -> "CameraSettings":
        """The part of it that one sample can show."""
        return msgspec.structs.replace(
            self, f_number=None, focus_distance=None, sensor_height=FULL_FRAME, shutter=0.0
        )

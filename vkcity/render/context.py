"""The inputs of a frame, which features read and never change."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from vkcity.arrays import Records
from vkcity.gpu.shaders import Shaders
from vkcity.render.daylight import are_lamps_on, daylight, does_sun_cast
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.samples import CENTRE, Sample
from vkcity.render.views import Size, lod_scale
from vkcity.scene.camera import Camera, Point
from vkcity.scene.optics import CameraSettings
from vkcity.scene.particles import Weather
from vkcity.scene.settings import Render
from vkcity.world.ground.ground import FLAT, Ground
from vkcity.world.objects.groups import NO_OBJECTS, ObjectSnapshot
from vkcity.world.sun.path import TimeOfDay

MOST_LOD_SCALE = 5.0  # Any coarser, and a stand-in could replace a building whose rooms are open.


class PipelineConfig(NamedTuple):
    """The user's choices that a frame's passes are built for."""

    settings: Render
    size: Size
    shaders: Shaders
    optics: CameraSettings = CameraSettings()


@dataclass(frozen=True, slots=True)
class FrameContext:
    """Two equal contexts give the same picture, if neither has a deadline."""

    config: PipelineConfig
    camera: Camera
    time: float
    time_of_day: TimeOfDay
    weather: Weather = field(default_factory=Weather)
    frozen: Camera | None = None  # The camera that is culled for, if not the frame's own.
    edits: int = 0  # The world's count of the user's changes, other than to its objects.
    embodied: bool = False  # Whether a body stands under the camera.
    dirty: DirtyRegions = field(default_factory=DirtyRegions, compare=False)
    deadline: float = field(default=math.inf, compare=False)  # No work starts after this `perf_counter`.
    level: float = 0.0  # The y of the world's low ground.
    ground: Ground = field(default=FLAT, compare=False)
    objects: ObjectSnapshot = NO_OBJECTS
    motion: tuple[Camera, ...] = ()  # A moving camera at the time of each sample.
    sample: Sample = CENTRE  # Which drawing of a still this is. `camera` and `time` are then the sample's.

    @property
    def altitude(self) -> float:
        """Roughly how many metres the eye is above the ground."""
        x, y, z = self.camera.eye
        return y - (self.level if self.ground.is_level else float(self.ground.rough.height(x, z)))

    @property
    def settings(self) -> Render:
        return self.config.settings

    @property
    def hour(self) -> float:
        return self.time_of_day.hour

    @property
    def sun(self) -> Point:
        return self.time_of_day.sun

    @property
    def is_budgeted(self) -> bool:
        """Whether detail and cached maps may be left for later frames."""
        return self.deadline < math.inf

    @property
    def culled_for(self) -> Camera:
        return self.frozen or self.camera

    @property
    def lod_scale(self) -> float:
        """What distances are multiplied by to choose levels of detail. It is small for a long lens."""
        return min(lod_scale(self.culled_for.fov, self.config.size) / self.settings.detail, MOST_LOD_SCALE)

    @property
    def daylight(self) -> Records:
        """The DAYLIGHT record of the sun, under the weather's clouds."""
        return daylight(self.sun, self.weather)

    @property
    def lamps_on(self) -> bool:
        return are_lamps_on(self.sun)

    @property
    def is_sunlit(self) -> bool:
        """Whether rooms get sunlight and moving objects cast shadows: by day, and on high by moonlight."""
        return self.settings.quality == "high" or does_sun_cast(self.sun)

"""What every family of checks works with."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import Shaders
from vkcity.model.instances import STANDARD_LENS
from vkcity.render.context import FrameContext, PipelineConfig
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Render
from vkcity.util.hashing import uniform
from vkcity.world.sun.path import SunPath


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str

    @classmethod
    def raised(cls, name: str, error: Exception) -> "Check":
        """A failed check for an exception: a faulty driver's results can break a check in any way."""
        return cls(name, False, f"{type(error).__name__}: {error}")


class Rig(NamedTuple):
    device: Device
    shaders: Shaders

    def graph(self) -> FrameGraph:
        return FrameGraph(self.device, self.shaders)

    def context(self, camera: Camera, time: float, hour: float) -> FrameContext:
        """A context for a kernel that is run by itself, and so reads no settings."""
        config = PipelineConfig(Render(), STANDARD_LENS[1], self.shaders)
        return FrameContext(config, camera, time, SunPath().at(hour))


def noise(name: str, *shape: int) -> Floats:
    """Numbers from 0 to 1, the same for the same name."""
    return uniform(np.arange(np.prod(shape)), name).reshape(shape)

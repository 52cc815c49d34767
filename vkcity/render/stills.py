"""A frame of several samples as the contexts that draw it: through a thin lens, over a shutter's time."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec.structs import astuple

from vkcity.render.context import FrameContext, PipelineConfig
from vkcity.render.samples import Sample, sample_pattern
from vkcity.render.views import half_extent
from vkcity.scene.camera import Camera

MovingCamera = Callable[[float], Camera]  # The camera at a time, such as `World.tour`.
CUT = 8.0  # A step in a camera's numbers that is this many times any other in the shutter's time is a cut.


def camera_motion(path: MovingCamera, time: float, config: PipelineConfig) -> tuple[Camera, ...]:
    """The camera at each sample's time, or none without a shutter.

    Samples beyond a cut, as where a tour starts again, take the nearest camera on the frame's side of it.
    """
    if not config.optics.shutter:
        return ()
    moments = time + config.optics.shutter * sample_pattern(config.settings.samples).times
    cameras = list(map(path, moments.tolist()))
    steps = np.linalg.norm(np.diff([np.hstack(astuple(camera)) for camera in cameras], axis=0), axis=1)
    second, longest = np.argsort(steps)[-2:].tolist()
    if steps[longest] <= CUT * steps[second]:
        return tuple(cameras)
    first, last = (longest + 1, len(steps)) if longest < len(steps) // 2 else (0, longest)
    return tuple(cameras[min(max(number, first), last)] for number in range(len(cameras)))


def sample_contexts(context: FrameContext, focus_distance: float) -> list[FrameContext]:
    """A context for each sample. The centre is last, so that its depth and labels stay in the targets."""
    config, pattern = context.config, sample_pattern(context.settings.samples)
    cameras, optics = context.motion or [context.camera] * len(pattern.times), config.optics
    rows = list(zip(cameras, *(column.tolist() for column in pattern), strict=True))
    rows.append(rows.pop(len(rows) // 2))
    contexts = []
    for number, (camera, moment, in_pixel, on_lens, on_sun, offset) in enumerate(rows):
        extent = 2 * half_extent(camera.fov, config.size)[1]
        focal_length = optics.sensor_height / 1000 / extent
        lens = np.multiply(on_lens, focal_length / (optics.f_number or math.inf) / 2)
        # Rays from all of the lens meet at the focus.
        shift = in_pixel - lens / (focus_distance * extent / config.size[1])
        pairs = map(tuple, (shift.tolist(), lens.tolist(), on_sun, offset))
        sample = Sample(number, number == len(rows) - 1, *pairs)
        time = context.time + moment * optics.shutter
        contexts.append(replace(context, camera=camera, time=time, sample=sample))
    return contexts


def from_lens(context: FrameContext) -> FrameContext:
    """The context with its camera moved to the sample's point of the lens."""
    if not any(context.sample.lens):
        return context
    camera, (right, down) = context.camera, context.sample.lens
    eye, target = np.add((camera.eye, camera.target), (right, -down, 0) @ camera.basis()).tolist()
    return replace(context, camera=Camera(eye, target, camera.fov, camera.up))

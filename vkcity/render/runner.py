"""What a Renderer holds on the GPU, and the steps that draw a frame with it: stream, build and run."""

import math
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import numpy as np

from vkcity.gpu.device import Device, lock
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.schedule import Run
from vkcity.render.context import FrameContext
from vkcity.render.feature import Features
from vkcity.render.features.sun_shadows.layouts import shadow_resolution
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import CASCADE_COUNT, NEAR
from vkcity.render.pipeline import AMONG_PLANETS, ON_THE_GROUND, FramePipeline
from vkcity.render.prefetcher import Prefetcher
from vkcity.render.readback import Output
from vkcity.render.samples import Sample
from vkcity.render.stills import from_lens, sample_contexts
from vkcity.render.views import Size
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Scene
from vkcity.util.threads import cores
from vkcity.world.sources.city import CitySource
from vkcity.world.world import World

DEPTH_BYTES, PIXEL_BYTES = 4, 80


class FrameRunner:
    """A world's geometry, features and passes on the GPU. The caller holds the device's lock."""

    def __init__(self, device: Device, world: World, first: FrameContext) -> None:
        """Loads the world, and builds the passes that `first` needs."""
        self.shown: FrameContext | None = None  # The frame that the targets hold.
        self.settled = True  # Whether that had all the detail that its view needs.
        self.is_invalid = False  # A frame was cut short, so nothing on the GPU can be trusted.
        self._device, self._graphs, self._streamed = device, ExitStack(), True
        self._culled_for: Camera | None = None
        with ExitStack() as cleanup:
            cleanup.callback(device.queue.drain)
            self.gpu_scene = cleanup.enter_context(closing(GpuScene(device, world.source.materials)))
            kinds = AMONG_PLANETS if world.scene.planets else ON_THE_GROUND
            has_pipelines = bool(device.shared)
            self.features = Features(kinds, world, self.gpu_scene, cleanup)
            cleanup.push(self._graphs)
            has_spare_core = cores() > 2 or not device.traits.host_memory  # Lavapipe keeps two busy.
            self.prefetcher = cleanup.enter_context(closing(Prefetcher(world, self.features, has_spare_core)))
            if isinstance(world.source, CitySource) and not has_pipelines:
                self.build(first)  # The driver compiles while the city is made.
                self._graphs.close()
                device.queue.drain()  # That frees its images' memory for those that stay.
            self.features.load()
            self.build(first)
            self._cleanup = cleanup.pop_all()

    def build(self, context: FrameContext) -> None:
        """If it fails, the old passes keep their picture, but must be built again before they next run."""
        self.gpu_scene.commit()
        self._is_built = False
        with ExitStack() as building:
            graph = building.enter_context(FrameGraph(self._device, context.config.shaders))
            self.pipeline = FramePipeline(graph, context, self.gpu_scene, self.features)
            self._graphs.close()
            self._graphs.push(building.pop_all())
        self._is_built, self.shown, self._culled_for = True, None, None

    def draw(
        self, context: FrameContext, labelled: bool, outputs: Collection[Output] = (), timed: bool = False
    ) -> Run:
        """Submit all of a frame's samples, and have the last copy `outputs`. Returns the run of that one."""
        self.is_invalid = True
        centre = context = replace(context, dirty=self.gpu_scene.dirty)
        if context.settings.samples > 1 and not context.frozen:
            *others, centre = sample_contexts(context, self._focus_distance(context))
            for other in others:
                self._draw_sample(other)
            labelled = True  # That costs less than drawing them all again.
        run = self._draw_sample(centre, labelled, outputs, timed)
        self.shown, self.is_invalid = context, False
        return run

    def wait(self) -> None:
        """Wait for all that was submitted, and prefetch meanwhile."""
        queue, self.is_invalid = self._device.queue, True
        self.prefetcher.work(lambda: queue.finished() >= queue.submitted)
        self.is_invalid = False
        queue.wait(queue.submitted)

    def close(self) -> None:
        with self._cleanup:
            self.pipeline.readback.expect(())

    def _focus_distance(self, context: FrameContext) -> float:
        """The scene's, or else the depth of the middle pixel, which takes a drawing of its own to find."""
        optics, (width, height) = context.config.optics, context.config.size
        if optics.focus_distance or not optics.f_number:
            return optics.focus_distance or math.inf
        self._draw_sample(replace(context, sample=Sample(is_last=False)))
        with self.pipeline.readback.start("depth").lend(np.float32) as stored:
            middle = float(stored[height // 2, width // 2, 0])
        return NEAR / middle if middle else math.inf

    def _draw_sample(
        self,
        context: FrameContext,
        labelled: bool = False,
        outputs: Collection[Output] = (),
        timed: bool = False,
    ) -> Run:
        shown = self.shown
        wanted = context.config, context.time_of_day, context.frozen
        is_held = context.frozen and shown and (shown.config, shown.time_of_day, shown.frozen) == wanted
        culling = replace(context, camera=context.frozen) if context.frozen else context
        if not is_held:
            self._stream(culling)
        self.gpu_scene.commit()
        if not (self._is_built and self.pipeline.suits(context)):
            self.build(context)
        pipeline = self.pipeline
        pipeline.outputs.targets.labelled = labelled
        if context.frozen and context.frozen != self._culled_for:
            pipeline.readback.expect(())
            pipeline.run(culling, timed=False)
        pipeline.readback.expect(outputs)
        self._culled_for = context.culled_for
        run = pipeline.run(from_lens(context), timed, is_frozen=context.frozen is not None)
        self.settled = self._streamed and not any(feature.is_behind for feature in pipeline.features)
        return run

    def _stream(self, context: FrameContext) -> None:
        if context.sample.is_last:
            self.prefetcher.follow(context)
        for feature in self.features:
            feature.request(context)
        done = [feature.stream(context) for feature in self.features]
        self._streamed = all(done)


@contextmanager
def prefaulted_images(device: Device, scene: Scene, size: Size) -> Iterator[None]:
    """On a CPU driver, hold memory for a low guess at a frame's targets and the sun's shadow maps."""
    held = None
    if device.traits.host_memory and scene.render.shading != "flat":
        shadows = CASCADE_COUNT * shadow_resolution(scene.render) ** 2 * DEPTH_BYTES
        with lock:
            held = device.memory.expect_images(math.prod(size) * PIXEL_BYTES + shadows * (not scene.planets))
    try:
        yield
    finally:
        if held:
            with lock:
                device.memory.free(held)

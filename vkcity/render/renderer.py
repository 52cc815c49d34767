"""The Renderer: a world on the GPU, and frames of it."""

import math
import operator
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.errors import Error, InputError
from vkcity.gpu.device import lock, open_device
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Image
from vkcity.gpu.schedule import FRAMES_IN_FLIGHT, Run
from vkcity.render.context import FrameContext, PipelineConfig
from vkcity.render.feature import Features
from vkcity.render.features.sun_shadows.layouts import shadow_resolution
from vkcity.render.frame import Frame, Source
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import CASCADE_COUNT, NEAR
from vkcity.render.legend import Legend
from vkcity.render.page import Page
from vkcity.render.pipeline import AMONG_PLANETS, ON_THE_GROUND, FramePipeline
from vkcity.render.prefetcher import Prefetcher
from vkcity.render.programs import load_shaders
from vkcity.render.readback import TEXEL_BYTES, Output, Readback
from vkcity.render.samples import Sample
from vkcity.render.stand_ins import with_own_buildings
from vkcity.render.stills import MovingCamera, camera_motion, from_lens, sample_contexts
from vkcity.render.views import Size
from vkcity.render.visiting import visiting_order
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Scene
from vkcity.sim.simulation import checked_time
from vkcity.util.threads import cores
from vkcity.world.sources.city import CitySource
from vkcity.world.world import World

LARGEST_SIDE = 8192
FRAME_BUDGET = 0.004  # Seconds of each submitted frame in which features may start work.
ANY_CAMERA = Camera((0, 0, 0), (1, 0, 0))  # For building passes, which depend on none.
DEPTH_BYTES, PIXEL_BYTES = 4, 80

Aim = tuple[Camera, tuple[Camera, ...]]  # A frame's camera, and its `FrameContext.motion`.


class Outdated(Error):
    """A frame that would have to be drawn again, from a world that the user has changed since."""


class Renderer:
    """Renders a scene with no display. Any number can be open at once; they share one device."""

    def __init__(
        self,
        scene: Scene,
        size: Size = (1280, 720),
        *,
        device: str | int | None = None,
        validate: bool = False,
        timers: bool = False,
        world: World | None = None,
    ) -> None:
        if not isinstance(scene, Scene):
            raise InputError(f"Renderer takes a scene from vkcity.load_scene, not {scene!r}.")
        self.scene, self.timers = scene, timers
        self.frozen: Camera | None = None  # Draw what this camera sees, from wherever the frame's camera is.
        self.embodied = False  # Stand a body under the camera, which casts shadows and shows in mirrors.
        self._config = PipelineConfig(scene.render, checked_size(size), load_shaders(), scene.camera)
        self._shown: FrameContext | None = None
        self._latest: weakref.ref[Frame] | None = None
        self._culled_for: Camera | None = None
        self._time = 0.0
        self._frames = 0
        self._read_at: dict[Output, int] = {}  # How many frames there had been when each was last read.
        self.device = open_device(device, validate)
        self.settled = True  # Whether the last frame had all the detail that its view needs.
        self._streamed = True
        with self._prefaulted_images():
            self.world = world or World(scene)
            with lock:
                self._open()

    @contextmanager
    def _prefaulted_images(self) -> Iterator[None]:
        """On a CPU driver, hold memory for a low guess at a frame's targets and the sun's shadow maps."""
        settings, held = self.scene.render, None
        if self.device.traits.host_memory and settings.shading != "flat":
            shadows = CASCADE_COUNT * shadow_resolution(settings) ** 2 * DEPTH_BYTES
            targets = math.prod(self.size) * PIXEL_BYTES
            with lock:
                held = self.device.memory.expect_images(targets + shadows * (not self.scene.planets))
        try:
            yield
        finally:
            if held:
                with lock:
                    self.device.memory.free(held)

    def _open(self) -> None:
        self._graphs = ExitStack()
        with ExitStack() as cleanup:
            cleanup.callback(self.device.queue.drain)
            self._gpu_scene = cleanup.enter_context(
                closing(GpuScene(self.device, self.world.source.materials))
            )
            kinds = AMONG_PLANETS if self.world.scene.planets else ON_THE_GROUND
            has_pipelines = bool(self.device.shared)
            self.features = Features(kinds, self.world, self._gpu_scene, cleanup)
            cleanup.push(self._graphs)
            has_spare_core = cores() > 2 or not self.device.traits.host_memory  # Lavapipe keeps two busy.
            prefetcher = Prefetcher(self.world, self.features, has_spare_core)
            self._prefetcher = cleanup.enter_context(closing(prefetcher))
            if isinstance(self.world.source, CitySource) and not has_pipelines:
                self._build(self._context(ANY_CAMERA, 0.0))  # The driver compiles while the city is made.
                self._graphs.close()
                self.device.queue.drain()  # That frees its images' memory for those that stay.
            self.features.load()
            self._build(self._context(ANY_CAMERA, 0.0))
            self._cleanup: ExitStack | None = cleanup.pop_all()
        self._is_invalid = False

    @property
    def size(self) -> Size:
        return self._config.size

    @property
    def picture(self) -> Image:
        """The last frame's colour, on the GPU. It is replaced when the passes are rebuilt."""
        return self._pipeline.outputs.color

    def view(self, name: str | None = None) -> Camera:
        return self.world.view(name or self.world.default_view)

    def render(self, camera: Camera | MovingCamera | None = None, time: float = 0.0) -> Frame:
        """Draw a frame, from the default view if no camera is given, and wait for it.

        The camera may be a function of the time, such as `world.tour`. Motion blur then follows it.
        """
        with lock:
            frame = self.submit(camera or self.view(), time, budget=math.inf)
            queue = self.device.queue
            if self._shown:
                self._is_invalid = True
                self._prefetcher.work(lambda: queue.finished() >= queue.submitted)
                self._is_invalid = False
            queue.wait(queue.submitted)
            return frame

    def submit(self, camera: Camera | MovingCamera, time: float = 0.0, budget: float = FRAME_BUDGET) -> Frame:
        """Start a frame and return at once, unless two are already in flight.

        Detail that takes more than `budget` seconds to make is left for later frames.
        """
        return self._submit(self._aimed(camera, time := checked_time(time)), time, budget)

    def render_many(self, cameras: Iterable[Camera | MovingCamera], time: float = 0.0) -> list[Frame]:
        """A frame for each camera, equal to what `render` gives. All can be read at any later time.

        They share one step of the traffic, and neighbours share shadow maps. Those that are recorded while
        the device is busy go to it in one submission.
        """
        with lock:
            queue = self.device.queue
            with queue.batching():
                frames = dict(self.render_each(cameras, time))
            queue.wait(queue.submitted)
        return [frames[number] for number in range(len(frames))]

    def render_each(
        self, cameras: Iterable[Camera | MovingCamera], time: float
    ) -> Iterator[tuple[int, Frame]]:
        """The frames of `render_many` with their numbers, each as it starts, in the fastest order."""
        if isinstance(cameras, str) or not isinstance(cameras, Iterable):
            raise InputError(f"The cameras must be a list of vkcity.Camera, not {cameras!r}.")
        time = checked_time(time)
        aims = [self._aimed(camera, time) for camera in cameras]
        for number in visiting_order([camera for camera, _ in aims]):
            yield number, self._submit(aims[number], time, math.inf, copies_all=True)

    def _aimed(self, camera: Camera | MovingCamera, time: float) -> Aim:
        if not callable(camera):
            return checked_camera(camera), ()

        def path(moment: float) -> Camera:
            return checked_camera(camera(moment))

        return path(time), camera_motion(path, time, self._config) if self._config.camera.shutter else ()

    def _submit(self, aim: Aim, time: float, budget: float, copies_all: bool = False) -> Frame:
        """A frame that `copies_all` takes all its arrays with it, and so is never drawn again for them."""
        with lock:
            self._check_open()
            self._pipeline.graph.wait_for_turn()
            start, barriers = perf_counter(), self.device.queue.barriers
            camera, motion = aim
            context = self._context(camera, time, start + budget, motion)
            # What was read lately will be read again. The first frame may be the only one, so it has labels.
            recent = (each for each, at in self._read_at.items() if self._frames - at < FRAMES_IN_FLIGHT)
            outputs = set(TEXEL_BYTES if copies_all else recent)
            if "slots" in outputs:
                outputs.add("depth")  # It tells a stand-in's buildings apart.
            run = self._draw(context, "slots" in outputs or not self._frames, outputs)
            source = Source(
                self._pipeline.readback.downloads,
                self._pipeline.outputs.legend() if "slots" in outputs else None,
                partial(self._showing, context),
                (lambda _output: None) if copies_all else partial(self._begin_read, context),
                partial(
                    with_own_buildings, camera=camera, lod_scale=context.lod_scale, source=self.world.source
                ),
            )
            self._frames, self._time, self.world.sky = self._frames + 1, time, self.scene.sky
            self.world.simulation.seek(time, context.time_of_day)
            counts = [*self._pipeline.counts(), ("barriers", self.device.queue.barriers - barriers)]
            frame = Frame(camera, source, run, (perf_counter() - start) * 1000, counts)
            self._latest = weakref.ref(frame)
            return frame

    def agents(self, kind: str, near: ArrayLike | None = None, radius: float = 200.0) -> Floats:
        """N x 3: the positions of `World.agent_states` at the last time rendered."""
        return self.world.simulation.positions(kind, self._time, near, radius)

    def change(
        self, scene: Scene | None = None, size: Size | None = None, reload_shaders: bool = False
    ) -> None:
        """Take another scene's `sky`, `render` and `camera`, another size, or the shaders now on disk.

        The world stays. If that fails, as when a shader does not compile, nothing changes.
        """
        scene = scene or self.scene
        shaders = load_shaders() if reload_shaders else self._config.shaders
        config = PipelineConfig(scene.render, checked_size(size or self.size), shaders, scene.camera)
        with lock:
            self._check_open()
            if config != self._config:
                time_of_day = self.world.source.time_of_day(scene.sky)
                self._build(replace(self._context(ANY_CAMERA, 0.0), config=config, time_of_day=time_of_day))
            self.scene, self._config, self.world.sky = scene, config, scene.sky

    def close(self) -> None:
        """Free the GPU's memory. The last frame is read first, so that it outlives a `with` block."""
        with lock:
            if self._cleanup:
                with self._cleanup, suppress(Outdated):
                    self._cleanup.callback(lambda: self._pipeline.readback.expect(()))
                    if not self._is_invalid and self._latest and (frame := self._latest()):
                        frame.read_all()
                self._cleanup = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _check_open(self) -> None:
        """Raises if closed. After an interrupted frame, as by Ctrl+C, it rebuilds all that is on the GPU."""
        if not self._cleanup:
            raise Error("The renderer is closed. Render, and read all but the last frame, before closing it.")
        if self._is_invalid:
            self._cleanup.close()
            self._open()

    def _context(
        self, camera: Camera, time: float, deadline: float = math.inf, motion: tuple[Camera, ...] = ()
    ) -> FrameContext:
        world, source = self.world, self.world.source
        view = camera, time, source.time_of_day(self.scene.sky), world.scene.weather
        user = self.frozen, world.irreversible_edits, self.embodied
        contents = source.level, source.ground, world.objects.snapshot()
        return FrameContext(self._config, *view, *user, self._gpu_scene.dirty, deadline, *contents, motion)

    def _build(self, context: FrameContext) -> None:
        """If it fails, the old passes keep their picture, but must be built again before they next run."""
        self._gpu_scene.commit()
        self._is_built = False
        with ExitStack() as building:
            graph = building.enter_context(FrameGraph(self.device, context.config.shaders))
            self._pipeline = FramePipeline(graph, context, self._gpu_scene, self.features)
            self._graphs.close()
            self._graphs.push(building.pop_all())
        self._is_built, self._shown, self._culled_for = True, None, None

    def _draw(self, context: FrameContext, labelled: bool, outputs: Collection[Output] = ()) -> Run:
        """Draw all of a frame's samples. Returns the run of the last."""
        self._is_invalid, centre = True, context
        if context.settings.samples > 1 and not context.frozen:
            *others, centre = sample_contexts(context, self._focus_distance(context))
            for other in others:
                self._draw_sample(other)
            labelled = True  # That costs less than drawing them all again.
        run = self._draw_sample(centre, labelled, outputs)
        self._shown, self._is_invalid = context, False
        return run

    def _focus_distance(self, context: FrameContext) -> float:
        """The scene's, or else the depth of the middle pixel, which takes a drawing of its own to find."""
        optics, (width, height) = context.config.camera, context.config.size
        if optics.focus_distance or not optics.f_number:
            return optics.focus_distance or math.inf
        self._draw_sample(replace(context, sample=Sample(is_last=False)))
        with self._pipeline.readback.start("depth").lend(np.float32) as stored:
            middle = float(stored[height // 2, width // 2, 0])
        return NEAR / middle if middle else math.inf

    def _draw_sample(
        self, context: FrameContext, labelled: bool = False, outputs: Collection[Output] = ()
    ) -> Run:
        shown = self._shown
        wanted = context.config, context.time_of_day, context.frozen
        is_held = context.frozen and shown and (shown.config, shown.time_of_day, shown.frozen) == wanted
        culling = replace(context, camera=context.frozen) if context.frozen else context
        if not is_held:
            self._stream(culling)
        self._gpu_scene.commit()
        if not (self._is_built and self._pipeline.suits(context)):
            self._build(context)
        pipeline = self._pipeline
        pipeline.outputs.targets.labelled = labelled
        if context.frozen and context.frozen != self._culled_for:
            pipeline.readback.expect(())
            pipeline.run(culling, timed=False)
        pipeline.readback.expect(outputs)
        self._culled_for = context.culled_for
        timed = self.timers and context.sample.is_last
        run = pipeline.run(from_lens(context), timed, is_frozen=context.frozen is not None)
        self.settled = self._streamed and not any(feature.is_behind for feature in pipeline.features)
        return run

    def _stream(self, context: FrameContext) -> None:
        if context.sample.is_last:
            self._prefetcher.follow(context)
        for feature in self.features:
            feature.request(context)
        done = [feature.stream(context) for feature in self.features]
        self._streamed = all(done)

    def _begin_read(self, context: FrameContext, output: Output) -> None:
        """Raises if the frame can no longer be drawn, even if this array was copied, to be predictable."""
        with lock:
            self._check_open()
            if self._shown != context:
                self._check_unedited(context)
            self._read_at[output] = self._frames

    def _check_unedited(self, context: FrameContext) -> None:
        if context.edits != self.world.irreversible_edits:
            raise Outdated("The world was changed after this frame. Read its arrays first, or render again.")

    @contextmanager
    def _showing(
        self, context: FrameContext, labelled: bool
    ) -> Iterator[tuple[Readback, Callable[[], Legend], Sequence[Page]]]:
        """A frame depends on its context alone, so one that is gone, or lacks slots, is drawn again."""
        with lock:
            self._check_open()
            if self._shown != context or labelled > self._pipeline.outputs.targets.labelled:
                self._check_unedited(context)
                self._draw(replace(context, dirty=self._gpu_scene.dirty, deadline=math.inf), labelled)
            yield self._pipeline.readback, self._pipeline.outputs.legend, self._gpu_scene.pages


def checked_camera(camera: Camera) -> Camera:
    if not isinstance(camera, Camera):
        raise InputError(f"The camera must be a vkcity.Camera, not {camera!r}. Try renderer.view(name).")
    return camera


def checked_size(size: Size) -> Size:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        width = height = 0
    if not (1 <= width <= LARGEST_SIDE and 1 <= height <= LARGEST_SIDE):
        raise InputError(
            f"The size must be a width and a height from 1 to {LARGEST_SIDE} pixels, not {size!r}."
        )
    return width, height

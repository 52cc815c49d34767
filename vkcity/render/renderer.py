"""The Renderer: from cameras and times to frames, which can be read at any later time."""

import math
import operator
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Self

from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.errors import Error, InputError
from vkcity.gpu.device import lock, open_device
from vkcity.gpu.resources import Image
from vkcity.gpu.schedule import FRAMES_IN_FLIGHT
from vkcity.render.context import FrameContext, PipelineConfig
from vkcity.render.feature import Features
from vkcity.render.frame import Frame, Source
from vkcity.render.legend import Legend
from vkcity.render.page import Page
from vkcity.render.programs import load_shaders
from vkcity.render.readback import TEXEL_BYTES, Output, Readback
from vkcity.render.runner import FrameRunner, prefaulted_images
from vkcity.render.stand_ins import with_own_buildings
from vkcity.render.stills import MovingCamera, camera_motion
from vkcity.render.views import Size
from vkcity.render.visiting import visiting_order
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Scene
from vkcity.sim.simulation import checked_time
from vkcity.world.world import World

LARGEST_SIDE = 8192
FRAME_BUDGET = 0.004  # Seconds of each submitted frame in which features may start work.
ANY_CAMERA = Camera((0, 0, 0), (1, 0, 0))  # For building passes, which depend on none.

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
        self._latest: weakref.ref[Frame] | None = None
        self._time = 0.0
        self._frames = 0
        self._read_at: dict[Output, int] = {}  # How many frames there had been when each was last read.
        self.device = open_device(device, validate)
        with prefaulted_images(self.device, scene, self.size):
            self.world = world or World(scene)
            with lock:
                self._runner = FrameRunner(self.device, self.world, self._context(ANY_CAMERA, 0.0))
        self._is_open = True

    @property
    def size(self) -> Size:
        return self._config.size

    @property
    def picture(self) -> Image:
        """The last frame's colour, on the GPU. It is replaced when the passes are rebuilt."""
        return self._runner.pipeline.outputs.color

    @property
    def features(self) -> Features:
        return self._runner.features

    @property
    def settled(self) -> bool:
        """Whether the last frame had all the detail that its view needs."""
        return self._runner.settled

    def view(self, name: str | None = None) -> Camera:
        return self.world.view(name or self.world.default_view)

    def render(self, camera: Camera | MovingCamera | None = None, time: float = 0.0) -> Frame:
        """Draw a frame, from the default view if no camera is given, and wait for it.

        The camera may be a function of the time, such as `world.tour`. Motion blur then follows it.
        """
        with lock:
            frame = self.submit(camera or self.view(), time, budget=math.inf)
            self._runner.wait()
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
        motion = camera_motion(lambda moment: checked_camera(camera(moment)), time, self._config)
        return checked_camera(camera(time)), motion

    def _submit(self, aim: Aim, time: float, budget: float, copies_all: bool = False) -> Frame:
        """A frame that `copies_all` takes all its arrays with it, and so is never drawn again for them."""
        with lock:
            self._check_open()
            self._runner.pipeline.graph.wait_for_turn()
            start, barriers = perf_counter(), self.device.queue.barriers
            camera, motion = aim
            context = self._context(camera, time, start + budget, motion)
            # What was read lately will be read again. The first frame may be the only one, so it has labels.
            recent = (each for each, at in self._read_at.items() if self._frames - at < FRAMES_IN_FLIGHT)
            outputs = set(TEXEL_BYTES if copies_all else recent)
            if "slots" in outputs:
                outputs.add("depth")  # It tells a stand-in's buildings apart.
            run = self._runner.draw(context, "slots" in outputs or not self._frames, outputs, self.timers)
            pipeline = self._runner.pipeline
            source = Source(
                pipeline.readback.downloads,
                pipeline.outputs.legend() if "slots" in outputs else None,
                partial(self._showing, context),
                (lambda _output: None) if copies_all else partial(self._begin_read, context),
                partial(
                    with_own_buildings, camera=camera, lod_scale=context.lod_scale, source=self.world.source
                ),
            )
            self._frames, self._time, self.world.sky = self._frames + 1, time, self.scene.sky
            self.world.simulation.seek(time, context.time_of_day)
            counts = [*pipeline.counts(), ("barriers", self.device.queue.barriers - barriers)]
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
                context = replace(self._context(ANY_CAMERA, 0.0), config=config, time_of_day=time_of_day)
                self._runner.build(context)
            self.scene, self._config, self.world.sky = scene, config, scene.sky

    def close(self) -> None:
        """Free the GPU's memory. The last frame is read first, so that it outlives a `with` block."""
        with lock:
            if self._is_open:
                with closing(self._runner), suppress(Outdated):
                    if not self._runner.is_invalid and self._latest and (frame := self._latest()):
                        frame.read_all()
                self._is_open = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _check_open(self) -> None:
        """Raises if closed. After an interrupted frame, as by Ctrl+C, it rebuilds all that is on the GPU."""
        if not self._is_open:
            raise Error("The renderer is closed. Render, and read all but the last frame, before closing it.")
        if self._runner.is_invalid:
            self._runner.close()
            self._runner = FrameRunner(self.device, self.world, self._context(ANY_CAMERA, 0.0))

    def _context(
        self, camera: Camera, time: float, deadline: float = math.inf, motion: tuple[Camera, ...] = ()
    ) -> FrameContext:
        world, source = self.world, self.world.source
        return FrameContext(
            self._config,
            camera,
            time,
            source.time_of_day(self.scene.sky),
            world.scene.weather,
            frozen=self.frozen,
            edits=world.irreversible_edits,
            embodied=self.embodied,
            deadline=deadline,
            level=source.level,
            ground=source.ground,
            objects=world.objects.snapshot(),
            motion=motion,
        )

    def _begin_read(self, context: FrameContext, output: Output) -> None:
        """Raises if the frame can no longer be drawn, even if this array was copied, to be predictable."""
        with lock:
            self._check_open()
            if self._runner.shown != context:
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
            runner = self._runner
            if runner.shown != context or labelled > runner.pipeline.outputs.targets.labelled:
                self._check_unedited(context)
                runner.draw(replace(context, deadline=math.inf), labelled)
            yield runner.pipeline.readback, runner.pipeline.outputs.legend, runner.gpu_scene.pages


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

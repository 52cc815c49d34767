"""The Renderer: a world on the GPU, and frames of it."""

import math
import numbers
import operator
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from time import perf_counter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import Error, InputError
from vkcity.gpu.device import lock, open_device
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Image
from vkcity.gpu.schedule import FRAMES_IN_FLIGHT, Run
from vkcity.gpu.shaders import Shaders
from vkcity.render.contents import Contents
from vkcity.render.context import FrameContext
from vkcity.render.features.lights.lighting import Lighting
from vkcity.render.frame import Frame, Source
from vkcity.render.kinds import expect_images, open_stage
from vkcity.render.moving import positions_near, positions_of
from vkcity.render.prefetcher import Prefetcher
from vkcity.render.programs import load_shaders
from vkcity.render.readback import Output, Readback
from vkcity.render.streaming import FRAME_BUDGET
from vkcity.render.views import Size
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Render, Scene
from vkcity.world.world import World

LARGEST_SIDE = 8192


class Outdated(Error):
    """A frame that would have to be drawn again, from a world that the user has changed since."""


class PipelineConfig(NamedTuple):
    """All that a frame's passes are built from, besides the store."""

    settings: Render
    size: Size
    shaders: Shaders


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
        self._look = PipelineConfig(scene.render, checked_size(size), load_shaders(bool(scene.planets)))
        self._shown: tuple[PipelineConfig, FrameContext] | None = None
        self._latest: weakref.ref[Frame] | None = None
        self._culled_for: Camera | None = None
        self._time = 0.0
        self._frames = 0
        self._read_at: dict[Output, int] = {}  # How many frames there had been when each was last read.
        self.device = open_device(device, validate)
        with lock:
            expect_images(self.device, scene, self.size)
        self.world = world or World(scene)
        self.settled = True  # Whether the last frame had all the detail that its view needs.
        self._streamed = True
        with lock:
            self._open()

    def _open(self) -> None:
        self._graphs = ExitStack()
        with ExitStack() as cleanup:
            cleanup.callback(self.device.queue.drain)
            stage = open_stage(self.world, self.device, cleanup)
            self._store, self.movers, self.streamers, self._add_passes = stage
            cleanup.push(self._graphs)
            self._prefetcher = Prefetcher(self.streamers)
            self._build(self._look)
            self._cleanup: ExitStack | None = cleanup.pop_all()
        self._is_invalid = False

    @property
    def size(self) -> Size:
        return self._look.size

    @property
    def picture(self) -> Image:
        """The last frame's colour, on the GPU. It is replaced when the passes are rebuilt."""
        return self._passes.color

    @property
    def lighting(self) -> Lighting | None:
        return self._store.lighting

    def view(self, name: str | None = None) -> Camera:
        return self.world.view(name or self.world.default_view)

    def render(self, camera: Camera | None = None, time: float = 0.0) -> Frame:
        """Draw a frame, from the default view if no camera is given, and wait for it."""
        with lock:
            frame = self.submit(camera or self.view(), time, budget=math.inf)
            queue = self.device.queue
            if self._shown:
                self._is_invalid = True
                self._prefetcher.work(self._shown[1], lambda: queue.finished() >= queue.submitted)
                self._is_invalid = False
            queue.wait(queue.submitted)
            return frame

    def submit(self, camera: Camera, time: float = 0.0, budget: float = FRAME_BUDGET) -> Frame:
        """Start a frame and return at once, unless two are already in flight.

        Detail that takes more than `budget` seconds to make is left for later frames.
        """
        if not isinstance(camera, Camera):
            raise InputError(f"The camera must be a vkcity.Camera, not {camera!r}. Try renderer.view(name).")
        if not isinstance(time, numbers.Real) or not math.isfinite(time):
            raise InputError(f"The time must be a number of seconds, not {time!r}.")
        with lock:
            self._check_open()
            self._passes.graph.wait_for_turn()
            start, barriers = perf_counter(), self.device.queue.barriers
            context = FrameContext(
                camera, float(time), self.scene.sky.hour, self.frozen, self.world.edits, self.embodied
            )
            # What was read lately will be read again. The first frame may be the only one, so it has labels.
            outputs = [each for each, at in self._read_at.items() if self._frames - at < FRAMES_IN_FLIGHT]
            run = self._draw(
                self._look, context, "slots" in outputs or not self._frames, start + budget, outputs
            )
            source = Source(
                self._readback.downloads,
                self._store.legend() if "slots" in outputs else None,
                partial(self._showing, self._look, context),
                partial(self._begin_read, self._look, context),
            )
            self._frames, self._time = self._frames + 1, context.time
            self.world.seek(context.time)
            cpu_ms = (perf_counter() - start) * 1000
            frame = Frame(
                camera,
                source,
                self._passes,
                run,
                cpu_ms,
                {**self._store.counts, "barriers": self.device.queue.barriers - barriers},
            )
            self._latest = weakref.ref(frame)
            return frame

    def agents(self, kind: str, near: ArrayLike | None = None, radius: float = 200.0) -> NDArray[np.float64]:
        """N x 3: where each "car", "person" or "helicopter" was at the last time rendered, in one order.

        With `near`, those within the radius of that point. Only so are a tiled city's timetabled ones listed.
        """
        with lock:
            self._check_open()
            if near is None:
                return positions_of(self.movers, kind, self._time)
            return positions_near(self.movers, kind, self._time, near, radius)

    def change(
        self, scene: Scene | None = None, size: Size | None = None, reload_shaders: bool = False
    ) -> None:
        """Take another scene's `sky` and `render`, another size, or the shaders now on disk. The world stays.

        If that fails, as when a shader does not compile, nothing changes.
        """
        scene = scene or self.scene
        shaders = load_shaders(bool(self.world.scene.planets)) if reload_shaders else self._look.shaders
        look = PipelineConfig(scene.render, checked_size(size or self.size), shaders)
        with lock:
            self._check_open()
            if look != self._built:
                self._build(look)
            self.scene, self._look = scene, look

    def close(self) -> None:
        """Free the GPU's memory. The last frame is read first, so that it outlives a `with` block."""
        with lock:
            if self._cleanup:
                with self._cleanup, suppress(Outdated):
                    self._cleanup.callback(lambda: self._readback.expect(()))
                    if not self._is_invalid and self._latest and (frame := self._latest()):
                        frame.read_all()
                self._cleanup = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _check_open(self) -> None:
        """A frame that was cut short, as by Ctrl+C, leaves nothing on the GPU that can be trusted."""
        if not self._cleanup:
            raise Error("The renderer is closed. Render, and read all but the last frame, before closing it.")
        if self._is_invalid:
            self._cleanup.close()
            self._open()

    def _build(self, look: PipelineConfig) -> None:
        self._store.commit()
        with ExitStack() as building:
            graph = building.enter_context(FrameGraph(self.device, look.shaders))
            self._passes = self._add_passes(graph, look.settings, look.size)
            self._readback = Readback(self._passes)
            self._graphs.close()
            self._graphs.push(building.pop_all())
        self._built, self._shown, self._culled_for = look, None, None

    def _draw(
        self,
        look: PipelineConfig,
        context: FrameContext,
        labelled: bool,
        deadline: float = math.inf,
        outputs: Collection[Output] = (),
    ) -> Run:
        self._is_invalid = True
        is_new_hour = not self._shown or context.hour != self._shown[1].hour
        if not context.frozen or context.frozen != self._culled_for or look != self._built or is_new_hour:
            self._stream(context._replace(camera=context.frozen or context.camera), look.settings, deadline)
        self._store.commit()
        if look != self._built or self._store.buffers != self._passes.buffers or self._passes.is_outgrown():
            self._build(look)
        self._passes.targets.labelled = labelled
        self._passes.is_budgeted = math.isfinite(deadline)
        if lighting := self._store.lighting:
            lighting.is_budgeted = self._passes.is_budgeted
        if context.frozen and context.frozen != self._culled_for:
            self._readback.expect(())
            self._passes.run(context._replace(camera=context.frozen), timed=False)
        self._readback.expect(outputs)
        self._shown, self._culled_for = (look, context), context.frozen or context.camera
        run = self._passes.run(context, self.timers, frozen=context.frozen is not None)
        self.settled = self._streamed and not self._passes.is_behind and not (lighting and lighting.owes_maps)
        self._is_invalid = False
        return run

    def _stream(self, context: FrameContext, settings: Render, deadline: float) -> None:
        done = [streamer.stream(context, settings, deadline) for streamer in self.streamers]
        self._streamed = all(done)

    def _begin_read(self, look: PipelineConfig, context: FrameContext, output: Output) -> None:
        """Whether a late read is allowed must not depend on whether its array happens to have been copied."""
        with lock:
            self._check_open()
            if self._shown != (look, context):
                self._check_unedited(context)
            self._read_at[output] = self._frames

    def _check_unedited(self, context: FrameContext) -> None:
        if context.edits != self.world.edits:
            raise Outdated("The world was changed after this frame. Read its arrays first, or render again.")

    @contextmanager
    def _showing(
        self, look: PipelineConfig, context: FrameContext, labelled: bool
    ) -> Iterator[tuple[Readback, Contents]]:
        """A frame depends on its look and context alone, so one that is gone, or lacks slots, is drawn again."""
        with lock:
            self._check_open()
            if self._shown != (look, context) or labelled > self._passes.targets.labelled:
                self._check_unedited(context)
                self._draw(look, context, labelled)
            yield self._readback, self._store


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

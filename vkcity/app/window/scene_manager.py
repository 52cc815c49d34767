"""The scene in the window: opening another, reloading a saved one, and keeping the last good one."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from vkcity.app.process import settle_heap
from vkcity.app.session import describe_map, input_files
from vkcity.app.window.adaptation import Stated
from vkcity.app.window.building import start_building
from vkcity.app.window.notices import Notices
from vkcity.app.window.watching import Watcher
from vkcity.errors import Error
from vkcity.formats.models.files import SUFFIXES as MODEL_SUFFIXES
from vkcity.formats.models.files import named_files
from vkcity.gpu.device import Device
from vkcity.gpu.shaders import SHADER_FOLDER, STAGES
from vkcity.render.renderer import Renderer
from vkcity.render.views import Size
from vkcity.scene.loading import bundled_scenes, is_stated, load_scene, locate_scene
from vkcity.scene.overrides import Overrides
from vkcity.scene.settings import Scene
from vkcity.util.files import file_version
from vkcity.world.world import World

SHADER_SUFFIXES = (*STAGES, ".glsl")


class WorldRequest(NamedTuple):
    source: str
    scene: Scene  # As the window draws it, with one sample.
    still: Scene  # With its own samples, depth of field and motion blur.
    world_key: object  # Equal for requests that one world can serve.
    states_quality: bool


class WorldBuild(NamedTuple):
    world_key: object
    world: Future[World]


class SceneManager:
    """Loads scenes. A failure goes to `notices` and changes nothing, but before the first world it raises."""

    def __init__(self, source: str, overrides: Overrides, device: Device) -> None:
        self.device = device
        self.notices = Notices()
        self.renderer: Renderer | None = None
        self.source = source  # Of the world on show.
        self.sources = list(dict.fromkeys([*bundled_scenes(), source]))
        self.wanted: WorldRequest | None = None  # The scene that is waiting to be shown.
        # For scenes that set no quality. A CPU driver starts low, or it would compile unused pipelines.
        self.quality = "low" if device.is_cpu else "high"
        self._states_quality = False
        self._first_source, self._overrides = source, overrides
        self._last_asked = source
        self._world_key: object = None
        self._is_new = False
        self._build: WorldBuild | None = None
        self._files: dict[str, set[Path]] = {}
        self._watcher = Watcher(partial(self.notices.say_error, "watching", until_fixed=False))
        self.wanted = self._read(source)
        self._still = self.wanted.still
        self._build = WorldBuild(self.wanted.world_key, start_building(self.wanted.scene))
        self._watcher.add([SHADER_FOLDER, *SHADER_FOLDER.rglob("*/")])
        if device.is_cpu:
            self.notices.say("device", f"{device.name} is a CPU driver, which is far slower than a GPU.")

    @property
    def stated(self) -> Stated:
        assert self.renderer
        render = self.renderer.scene.render
        return Stated(render.quality if self._states_quality else None, render.window_scale)

    def adapt(self, quality: str, size: Size) -> None:
        assert self.renderer
        if not self._states_quality:
            self.quality = quality
        if (quality, size) != (self.renderer.scene.render.quality, self.renderer.size):
            self.renderer.change(with_key(self.renderer.scene, "render", "quality", quality), size)

    @contextmanager
    def taking_still(self, size: Size) -> Iterator[Renderer]:
        """The renderer at this size, with the scene's samples and camera until the block ends."""
        assert self.renderer
        live = self.renderer.scene
        still = replace(
            with_key(live, "render", "samples", self._still.render.samples), camera=self._still.camera
        )
        self.renderer.change(still, size)
        try:
            yield self.renderer
        finally:
            self.renderer.change(live)

    def open(self, source: str) -> None:
        self._last_asked = source
        try:
            self.wanted = self._read(source)
        except Error as error:
            self._report_failure(source, error)
        else:
            self.notices.dismiss("scene")

    def adjust(self, table: str, key: str, value: object) -> None:
        """Set a key of `sky` or `render`, until the scene is next loaded."""
        assert self.renderer
        try:
            self.renderer.change(with_key(self.renderer.scene, table, key, value))
        except Error as error:
            self.notices.say_error("shaders", error)
        else:
            self._states_quality |= (table, key) == ("render", "quality")

    def reload_saved(self) -> bool:
        """Open the scene again if one of its files was saved. Returns whether a shader was."""
        saved = self._watcher.saved()
        shaders = (path for path in saved if path.suffix in SHADER_SUFFIXES)
        shader_saved = any(path.is_relative_to(SHADER_FOLDER) for path in shaders)
        # A broken shader may be what kept the last scene from opening.
        retry = shader_saved and "scene" in self.notices.problems
        if retry or saved & self._files.get(self._last_asked, set()):
            self.open(self._last_asked)
        elif saved & self._files[self.source]:
            self.open(self.source)
        return shader_saved

    def wait(self, seconds: float) -> None:
        """Wait this long at most for the world that is being built."""
        wait([self._build.world] if self._build else [], seconds)

    def update(self, size: Size) -> None:
        """Take the next step towards showing the wanted scene. It may replace `renderer`."""
        if self._is_new:  # By now the old world is unreferenced, and the first frame has made its imports.
            self._is_new = False
            settle_heap()
        if not (request := self.wanted):
            return
        try:
            if self.renderer and request.world_key == self._world_key:
                self.renderer.world.objects.set_named(request.scene.objects)
                self.renderer.change(request.scene)
            elif world := self._built_world(request):
                self._adopt(request, world, size)
            else:
                return
        except Exception as error:
            if not self.renderer:
                raise
            self._report_failure(request.source, error)
        else:
            self._shown(request)
        self.wanted = None

    def close(self) -> None:
        self._watcher.close()
        if self.renderer:
            self.renderer.close()

    def _read(self, source: str) -> WorldRequest:
        # Overrides are for the command line's scene. Only those under `render` apply to others too.
        is_first = source == self._first_source
        overrides = {key: to for key, to in self._overrides.items() if is_first or key.startswith("render.")}
        self._watch(source, [locate_scene(source)])
        scene = load_scene(source, overrides)
        if not (states_quality := is_stated("render.quality", source, overrides)):
            scene = with_key(scene, "render", "quality", self.quality)
        _, *files = input_files(source, scene)
        self._watch(source, files)  # Before models are opened, so that mending a broken one is noticed.
        models = [path for path in files if path.suffix.lower() in MODEL_SUFFIXES]
        linked = [path for model in models for path in named_files(model)]
        self._watch(source, linked)
        world_key = scene.world_part(), *map(file_version, files + linked)
        live = with_key(replace(scene, camera=scene.camera.without_blur()), "render", "samples", 1)
        return WorldRequest(source, live, scene, world_key, states_quality)

    def _watch(self, source: str, files: list[Path]) -> None:
        """Watch these files. For a symbolic link, watch both the link and its target."""
        paths = {path for file in files for path in (file.parent.resolve() / file.name, file.resolve())}
        self._files.setdefault(source, set()).update(paths)
        self._watcher.add(path.parent for path in paths)

    def _built_world(self, request: WorldRequest) -> World | None:
        """The request's world if it is ready. One is built at a time, so a burst of saves cannot pile up."""
        if self._build and self._build.world.done():
            finished, self._build = self._build, None
            if finished.world_key == request.world_key:
                return finished.world.result()
        self._build = self._build or WorldBuild(request.world_key, start_building(request.scene))
        return None

    def _adopt(self, request: WorldRequest, world: World, size: Size) -> None:
        device, validate = self.device.adapter.index, self.device.instance.validates
        world.objects.set_named(request.scene.objects)  # They may have been edited while it was built.
        renderer = Renderer(request.scene, size, device=device, validate=validate, world=world)
        if self.renderer:
            if request.source == self.source:
                renderer.frozen = self.renderer.frozen
            self.renderer.close()
        self.renderer, self._is_new = renderer, True
        if world.source.map_summary:
            self.notices.say("map", describe_map(world.source.map_summary, world.credit))
        if world.source.notice:
            self.notices.warn("origin", world.source.notice)

    def _report_failure(self, source: str, error: Exception) -> None:
        """Report a failed scene. The current scene's error stays until it is fixed, and others expire."""
        self.notices.dismiss("opened")
        self.notices.say_error("scene", error, until_fixed=source == self.source)

    def _shown(self, request: WorldRequest) -> None:
        if self._world_key:
            verb = "Reloaded" if request.source == self.source else "Opened"
            self.notices.say("opened", f"{verb} {title(request.source)}.")
        self.source, self._world_key = request.source, request.world_key
        self._states_quality, self._still = request.states_quality, request.still
        if (samples := request.still.render.samples) > 1:
            self.notices.say("samples", f"The window draws one sample. A screenshot has all {samples}.")
        self.sources = list(dict.fromkeys([*self.sources, request.source]))


def with_key(scene: Scene, table: str, key: str, value: object) -> Scene:
    return replace(scene, **{table: replace(getattr(scene, table), **{key: value})})


def title(source: str) -> str:
    return Path(source).name.encode(errors="replace").decode()

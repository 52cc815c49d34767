"""The scene on show: opening another, reloading a saved one, and keeping the last good one."""

from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from vkcity.app.commands.session import describe_map, input_files
from vkcity.app.process import settle_heap
from vkcity.app.window.adaptation import Stated
from vkcity.app.window.building import start_building
from vkcity.app.window.notices import Notices
from vkcity.app.window.watching import Watcher
from vkcity.errors import Error
from vkcity.gpu.device import Device
from vkcity.gpu.shaders import SHADER_FOLDER, STAGES
from vkcity.render.renderer import Renderer
from vkcity.render.views import Size
from vkcity.scene.loading import bundled_scenes, is_stated, load_scene, locate_scene
from vkcity.scene.settings import Scene
from vkcity.world.world import World

SHADER_SUFFIXES = (*STAGES, ".glsl")


class WorldRequest(NamedTuple):
    source: str
    scene: Scene
    world_key: object  # Equal for requests that one world can serve.
    states_quality: bool


class WorldBuild(NamedTuple):
    world_key: object
    world: Future[World]


class Stage:
    """Failures go to `notices` and change nothing, except before the first world, when they are raised."""

    def __init__(self, source: str, overrides: dict[str, Any], device: Device, validate: bool) -> None:
        self.device = device
        self.notices = Notices()
        self.renderer: Renderer | None = None
        self.source = source  # Of the world on show.
        self.sources = list(dict.fromkeys([*bundled_scenes(), source]))
        self.wanted: WorldRequest | None = None  # Still to be shown.
        # For scenes that state none. A CPU driver is spared building pipelines that it would soon drop.
        self.quality = "low" if device.is_cpu else "high"
        self._states_quality = False
        self._first_source, self._overrides, self._validate = source, overrides, validate
        self._last_asked = source
        self._world_key: object = None
        self._is_new = False
        self._build: WorldBuild | None = None
        self._files: dict[str, set[Path]] = {}
        self._watcher = Watcher(partial(self.notices.complain, "watching", until_mended=False))
        self.wanted = self._read(source)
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

    def open(self, source: str) -> None:
        self._last_asked = source
        try:
            self.wanted = self._read(source)
        except Error as error:
            self._refuse(source, error)
        else:
            self.notices.withdraw("scene")

    def adjust(self, table: str, key: str, value: object) -> None:
        """Set a key of `sky` or `render`, until the scene is next loaded."""
        assert self.renderer
        try:
            self.renderer.change(with_key(self.renderer.scene, table, key, value))
        except Error as error:
            self.notices.complain("shaders", error)
        else:
            self._states_quality |= (table, key) == ("render", "quality")

    def reload_saved(self) -> bool:
        """Open the scene again if one of its files was saved. Returns whether a shader was."""
        saved = self._watcher.saved()
        shader_saved = any(
            path.suffix in SHADER_SUFFIXES and path.is_relative_to(SHADER_FOLDER) for path in saved
        )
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
        if self._is_new:  # By now the last world has been let go, and the first frame has made its imports.
            self._is_new = False
            settle_heap()
        if not (request := self.wanted):
            return
        try:
            if self.renderer and request.world_key == self._world_key:
                self.renderer.change(request.scene)
            elif world := self._built_world(request):
                self._adopt(request, world, size)
            else:
                return
        except Exception as error:
            if not self.renderer:
                raise
            self._refuse(request.source, error)
        else:
            self._shown(request)
        self.wanted = None

    def close(self) -> None:
        self._watcher.close()
        if self.renderer:
            self.renderer.close()

    def _read(self, source: str) -> WorldRequest:
        # The command line's keys describe its own scene. Only those on how to draw suit any other.
        is_first = source == self._first_source
        overrides = {
            key: new for key, new in self._overrides.items() if is_first or key.startswith("render.")
        }
        self._watch(source, [locate_scene(source)])
        scene = load_scene(source, overrides)
        if not (states_quality := is_stated("render.quality", source, overrides)):
            scene = with_key(scene, "render", "quality", self.quality)
        _, *maps = input_files(source, scene)
        self._watch(source, maps)
        return WorldRequest(source, scene, (scene.world_part(), *map(version, maps)), states_quality)

    def _watch(self, source: str, files: list[Path]) -> None:
        """A link may be saved over, or the file that it leads to."""
        paths = {path for file in files for path in (file.parent.resolve() / file.name, file.resolve())}
        self._files.setdefault(source, set()).update(paths)
        self._watcher.add(path.parent for path in paths)

    def _built_world(self, request: WorldRequest) -> World | None:
        """One world is built at a time, so a burst of saves cannot pile them up."""
        if self._build and self._build.world.done():
            finished, self._build = self._build, None
            if finished.world_key == request.world_key:
                return finished.world.result()
        self._build = self._build or WorldBuild(request.world_key, start_building(request.scene))
        return None

    def _adopt(self, request: WorldRequest, world: World, size: Size) -> None:
        device = self.device.adapter.index
        renderer = Renderer(request.scene, size, device=device, validate=self._validate, world=world)
        if self.renderer:
            if request.source == self.source:
                renderer.frozen = self.renderer.frozen
            self.renderer.close()
        self.renderer, self._is_new = renderer, True
        if world.source.map_summary:
            self.notices.say("map", describe_map(world.source.map_summary, world.credit))

    def _refuse(self, source: str, error: Exception) -> None:
        """A file dropped by mistake will never be mended, so its error passes."""
        self.notices.withdraw("opened")
        self.notices.complain("scene", error, until_mended=source == self.source)

    def _shown(self, request: WorldRequest) -> None:
        if self._world_key:
            verb = "Reloaded" if request.source == self.source else "Opened"
            self.notices.say("opened", f"{verb} {title(request.source)}.")
        self.source, self._world_key = request.source, request.world_key
        self._states_quality = request.states_quality
        self.sources = list(dict.fromkeys([*self.sources, request.source]))


def with_key(scene: Scene, table: str, key: str, value: object) -> Scene:
    return replace(scene, **{table: replace(getattr(scene, table), **{key: value})})


def title(source: str) -> str:
    return Path(source).name.encode(errors="replace").decode()


def version(path: Path) -> tuple[int, int] | None:
    """Changes when the file is saved. Building the world reports a file that is missing."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None

"""The viewer's state, and the actions that keys and panels apply to it."""

import json
from itertools import count
from pathlib import Path

from vkcity.app.window.adaptation import Adaptation
from vkcity.app.window.clock import Clock
from vkcity.app.window.controllers import Controller, Flying, Touring
from vkcity.app.window.display import Display
from vkcity.app.window.metrics import FrameMetrics
from vkcity.app.window.picking import Pointer, describe_feature
from vkcity.app.window.scene_manager import SceneManager, title
from vkcity.app.window.spaceflight import Spaceflight
from vkcity.app.window.walking import Walking
from vkcity.errors import Error, InputError
from vkcity.formats.legends import with_legend
from vkcity.formats.outputs import unused_path
from vkcity.formats.pictures import write_picture
from vkcity.render.renderer import Renderer
from vkcity.render.views import Size
from vkcity.scene.camera import Camera
from vkcity.scene.keyframes import view_as_toml


class Viewer:
    controller: Controller  # Set, like `renderer`, once the first world is built.

    def __init__(self, display: Display, scenes: SceneManager, view: str | None, time: float) -> None:
        self.display, self.scenes = display, scenes
        self.notices = scenes.notices
        self.clock = Clock(time)
        self.metrics = FrameMetrics()
        self.shows_overlay = True
        self.picked: list[tuple[str, str]] = []  # The id and properties of what was clicked.
        self.adaptation = Adaptation(display.pixels, scenes.quality, display.refresh_rate)
        self._view = view  # The last named view that the camera went to.
        self._source: str | None = None  # The scene that the camera was placed in.
        self._view_names = (f"view_{number}" for number in count(1))
        display.set_title(title(scenes.source))

    @property
    def renderer(self) -> Renderer:
        assert self.scenes.renderer
        return self.scenes.renderer

    @property
    def is_touring(self) -> bool:
        return self.controller is self._touring

    def toggle_overlay(self) -> None:
        self.shows_overlay = not self.shows_overlay

    def fly(self, camera: Camera | None = None) -> None:
        """Switch to free flight, from this camera or else from the current one."""
        self._flying.camera = camera or self.controller.camera
        self.controller = self._flying

    def toggle_tour(self) -> None:
        if self.is_touring:
            self.fly()
        else:
            self.controller = self._touring

    def toggle_walking(self) -> None:
        if isinstance(self.controller, Walking):
            self.fly()
        else:
            self.controller = Walking(self.controller.camera, self._stop_walking)

    def use(self) -> None:
        if isinstance(self.controller, Walking):
            self.controller.use()
        else:
            message = "Doors and drawers open from within reach, on foot. G starts walking."
            self.notices.say("walking", message)

    def pick(self, pointer: Pointer) -> None:
        """Show the properties of the object or mapped building under the pointer. Elsewhere, hide them."""
        # A frame's ids come sooner than a ray's, whose index takes seconds to build for a large map.
        ids = self.renderer.render(self.controller.camera, self.clock.time).instance
        across, down = pointer.shares(self.display.pixels)
        row, column = round(down * (len(ids) - 1)), round(across * (ids.shape[1] - 1))
        world, instance = self.renderer.world, int(ids[row, column])
        feature, kind = world.feature(instance), "Object" if instance in world.objects else "Building"
        self.picked = describe_feature(feature, kind) if feature else []
        if feature:
            print(json.dumps(feature), flush=True)

    def switch_lights(self) -> None:
        try:
            is_on = self.renderer.world.switch(self.controller.camera.eye)
        except InputError:
            self.notices.say("lights", "Lights are switched from inside their room.")
        else:
            self.notices.say("lights", f"Lights {'on' if is_on else 'off'}.")

    def throw_ball(self) -> None:
        if isinstance(self.controller, Walking):
            self.controller.throw(self.clock.time)
        else:
            self.notices.say("walking", "Balls are thrown on foot. G starts walking.")

    def pause_time(self) -> None:
        self.notices.say("time", self.clock.pause())

    def scale_time(self, factor: float) -> None:
        self.notices.say("time", self.clock.scale_rate(factor))

    def next_view(self) -> None:
        names = self.renderer.world.view_names
        self._view = names[(names.index(self._view) + 1) % len(names) if self._view in names else 0]
        self.fly(self.renderer.view(self._view))
        self.notices.say("view", f"View: {self._view}.")

    def toggle_freeze(self) -> None:
        self.renderer.frozen = None if self.renderer.frozen else self.controller.camera
        if self.is_touring:
            self.fly()

    def save_screenshot(self) -> None:
        """Save a picture at the window's full size, whatever the dynamic resolution, without the overlay."""
        path = unused_path(Path(f"{Path(self.scenes.source).stem}.png"))
        with self.scenes.taking_still(self.adaptation.full_size) as renderer:
            color = renderer.render(self.controller.camera, self.clock.time).color
        try:
            write_picture(path, with_legend(color, self.renderer.world.legend), self.renderer.world.credit)
        except Error as error:
            self.notices.say_error("screenshot", error, until_fixed=False)
        else:
            self.notices.say("screenshot", f"Wrote {path}.")

    def print_camera(self) -> None:
        """Print the camera as TOML on standard output, under a name that the scene does not use yet."""
        name = next(name for name in self._view_names if name not in self.renderer.scene.views)
        print(view_as_toml(name, self.controller.camera), flush=True)
        self.notices.say("camera", f"Printed the camera as views.{name}.")

    def _stop_walking(self, reason: Exception) -> None:
        self.notices.say("walking", str(reason))
        self.fly()

    def enter_new_scene(self) -> None:
        """If the scene has changed, start its tour. The first scene starts at `--view`, if that is given."""
        if self.scenes.source == self._source:
            return
        self._view = None if self._source else self._view
        self._source = self.scenes.source
        self.display.set_title(title(self._source))
        self.renderer.frozen, self.picked = None, []
        self.adaptation.reset()
        self.controller = self._touring = Touring(self.renderer.world, self.clock.time)
        self._flying = self._new_flight()
        if self._view in self.renderer.world.view_names:
            self.fly(self.renderer.view(self._view))

    def _new_flight(self) -> Flying:
        if not self.renderer.scene.planets:
            return Flying(self.controller.camera)
        return Spaceflight(self.controller.camera, lambda: (self.clock.time, self.renderer.scene.sky.hour))

    def render(self, window: Size, wants_timers: bool) -> None:
        renderer, adaptation, seconds = self.renderer, self.adaptation, self.clock.elapsed
        adaptation.follow(window, self.scenes.stated, seconds)
        self.scenes.adapt(adaptation.level.quality, adaptation.size)
        renderer.embodied = isinstance(self.controller, Walking)
        has_timers = bool(renderer.device.timestamp_bits)
        renderer.timers = has_timers and (wants_timers or adaptation.wants_timers)
        device_seconds = self.metrics.add(renderer.submit(self.controller.camera, self.clock.time), seconds)
        if not self.scenes.wanted:  # Building a world slows frames only for a while.
            self._measure(seconds, device_seconds if has_timers else [seconds])

    def _measure(self, seconds: float, device_seconds: list[float]) -> None:
        before = self.adaptation.level
        self.adaptation.measure(seconds, device_seconds)
        if (level := self.adaptation.level) != before:
            size = "{}x{}".format(*self.adaptation.size)
            message = f"Rendering at {size}, {level.scale:.0%} of the window, on {level.quality}."
            self.notices.say("scale", message)

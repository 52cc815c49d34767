"""The window's loop, and what its keys do."""

from itertools import count
from pathlib import Path

from vkcity.app.window import bindings
from vkcity.app.window.adaptation import Adaptation
from vkcity.app.window.audio import Audio
from vkcity.app.window.clock import Clock
from vkcity.app.window.controllers import Controller, Flying, Touring
from vkcity.app.window.digging import Shovel
from vkcity.app.window.display import Display, Input
from vkcity.app.window.meters import Meters
from vkcity.app.window.overlay import Overlay
from vkcity.app.window.screen import Screen
from vkcity.app.window.stage import Stage, title
from vkcity.app.window.walking import Walking
from vkcity.errors import Error, InputError
from vkcity.formats.outputs import unused_path
from vkcity.formats.pictures import write_picture
from vkcity.render.renderer import Renderer
from vkcity.render.views import Size
from vkcity.scene.camera import Camera
from vkcity.scene.keyframes import view_as_toml

IDLE_SECONDS = 0.1  # Between looks at the window while there is no world to draw, or nowhere to draw it.
# Before the first world is taken, so that "Building" shows while its pipelines compile. ImGui hides new text
# for a frame, to measure it.
LEAST_WAITING_FRAMES = 2


class Viewer:
    controller: Controller  # Set, like `renderer`, once the first world is built.

    def __init__(self, display: Display, screen: Screen, stage: Stage, view: str | None, time: float) -> None:
        self.display, self.screen, self.stage = display, screen, stage
        self.notices = stage.notices
        self.clock = Clock(time)
        self.meters = Meters()
        self.overlay: Overlay = Overlay()
        self.adaptation = Adaptation(display.pixels, stage.quality, display.refresh_rate)
        self._view = view  # The last that the camera was sent to.
        self._source: str | None = None  # The scene that the camera was placed in.
        self._waiting_frames = 0
        self._looking = False
        self._shovel, self._audio = Shovel(), Audio()
        self._view_names = (f"view_{number}" for number in count(1))
        display.set_title(title(stage.source))

    @property
    def renderer(self) -> Renderer:
        assert self.stage.renderer
        return self.stage.renderer

    def run(self) -> None:
        while not self.display.is_closing:
            self.step()

    def step(self) -> None:
        size = None if self.display.is_hidden else self.screen.fit(self.display.pixels)
        happened = self.display.poll(0.0 if size else IDLE_SECONDS)
        self.clock.tick()
        if bindings.QUIT_KEY in happened.pressed:
            self.display.quit()
        self._follow_files(happened.dropped)
        self._route_mouse(happened)
        if not size:
            return
        # The overlay comes first because its switches may replace the picture that is about to be drawn.
        widgets = self.overlay.draw(self, size, self.display.density)
        if self.stage.renderer:
            self._steer(happened)
            self._render(size)
            self.screen.show(self.renderer.picture, widgets)
        else:
            self.screen.show(None, widgets)
            self._waiting_frames += 1
            self.stage.wait(IDLE_SECONDS)

    def close(self) -> None:
        self._audio.close()
        self.meters.let_go()
        self.overlay.close()

    def fly(self, camera: Camera | None = None) -> None:
        """Hand the user the camera, here or where it is."""
        self._flying.camera = camera or self.controller.camera
        self.controller = self._flying

    def toggle_tour(self) -> None:
        if self.controller is self._touring:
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
            self.notices.say(
                "walking", "Doors and drawers open from within reach, on foot. G starts walking."
            )

    def switch_lights(self) -> None:
        try:
            is_on = self.renderer.world.switch(self.controller.camera.eye, hour=self.renderer.scene.sky.hour)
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

    def hasten_time(self, factor: float) -> None:
        self.notices.say("time", self.clock.hasten(factor))

    def next_view(self) -> None:
        names = self.renderer.world.view_names
        self._view = names[(names.index(self._view) + 1) % len(names) if self._view in names else 0]
        self.fly(self.renderer.view(self._view))
        self.notices.say("view", f"View: {self._view}.")

    def toggle_freeze(self) -> None:
        self.renderer.frozen = None if self.renderer.frozen else self.controller.camera
        if self.controller is self._touring:
            self.fly()

    def save_screenshot(self) -> None:
        """At the window's full size whatever the resolution, and without the overlay."""
        path = unused_path(Path(f"{Path(self.stage.source).stem}.png"))
        self.renderer.change(size=self.adaptation.full_size)
        color = self.renderer.render(self.controller.camera, self.clock.time).color
        try:
            write_picture(path, color, self.renderer.world.credit)
        except Error as error:
            self.notices.complain("screenshot", error, until_mended=False)
        else:
            self.notices.say("screenshot", f"Wrote {path}.")

    def print_camera(self) -> None:
        """On standard output, under a name that can be added to the scene as it is."""
        name = next(name for name in self._view_names if name not in self.renderer.scene.views)
        print(view_as_toml(name, self.controller.camera), flush=True)
        self.notices.say("camera", f"Printed the camera as views.{name}.")

    def _stop_walking(self, reason: Exception) -> None:
        self.notices.say("walking", str(reason))
        self.fly()

    def _follow_files(self, dropped: str | None) -> None:
        if dropped:
            self.stage.open(dropped)
        if self.stage.reload_saved():
            self._reload_shaders()
        if self._waiting_frames >= LEAST_WAITING_FRAMES:
            self.stage.update(self.adaptation.size)
        if self.stage.renderer and self.stage.source != self._source:
            self._enter_scene()

    def _reload_shaders(self) -> None:
        try:
            self.screen.reload_shaders()
            if self.stage.renderer:
                self.renderer.change(reload_shaders=True)
        except Error as error:
            self.notices.complain("shaders", error)
        else:
            self.notices.say("shaders", "Reloaded the shaders.")

    def _enter_scene(self) -> None:
        """A scene starts on its tour, except the first when the command line names a view."""
        self._view = None if self._source else self._view
        self._source = self.stage.source
        self.display.set_title(title(self._source))
        self.renderer.frozen = None
        self.adaptation.forget()
        self.controller = self._touring = Touring(self.renderer.world, self.clock.time)
        self._flying = self._new_flight()
        if self._view in self.renderer.world.view_names:
            self.fly(self.renderer.view(self._view))

    def _new_flight(self) -> Flying:
        if not self.renderer.scene.planets:
            return Flying(self.controller.camera)
        from vkcity.app.window.spaceflight import Spaceflight

        return Spaceflight(self.controller.camera, lambda: (self.clock.time, self.renderer.scene.sky.hour))

    def _route_mouse(self, happened: Input) -> None:
        """Over the overlay the mouse works its widgets, and elsewhere the camera."""
        self.overlay.feed(happened, self.display.density)
        self._shovel.follow(happened)
        if self.overlay.wants_mouse and not self._looking:
            happened.wheel = 0.0
            return
        if self.stage.renderer and self.renderer.world.scene.terrain:
            try:
                self._shovel.work(happened, self.renderer.world, self.controller.camera, self.display.pixels)
            except Error as error:
                self.notices.say("digging", str(error))
        for _, is_down in happened.clicks:
            self._looking = is_down
            self.display.grab_pointer(is_down)

    def _steer(self, happened: Input) -> None:
        if self.controller is self._touring and bindings.takes_over(happened):
            self.fly()
        for key in happened.pressed:
            if action := bindings.ACTIONS.get(key):
                action(self)
        seconds = self.clock.advance()
        self.renderer.world.seek(self.clock.time)  # Or a lift would carry the walker a frame late.
        self.controller.update(self.renderer.world, bindings.steering(happened), seconds)
        if isinstance(self.controller, Walking):
            self._audio.follow(self.renderer.world, self.controller.camera.eye)
        self.notices.age(seconds)

    def _render(self, window: Size) -> None:
        renderer, adaptation, seconds = self.renderer, self.adaptation, self.clock.elapsed
        adaptation.follow(window, self.stage.stated, seconds)
        self.stage.adapt(adaptation.level.quality, adaptation.size)
        renderer.embodied = isinstance(self.controller, Walking)
        has_timers = bool(renderer.device.timestamp_bits)
        renderer.timers = has_timers and (self.overlay.wants_timers or adaptation.wants_timers)
        device_seconds = self.meters.add(renderer.submit(self.controller.camera, self.clock.time), seconds)
        if not self.stage.wanted:  # Building a world slows frames only for a while.
            self._measure(seconds, device_seconds if has_timers else [seconds])

    def _measure(self, seconds: float, device_seconds: list[float]) -> None:
        before = self.adaptation.level
        self.adaptation.measure(seconds, device_seconds)
        if (level := self.adaptation.level) != before:
            width, height = self.adaptation.size
            self.notices.say(
                "scale",
                f"Rendering at {width}x{height}, {level.scale:.0%} of the window, on {level.quality}.",
            )

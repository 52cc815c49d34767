"""The window's main loop: input, reloading, rendering and presenting."""

from contextlib import closing

from vkcity.app.window import bindings
from vkcity.app.window.audio import Audio
from vkcity.app.window.digging import sculpt
from vkcity.app.window.display import Display, Input
from vkcity.app.window.overlay import Overlay
from vkcity.app.window.picking import Pointer
from vkcity.app.window.scene_manager import SceneManager
from vkcity.app.window.screen import Screen
from vkcity.app.window.viewer import Viewer
from vkcity.app.window.walking import Walking
from vkcity.errors import Error
from vkcity.gpu.swapchain import Swapchain
from vkcity.scene.overrides import Overrides

IDLE_SECONDS = 0.1  # Between polls while there is no world to draw, or the window is hidden.
# Frames drawn before the first world is taken, so that "Building" shows while its pipelines compile. ImGui
# hides new text for a frame, to measure it.
LEAST_WAITING_FRAMES = 2


def run_viewer(
    display: Display, swapchain: Swapchain, source: str, overrides: Overrides, view: str | None, time: float
) -> None:
    with (
        closing(SceneManager(source, overrides, swapchain.device)) as scenes,
        closing(Screen(swapchain, display.wait_for_refresh)) as screen,
        closing(MainLoop(Viewer(display, scenes, view, time), screen)) as loop,
    ):
        while not display.is_closing:
            loop.step()


class MainLoop:
    def __init__(self, viewer: Viewer, screen: Screen) -> None:
        self.viewer, self.screen, self.overlay = viewer, screen, Overlay()
        self._pointer, self._audio = Pointer(), Audio()
        self._waiting_frames = 0
        self._looking = False

    def step(self) -> None:
        viewer, display = self.viewer, self.viewer.display
        size = None if display.is_hidden else self.screen.fit(display.pixels)
        happened = display.poll(0.0 if size else IDLE_SECONDS)
        viewer.clock.tick()
        if bindings.QUIT_KEY in happened.pressed:
            display.quit()
        self._follow_files(viewer.scenes, happened.dropped)
        self._route_mouse(viewer, happened)
        if not size:
            return
        # The overlay comes first because its switches may replace the picture that is about to be drawn.
        widgets = self.overlay.draw(viewer, size, display.density)
        if viewer.scenes.renderer:
            self._steer(viewer, happened)
            viewer.render(size, self.overlay.wants_timers)
            self.screen.show(viewer.renderer.picture, widgets)
        else:
            self.screen.show(None, widgets)
            self._waiting_frames += 1
            viewer.scenes.wait(IDLE_SECONDS)

    def close(self) -> None:
        self._audio.close()
        self.viewer.metrics.drop_frames()
        self.overlay.close()

    def _follow_files(self, scenes: SceneManager, dropped: str | None) -> None:
        if dropped:
            scenes.open(dropped)
        if scenes.reload_saved():
            self._reload_shaders(scenes)
        if self._waiting_frames >= LEAST_WAITING_FRAMES:
            scenes.update(self.viewer.adaptation.size)
        if scenes.renderer:
            self.viewer.enter_new_scene()

    def _reload_shaders(self, scenes: SceneManager) -> None:
        try:
            self.screen.reload_shaders()
            if scenes.renderer:
                scenes.renderer.change(reload_shaders=True)
        except Error as error:
            scenes.notices.say_error("shaders", error)
        else:
            scenes.notices.say("shaders", "Reloaded the shaders.")

    def _route_mouse(self, viewer: Viewer, happened: Input) -> None:
        """Over the overlay the mouse works its widgets, and elsewhere the camera."""
        self.overlay.feed(happened, viewer.display.density)
        self._pointer.follow(happened)
        if self.overlay.wants_mouse and not self._looking:
            happened.wheel = 0.0
            return
        if (renderer := viewer.scenes.renderer) and renderer.world.scene.terrain:
            try:
                sculpt(
                    happened, self._pointer, renderer.world, viewer.controller.camera, viewer.display.pixels
                )
            except Error as error:
                viewer.notices.say("digging", str(error))
        has_features = renderer and (renderer.world.scene.city.footprints or renderer.world.objects)
        if self._pointer.is_clicked(happened) and (has_features or viewer.picked):
            viewer.pick(self._pointer)
        for _, is_down in happened.clicks:
            self._looking = is_down
            viewer.display.grab_pointer(is_down)

    def _steer(self, viewer: Viewer, happened: Input) -> None:
        if viewer.is_touring and bindings.takes_over(happened):
            viewer.fly()
        for key in happened.pressed:
            if action := bindings.ACTIONS.get(key):
                action(viewer)
        world, seconds = viewer.renderer.world, viewer.clock.advance()
        world.seek(viewer.clock.time)  # Or a lift would carry the walker a frame late.
        viewer.controller.update(world, bindings.steering(happened), seconds)
        if isinstance(viewer.controller, Walking):
            self._audio.follow(world, viewer.controller.camera.eye)
        viewer.notices.age(seconds)

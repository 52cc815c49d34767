"""Runs the `vkcity` command, and after each turn of the window's loop writes down what a test cannot see.

It also does what xdotool and lavapipe cannot: drop a file, minimise the window, offer only an sRGB format,
report OUT_OF_DATE, and be slow or fast on any machine.
"""

import json
import os
from pathlib import Path

import glfw

from vkcity.app.cli import main
from vkcity.app.window.loop import MainLoop
from vkcity.app.window.viewer import Viewer
from vkcity.gpu import swapchain
from vkcity.gpu.binding import vk

STATE, DROP, OUT_OF_DATE = Path("probe/state.json"), Path("probe/drop"), Path("probe/out-of-date")
MINIMISE = Path("probe/minimise")
step, worlds, counts = MainLoop.step, [], {"steps": 0, "frames": 0}


class Library:
    """Vulkan, except that one acquire fails when asked to."""

    def __init__(self, real):
        self.real = real

    def __getattr__(self, name):
        if name == "vkAcquireNextImageKHR" and OUT_OF_DATE.exists():
            OUT_OF_DATE.unlink()
            return lambda *_: vk.VK_ERROR_OUT_OF_DATE_KHR
        counts["frames"] += name == "vkQueuePresentKHR"
        return getattr(self.real, name)


def describe(viewer, overlay):
    renderer, camera = viewer.renderer, viewer.controller.camera
    if renderer.world not in worlds:
        worlds.append(renderer.world)
    return {
        "eye": camera.eye,
        "forward": camera.basis()[2].tolist(),
        "mode": viewer.controller.describe(),
        "handle": getattr(viewer.controller, "handle", None),
        "size": renderer.size,
        "time": renderer.world.simulation.time,
        "settled": renderer.settled,
        "hour": renderer.scene.sky.hour,
        "month": renderer.scene.sky.date and renderer.scene.sky.date.month,
        "quality": renderer.scene.render.quality,
        "shadow_cache": renderer.scene.render.shadow_cache,
        "buildings": len(getattr(renderer.world.source, "buildings", ())),
        "worlds": len(worlds),
        "frozen": renderer.frozen is not None,
        "timers": overlay.wants_timers,
        "drawn": viewer.metrics.stats.get("drawn"),
        "problems": viewer.notices.problems,
        "submitted": renderer.device.queue.submitted,
        "hidden": viewer.display.is_hidden,
    }


def probed_step(loop):
    viewer = loop.viewer
    if DROP.exists():
        viewer.display._on_drop(None, [DROP.read_text(encoding="utf-8")])
        DROP.unlink()
    if MINIMISE.exists():
        glfw.iconify_window(viewer.display._window)
        MINIMISE.unlink()
    step(loop)
    if viewer.scenes.renderer:
        counts["steps"] += 1
        STATE.with_suffix(".new").write_text(json.dumps(counts | describe(viewer, loop.overlay)))
        STATE.with_suffix(".new").replace(STATE)


if __name__ == "__main__":
    MainLoop.step, vk.lib = probed_step, Library(vk.lib)
    if only := os.getenv("PROBE_FORMAT"):
        swapchain.FORMATS = (only,)
    if slowness := float(os.getenv("PROBE_SLOWNESS", 0)):
        measure = Viewer._measure
        Viewer._measure = lambda viewer, _, times: measure(viewer, 0.25, [slowness * one for one in times])
    main()

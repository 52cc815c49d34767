"""Builds a world, or its search trees, on another thread, so that the window stays responsive."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from vkcity.scene.settings import Scene
from vkcity.world.world import World

# After each call into Vulkan, the main thread waits this long to get the GIL back from a busy thread.
SWITCH_SECONDS = 0.0002

T = TypeVar("T")


def start_building(scene: Scene) -> Future[World]:
    def build() -> World:
        world = World(scene)
        world.source.prepare()
        return world

    return in_background(build)


def in_background(apply: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(apply())
        except Exception as error:
            future.set_exception(error)

    sys.setswitchinterval(SWITCH_SECONDS)
    threading.Thread(target=run, daemon=True).start()  # An executor would make quitting wait for it.
    return future

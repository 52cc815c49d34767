"""Makes a world on another thread, so that the window stays alive."""

import threading
from concurrent.futures import Future

from vkcity.scene.settings import Scene
from vkcity.world.world import World


def start_building(scene: Scene) -> Future[World]:
    future: Future[World] = Future()

    def build() -> None:
        try:
            world = World(scene)
            world.prepare()
            future.set_result(world)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=build, daemon=True).start()  # An executor would make quitting wait for it.
    return future

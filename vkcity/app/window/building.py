"""Makes a world on another thread, so that the window stays alive."""

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future

from vkcity.scene.settings import Scene
from vkcity.world.batches import Batch
from vkcity.world.world import World


class ReadyWorld(World):
    """A world whose slow work is done, so that the main thread has only to upload it."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.tour(0.0)
        self._ready = deque(super().tiles())

    def tiles(self) -> Iterator[list[Batch]]:
        """The tiles made in advance are let go as they are taken, and made again if asked for again."""
        if not self._ready:
            yield from super().tiles()
        while self._ready:
            yield self._ready.popleft()


def start_building(scene: Scene) -> Future[World]:
    future: Future[World] = Future()

    def build() -> None:
        try:
            future.set_result(ReadyWorld(scene))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=build, daemon=True).start()  # An executor would make quitting wait for it.
    return future

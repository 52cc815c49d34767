"""The benchmark's end of a peer's process."""

import multiprocessing
import os
from importlib import import_module
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tools.bench.timing import mean_ms
from vkcity import Camera, Error


class Peer:
    """It loads its file while the caller goes on, and is idle between requests. `name` is its package's."""

    def __init__(self, name: str, file: Path, size: tuple[int, int], **options: object) -> None:
        if not find_spec(name.lower()):
            raise Error(f"{name} is not installed. To get it: pip install -e '.[peers]'")
        self.name = name
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(far_end, name.lower(), file, size, options))
        self._process.start()
        far_end.close()

    def mean_ms(self, path: list[Camera]) -> float:
        return self._ask(path)

    def picture(self, camera: Camera) -> NDArray[np.uint8]:
        return self._ask(camera)

    def coverage(self, camera: Camera) -> NDArray[np.bool_]:
        """Which pixels show a box."""
        return self.picture(camera).any(axis=2)

    def _ask(self, request: object) -> Any:
        try:
            self._pipe.send(request)
            return self._pipe.recv()
        except (EOFError, ConnectionError):
            raise Error(f"{self.name} stopped. Its own message is above.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._process.terminate()
        self._process.join()


def serve(pipe: Connection, package: str, file: Path, size: tuple[int, int], options: dict) -> None:
    """A peer's module has a `Viewer`, whose `draw` returns RGB or RGBA in host memory, black for sky."""
    os.environ.setdefault("XDG_RUNTIME_DIR", str(file.parent))  # Without one, Wayland's library complains.
    viewer = import_module(f"{__package__}.with_{package}").Viewer(file, size, **options)
    while request := pipe.recv():
        if isinstance(request, Camera):
            pipe.send(viewer.draw(request)[..., :3])
        else:
            pipe.send(mean_ms(viewer.draw, request))

"""From a pose to the files of its frame."""

import io
import json
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from vkcity.app.datasets.boxes import STUFF, Boxer
from vkcity.formats.datasets.cameras import Pose
from vkcity.formats.datasets.folder import frame_files
from vkcity.formats.png import encode_png
from vkcity.render.renderer import Renderer
from vkcity.render.sightings import Sightings
from vkcity.world.city_world import CityWorld
from vkcity.world.materials import Label

WRITERS = 3  # Threads, and so the most frames that wait in memory.
KNOWN_WITHIN = 2_000.0  # Metres. In a city that is made by tile, only so near a building's box is its plan's.

Files = dict[str, bytes]
Orders = Iterable[tuple[int, Pose]]


class Negative(NamedTuple):
    """What the GPU gave for a frame. Any thread can develop it."""

    number: int
    pose: Pose
    color: NDArray[np.uint8]
    depth: NDArray[np.float32]
    seen: Sightings
    boxer: Boxer


class Studio:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._boxer = Boxer(())

    def shoot(self, number: int, pose: Pose) -> Negative:
        frame = self._renderer.render(*pose)
        seen = frame.sightings  # First, because it may draw the frame again.
        world = self._renderer.world
        estates = world.estates.around(*pose.camera.eye, KNOWN_WITHIN) if isinstance(world, CityWorld) else ()
        if estates != self._boxer.estates:
            self._boxer = Boxer(estates)
        return Negative(number, pose, frame.color, frame.depth, seen, self._boxer)

    def develop(self, negative: Negative) -> Files:
        names, seen = frame_files(negative.number), negative.seen
        normals = np.empty_like(negative.color)
        for axis, plane in enumerate(seen.normals(negative.pose.camera)):
            plane *= 127.5
            np.add(plane, 128, out=normals[..., axis], casting="unsafe")
        return {
            names.color: encode_png(negative.color, self._renderer.world.credit),
            names.depth: _npy(negative.depth),
            names.normal: encode_png(normals),
            names.instance: _npy(seen.spread(seen.ids)),
            names.semantic: encode_png(seen.spread(seen.labels)),
            names.boxes: msgspec.json.encode(negative.boxer.boxes(seen)),
        }

    def work(self, orders: Orders, write: Callable[[Files], None], advance: Callable[[], None]) -> None:
        """Other threads encode and write while this one draws."""
        waiting: deque[Future[None]] = deque()
        with ThreadPoolExecutor(WRITERS) as writers:
            for order in orders:
                waiting.append(writers.submit(lambda taken: write(self.develop(taken)), self.shoot(*order)))
                while waiting and (waiting[0].done() or len(waiting) > WRITERS):
                    waiting.popleft().result()
                    advance()
            for writing in waiting:
                writing.result()
                advance()


def legend() -> Files:
    labels = [{"id": label, "name": label.name.lower(), "has_boxes": label not in STUFF} for label in Label]
    return {"legend.json": json.dumps(labels, indent=1).encode()}


def _npy(array: NDArray) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return b"".join([header.getvalue(), array.data])

"""From a pose to the files of its frame."""

import io
import json
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from vkcity.formats.datasets.cameras import Pose, Size
from vkcity.formats.datasets.colmap import text_model
from vkcity.formats.datasets.folder import LEGEND, POINT_CLOUD, TRANSFORMS, frame_files
from vkcity.formats.datasets.nerfstudio import transforms_json
from vkcity.formats.datasets.points import gather_points, point_cloud, sample_points
from vkcity.formats.png import encode_png
from vkcity.model.materials import Label
from vkcity.render.id_buffer import IdBuffer
from vkcity.render.renderer import Renderer
from vkcity.sensors.datasets.boxes import STUFF, Boxer
from vkcity.sensors.datasets.objects import with_posed_people, with_whole_cabinets
from vkcity.world.sources.city import CitySource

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
    seen: IdBuffer
    boxer: Boxer


class Studio:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._boxer = Boxer(())

    def shoot(self, number: int, pose: Pose) -> Negative:
        frame = self._renderer.render(*pose)
        seen = frame.id_buffer  # First, because it may draw the frame again.
        world, city = self._renderer.world, self._renderer.world.source
        chunks = city.chunks.around(*pose.camera.eye, KNOWN_WITHIN) if isinstance(city, CitySource) else ()
        if chunks != self._boxer.chunks:
            self._boxer = Boxer(chunks)
        if world.interiors:
            seen = with_whole_cabinets(seen, world.interiors)
        return Negative(number, pose, frame.color, frame.depth, seen, self._boxer)

    def develop(self, negative: Negative) -> Files:
        names, seen = frame_files(negative.number), negative.seen
        normals = np.empty_like(negative.color)
        for axis, plane in enumerate(seen.normals(negative.pose.camera)):
            plane *= 127.5
            np.add(plane, 128, out=normals[..., axis], casting="unsafe")
        millimetres = negative.depth * np.float32(1000)  # With 0 for unknown, as nerfstudio takes depth.
        millimetres[np.isinf(millimetres)] = 0
        points = sample_points(negative.pose.camera, negative.color, negative.depth, negative.number)
        boxes = negative.boxer.boxes(with_posed_people(seen, self._renderer.scene.traffic.person_model))
        return {
            names.color: encode_png(negative.color, self._renderer.world.credit),
            names.depth: _npy(negative.depth),
            names.depth_mm: _npy(millimetres),
            names.points: _npy(points),
            names.normal: encode_png(normals),
            names.instance: _npy(seen.spread(seen.ids)),
            names.semantic: encode_png(seen.spread(seen.labels)),
            names.boxes: msgspec.json.encode(boxes),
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


def shared_files(folder: Path, poses: Sequence[Pose], size: Size) -> Files:
    """Those that belong to no one frame. They follow from the frames in the folder."""
    labels = [{"id": label, "name": label.name.lower(), "has_boxes": label not in STUFF} for label in Label]
    points = gather_points(folder, len(poses))
    return {
        LEGEND: json.dumps(labels, indent=1).encode(),
        POINT_CLOUD: point_cloud(points),
        **text_model(poses, size, points),
        TRANSFORMS: transforms_json(poses, size),
    }


def _npy(array: NDArray) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return b"".join([header.getvalue(), array.data])

"""Renders a dataset's frames and encodes them as files."""

import io
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby, islice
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
from vkcity.render.frame import Frame
from vkcity.render.id_buffer import IdBuffer
from vkcity.render.renderer import Renderer
from vkcity.sensors.datasets.boxes import STUFF, BoxAnnotator
from vkcity.sensors.datasets.objects import with_posed_objects, with_posed_people, with_whole_cabinets
from vkcity.world.sources.city import CitySource

WRITERS = 3  # Threads, and so the most frames that wait in memory.
POSES_AT_ONCE = 64
PLANNED_WITHIN = 2_000.0  # Metres. In a tiled city, only buildings this near get a box from their whole plan.

Files = dict[str, bytes]
Writer = Callable[[Files], None]
NumberedPoses = Iterable[tuple[int, Pose]]


class RawFrame(NamedTuple):
    """A frame as it was read back from the GPU. Any thread can encode it."""

    number: int
    pose: Pose
    color: NDArray[np.uint8]
    depth: NDArray[np.float32]
    seen: IdBuffer
    annotator: BoxAnnotator


class DatasetRenderer:
    def __init__(self, renderer: Renderer, rides_tour: bool = False) -> None:
        """With `rides_tour`, each pose is the tour's at its time, and motion blur follows the tour."""
        self.renderer, self._tour = renderer, renderer.world.tour if rides_tour else None
        self._annotator = BoxAnnotator(())

    def render(self, number: int, pose: Pose) -> RawFrame:
        return next(self.render_all([(number, pose)]))

    def render_all(self, poses: NumberedPoses) -> Iterator[RawFrame]:
        """Poses in a row that have one time are drawn as `render_many` draws them, so perhaps out of turn."""
        for time, run in groupby(poses, lambda numbered: numbered[1].time):
            while some := list(islice(run, POSES_AT_ONCE)):
                cameras = [self._tour or pose.camera for _, pose in some]
                for at, frame in self.renderer.render_each(cameras, time):
                    yield self._read(*some[at], frame)

    def _read(self, number: int, pose: Pose, frame: Frame) -> RawFrame:
        seen = frame.id_buffer  # Its instances stay on the GPU only until the next frame.
        world, city = self.renderer.world, self.renderer.world.source
        chunks = city.chunks.around(*pose.camera.eye, PLANNED_WITHIN) if isinstance(city, CitySource) else ()
        if chunks != self._annotator.chunks:
            self._annotator = BoxAnnotator(chunks)
        if world.interiors:
            seen = with_whole_cabinets(seen, world.interiors, world.objects)
        if world.objects:
            seen = with_posed_objects(seen, world.objects)
        return RawFrame(number, pose, frame.color, frame.depth, seen, self._annotator)

    def encode(self, raw: RawFrame) -> Files:
        names, seen = frame_files(raw.number), raw.seen
        normals = np.empty_like(raw.color)
        for axis, plane in enumerate(seen.normals(raw.pose.camera)):
            plane *= 127.5
            np.add(plane, 128, out=normals[..., axis], casting="unsafe")
        millimetres = raw.depth * np.float32(1000)  # Then 0 for sky, as nerfstudio expects.
        millimetres[np.isinf(millimetres)] = 0
        points = sample_points(raw.pose.camera, raw.color, raw.depth, raw.number)
        world = self.renderer.world
        boxes = raw.annotator.boxes(with_posed_people(seen, world.simulation.models, world.objects))
        return {
            names.color: encode_png(raw.color, world.credit),
            names.depth: _npy(raw.depth),
            names.depth_mm: _npy(millimetres),
            names.points: _npy(points),
            names.normal: encode_png(normals),
            names.instance: _npy(seen.spread(seen.ids)),
            names.semantic: encode_png(seen.spread(seen.labels)),
            names.boxes: msgspec.json.encode(boxes),
        }

    def write_frames(self, poses: NumberedPoses, write: Writer, advance: Callable[[], None]) -> None:
        """Render and write these frames. Other threads encode and write while this one draws."""
        waiting: deque[Future[None]] = deque()
        with ThreadPoolExecutor(WRITERS) as writers:
            for raw in self.render_all(poses):
                waiting.append(writers.submit(lambda raw: write(self.encode(raw)), raw))
                while waiting and (waiting[0].done() or len(waiting) > WRITERS):
                    waiting.popleft().result()
                    advance()
            for writing in waiting:
                writing.result()
                advance()


def shared_files(folder: Path, poses: Sequence[Pose], size: Size) -> Files:
    """The files that belong to the whole dataset, made from the poses and the frames in the folder."""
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

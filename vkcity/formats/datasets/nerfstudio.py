"""nerfstudio's `transforms.json` and camera paths: camera to world, with +Y up and -Z forward."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from vkcity.errors import InputError
from vkcity.formats.datasets import MOST_FRAMES
from vkcity.formats.datasets.cameras import OPENGL, Pose, PoseFile, Size, camera_of, focal_length
from vkcity.formats.datasets.folder import POINT_CLOUD, FrameFiles, frame_files
from vkcity.formats.datasets.lenses import Lens, Positive, check_projection
from vkcity.formats.datasets.reading import read_text, reading
from vkcity.scene.camera import Camera

Row = tuple[float, float, float, float]


class TransformsFrame(Lens):
    transform_matrix: list[Row]
    time: float | None = None


class PathCamera(msgspec.Struct):
    camera_to_world: list[float | Row]  # The viewer writes 16 numbers in a row.
    fov: float  # Vertical, in degrees.
    render_time: float | None = None


class CameraFile(Lens):
    """Has `frames` or, if the viewer wrote it, `camera_path`."""

    frames: list[TransformsFrame] | None = None
    camera_path: list[PathCamera] | None = None
    camera_type: str | None = None
    render_width: Positive | None = None
    render_height: Positive | None = None


def transforms_json(poses: Sequence[Pose], size: Size) -> bytes:
    (width, height), is_shared = size, len({pose.camera.fov for pose in poses}) == 1

    def lens(camera: Camera) -> dict[str, float]:
        focal = focal_length(camera.fov, height)
        return {"fl_x": focal, "fl_y": focal, "camera_angle_x": 2 * math.atan(width / 2 / focal)}

    def frame(files: FrameFiles, camera: Camera, time: float) -> dict[str, object]:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = (camera.basis() * OPENGL).T, camera.eye
        return {
            "file_path": files.color,
            "depth_file_path": files.depth_mm,
            "time": time,
            **({} if is_shared else lens(camera)),
            "transform_matrix": matrix.tolist(),
        }

    picture = {"camera_model": "OPENCV", "w": width, "h": height, "cx": width / 2, "cy": height / 2}
    shared = {**picture, **(lens(poses[0].camera) if is_shared else {}), "ply_file_path": POINT_CLOUD}
    frames = [frame(frame_files(number), *pose) for number, pose in enumerate(poses)]
    return json.dumps({**shared, "frames": frames}, indent=1).encode()


def read_nerfstudio(path: Path, size: Size, time: float) -> PoseFile:
    text = read_text(path)
    with reading(path):
        file = msgspec.json.decode(text, type=CameraFile, strict=False)
        check_projection(file.camera_type or "perspective")
        if (file.frames is None) == (file.camera_path is None):
            raise InputError("It needs either frames, as in a transforms.json, or a camera_path.")
    poses, sizes = [], [Lens(w=file.render_width, h=file.render_height).size]
    for number, frame in enumerate((file.frames or [])[: MOST_FRAMES + 1]):
        with reading(f"{path}, frames[{number}]"):
            lens = frame.over(file)
            poses.append(Pose(_camera(frame.transform_matrix, lens.fov(size)), _time(frame.time, time)))
        sizes.append(lens.size)
    for number, stop in enumerate((file.camera_path or [])[: MOST_FRAMES + 1]):
        with reading(f"{path}, camera_path[{number}]"):
            if (numbers := np.hstack([[], *stop.camera_to_world])).size not in (12, 16):
                raise InputError(f"camera_to_world has {numbers.size} numbers, and needs 16.")
            poses.append(Pose(_camera(numbers.reshape(-1, 4), stop.fov), _time(stop.render_time, time)))
    return PoseFile(poses, list(filter(None, sizes)))


def _camera(to_world: ArrayLike, fov: float) -> Camera:
    matrix = np.asarray(to_world)
    if len(matrix) not in (3, 4) or not np.allclose(matrix[3:], (0, 0, 0, 1)):
        raise InputError("Its matrix must be 4 x 4, by rows, with the position in its last column.")
    return camera_of(matrix[:3, 3], matrix[:3, :3].T * OPENGL, fov)


def _time(stated: float | None, otherwise: float) -> float:
    if not math.isfinite(stated or 0):
        raise InputError("Its time is not a number.")
    return otherwise if stated is None else stated

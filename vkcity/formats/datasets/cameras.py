"""Cameras as nerfstudio and COLMAP take them. Both keep the world's own axes, and pixel centres at halves."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.datasets.folder import FrameFiles, frame_files
from vkcity.scene.camera import Camera

Size = tuple[int, int]

# What turns `Camera.basis` (right, up, forward) into each convention's axes, and back.
OPENGL, OPENCV = np.array([[1], [1], [-1]]), np.array([[1], [-1], [1]])
COLMAP_FOLDER = "sparse/0"


class Pose(NamedTuple):
    camera: Camera
    time: float  # The world's clock.


def camera_files(poses: Sequence[Pose], size: Size) -> dict[str, bytes]:
    texts = {"transforms.json": _transforms(poses, size), **_colmap(poses, size)}
    return {name: text.encode() for name, text in texts.items()}


def focal_length(fov: float, height: int) -> float:
    return height / 2 / math.tan(math.radians(fov) / 2)


def _transforms(poses: Sequence[Pose], size: Size) -> str:
    (width, height), is_shared = size, len({pose.camera.fov for pose in poses}) == 1

    def lens(camera: Camera) -> dict[str, float]:
        focal = focal_length(camera.fov, height)
        return {"fl_x": focal, "fl_y": focal, "camera_angle_x": 2 * math.atan(width / 2 / focal)}

    def frame(files: FrameFiles, camera: Camera, time: float) -> dict[str, object]:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = (camera.basis() * OPENGL).T, camera.eye
        paths = {"file_path": files.color, "depth_file_path": files.depth}
        return {
            **paths,
            "time": time,
            **({} if is_shared else lens(camera)),
            "transform_matrix": matrix.tolist(),
        }

    picture = {"camera_model": "OPENCV", "w": width, "h": height, "cx": width / 2, "cy": height / 2}
    frames = [frame(frame_files(number), *pose) for number, pose in enumerate(poses)]
    return json.dumps({**picture, **(lens(poses[0].camera) if is_shared else {}), "frames": frames}, indent=1)


def _colmap(poses: Sequence[Pose], size: Size) -> dict[str, str]:
    width, height = size
    numbers = {fov: at for at, fov in enumerate(dict.fromkeys(pose.camera.fov for pose in poses), start=1)}
    cameras = ["# CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]"]
    for fov, number in numbers.items():
        focal = focal_length(fov, height)
        cameras.append(f"{number} PINHOLE {width} {height} {focal} {focal} {width / 2} {height / 2}")
    images = ["# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME", "# POINTS2D[] as (X, Y, POINT3D_ID)"]
    for number, (camera, _) in enumerate(poses):
        rotation, name = camera.basis() * OPENCV, frame_files(number).color.rpartition("/")[2]
        placing = " ".join(map(str, [*quaternion_of(rotation).tolist(), *(-rotation @ camera.eye).tolist()]))
        images += [f"{number + 1} {placing} {numbers[camera.fov]} {name}", ""]
    points = ["# POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)"]
    files = {"cameras": cameras, "images": images, "points3D": points}
    return {f"{COLMAP_FOLDER}/{name}.txt": "\n".join(lines) + "\n" for name, lines in files.items()}


def quaternion_of(rotation: NDArray[np.float64]) -> NDArray[np.float64]:
    """w, x, y, z. Each row below is the quaternion times one of its parts. The longest is most exact."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    rows = np.array([
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    ])  # fmt: skip
    best = rows[rows.diagonal().argmax()]
    return best / math.copysign(np.linalg.norm(best), best[0])


def rotation_of(quaternion: Sequence[float]) -> NDArray[np.float64]:
    w, x, y, z = np.divide(quaternion, np.linalg.norm(quaternion))
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross

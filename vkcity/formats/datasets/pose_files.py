"""Reads the user's own poses, whatever wrote them, into the world's axes."""

from pathlib import Path
from typing import cast

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.datasets import MOST_FRAMES
from vkcity.formats.datasets.cameras import Pose, PoseFile, Size
from vkcity.formats.datasets.colmap import is_colmap, read_colmap
from vkcity.formats.datasets.nerfstudio import read_nerfstudio
from vkcity.formats.datasets.pose_tables import NEEDED, read_table
from vkcity.formats.datasets.reading import read_text
from vkcity.formats.datasets.trajectories import LAYOUTS, read_trajectory
from vkcity.scene.camera import Camera
from vkcity.scene.loading import load_scene

# For each up axis that a file may have, the rotation into the world's axes. Its second row is that axis.
TO_WORLD = {
    "y": np.eye(3),
    "z": np.array([(1.0, 0, 0), (0, 0, 1), (0, -1, 0)]),  # +Y is north.
    "-y": np.diag([1.0, -1, -1]),  # +Z is north.
}


def read_poses(path: Path, size: Size, time: float, up: str = "y") -> PoseFile:
    """`size` and `time` serve where the file states none. `up` is a key of TO_WORLD."""
    suffix = path.suffix.lower()
    if is_colmap(path):
        found = read_colmap(path, time)
    elif suffix == ".json":
        found = read_nerfstudio(path, size, time)
    elif suffix == ".toml":
        if up != "y":
            raise InputError(f"--pose-up {up} is not for {path}: a scene's views are in the world's axes.")
        # A view by longitude and latitude becomes a camera once there is a world.
        found = PoseFile([Pose(cast(Camera, view), time) for view in load_scene(path).views.values()])
    elif suffix in (".csv", ".tsv", ".txt", ".tum", ".kitti"):
        found = PoseFile(_read_rows(path, time, up))
    else:
        raise InputError(
            "--poses takes tour, streets, rooms, air, a COLMAP model or a .json, .csv, .txt or .toml, "
            f"not '{path}'."
        )
    if not 1 <= len(found.poses) <= MOST_FRAMES:
        count = f"{len(found.poses)}" if not found.poses else f"over {MOST_FRAMES:,}"
        raise InputError(f"{path} has {count} poses, and a dataset takes 1 to {MOST_FRAMES:,}.")
    if up == "y":
        return found
    return found._replace(poses=[Pose(_turned(camera, up), time) for camera, time in found.poses])


def _read_rows(path: Path, time: float, up: str) -> list[Pose]:
    text = read_text(path)
    if (table := read_table(path, text, time, tuple(TO_WORLD[up][1].tolist()))) is not None:
        return table
    if trajectory := read_trajectory(path, text, time):
        return trajectory
    raise InputError(f"{path} needs a header with the columns {', '.join(NEEDED)}, or else {LAYOUTS}.")


def _turned(camera: Camera, up: str) -> Camera:
    eye, target, own_up = (np.array([camera.eye, camera.target, camera.up]) @ TO_WORLD[up].T + 0.0).tolist()
    return Camera(eye, target, camera.fov, own_up)

"""TUM's and KITTI's trajectories: a line for each pose, camera to world, with +Y down and +Z forward."""

import io
import math
import re
from pathlib import Path

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.datasets import MOST_FRAMES
from vkcity.formats.datasets.cameras import OPENCV, SKEW, USUAL_FOV, Pose, camera_of, rotation_of
from vkcity.formats.datasets.reading import reading

TUM, KITTI = 8, 12  # Numbers in a line.
TUM_COLUMNS = "timestamp tx ty tz qx qy qz qw"
LAYOUTS = f"TUM's 8 numbers in a line ({TUM_COLUMNS}) or KITTI's 12 (a 3 x 4 matrix by rows)"
LONGEST = 86_400  # Seconds. Timestamps that span more are in some smaller unit.
NUMBER = re.compile(r"[-+]?\.?\d")
QUATERNION = re.compile(r"q\w*\.?w\b")  # As in qw, quat_w or EuRoC's q_RS_w.
TUM_HEADING = re.compile(
    r"(t|ts|\S*(time|stamp|sec|id|index|frame)\S*) \S*x \S*y \S*z (\S*w \S*x \S*y \S*z|\S*x \S*y \S*z \S*w)"
)


def read_trajectory(path: Path, text: str, time: float) -> list[Pose]:
    """The poses, or [] if the text is in neither format. TUM's first timestamp becomes `time`."""
    poses: list[Pose] = []
    heading, width, start = "", 0, 0.0
    for number, line in enumerate(io.StringIO(text), start=1):
        fields = line.partition("#")[0].replace(",", " ").split()
        if not poses and not _holds_numbers(fields):
            heading = line.lower() if QUATERNION.search(line.lower()) else heading
        elif fields:
            if (width := width or len(fields)) not in (TUM, KITTI):
                break
            with reading(f"{path}, line {number}"):
                if len(fields) != width:
                    raise InputError(f"It has {len(fields)} numbers, and the lines above have {width}.")
                if width == TUM and not poses:
                    _check_heading(heading)
                values = list(map(float, fields))
                start = start if poses else values[0]
                poses.append(_kitti(values, time) if width == KITTI else _tum(values, time, start, heading))
            if len(poses) > MOST_FRAMES:
                break
    return poses


def _holds_numbers(fields: list[str]) -> bool:
    """Whether a line is data. A pose with a name or `nan` for its timestamp is faulty data, not a title."""
    is_pose = len(fields) in (TUM, KITTI) and all(map(NUMBER.match, fields[1:]))
    return is_pose or bool(fields and NUMBER.match(fields[0]))


def _check_heading(heading: str) -> None:
    """Refuse a heading that names other columns than TUM's, since columns are read by position."""
    names = re.findall(r"[^\s,#\"]+", heading)
    if len(names) == TUM and not TUM_HEADING.fullmatch(" ".join(names)):
        raise InputError(f"Its columns are {' '.join(names)}, and must be TUM's: {TUM_COLUMNS}.")


def _kitti(values: list[float], time: float) -> Pose:
    matrix = np.reshape(values, (3, 4))
    return Pose(camera_of(matrix[:, 3], matrix[:, :3].T * OPENCV, USUAL_FOV), time)


def _tum(values: list[float], time: float, start: float, heading: str) -> Pose:
    """A TUM line's pose. Some tools put qw first, and say so in a heading."""
    stamp, eye, quaternion = values[0], values[1:4], values[4:]
    if not abs(math.hypot(*quaternion) - 1) < SKEW:
        raise InputError("Its last four numbers are not TUM's unit quaternion. A table needs a header.")
    if not abs(stamp - start) <= LONGEST:
        raise InputError(
            f"Its timestamp is {stamp - start:g} after the first. They must be seconds, within a day."
        )
    if not re.search(r"q\w*\.?w\b.*q\w*\.?x\b", heading):
        quaternion.insert(0, quaternion.pop())
    return Pose(camera_of(eye, rotation_of(quaternion).T * OPENCV, USUAL_FOV), time + (stamp - start))

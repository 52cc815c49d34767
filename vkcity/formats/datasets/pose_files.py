"""Reads the user's own poses."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.formats.datasets.cameras import COLMAP_FOLDER, OPENCV, OPENGL, Pose, Size, rotation_of
from vkcity.formats.datasets.folder import MOST_FRAMES
from vkcity.formats.datasets.pose_tables import read_table
from vkcity.scene.camera import Camera
from vkcity.scene.loading import load_scene

MOST_BYTES = 512 << 20  # COLMAP lists every feature of every picture.
SKEW = 0.01  # How far a rotation's axes may be from square.
FINEST = 1e-3  # Of a focal length: smaller departures from a plain pinhole go unmentioned.
GAZE = 100.0  # Metres to a pose's target.
ONE_FOCAL_LENGTH = ("SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL", "SIMPLE_RADIAL_FISHEYE", "RADIAL_FISHEYE")
COLMAP_FIELDS = 10

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]


class Lens(msgspec.Struct, kw_only=True):
    w: Positive | None = None
    h: Positive | None = None
    fl_x: Positive | None = None
    fl_y: Positive | None = None
    camera_angle_x: Positive | None = None
    camera_angle_y: Positive | None = None
    cx: float | None = None
    cy: float | None = None
    k1: float | None = None

    def fov(self, size: Size) -> float:
        width, height = self.w or size[0], self.h or size[1]
        if focal := self.fl_y or self.fl_x:
            return math.degrees(2 * math.atan(height / 2 / focal))
        if self.camera_angle_y:
            return math.degrees(self.camera_angle_y)
        if self.camera_angle_x:
            return math.degrees(2 * math.atan(math.tan(self.camera_angle_x / 2) * height / width))
        raise InputError("It has no fl_y, fl_x, camera_angle_y or camera_angle_x.")

    @property
    def is_pinhole(self) -> bool:
        """A centred one, with square pixels."""
        focal = self.fl_y or self.fl_x or math.inf
        pairs = (self.cx, self.w and self.w / 2), (self.cy, self.h and self.h / 2), (self.fl_x, self.fl_y)
        return not self.k1 and all(abs(a - b) < FINEST * focal for a, b in pairs if a and b)


class Shot(Lens):
    transform_matrix: list[tuple[float, float, float, float]]
    time: float | None = None


class Transforms(Lens):
    frames: list[Shot]


class PoseFile(NamedTuple):
    poses: list[Pose]
    size: Size  # The file's own, if it has one.
    is_pinhole: bool = True


def read_poses(path: Path, size: Size, time: float) -> PoseFile:
    """`size` and `time` serve where the file states none."""
    suffix = path.suffix.lower()
    if path.is_dir() or path.name in ("images.txt", "cameras.txt"):
        found = _read_colmap(path if path.is_dir() else path.parent, size, time)
    elif suffix == ".json":
        found = _read_transforms(path, size, time)
    elif suffix == ".toml":
        found = PoseFile([Pose(camera, time) for camera in load_scene(path).views.values()], size)
    elif suffix in (".csv", ".tsv", ".txt"):
        found = PoseFile(read_table(path, _text(path), time), size)
    else:
        raise InputError(
            f"--poses takes tour, streets, rooms, air, COLMAP's text or a .json, .csv or .toml, not '{path}'."
        )
    if not 1 <= len(found.poses) <= MOST_FRAMES:
        raise InputError(f"{path} has {len(found.poses):,} poses, and a dataset takes 1 to {MOST_FRAMES:,}.")
    return found


def _read_transforms(path: Path, size: Size, time: float) -> PoseFile:
    text = _text(path)
    with _reading(path):
        file = msgspec.json.decode(text, type=Transforms, strict=False)
    poses, lenses = [], []
    for number, shot in enumerate(file.frames[: MOST_FRAMES + 1]):
        lens = Lens(**{name: getattr(shot, name) or getattr(file, name) for name in Lens.__struct_fields__})
        with _reading(f"{path}, frames[{number}]"):
            matrix = np.array(shot.transform_matrix)
            if len(matrix) not in (3, 4) or not np.allclose(matrix[3:], (0, 0, 0, 1)):
                raise InputError(
                    "transform_matrix must be 4 x 4, by rows, with the position in its last column."
                )
            camera = _camera(matrix[:3, 3], matrix[:3, :3].T * OPENGL, lens.fov(size))
            if not math.isfinite(shot.time or 0):
                raise InputError("Its time is not a number.")
        poses.append(Pose(camera, time if shot.time is None else shot.time))
        lenses.append(lens)
    return _with_lenses(poses, lenses, size)


def _read_colmap(folder: Path, size: Size, time: float) -> PoseFile:
    folders = (folder, folder / COLMAP_FOLDER, folder / "0")
    if not (model := next((one for one in folders if (one / "images.txt").is_file()), None)):
        raise InputError(
            f"There is no images.txt in {folder}. `colmap model_converter --output_type TXT` writes one."
        )
    lenses, shots = {}, []
    for where, fields in _lines(model / "cameras.txt"):
        with _reading(where):
            number, kind, *rest = fields
            width, height, *values = map(float, rest)
            fl_x, fl_y, cx, cy, *bends = values[:1] * (kind in ONE_FOCAL_LENGTH) + values
            lens = {"w": width, "h": height, "fl_x": fl_x, "fl_y": fl_y, "cx": cx, "cy": cy}
            lenses[number] = msgspec.convert({**lens, "k1": sum(map(abs, bends))}, Lens)
    for where, fields in _lines(model / "images.txt"):
        # Lines of features are told by their contents, since editors drop the empty ones.
        if len(fields) % 3 == 0 and fields[-1].lstrip("-").isdigit():
            continue
        with _reading(where):
            if len(fields) < COLMAP_FIELDS or fields[8] not in lenses:
                raise InputError("It needs an id, 7 numbers, the id of a camera in cameras.txt, and a name.")
            numbers, own = list(map(float, fields[1:8])), lenses[fields[8]]
            rotation = rotation_of(numbers[:4])
            camera = _camera(-rotation.T @ numbers[4:], rotation * OPENCV, own.fov(size))
            shots.append((int(fields[0]), Pose(camera, time), own))
    shots.sort(key=lambda shot: shot[0])
    return _with_lenses([pose for _, pose, _ in shots], [lens for *_, lens in shots], size)


def _with_lenses(poses: list[Pose], lenses: Sequence[Lens], size: Size) -> PoseFile:
    sizes = [(math.ceil(lens.w), math.ceil(lens.h)) for lens in lenses if lens.w and lens.h]
    return PoseFile(poses, (*sizes, size)[0], len(set(sizes)) < 2 and all(lens.is_pinhole for lens in lenses))


def _camera(eye: ArrayLike, basis: NDArray[np.float64], fov: float) -> Camera:
    right, up, forward = basis / np.linalg.norm(basis, axis=1, keepdims=True)
    if not (abs(up @ forward) < SKEW and np.allclose(np.cross(forward, up), right, atol=SKEW)):
        raise InputError("Its rotation is empty, skewed or mirrored.")
    return Camera(tuple(np.asarray(eye).tolist()), (eye + GAZE * forward).tolist(), fov, up.tolist())


def _lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(_text(path).splitlines(), start=1):
        if fields := line.partition("#")[0].split():
            yield f"{path}, line {number}", fields


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is too large for poses: the limit is {MOST_BYTES >> 20} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None


@contextmanager
def _reading(where: object) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (InputError, ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"In {where}: {str(error).rstrip('.')}.") from None

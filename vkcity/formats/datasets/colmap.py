"""COLMAP's models, as text or binary: world to camera, with the camera's +Y down and +Z forward."""

import mmap
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vkcity.arrays import Records
from vkcity.errors import InputError
from vkcity.formats.datasets import MOST_FRAMES
from vkcity.formats.datasets.cameras import (
    OPENCV,
    Pose,
    PoseFile,
    Size,
    camera_of,
    focal_length,
    quaternion_of,
    rotation_of,
)
from vkcity.formats.datasets.folder import COLMAP_FILES, COLMAP_FOLDER, frame_files
from vkcity.formats.datasets.lenses import CAMERA_MODELS, Lens, check_projection, check_undistorted
from vkcity.formats.datasets.reading import read_text, reading
from vkcity.formats.datasets.truncation import FIRST_LINE, LAST_LINE

PARTS = ("cameras", "images", "points3D", "rigs", "frames")
PARAMETERS = {model.name: model.parameters.split() for model in CAMERA_MODELS}
IMAGE_FIELDS = 10  # In a line of images.txt, at least.
FEATURE_BYTES = 24  # In images.bin.


class ColmapCamera(NamedTuple):
    model: str
    width: float
    height: float
    parameters: Sequence[float]


class ColmapImage(NamedTuple):
    id: int
    quaternion: Sequence[float]  # w, x, y, z.
    translation: Sequence[float]
    camera: int


def text_model(poses: Sequence[Pose], size: Size, points: Sequence[Records]) -> dict[str, bytes]:
    """The text model's files. `points` has each frame's POINTs; a point's track is its one source pixel."""
    width, height = size
    numbers = {fov: at for at, fov in enumerate(dict.fromkeys(pose.camera.fov for pose in poses), start=1)}
    cameras = ["# CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]"]
    for fov, number in numbers.items():
        focal = focal_length(fov, height)
        cameras.append(f"{number} PINHOLE {width} {height} {focal} {focal} {width / 2} {height / 2}")
    images = ["# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME", "# POINTS2D[] as (X, Y, POINT3D_ID)"]
    tracks = ["# POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)"]
    for number, ((camera, _), own) in enumerate(zip(poses, points, strict=True)):
        rotation, name = camera.basis() * OPENCV, frame_files(number).color.rpartition("/")[2]
        placing = " ".join(map(str, [*quaternion_of(rotation).tolist(), *(-rotation @ camera.eye).tolist()]))
        features = []
        for at, (column, row, x, y, z, red, green, blue) in enumerate(own.tolist()):
            features.append(f"{column}.5 {row}.5 {len(tracks)}")
            tracks.append(f"{len(tracks)} {x:.6f} {y:.6f} {z:.6f} {red} {green} {blue} 0 {number + 1} {at}")
        images += [f"{number + 1} {placing} {numbers[camera.fov]} {name}", " ".join(features)]
    texts = ("\n".join([FIRST_LINE, *lines, LAST_LINE, ""]) for lines in (cameras, images, tracks))
    return {name: text.encode() for name, text in zip(COLMAP_FILES, texts, strict=True)}


def is_colmap(path: Path) -> bool:
    """Whether it is a folder or a model's file. A cameras.txt with no images.txt beside it is not one."""
    if path.stem not in PARTS or path.suffix not in (".bin", ".txt"):
        return path.is_dir()
    return path.stem == "images" or path.suffix == ".bin" or path.with_stem("images").is_file()


def read_colmap(path: Path, time: float) -> PoseFile:
    """Poses in the order of image ids. Like COLMAP, it prefers the binary model if a folder has both."""
    images_path = _find_images(path) if path.is_dir() else path.with_stem("images")
    cameras_path, is_binary = images_path.with_stem("cameras"), images_path.suffix == ".bin"
    cameras = dict((_binary_cameras if is_binary else _text_cameras)(cameras_path))
    images = islice((_binary_images if is_binary else _text_images)(images_path), MOST_FRAMES + 1)

    @cache
    def lens(number: int) -> tuple[float, Size]:
        with reading(f"{cameras_path}, camera {number}"):
            return _fov_and_size(cameras[number])

    poses, sizes = [], []
    for image in sorted(images):
        if (camera := image.camera) not in cameras:
            raise InputError(f"In {images_path}, image {image.id}: {cameras_path} has no camera {camera}.")
        fov, size = lens(image.camera)
        with reading(f"{images_path}, image {image.id}"):
            rotation = rotation_of(image.quaternion)
            poses.append(Pose(camera_of(-rotation.T @ image.translation, rotation * OPENCV, fov), time))
        sizes.append(size)
    return PoseFile(poses, sizes)


def _find_images(folder: Path) -> Path:
    for model in (folder, folder / COLMAP_FOLDER, folder / "0", folder / "sparse"):
        for name in ("images.bin", "images.txt"):
            if (model / name).is_file():
                return model / name
    raise InputError(f"There is no COLMAP model in {folder}: it has no images.bin or images.txt.")


def _fov_and_size(camera: ColmapCamera) -> tuple[float, Size]:
    check_projection(camera.model)
    if len(camera.parameters) != len(names := PARAMETERS.get(camera.model, ())):
        raise InputError(f"{camera.model} takes {len(names)} parameters, not {len(camera.parameters)}.")
    rest = dict(zip(names, camera.parameters, strict=True))
    focal = {"fl_y": rest.pop("f")} if "f" in rest else {"fl_x": rest.pop("fx"), "fl_y": rest.pop("fy")}
    picture = {"w": camera.width, "h": camera.height, "cx": rest.pop("cx"), "cy": rest.pop("cy")}
    rest.pop("beta", None)  # EUCM's has no effect while its alpha is zero.
    check_undistorted(rest)
    lens = msgspec.convert(focal | picture, Lens)
    assert lens.size
    return lens.fov(lens.size), lens.size


def _text_cameras(path: Path) -> Iterator[tuple[int, ColmapCamera]]:
    for where, line in _lines(path):
        with reading(where):
            number, model, width, height, *parameters = line.split()
            camera = ColmapCamera(model.upper(), float(width), float(height), list(map(float, parameters)))
            yield int(number), camera


def _text_images(path: Path) -> Iterator[ColmapImage]:
    for where, line in _lines(path):
        fields = line.split()
        # Lines of features are told by their contents, since editors drop the empty ones.
        if len(fields) % 3 == 0 and all(field.lstrip("-").isdigit() for field in fields[2::3]):
            continue
        with reading(where):
            if len(fields) < IMAGE_FIELDS:
                raise InputError("It needs an id, 7 numbers, the id of a camera in cameras.txt, and a name.")
            numbers = list(map(float, fields[1:8]))
            yield ColmapImage(int(fields[0]), numbers[:4], numbers[4:], int(fields[8]))


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), start=1):
        if line and not line.startswith("#"):
            yield f"{path}, line {number}", line


def _binary_cameras(path: Path) -> Iterator[tuple[int, ColmapCamera]]:
    with _mapped(path) as file:
        for _ in range(*_unpack(file, "<Q")):
            number, model_id, width, height = _unpack(file, "<IIQQ")
            if model_id >= len(CAMERA_MODELS):
                raise InputError(
                    f"In {path}, camera {number}: there is no camera model with the id {model_id}."
                )
            model = CAMERA_MODELS[model_id].name
            yield number, ColmapCamera(model, width, height, _unpack(file, f"<{len(PARAMETERS[model])}d"))


def _binary_images(path: Path) -> Iterator[ColmapImage]:
    with _mapped(path) as file:
        for _ in range(*_unpack(file, "<Q")):
            number, *numbers, camera = _unpack(file, "<I7dI")
            file.seek(file.find(b"\0") + 1 or len(file))  # Past its name.
            file.seek(FEATURE_BYTES * _unpack(file, "<Q")[0], 1)
            yield ColmapImage(number, numbers[:4], numbers[4:], camera)


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    """Memory-map the file, so that the features, which are most of a model, are never read."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            yield mapped
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (struct.error, ValueError, OverflowError):
        raise InputError(f"{path} is cut short, or is not COLMAP's.") from None


def _unpack(file: mmap.mmap, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))

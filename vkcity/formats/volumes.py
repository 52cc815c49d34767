"""Reads a volume from a `.npy`, `.npz` or NIfTI file."""

import gzip
import math
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError

NIFTI_SUFFIXES = (".nii", ".nii.gz")
MILLIMETRES = {1: 1000.0, 3: 0.001}  # In NIfTI's codes for metres and microns. Any other means millimetres.
SPACE_UNIT_BITS = 0b111
BEST_COMPRESSION = 1032  # gzip's best ratio. A header that claims more is refused before any allocation.
FLATTEST = 1e-3  # The least volume between a grid's three unit axes.


class Volume(NamedTuple):
    """Sample (i, j, k) is at `origin + axes @ (spacing * (i, j, k))`."""

    samples: NDArray
    spacing: NDArray[np.float64] = np.ones(3)
    axes: NDArray[np.float64] = np.eye(3)  # Unit columns, which may be mirrored or sheared.
    origin: NDArray[np.float64] = np.zeros(3)
    unit: str | None = None

    def place(self, vertices: NDArray, normals: NDArray, faces: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Take a mesh that was made with this spacing to the file's coordinates, still facing outwards."""
        if not self.origin.any() and np.array_equal(self.axes, np.eye(3)):
            return vertices, normals, faces
        normals = normals @ np.linalg.inv(self.axes)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        is_mirrored = np.linalg.det(self.axes) < 0
        return vertices @ self.axes.T + self.origin, normals, faces[:, ::-1] if is_mirrored else faces


def read_volume(path: Path, name: str | None = None) -> Volume:
    """`name` picks an array of a `.npz`, which is otherwise its only one with three axes."""
    if not path.name.lower().endswith(NIFTI_SUFFIXES):
        return Volume(_read_numpy(path, name))
    if name is not None:
        raise InputError(f"{path} holds one array with no name. Leave out --array.")
    return _read_nifti(path)


def _read_nifti(path: Path) -> Volume:
    """Values are scaled as the header says, and the grid is in the header's RAS millimetres."""
    import nibabel
    from nibabel.spatialimages import HeaderDataError
    from nibabel.wrapstruct import WrapStructError

    is_zipped = path.suffix.lower() == ".gz"
    header_errors = HeaderDataError, WrapStructError
    try:
        with gzip.open(path) if is_zipped else path.open("rb") as file:
            start = file.read(nibabel.Nifti2Header.sizeof_hdr)
            for kind in (nibabel.Nifti1Image, nibabel.Nifti2Image):
                if kind.header_class.may_contain_header(start):
                    image: Any = kind.from_stream(file)
                    break
            else:
                raise ValueError("it does not start with the header of one.")
            _check_shape(path, image.shape)
            most_bytes = path.stat().st_size * (BEST_COMPRESSION if is_zipped else 1)
            if math.prod(image.shape) * image.get_data_dtype().itemsize > most_bytes:
                raise ValueError(f"it is too short for the shape {image.shape}.")
            samples = np.asarray(image.dataobj).reshape(image.shape[:3])
            file.read(1)  # Only at its end does gzip compare the checksum.
    except (OSError, EOFError, ValueError, OverflowError, zlib.error, *header_errors) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}.") from None
        raise InputError(f"{path} is not a whole NIfTI file: {str(error).splitlines()[0]}") from None
    header = image.header
    is_oriented = header["sform_code"] or header["qform_code"]
    affine = image.affine[:3] if is_oriented else np.eye(3, 4) * (*header.get_zooms()[:3], 0)
    affine = affine * MILLIMETRES.get(int(header["xyzt_units"]) & SPACE_UNIT_BITS, 1.0)
    spacing = np.linalg.norm(affine[:, :3], axis=0)
    if not np.isfinite(affine).all() or abs(np.linalg.det(affine[:, :3])) <= FLATTEST * spacing.prod():
        raise InputError(
            f"The header of {path} does not place its voxels in 3D: its affine is {affine.tolist()}."
        )
    return Volume(samples, spacing, affine[:, :3] / spacing, affine[:, 3], "mm")


def _check_shape(path: Path, shape: tuple[int, ...]) -> None:
    if len(shape) < 3 or any(length != 1 for length in shape[3:]):
        raise InputError(f"{path} has the shape {shape}, and a mesh needs one 3D volume. Save one by itself.")


def _read_numpy(path: Path, name: str | None) -> NDArray:
    try:
        stored = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(stored, np.ndarray):
            if name is not None:
                raise InputError(f"{path} holds one array with no name. Leave out --array.")
            return stored
        with stored:
            return np.asarray(stored[_chosen_name(path, stored, name)])
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path} is not a whole .npy or .npz file of numbers. Write it with numpy.save or numpy.savez, "
            "or give a .nii or .nii.gz."
        ) from None


def _chosen_name(path: Path, archive: np.lib.npyio.NpzFile, name: str | None) -> str:
    names = archive.files
    held = ", ".join(map(repr, names)) or "nothing"
    if name is not None:
        if name not in names:
            raise InputError(f"{path} has no array {name!r}. It holds {held}.")
        return name
    volumes = names if len(names) == 1 else [one for one in names if np.ndim(archive[one]) == 3]
    if len(volumes) != 1:
        raise InputError(
            f"{path} has {len(volumes)} arrays with 3 axes. It holds {held}: name one with --array."
        )
    return volumes[0]

"""Reads a volume from a `.npy` or `.npz` file."""

import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError


def read_volume(path: Path, name: str | None = None) -> NDArray:
    """The file's array. In an archive that is the one named, or else the only one with three axes."""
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
            f"{path} is not a whole .npy or .npz file of numbers. Write it with numpy.save or numpy.savez."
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

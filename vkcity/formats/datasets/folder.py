"""A dataset's folder: its manifest, which files it lacks, and the lock against other writers."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from vkcity.errors import Error, InputError
from vkcity.formats.datasets.payload import with_later_keys
from vkcity.formats.datasets.truncation import is_cut_short
from vkcity.formats.outputs import DRAFTS, write_whole

FORMAT = "vkcity dataset"
FORMAT_VERSION = 2  # Raised only by a change that a reader of older datasets would misread.
MANIFEST, LOCK = "manifest.json", ".vkcity.lock"
LEGEND, TRANSFORMS, POINT_CLOUD, COLMAP_FOLDER = "legend.json", "transforms.json", "points.ply", "sparse/0"
COLMAP_FILES = tuple(f"{COLMAP_FOLDER}/{name}.txt" for name in ("cameras", "images", "points3D"))
SHARED_FILES = (LEGEND, TRANSFORMS, POINT_CLOUD, *COLMAP_FILES)
MOST_MANIFEST_BYTES = 16 << 20
IGNORED_FILES = (DRAFTS, LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")
# For each format version, the prefixes of the files that its datasets do not have.
ABSENT = {1: ("depth_mm/", "points/", POINT_CLOUD), FORMAT_VERSION: ()}


class FrameFiles(NamedTuple):
    color: str = "images/{}.png"
    depth: str = "depth/{}.npy"
    depth_mm: str = "depth_mm/{}.npy"
    normal: str = "normals/{}.png"
    instance: str = "instance/{}.npy"
    semantic: str = "semantic/{}.png"
    boxes: str = "boxes/{}.json"
    points: str = "points/{}.npy"


def frame_files(number: int) -> FrameFiles:
    return FrameFiles._make(pattern.format(f"{number:06}") for pattern in FrameFiles())


class Folder:
    """A dataset's folder, new or to be resumed. The constructor checks it and writes nothing."""

    missing: list[int]  # The frames that lack a file.
    is_finished: bool  # Whether nothing is left to write.
    format_version: int

    def __init__(self, path: Path, recipe: Mapping[str, Any]) -> None:
        """`recipe` is all that the files depend on, with the count of `frames`."""
        self.path, self._recipe = path, json.loads(json.dumps(recipe))
        self._scan()

    @contextmanager
    def writing(self, credit: str | None, georeference: Mapping[str, Any] | None = None) -> Iterator[None]:
        """Hold the folder's lock, and mark the dataset complete if the block succeeds."""
        about = {"credit": credit, "origin": None, "crs": None, **(georeference or {})}
        with self._locked():
            self._scan()  # Another command may have begun here since the first look.
            if not self._stored:
                self._write_manifest(about, is_complete=False)
            elif self._stored.get("origin") != about["origin"]:
                raise InputError(
                    f"The frames in {self.path} are in metres from another origin than {about['origin']}, "
                    "and new ones would not match them. Finish it with the vkcity that began it, or name "
                    "another folder."
                )
            for draft in list(self.path.rglob(DRAFTS)):
                draft.unlink(missing_ok=True)
            yield
            if not self._stored.get("complete"):
                self._write_manifest(about, is_complete=True)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write the files that are absent or truncated. The user may have edited the others."""
        for name, data in files.items():
            path = self.path / name
            try:
                if self._lacks(name) and not _is_edited_text(path, data):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_whole(path, data)
            except OSError as error:
                raise Error(f"Cannot write {path}: {error.strerror}.") from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the lock file. The system releases it if the process is killed."""
        lock = FileLock(self.path / LOCK, timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another command is writing a dataset in {self.path}. Wait for it, or name another folder."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot write in {self.path}: {error.strerror}.") from None
        try:
            yield
        finally:
            # Removing a lock file can let two commands in at once, but the manifest makes them agree.
            if (self.path / MANIFEST).exists():
                with suppress(OSError):
                    (self.path / LOCK).unlink()
            lock.release()

    def _lacks(self, name: str) -> bool:
        path = self.path / name
        return not name.startswith(ABSENT[self.format_version]) and (not path.is_file() or is_cut_short(path))

    def _write_manifest(self, about: Mapping[str, Any], is_complete: bool) -> None:
        manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "complete": is_complete}
        manifest |= {**about, "files": FrameFiles()._asdict(), **self._recipe}
        write_whole(self.path / MANIFEST, json.dumps(manifest, indent=1).encode())

    def _scan(self) -> None:
        try:
            self._stored = self._read_manifest()
            self.format_version = self._stored.get("format_version", FORMAT_VERSION)
            if self._stored:
                self._check_recipe()
            frames = range(self._recipe["frames"])
            self.missing = [number for number in frames if any(map(self._lacks, frame_files(number)))]
            is_whole = not self.missing and not any(map(self._lacks, SHARED_FILES))
        except OSError as error:
            raise InputError(f"Cannot use {error.filename or self.path}: {error.strerror}.") from None
        self.is_finished = is_whole and bool(self._stored.get("complete"))
        if self._stored and not self.is_finished:
            self._check_release()

    def _check_recipe(self) -> None:
        if self.format_version not in list(ABSENT):
            raise InputError(
                f"{self.path} holds a dataset in format {self.format_version}, which needs a newer vkcity."
            )
        wanted = {key: value for key, value in self._recipe.items() if key != "vkcity"}
        stored = {key: self._stored.get(key) for key in wanted}
        if "scene" in stored:
            stored["scene"] = with_later_keys(stored["scene"])
        if difference := _difference("", stored, wanted):
            raise InputError(
                f"{self.path} holds another dataset: {difference}. Name another folder, "
                "or repeat the command that made it."
            )

    def _check_release(self) -> None:
        """Releases differ in what they draw, label and sample, so one never adds to another's dataset."""
        release = self._stored.get("vkcity")
        if (self.format_version, release) != (FORMAT_VERSION, self._recipe.get("vkcity")):
            raise InputError(
                f"{self.path} holds a dataset in format {self.format_version} that is unfinished or lacks "
                f"files. Its frames are from vkcity {release}, and new ones would not match them. "
                "Finish it with the vkcity that began it, or name another folder."
            )

    def _read_manifest(self) -> dict[str, Any]:
        """The stored manifest, or {} for a new or empty folder."""
        if not os.path.lexists(self.path):
            return {}
        if not self.path.is_dir():
            raise InputError(f"Cannot write a dataset to {self.path}: it is a file. Name a folder.")
        others = sorted(path.name for path in self.path.iterdir() if not any(map(path.match, IGNORED_FILES)))
        if (path := self.path / MANIFEST).is_file() and path.stat().st_size <= MOST_MANIFEST_BYTES:
            with suppress(ValueError, RecursionError):
                stored = json.loads(path.read_bytes())
                if isinstance(stored, dict) and stored.get("format") == FORMAT:
                    return stored
        if MANIFEST in others:
            raise InputError(
                f"{path} is damaged, or is not a vkcity dataset's. Restore it, or name a new or empty folder."
            )
        if others:
            raise InputError(
                f"{self.path} holds other files, such as {others[0]}, and no dataset's {MANIFEST}. "
                "Name a new or empty folder."
            )
        return {}


def _is_edited_text(path: Path, data: bytes) -> bool:
    return path.suffix == ".txt" and path.is_file() and not data.startswith(path.read_bytes().rstrip(b"\0"))


def _difference(name: str, stored: Any, wanted: Any) -> str | None:
    """The first difference between two nested values, in words, or None."""
    if not (isinstance(stored, dict) and isinstance(wanted, dict)):
        return None if stored == wanted else f"its {name} is {json.dumps(stored)}, not {json.dumps(wanted)}"
    if list(stored) != list(wanted):
        return f"its {name} has {', '.join(stored) or 'nothing'}, not {', '.join(wanted) or 'nothing'}"
    found = (_difference(f"{name}.{key}".lstrip("."), stored[key], wanted[key]) for key in wanted)
    return next(filter(None, found), None)

"""A scene with the files that it names: packed to send to a worker, or hashed to identify a dataset."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vkcity.errors import InputError
from vkcity.formats.map_bytes import companions
from vkcity.formats.models.files import linked_files
from vkcity.formats.models.limits import SUFFIXES
from vkcity.scene.loading import path_entries, scene_tables
from vkcity.scene.settings import Scene

Tables = dict[str, Any]


class ScenePayload(NamedTuple):
    tables: Tables  # Its paths are keys of `files`.
    files: dict[str, bytes]

    def unpack(self, folder: Path) -> Scene:
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return msgspec.convert(_with_paths(self.tables, lambda name: str(folder / name)), Scene)


def pack(scene: Scene) -> ScenePayload:
    files: dict[str, bytes] = {}

    def add(name: str) -> str:
        paths = [Path(os.path.normpath(path)) for path in _with_companions(Path(name))]
        root = os.path.commonpath([path.parent for path in paths])
        names = [f"{len(files)}/{path.relative_to(root).as_posix()}" for path in paths]
        files.update(zip(names, map(Path.read_bytes, paths), strict=True))
        return names[0]

    return ScenePayload(_with_paths(scene, add), files)


def fingerprint(scene: Scene) -> Tables:
    """The scene's tables with each path replaced by a hash of its file, which may move but not change."""

    def digest(name: str) -> str:
        digests = []
        for path in _with_companions(Path(name)):
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return "sha256:" + "+".join(digests)

    return _with_paths(scene, digest)


def with_later_keys(stored: Any) -> Any:
    """An older release's fingerprint, with the keys that have been added since at their defaults."""
    try:
        return msgspec.json.decode(msgspec.json.encode(msgspec.convert(stored, Scene)))
    except (msgspec.ValidationError, InputError):
        return stored


def _with_paths(scene: Scene | Tables, change: Callable[[str], str]) -> Tables:
    tables, change = scene_tables(scene), cache(change)  # Objects share files.
    for table, entry in path_entries(tables):
        try:
            table[entry] = change(table[entry])
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return tables


def _with_companions(path: Path) -> list[Path]:
    """The file, and the others that belong to it: a model's buffers and pictures, or a Shapefile's tables."""
    return [path, *(linked_files(path).values() if path.suffix.lower() in SUFFIXES else companions(path))]

"""A scene with the files that it names, so that it can be told from any other and sent to another machine."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vkcity.errors import InputError
from vkcity.formats.models import SUFFIXES, linked_files
from vkcity.scene.keys import ANY_NAME
from vkcity.scene.settings import PATH_KEYS, Scene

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
    """Every key, with the contents of a file in place of its path: it may move, but not change."""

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
    tables = msgspec.json.decode(msgspec.json.encode(scene))
    for key in PATH_KEYS:
        for table, entry in _holders(tables, key):
            try:
                table[entry] = change(table[entry])
            except OSError as error:
                raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return tables


def _holders(table: Tables, key: str) -> Iterator[tuple[Tables, str]]:
    wanted, _, below = key.partition(".")
    for entry, value in table.items():
        if value and wanted in (entry, ANY_NAME):
            yield from _holders(value, below) if below else [(table, entry)]


def _with_companions(path: Path) -> list[Path]:
    """A model may keep its buffers and pictures in other files."""
    return [path, *linked_files(path).values()] if path.suffix.lower() in SUFFIXES else [path]

"""A dataset's folder: what it was made from, and which frames it has."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from vkcity.errors import Error, InputError
from vkcity.formats.outputs import DRAFTS, write_whole

FORMAT = "vkcity dataset"
FORMAT_VERSION = 1  # Raised only by a change that a reader of older datasets would misread.
MANIFEST = "manifest.json"
MOST_FRAMES = 100_000
MOST_MANIFEST_BYTES = 16 << 20
LITTER = (DRAFTS, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")


class FrameFiles(NamedTuple):
    color: str = "images/{}.png"
    depth: str = "depth/{}.npy"
    normal: str = "normals/{}.png"
    instance: str = "instance/{}.npy"
    semantic: str = "semantic/{}.png"
    boxes: str = "boxes/{}.json"


def frame_files(number: int) -> FrameFiles:
    return FrameFiles._make(pattern.format(f"{number:06}") for pattern in FrameFiles())


class Folder:
    """Making one checks the folder, and changes nothing."""

    def __init__(self, path: Path, recipe: Mapping[str, Any]) -> None:
        """`recipe` is all that the files depend on."""
        self.path, self._recipe = path, json.loads(json.dumps(recipe))
        try:
            self._check()
        except OSError as error:
            raise InputError(f"Cannot use {path}: {error.strerror}.") from None

    def missing(self, frames: int) -> list[int]:
        """A file that is there is whole, unless a power cut has left it empty."""
        return [number for number in range(frames) if not all(map(self._has, frame_files(number)))]

    def begin(self, credit: str | None) -> None:
        try:
            self._write_manifest(credit, is_complete=False)
            for draft in list(self.path.rglob(DRAFTS)):
                draft.unlink(missing_ok=True)
        except (Error, OSError) as error:
            raise InputError(str(error)) from None

    def finish(self, credit: str | None) -> None:
        self._write_manifest(credit, is_complete=True)

    def write(self, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            path = self.path / name
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise Error(f"Cannot make the folder {path.parent}: {error.strerror}.") from None
            write_whole(path, data)

    def _has(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and path.stat().st_size > 0

    def _write_manifest(self, credit: str | None, is_complete: bool) -> None:
        manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "complete": is_complete}
        manifest |= {"credit": credit, "files": FrameFiles()._asdict(), **self._recipe}
        self.write({MANIFEST: json.dumps(manifest, indent=1).encode()})

    def _check(self) -> None:
        if not os.path.lexists(self.path):
            return
        if not self.path.is_dir():
            raise InputError(f"Cannot write a dataset to {self.path}: it is a file. Name a folder.")
        if stored := self._stored():
            if (version := stored.get("format_version")) != FORMAT_VERSION:
                raise InputError(
                    f"{self.path} holds a dataset in format {version}, which needs a newer vkcity."
                )
            if difference := _difference("", {key: stored.get(key) for key in self._recipe}, self._recipe):
                raise InputError(
                    f"{self.path} holds another dataset: {difference}. Name another folder, "
                    "or repeat the command that made it."
                )
        elif others := sorted(path.name for path in self.path.iterdir() if not any(map(path.match, LITTER))):
            raise InputError(
                f"{self.path} holds other files, such as {others[0]}, and no dataset's {MANIFEST}. "
                "Name a new or empty folder."
            )

    def _stored(self) -> dict[str, Any] | None:
        path = self.path / MANIFEST
        if not path.is_file() or path.stat().st_size > MOST_MANIFEST_BYTES:
            return None
        try:
            stored = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            return None
        return stored if isinstance(stored, dict) and stored.get("format") == FORMAT else None


def _difference(name: str, stored: Any, wanted: Any) -> str | None:
    """The first one, in words."""
    if not (isinstance(stored, dict) and isinstance(wanted, dict)):
        return None if stored == wanted else f"its {name} is {json.dumps(stored)}, not {json.dumps(wanted)}"
    if list(stored) != list(wanted):
        return f"its {name} has {', '.join(stored) or 'nothing'}, not {', '.join(wanted) or 'nothing'}"
    found = (_difference(f"{name}.{key}".lstrip("."), stored[key], wanted[key]) for key in wanted)
    return next(filter(None, found), None)

"""A model's files: its JSON, its binary chunk, and the buffers and pictures beside it."""

import base64
import os
import re
import unicodedata
from functools import reduce
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from vkcity.errors import InputError
from vkcity.formats.models.faults import Faults, reporting
from vkcity.formats.models.limits import MOST_BYTES, SUFFIXES, check_limit
from vkcity.formats.models.parsing import parse_document, split_chunks


class GltfContainer:
    """A model's JSON and the files that it names. Use it within `reporting`, which words its errors."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is not a glTF model: its name must end in .glb or .gltf.")
        if not path.is_file():
            raise InputError(f"There is no model file {path}.")
        _check_size([path])
        text, self.binary_chunk = split_chunks(path.read_bytes())
        self.faults = Faults()
        self.document = parse_document(text, self.binary_chunk is not None, self.faults)
        uris = (each.uri for listed in (self.document.buffers, self.document.images) for each in listed)
        self.named = {uri: _beside(path, uri) for uri in uris if uri and not uri.startswith("data:")}
        self.linked = {uri: file for uri, file in self.named.items() if file.is_file()}
        _check_size([path, *self.linked.values()])

    def read(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            kind, _, data = uri.partition(",")
            return base64.b64decode(data + "==") if kind.endswith(";base64") else unquote_to_bytes(data)
        if uri not in self.linked:
            raise ValueError(f"there is no file {unquote(uri)!r} in its folder.")
        return self.linked[uri].read_bytes()


def linked_files(path: Path) -> dict[str, Path]:
    """The buffers and pictures that a model keeps in other files, by URI. Absent ones are left out."""
    with reporting(path):
        return GltfContainer(path).linked


def named_files(path: Path) -> list[Path]:
    """Where a model's buffers and pictures should be, whether they are there or not."""
    with reporting(path):
        return list(GltfContainer(path).named.values())


def _check_size(files: list[Path]) -> None:
    size = sum(file.stat().st_size for file in files)
    check_limit(-(-size >> 20), MOST_BYTES >> 20, "MiB of data", "Make its pictures or meshes smaller.")


def _beside(path: Path, uri: str) -> Path:
    """The file that a URI names. Models are sent to other machines, so it must be in their folder."""
    name = os.path.normpath(unquote(uri).replace("\\", "/"))
    is_elsewhere = re.match(r"[/\\]|\.\.($|[/\\])|[A-Za-z][\w+.-]*:", name)
    file = path.parent if is_elsewhere else reduce(_child, Path(name).parts, path.parent)
    if is_elsewhere or not file.resolve().is_relative_to(path.parent.resolve()):
        raise InputError(
            f"{path} uses {uri!r}, which is outside the model's folder. "
            "Move that file in and name it by a relative path, or export the model as one .glb."
        )
    return file


def _child(folder: Path, name: str) -> Path:
    """Found as Windows and macOS find it: in any letter case, and however its accents are encoded."""
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    alike = [each.name for each in folder.iterdir() if _folded(each.name) == _folded(name)]
    return folder / (alike[0] if len(alike) == 1 else name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()

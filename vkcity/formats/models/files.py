"""A model's files: its JSON, its binary chunk, and the buffers and pictures beside it."""

import base64
import json
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import msgspec

from vkcity.errors import InputError
from vkcity.formats.models.document import GltfDocument, Preamble
from vkcity.formats.models.limits import MOST_BYTES, SUFFIXES, LimitError, check_limit

GLB_HEADER, CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
EXTENSIONS = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",  # Blender marks it as required. A model's lights are left out, as its cameras are.
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
}


class GltfContainer:
    """Use it within `reporting`."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is not a glTF model: its name must end in .glb or .gltf.")
        if not path.is_file():
            raise InputError(f"There is no model file {path}.")
        _check_size([path])
        text, self.binary_chunk = _chunks(path.read_bytes())
        self.document = _parsed(text)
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


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turns what reading a bad model raises into an InputError that names the file."""
    try:
        yield
    except LimitError as error:
        raise InputError(f"{path} {error}") from None
    except (ValueError, OSError, RuntimeError, struct.error, msgspec.ValidationError) as error:
        raise InputError(f"{path} cannot be read as glTF: {error}") from error


def _check_size(files: list[Path]) -> None:
    size = sum(file.stat().st_size for file in files)
    check_limit(-(-size >> 20), MOST_BYTES >> 20, "MiB of data", "Make its pictures or meshes smaller.")


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON, and a .glb's binary chunk."""
    if data[:4] != b"glTF":
        return data, None
    _, version, length = GLB_HEADER.unpack_from(data)
    _check_version(version)
    if len(data) < length:
        raise ValueError(f"it is cut short, at {len(data):,} of {length:,} bytes.")
    chunks: dict[bytes, memoryview] = {}
    start = GLB_HEADER.size
    while start + CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = CHUNK_HEADER.unpack_from(data, start)
        if kind in chunks:
            break
        start += CHUNK_HEADER.size + size
        chunks[kind] = memoryview(data)[start - size : start]
    if b"JSON" not in chunks:
        raise ValueError("it has no JSON chunk.")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _parsed(text: bytes) -> GltfDocument:
    try:
        tree = json.loads(text, object_hook=_without_nulls)
    except ValueError as error:
        raise ValueError(
            f"it is neither a .glb nor valid JSON ({error})." if text else "it is empty."
        ) from None
    preamble = msgspec.convert(tree, Preamble)
    _check_version(preamble.asset.version)
    if unknown := sorted(set(preamble.extensions_required) - EXTENSIONS):
        raise ValueError(f"it requires {', '.join(unknown)}, which is not supported. Export it without that.")
    return msgspec.convert(tree, GltfDocument, strict=False)


def _without_nulls(found: dict[str, Any]) -> dict[str, Any]:
    """Some exporters write null for a key that they do not use."""
    return {key: value for key, value in found.items() if value is not None}


def _check_version(version: str | float) -> None:
    if not str(version).startswith("2"):
        raise ValueError(f"it is of version {version}. Export it as glTF 2.0.")


def _beside(path: Path, uri: str) -> Path:
    """Models are untrusted and are sent to cluster workers, so a file outside their folder is refused."""
    name = os.path.normpath(unquote(uri).replace("\\", "/"))
    is_elsewhere = re.match(r"[/\\]|\.\.($|[/\\])|[A-Za-z][\w+.-]*:", name)
    if is_elsewhere or not (path.parent / name).resolve().is_relative_to(path.parent.resolve()):
        raise InputError(
            f"{path} uses {uri!r}, which is outside the model's folder. "
            "Move that file in and name it by a relative path, or export the model as one .glb."
        )
    return path.parent / name

"""Reads a glTF model as triangles with a colour at each vertex."""

import json
import os
import re
import struct
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError

SUFFIXES = (".glb", ".gltf")
MOST_TRIANGLES = 20_000  # A model is drawn once for every object of its kind.
MOST_BYTES = 64 << 20
GLB_JSON_LENGTH, GLB_JSON = 12, 20  # Offsets in a .glb file.
GAMMA = 2.2  # glTF's colour factors and vertex colours are linear, and its textures sRGB.
SMOOTH = 0.8  # The least cosine between a vertex normal and its face's at which the face is shaded smooth.
PLAIN = 0.8  # The grey of a mesh with no colour at all.


class ImportedModel(NamedTuple):
    positions: NDArray[np.float64]
    normals: NDArray[np.float64]
    colours: NDArray[np.uint32]  # sRGB, 0xRRGGBB.
    triangles: NDArray[np.int64]


class _Linked(dict[str, bytes]):
    """The only files that trimesh may read besides the model, by URI."""

    def __missing__(self, uri: str) -> bytes:
        raise FileNotFoundError(f"there is no file {uri!r} in its folder.")


def read_model(path: Path) -> ImportedModel:
    """All the meshes of the file's scene as one, with their nodes' transforms applied."""
    placed = _placed_meshes(path)
    count = sum(len(mesh.faces) for mesh, _ in placed)
    if count > MOST_TRIANGLES:
        raise InputError(
            f"{path} has {count:,} triangles; the limit is {MOST_TRIANGLES:,}. Simplify it first."
        )
    parts = [_flatten(mesh, matrix) for mesh, matrix in placed]
    if not sum(len(positions) for positions, _, _ in parts):
        raise InputError(f"{path} holds no triangles.")
    positions, normals, colours = (np.concatenate(column) for column in zip(*parts, strict=True))
    corners = np.column_stack([positions, normals, colours])
    _, first, triangles = np.unique(corners, axis=0, return_index=True, return_inverse=True)
    return ImportedModel(positions[first], normals[first], colours[first], triangles.reshape(-1, 3))


def linked_files(path: Path) -> dict[str, Path]:
    """The buffers and pictures that a model keeps in other files, by URI. Absent ones are left out.

    Models are untrusted and are sent to cluster workers, so a file outside the model's folder is refused.
    """
    document, found = _document(path), {}
    try:
        parts = [part for kind in ("buffers", "images") for part in document.get(kind, ())]
        for uri in (part["uri"] for part in parts if not part.get("uri", "data:").startswith("data:")):
            name = os.path.normpath(unquote(uri).replace("\\", "/"))
            is_elsewhere = re.match(r"[/\\]|\.\.($|[/\\])|[A-Za-z][\w+.-]*:", name)
            if is_elsewhere or not (path.parent / name).resolve().is_relative_to(path.parent.resolve()):
                raise InputError(
                    f"{path} uses {uri!r}, which is outside the model's folder. "
                    "Move that file in and name it by a relative path, or export the model as one .glb."
                )
            if (path.parent / name).is_file():
                found[uri] = _within_limit(path.parent / name)
    except (ValueError, TypeError, AttributeError, RuntimeError, OSError) as error:
        raise InputError(f"{path} cannot be read as glTF: {error}") from error
    return found


def _within_limit(path: Path) -> Path:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit for a model, {MOST_BYTES >> 20} MiB.")
    return path


def _document(path: Path) -> Any:
    """A model's JSON."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is not a glTF model: its name must end in .glb or .gltf.")
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    try:
        text = _within_limit(path).read_bytes()
        if path.suffix.lower() == ".glb":
            (length,) = struct.unpack_from("<I", text, GLB_JSON_LENGTH)
            text = text[GLB_JSON : GLB_JSON + length]
        return json.loads(text)
    except (ValueError, RecursionError, struct.error, OSError) as error:
        raise InputError(f"{path} cannot be read as glTF: {error}") from error


def _placed_meshes(path: Path) -> list[tuple[Any, NDArray[np.float64]]]:
    linked = linked_files(path)
    try:
        import trimesh
    except ImportError as error:
        raise InputError(f"Reading {path} needs trimesh: pip install 'vkcity[models]'.") from error
    try:
        _refuse_compression(path)
        files = _Linked({uri: file.read_bytes() for uri, file in linked.items()})
        scene = trimesh.load_scene(path, file_type=path.suffix.lower()[1:], resolver=files, process=False)
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        placed = [(scene.geometry[name], matrix) for matrix, name in nodes]
        placed = [(mesh, matrix) for mesh, matrix in placed if isinstance(mesh, trimesh.Trimesh)]
        finite = all(np.isfinite(part).all() for mesh, matrix in placed for part in (mesh.triangles, matrix))
    except Exception as error:  # trimesh has no error type of its own.
        raise InputError(f"{path} cannot be read as glTF: {error}") from error
    if not finite:
        raise InputError(f"{path} has coordinates that are not numbers.")
    return placed


def _refuse_compression(path: Path) -> None:
    """trimesh would read a compressed mesh as zeros."""
    for extension in _document(path).get("extensionsRequired", ()):
        if "compression" in extension:
            raise ValueError(f"it needs {extension}. Export it without compression.")


def _flatten(mesh: Any, matrix: NDArray[np.float64]) -> tuple[NDArray, NDArray, NDArray]:
    """The position, normal and colour of each triangle's corners. Triangles with no area are left out."""
    linear = matrix[:3, :3]
    faces = mesh.faces[:, ::-1] if np.linalg.det(linear) < 0 else mesh.faces
    corners = mesh.vertices[faces] @ linear.T + matrix[:3, 3]
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    kept = flat.any(axis=1)
    faces, corners, flat = faces[kept], corners[kept], _unit(flat[kept])[:, None]
    # Files split their vertices at creases, but one that does not must still keep a box's edges sharp.
    sums = np.zeros((len(mesh.vertices), 3))
    np.add.at(sums, faces, flat)
    smooth = _unit(sums)[faces]
    is_smooth = (smooth * flat).sum(axis=2, keepdims=True).min(axis=1, keepdims=True) > SMOOTH
    normals = np.where(is_smooth, smooth, flat)
    red, green, blue = np.rint(_colours(mesh)[faces.ravel()] * 255).astype(np.uint32).T
    return corners.reshape(-1, 3), normals.reshape(-1, 3), red << 16 | green << 8 | blue


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _colours(mesh: Any) -> NDArray[np.float64]:
    """sRGB from 0 to 1 at each vertex: the product of its own colour, the base colour and the texture."""
    visual, colours = mesh.visual, np.ones((len(mesh.vertices), 3))
    if visual.kind != "texture":
        return _encoded(visual.vertex_colors) if visual.kind else colours * PLAIN
    if (own := visual.vertex_attributes.get("color")) is not None:
        colours *= _encoded(own)
    if (factor := visual.material.baseColorFactor) is not None:
        colours *= _encoded(factor)
    if (texture := visual.material.baseColorTexture) is not None and visual.uv is not None:
        texels = np.asarray(texture.convert("RGB"))[::-1]
        # Textures repeat, but a coordinate of exactly 1 means the last texel.
        column, row = (np.where(visual.uv == 1, 1, visual.uv % 1) * texture.size).astype(int).T
        colours *= texels[row.clip(0, texture.height - 1), column.clip(0, texture.width - 1)] / 255
    return colours


def _encoded(linear: NDArray) -> NDArray[np.float64]:
    full = np.iinfo(linear.dtype).max if linear.dtype.kind in "iu" else 1
    return (linear[..., :3] / full).clip(0, 1) ** (1 / GAMMA)

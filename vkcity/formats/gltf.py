"""Writes binary glTF: meshes that any number of nodes may share, and materials."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError

GLTF_SUFFIXES = (".glb",)
MOST_BYTES = 2**32 - 1  # The format's own limit.
COMPONENTS = {"f": 5126, "u": 5125}  # Of four bytes each.
VERTEX_DATA, INDEX_DATA = 34962, 34963
SURFACE_MAPS = ("baseColorTexture", "metallicRoughnessTexture")


class Primitive(NamedTuple):
    """Triangles of one material, counter-clockwise from outside."""

    vertices: ArrayLike
    faces: ArrayLike
    normals: ArrayLike | None = None  # Of unit length.
    tangents: ArrayLike | None = None  # Of unit length, and then 1 or -1: the bitangent's side.
    uvs: ArrayLike | None = None
    colours: ArrayLike | None = None  # Linear, from 0 to 1.
    material: int | None = None


ATTRIBUTES = {
    "vertices": "POSITION",
    "normals": "NORMAL",
    "tangents": "TANGENT",
    "uvs": "TEXCOORD_0",
    "colours": "COLOR_0",
}


class Gltf:
    """Each method adds one thing and returns its number. Nodes with no parent make the scene."""

    def __init__(self, credit: str | None = None, extras: dict[str, Any] | None = None) -> None:
        """`extras` go in the asset, and in the scene, where Blender and three.js read them."""
        self._extras = {"extras": extras} if extras else {}
        self._asset: dict[str, Any] = {"version": "2.0", "generator": "vkcity"} | (
            {"copyright": credit} if credit else {}
        )
        self._asset |= self._extras
        self._lists: dict[str, list[dict[str, Any]]] = {}
        self._arrays: list[NDArray] = []
        self._length = 0
        self._children: set[int] = set()
        self._extensions: set[str] = set()
        self._stored: dict[int, tuple[ArrayLike, int]] = {}  # By `id`, so it keeps the arrays alive.

    def material(
        self,
        name: str,
        colour: Sequence[float] = (1, 1, 1),
        *,
        alpha: float = 1,
        roughness: float = 1,
        metallic: float = 0,
        maps: Mapping[str, Any] | None = None,
        extensions: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> int:
        """The colour is linear, from 0 to 1. The rest go by glTF's names, and `maps` are from `texture`."""
        surface = {
            "baseColorFactor": [*colour, alpha],
            "metallicFactor": metallic,
            "roughnessFactor": roughness,
        }
        fields = {"alphaMode": "BLEND" if alpha < 1 else "OPAQUE", **fields}
        for use, texture in (maps or {}).items():
            (surface if use in SURFACE_MAPS else fields)[use] = texture
        return self._add(
            "materials", name=name, pbrMetallicRoughness=surface, **fields, **self._using(extensions)
        )

    def image(self, png: bytes) -> int:
        return self._add("images", bufferView=self._view(np.frombuffer(png, np.uint8)), mimeType="image/png")

    def texture(
        self, image: int, sampler: Mapping[str, int] | None = None, transform: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """What a material refers to a new texture by. With no sampler it repeats."""
        index = self._add(
            "textures", source=image, sampler=self._add("samplers", **sampler) if sampler else None
        )
        return {"index": index, **self._using({"KHR_texture_transform": transform} if transform else None)}

    def _using(self, extensions: Mapping[str, Any] | None) -> dict[str, Any]:
        self._extensions.update(extensions or ())
        return {"extensions": extensions} if extensions else {}

    def mesh(self, name: str, primitives: Sequence[Primitive]) -> int:
        return self._add("meshes", name=name, primitives=[self._primitive(part) for part in primitives])

    def node(
        self,
        name: str,
        mesh: int | None = None,
        *,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        children: Sequence[int] = (),
        extras: dict[str, Any] | None = None,
    ) -> int:
        """`rotation` is a unit quaternion: x, y, z, w."""
        self._children.update(children)
        placing = {"translation": translation, "rotation": rotation, "scale": scale}
        return self._add(
            "nodes", name=name, mesh=mesh, children=list(children) or None, extras=extras, **placing
        )

    def to_glb(self) -> bytes:
        roots = [node for node in range(len(self._lists.get("nodes", ()))) if node not in self._children]
        scene = {"scene": 0, "scenes": [{"nodes": roots, **self._extras}]} if roots else {}
        buffers = {"buffers": [{"byteLength": self._length}]} if self._length else {}
        used = {"extensionsUsed": sorted(self._extensions)} if self._extensions else {}
        document = {"asset": self._asset, **used, **scene, **self._lists, **buffers}
        text = msgspec.json.encode(document, enc_hook=lambda array: array.tolist())
        text += b" " * (-len(text) % 4)
        chunks: list[Any] = [struct.pack("<I4s", len(text), b"JSON"), text]
        if self._length:
            chunks += [struct.pack("<I4s", self._length, b"BIN"), *self._arrays]
        header = struct.Struct("<4sII")
        total = header.size + sum(memoryview(chunk).nbytes for chunk in chunks)
        check_length(total)
        return b"".join([header.pack(b"glTF", 2, total), *chunks])

    def _primitive(self, part: Primitive) -> dict[str, Any]:
        attributes = {
            attribute: self._shared(values, "<f4", bounded=field == "vertices")
            for field, attribute in ATTRIBUTES.items()
            if (values := getattr(part, field)) is not None
        }
        indices = self._shared(part.faces, "<u4")
        material = {} if part.material is None else {"material": part.material}
        return {"attributes": attributes, "indices": indices, **material}

    def _shared(self, values: ArrayLike, dtype: str, bounded: bool = False) -> int:
        """An array that several primitives are given is stored once."""
        if id(values) not in self._stored:
            array = np.ascontiguousarray(values, dtype)
            accessor = self._accessor(array if array.dtype.kind == "f" else array.ravel(), bounded)
            self._stored[id(values)] = values, accessor
        return self._stored[id(values)][1]

    def _view(self, array: NDArray, target: int | None = None) -> int:
        offset, padding = self._length, np.zeros(-array.nbytes % 4, np.uint8)
        self._arrays += [array, padding]
        self._length += array.nbytes + len(padding)
        check_length(self._length)
        return self._add("bufferViews", buffer=0, byteOffset=offset, byteLength=array.nbytes, target=target)

    def _accessor(self, array: NDArray, bounded: bool = False) -> int:
        target, kind = (INDEX_DATA, "SCALAR") if array.ndim == 1 else (VERTEX_DATA, f"VEC{array.shape[1]}")
        view = self._view(array, target)
        columns = np.ascontiguousarray(array.T) if bounded else None  # NumPy reduces along rows far faster.
        bounds = {} if columns is None else {"min": columns.min(1), "max": columns.max(1)}
        component = COMPONENTS[array.dtype.kind]
        return self._add(
            "accessors", bufferView=view, componentType=component, count=len(array), type=kind, **bounds
        )

    def _add(self, listed_in: str, **fields: Any) -> int:
        entries = self._lists.setdefault(listed_in, [])
        entries.append({key: value for key, value in fields.items() if value is not None})
        return len(entries) - 1


def check_length(length: int) -> None:
    if length > MOST_BYTES:
        raise InputError("This is more than the 4 GiB that a .glb file holds. Export less of it.")

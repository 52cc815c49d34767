"""A .glb's chunks, and a model's JSON as a `GltfDocument`."""

import json
import struct
from typing import Any

import msgspec

from vkcity.formats.models.document import (
    AnimationEntry,
    GltfDocument,
    MaterialEntry,
    Preamble,
    SamplerEntry,
    SkinEntry,
    TextureEntry,
)
from vkcity.formats.models.faults import Faults

GLB_HEADER, CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
MESHOPT = {"EXT_meshopt_compression", "KHR_meshopt_compression"}  # Only their uncompressed fallback is read.
READ_EXTENSIONS = {
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
}
# Exporters mark these as required, but a model is whole without them. Pictures that are lost get a warning.
HARMLESS_EXTENSIONS = {
    "EXT_texture_avif",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_texture_basisu",
}
INDEX_KEYS = {"bufferView", "index", "indices", "material", "mesh", "sampler", "scene", "skin", "source"}
# The lists that a model's shape does not need, each with what stands in for an entry that breaks the schema.
DISPENSABLE: dict[str, tuple[type, dict[str, Any]]] = {
    "animations": (AnimationEntry, {}),
    "materials": (MaterialEntry, {"pbrMetallicRoughness": {"metallicFactor": 0}}),
    "samplers": (SamplerEntry, {}),
    "skins": (SkinEntry, {}),
    "textures": (TextureEntry, {}),
}


def split_chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON, and a .glb's binary chunk."""
    if data[:4] != b"glTF":
        return data, None
    if len(data) < GLB_HEADER.size:
        raise ValueError("it is cut short.")
    _, version, length = GLB_HEADER.unpack_from(data)
    _check_version(version)
    chunks: dict[bytes, memoryview] = {}
    start = GLB_HEADER.size
    while start + CHUNK_HEADER.size <= len(data) and len(chunks) < 2:
        size, kind = CHUNK_HEADER.unpack_from(data, start)
        if kind not in (b"JSON", b"BIN\0") or kind in chunks:
            break
        if (start := start + CHUNK_HEADER.size + size) > len(data):
            raise ValueError(f"it is cut short, at {len(data):,} of {max(length, start):,} bytes.")
        chunks[kind] = memoryview(data)[start - size : start]
    if b"JSON" not in chunks:
        raise ValueError("it has no JSON chunk, and may be cut short.")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def parse_document(text: bytes, has_binary_chunk: bool, faults: Faults) -> GltfDocument:
    try:
        tree = json.loads(text, object_hook=_without_unset)
    except ValueError as error:
        raise ValueError(
            f"it is neither a .glb nor valid JSON ({error})." if text else "it is empty."
        ) from None
    preamble = msgspec.convert(tree, Preamble)
    _check_version(preamble.asset.version)
    required = set(preamble.extensions_required)
    if unknown := sorted(required - READ_EXTENSIONS - HARMLESS_EXTENSIONS - MESHOPT):
        raise ValueError(f"it requires {', '.join(unknown)}, which is not supported. Export it without that.")
    for key, (kind, stand_in) in DISPENSABLE.items():
        for number, given in enumerate(msgspec.convert(tree.get(key, []), list)):
            tree[key][number] = stand_in
            with faults.tolerating(f"{key.capitalize()[:-1]} {number}"):
                msgspec.convert(given, kind, strict=False)
                tree[key][number] = given
    document = msgspec.convert(tree, GltfDocument, strict=False)
    if required & MESHOPT and not all(each.uri for each in document.buffers[int(has_binary_chunk) :]):
        raise ValueError(
            f"it requires {min(required & MESHOPT)}, which is not supported. Export it with Draco or with no "
            "compression: in gltfpack, leave out -c and -cc."
        )
    return document


def _without_unset(found: dict[str, Any]) -> dict[str, Any]:
    """Some exporters write null, an empty list or an index of -1 for a key that they do not use."""
    return {
        key: value
        for key, value in found.items()
        if value is not None and value != [] and not (value == -1 and key in INDEX_KEYS)
    }


def _check_version(version: str | float) -> None:
    if not str(version).startswith("2"):
        raise ValueError(f"it is of version {version}. Export it as glTF 2.0.")

"""Writes glTF files key by key, with none of vkcity's code."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], "f4")
HALVES = np.array([0, 1, 2, 0, 2, 3], "u2")


class GltfFile(dict):
    """The JSON. Each method adds one entry and returns its number."""

    def __init__(self, *required):
        super().__init__(asset={"version": "2.0"})
        if required:
            self.update(extensionsUsed=list(required), extensionsRequired=list(required))
        self.data = b""

    def add(self, kind, **entry):
        self.setdefault(kind, []).append(entry)
        return len(self[kind]) - 1

    def view(self, data, **keys):
        offset, data = len(self.data), bytes(data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **keys)

    def accessor(self, values, **keys):
        values = np.asarray(values, getattr(values, "dtype", "f4"))
        rows = values.reshape(len(values), -1)
        entry = {
            "componentType": COMPONENTS[values.dtype.str[1:]],
            "count": len(rows),
            "type": TYPES[rows.shape[1]],
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        if "bufferView" not in keys:
            entry["bufferView"] = self.view(rows.tobytes())
        return self.add(
            "accessors", **{key: each for key, each in (entry | keys).items() if each is not None}
        )

    def texture(self, pixels, kind="png", **keys):
        encoded = io.BytesIO()
        Image.fromarray(np.asarray(pixels, getattr(pixels, "dtype", "u1"))).save(encoded, kind, lossless=True)
        image = self.add("images", bufferView=self.view(encoded.getvalue()), mimeType=f"image/{kind}")
        source = (
            {"extensions": {"EXT_texture_webp": {"source": image}}} if kind == "webp" else {"source": image}
        )
        return self.add("textures", **source, **keys)

    def mesh(self, positions=SQUARE, indices=HALVES, **keys):
        """Keys in capitals are attributes: arrays, or the numbers of accessors."""
        arrays = {"POSITION": positions} | {key: keys.pop(key) for key in list(keys) if key.isupper()}
        attributes = {
            key: each if isinstance(each, int) else self.accessor(each) for key, each in arrays.items()
        }
        if indices is not None:
            keys["indices"] = indices if isinstance(indices, int) else self.accessor(np.ravel(indices))
        return self.add("meshes", primitives=[{"attributes": attributes, **keys}])

    def save(self, path):
        """Unless there are nodes, each mesh gets one. Unless there are scenes, all roots make one."""
        nodes = self.get("nodes") or [{"mesh": number} for number in range(len(self.get("meshes", ())))]
        roots = set(range(len(nodes))) - {child for node in nodes for child in node.get("children", ())}
        buffer = {"byteLength": len(self.data)}
        if path.suffix == ".gltf":
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        whole = {"scene": 0, "scenes": [{"nodes": sorted(roots)}], "nodes": nodes, **self}
        text = json.dumps(whole | {"buffers": [buffer, *self.get("buffers", ())]}).encode()
        if path.suffix != ".gltf":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text
            chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


def saved_mesh(path, mesh, **node):
    """One of trimesh's meshes."""
    file = GltfFile()
    file.add("nodes", mesh=file.mesh(mesh.vertices.astype("f4"), mesh.faces.astype("u4")), **node)
    return file.save(path)

"""Writes a triangle mesh in the format that its file's name asks for."""

from importlib.util import find_spec
from pathlib import Path

from numpy.typing import NDArray

from vkcity.errors import Error
from vkcity.formats.gltf import GLTF_SUFFIXES, Gltf, Primitive
from vkcity.formats.outputs import write_whole

TRIMESH_OPTIONS: dict[str, dict[str, object]] = {
    ".ply": {"vertex_normal": True},
    # Its digits are decimal places, so this keeps a mesh in metres of things a micron wide.
    ".obj": {"include_normals": True, "header": None, "digits": 12},
    ".stl": {},
}
MESH_SUFFIXES = (*GLTF_SUFFIXES, *TRIMESH_OPTIONS)


def check_writer(path: Path) -> None:
    if path.suffix.lower() in TRIMESH_OPTIONS and not find_spec("trimesh"):
        raise Error("Writing PLY, OBJ or STL needs trimesh: pip install 'vkcity[models]'.")


def write_mesh(path: Path, vertices: NDArray, normals: NDArray, faces: NDArray) -> None:
    suffix = path.suffix.lower()
    if suffix in GLTF_SUFFIXES:
        gltf = Gltf()
        gltf.node("mesh", gltf.mesh("mesh", [Primitive(vertices, faces, normals)]))
        write_whole(path, gltf.to_glb())
        return
    import trimesh

    mesh = trimesh.Trimesh(vertices, faces, vertex_normals=normals, process=False)
    data = trimesh.exchange.export.export_mesh(mesh, None, file_type=suffix[1:], **TRIMESH_OPTIONS[suffix])
    write_whole(path, data.encode() if isinstance(data, str) else bytes(data))

"""Writes a triangle mesh in the format that its file's name asks for."""

from importlib.util import find_spec
from pathlib import Path

from numpy.typing import NDArray

from vkcity.errors import Error
from vkcity.formats.gltf import GLTF_SUFFIXES, Gltf, Primitive
from vkcity.formats.outputs import drafting, write_whole

TRIMESH_OPTIONS: dict[str, dict[str, object]] = {".ply": {"vertex_normal": True}, ".stl": {}}
MESH_SUFFIXES = (*GLTF_SUFFIXES, ".obj", *TRIMESH_OPTIONS)
LINES_AT_ONCE = 4_096


def check_writer(path: Path) -> None:
    if path.suffix.lower() in TRIMESH_OPTIONS and not find_spec("trimesh"):
        raise Error("Writing PLY or STL needs trimesh: pip install 'vkcity[models]'.")


def write_mesh(path: Path, vertices: NDArray, normals: NDArray, faces: NDArray) -> None:
    suffix = path.suffix.lower()
    if suffix in GLTF_SUFFIXES:
        gltf = Gltf()
        gltf.node("mesh", gltf.mesh("mesh", [Primitive(vertices, faces, normals)]))
        write_whole(path, gltf.to_glb())
        return
    if suffix == ".obj":
        _write_obj(path, vertices, normals, faces)
        return
    import trimesh

    mesh = trimesh.Trimesh(vertices, faces, vertex_normals=normals, process=False)
    data = trimesh.exchange.export.export_mesh(mesh, None, file_type=suffix[1:], **TRIMESH_OPTIONS[suffix])
    write_whole(path, data.encode() if isinstance(data, str) else bytes(data))


def _write_obj(path: Path, vertices: NDArray, normals: NDArray, faces: NDArray) -> None:
    """In a third of trimesh's time. Nine digits keep a float32 exactly, whatever its scale."""
    sections = {
        b"v %.9g %.9g %.9g\n": vertices,
        b"vn %.6f %.6f %.6f\n": normals,
        b"f %d//%d %d//%d %d//%d\n": faces.repeat(2, axis=1) + 1,
    }
    with drafting(path) as draft, draft.open("wb") as file:
        for line, rows in sections.items():
            for first in range(0, len(rows), LINES_AT_ONCE):
                some = rows[first : first + LINES_AT_ONCE]
                file.write(line * len(some) % tuple(some.ravel().tolist()))

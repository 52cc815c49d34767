import json
import struct
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from vkcity import load_scene
from vkcity.errors import InputError
from vkcity.formats.datasets.payload import pack
from vkcity.formats.models import read_model


def saved(path, *geometry):
    path.write_bytes(trimesh.Scene(list(geometry)).export(file_type="glb"))
    return path


def square(material):
    corners = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    visual = TextureVisuals(uv=np.array(corners, float)[:, :2], material=material)
    return trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual, process=False)


def test_nodes_place_their_meshes_and_mirrored_ones_still_face_outward(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(
        trimesh.creation.box(), node_name="parent", geom_name="cube", transform=np.diag([2.0, 1, 1, 1])
    )
    mirrored = np.array([(-1.0, 0, 0, 0), (0, 1, 0, 5), (0, 0, 3, 0), (0, 0, 0, 1)])
    scene.graph.update("child", "parent", matrix=mirrored, geometry="cube")
    (tmp_path / "Two.GLB").write_bytes(scene.export(file_type="glb"))
    model = read_model(tmp_path / "Two.GLB")
    a, b, c = model.positions[model.triangles].transpose(1, 0, 2)
    flat = np.cross(b - a, c - a)
    assert model.positions.max(axis=0) == pytest.approx((1, 5.5, 1.5))
    assert (a * flat).sum() / 6 == pytest.approx(2 + 6)
    assert model.normals[model.triangles[:, 0]] == pytest.approx(flat / np.linalg.norm(flat, axis=1)[:, None])


def test_a_curved_surface_is_shaded_smooth(tmp_path):
    model = read_model(saved(tmp_path / "ball.glb", trimesh.creation.icosphere(2)))
    assert model.normals == pytest.approx(model.positions, abs=0.03)


def test_a_base_colour_is_turned_from_linear_to_srgb(tmp_path):
    model = read_model(saved(tmp_path / "m.glb", square(PBRMaterial(baseColorFactor=(1.0, 0.216, 0.0, 1.0)))))
    assert set(model.colours) <= {0xFF7F00, 0xFF8000}


def test_vertex_colours_are_kept(tmp_path):
    mesh = trimesh.Trimesh(np.eye(3), [(0, 1, 2)], vertex_colors=np.eye(3, dtype=np.uint8) * 255)
    model = read_model(saved(tmp_path / "m.glb", mesh))
    assert model.colours.tolist() == (model.positions @ (0xFF0000, 0x00FF00, 0x0000FF)).tolist()


def test_a_texture_is_sampled_the_right_way_up(tmp_path):
    texture = Image.fromarray(np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (64, 64, 64)]], np.uint8))
    model = read_model(saved(tmp_path / "m.glb", square(PBRMaterial(baseColorTexture=texture))))
    found = dict(zip(map(tuple, model.positions[:, :2].tolist()), model.colours.tolist(), strict=True))
    assert found == {(0, 1): 0xFF0000, (1, 1): 0x00FF00, (0, 0): 0x0000FF, (1, 0): 0x404040}


@pytest.fixture
def separate(tmp_path):
    for name, data in trimesh.exchange.gltf.export_gltf(trimesh.Scene(trimesh.creation.box())).items():
        (tmp_path / name).write_bytes(data)
    return tmp_path / "model.gltf"


def test_a_gltf_finds_its_buffers_beside_it_or_names_the_missing_one(separate):
    assert len(read_model(separate).triangles) == 12
    buffer = next(separate.parent.glob("*.bin"))
    buffer.unlink()
    with pytest.raises(InputError, match=buffer.name):
        read_model(separate)


def test_a_compressed_model_is_refused_by_name(separate):
    tree = json.loads(separate.read_text()) | {"extensionsRequired": ["KHR_draco_mesh_compression"]}
    separate.write_text(json.dumps(tree))
    with pytest.raises(InputError, match="KHR_draco_mesh_compression"):
        read_model(separate)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("sofa.obj", b"", "must end in .glb or .gltf"),
        ("absent.glb", None, "no model file"),
        ("empty.glb", b"", "cannot be read as glTF"),
        ("text.gltf", b"a sofa", "cannot be read as glTF"),
        ("bare.gltf", b'{"asset": {"version": "2.0"}}', "no triangles"),
    ],
)
def test_bad_files_get_a_clear_error(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / name)


def test_too_many_triangles_are_refused(tmp_path):
    with pytest.raises(InputError, match="20,480 triangles; the limit is 20,000"):
        read_model(saved(tmp_path / "ball.glb", trimesh.creation.icosphere(5)))


def test_without_trimesh_the_error_names_the_extra(separate, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(InputError, match=r"vkcity\[models\]"):
        read_model(separate)


def linking_to(path, uri):
    """Writes a cube whose one buffer is at the URI, and returns that buffer."""
    files = trimesh.exchange.gltf.export_gltf(trimesh.Scene(trimesh.creation.box()), merge_buffers=True)
    document = json.loads(files.pop("model.gltf"))
    document["buffers"][0]["uri"] = uri
    text = json.dumps(document).encode()
    if path.suffix == ".glb":
        text += b" " * (-len(text) % 4)
        text = struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text
    path.parent.mkdir()
    path.write_bytes(text)
    return files.popitem()[1]


@pytest.mark.parametrize("suffix", [".gltf", ".glb"])
@pytest.mark.parametrize(
    "uri",
    ["../b.bin", "%2E%2E/b.bin", "a/../../b.bin", "..\\b.bin", "{}/b.bin", "file://{}/b.bin", "link.bin"],
)
def test_a_model_can_neither_read_nor_send_a_file_outside_its_folder(tmp_path, uri, suffix):
    path = tmp_path / f"model/cube{suffix}"
    (tmp_path / "b.bin").write_bytes(linking_to(path, uri.format(tmp_path)))
    (tmp_path / "model/link.bin").symlink_to(tmp_path / "b.bin")
    with pytest.raises(InputError, match="outside the model's folder"):
        read_model(path)
    with pytest.raises(InputError, match="outside the model's folder"):
        pack(load_scene("city", {"models.sofa": str(path)}))


def test_a_file_within_the_models_folder_travels_with_it(tmp_path):
    path = tmp_path / "model/cube.gltf"
    data = linking_to(path, "./my%20data/b.bin")
    with pytest.raises(InputError, match="no file"):
        read_model(path)
    (tmp_path / "model/my data").mkdir()
    (tmp_path / "model/my data/b.bin").write_bytes(data)
    scene = pack(load_scene("city", {"models.sofa": str(path)})).unpack(tmp_path / "worker")
    assert len(read_model(tmp_path / "worker" / scene.models["sofa"]).triangles) == 12

import json
import struct
import time

import numpy as np
import pytest
import trimesh

from tests.gltf_files import HALVES, SQUARE, GltfFile
from vkcity import load_scene
from vkcity.errors import InputError
from vkcity.formats.datasets.payload import pack
from vkcity.formats.models.reader import read_model


@pytest.fixture
def separate(tmp_path):
    for name, data in trimesh.exchange.gltf.export_gltf(trimesh.Scene(trimesh.creation.box())).items():
        (tmp_path / name).write_bytes(data)
    return tmp_path / "model.gltf"


def test_a_gltf_finds_its_buffers_beside_it_or_names_the_missing_one(separate):
    assert len(read_model(separate).mesh.triangles) == 12
    buffer = next(separate.parent.glob("*.bin"))
    buffer.unlink()
    with pytest.raises(InputError, match=buffer.name):
        read_model(separate)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_is_read_as_editors_and_exporters_save_it(separate, encoding):
    tree = json.loads(separate.read_text())
    tree["nodes"][-1] |= {"name": "Fauteuil à bascule", "matrix": None, "extras": {"weight": float("nan")}}
    tree["accessors"][0]["count"] *= 1.0
    separate.write_text(json.dumps(tree, ensure_ascii=False, indent=1), encoding)
    assert "Fauteuil à bascule" in read_model(separate).nodes.names


def test_only_a_required_extension_is_refused_and_by_name(read):
    file = GltfFile("KHR_lights_punctual", "KHR_materials_ior", "ACME_hair", "ACME_fur")
    file.mesh()
    with pytest.raises(InputError, match="requires ACME_fur, ACME_hair, which"):
        read(file)
    del file["extensionsRequired"][2:]
    assert len(read(file, "inline.gltf").mesh.triangles) == 2


def test_meshopt_is_refused_by_name_unless_its_fallback_is_there(read, tmp_path):
    file = GltfFile("EXT_meshopt_compression")
    file.mesh()
    file["bufferViews"][0]["buffer"] = 1
    file.add("buffers", byteLength=48, extensions={"EXT_meshopt_compression": {"fallback": True}})
    with pytest.raises(InputError, match=r"requires EXT_meshopt_compression.*gltfpack"):
        read(file)
    file["buffers"][0]["uri"] = "fallback.bin"
    (tmp_path / "fallback.bin").write_bytes((2 * SQUARE).tobytes())
    assert np.array_equal(read(file).mesh.positions, 2 * SQUARE)


def falling_times(file):
    keys = {"input": file.accessor([1.0, 0.0]), "output": file.accessor(SQUARE[:2])}
    file.add("animations", samplers=[keys], channels=[{"sampler": 0, "target": {"node": 0, "path": "scale"}}])


def short_skin(file):
    file["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = file.accessor(np.zeros((4, 4), "u1"))
    binds = file.accessor(np.eye(4, dtype="f4")[None])
    file["nodes"][0]["skin"] = file.add("skins", joints=[0, 0], inverseBindMatrices=binds)


def with_attribute(name, values):
    return lambda file: file["meshes"][0]["primitives"][0]["attributes"].update({name: file.accessor(values)})


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda file: file.pop("asset"), ""),
        (lambda file: file.add("nodes", children=[0, 0]), ""),
        (lambda file: file.add("nodes", matrix=[float("nan")] * 16), ""),
        (lambda file: file["nodes"][0].update(skin=-1), ""),
        (lambda file: file["accessors"][1].update(componentType=5122), ""),
        (lambda file: file["materials"][0].update(pbrMetallicRoughness={"baseColorFactor": [1, 0, 0]}), ""),
        (lambda file: file["materials"][0].update(normalTexture={"index": 4}), "Texture 4 is left out"),
        (with_attribute("TEXCOORD_0", SQUARE), ""),
        (with_attribute("COLOR_0", SQUARE[:3]), "COLOR_0 is left out"),
        (lambda file: file["materials"][0].update(alphaMode="CUTOUT"), "Material 0 is left out"),
        (lambda file: file["nodes"][0].update(extensions=[]), ""),
        (falling_times, "rising times"),
        (short_skin, "Skin 0 is left out"),
    ],
)
def test_a_fault_that_spares_the_shape_does_not_stop_a_model(read, caplog, spoil, warning):
    file = GltfFile()
    file.add("nodes", mesh=file.mesh(material=file.add("materials")))
    spoil(file)
    assert np.array_equal(read(file).mesh.positions, SQUARE)
    assert warning in caplog.text and bool(warning) == bool(caplog.text)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("sofa.obj", b"", "must end in .glb or .gltf"),
        ("absent.glb", None, "no model file"),
        ("empty.glb", b"", "it is empty"),
        ("text.gltf", b"a sofa", "nor valid JSON"),
        ("old.gltf", b'{"asset": {"version": "1.0"}, "nodes": {}}', "version 1.0"),
        ("old.glb", b"glTF\1\0\0\0\x0c\0\0\0", "version 1"),
        ("deep.gltf", b"[" * 5000, "cannot be read as glTF"),
        ("bare.gltf", b'{"asset": {"version": "2.0"}}', "no triangles"),
    ],
)
def test_bad_files_get_a_clear_error(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / name)


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("accessors", {"count": 5}, "passes the end of buffer view 0"),
        ("accessors", {"count": 3}, "uses vertex 3, and POSITION has 3"),
        ("accessors", {"count": -1}, r"accessors\[0\].count"),
        ("accessors", {"type": "VEC2"}, "VEC2, which POSITION cannot be"),
        ("accessors", {"bufferView": 9}, "buffer view 9, and has only 2"),
        ("bufferViews", {"byteLength": 1000}, "passes the end of its buffer"),
        ("nodes", {"mesh": 1}, "mesh 1"),
        ("nodes", {"children": [0]}, "cycle"),
        ("nodes", {"scale": [1, float("nan"), 1]}, "not numbers"),
        ("nodes", {"scale": [1e30] * 3}, "far too large"),
        ("nodes", {"scale": [0, 0, 0]}, "no triangles"),
    ],
)
def test_a_fault_in_the_json_is_named(read, kind, change, message):
    file = GltfFile()
    file.add("nodes", mesh=file.mesh())
    file.add("nodes")
    file[kind][0] |= change
    with pytest.raises(InputError, match=message):
        read(file)


def test_a_file_that_is_cut_short_or_damaged_gives_no_other_error(tmp_path):
    file, random = GltfFile(), np.random.default_rng(0)
    surface = {"baseColorTexture": {"index": file.texture(np.zeros((2, 2), "u1"))}}
    file.mesh(TEXCOORD_0=SQUARE[:, :2], material=file.add("materials", pbrMetallicRoughness=surface))
    data = (path := file.save(tmp_path / "model.glb")).read_bytes()
    path.write_bytes(data[:-9])
    with pytest.raises(InputError, match="cut short"):
        read_model(path)
    refused = 0
    for place in random.integers(len(data), size=60):
        path.write_bytes(data[:place] + random.choice([b"0", b"7", b"\xff"]) + data[place + 1 :])
        try:
            assert np.isfinite(read_model(path).mesh.positions).all()
        except InputError:
            refused += 1
    assert 10 < refused < 60


def zeros(file, count, kind="VEC3"):
    return file.add("accessors", componentType=5126, count=count, type=kind)


def many_nodes(file):
    mesh = file.mesh(indices=np.tile(HALVES, 1000))
    file["nodes"] = [{"mesh": mesh}] * 501


def many_instances(file):
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros(file, 10**9)}}}
    file.add("nodes", mesh=file.mesh(), extensions=copies)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (many_nodes, "1,002,000 triangles; the limit is 1,000,000"),
        (many_instances, "2,000,000,000 triangles"),
        (lambda file: file.mesh(zeros(file, 3 * 10**9), None), "1,000,000,000 triangles"),
        (lambda file: file.mesh(zeros(file, 3 * 10**9)), "unpacked data"),
    ],
)
def test_a_small_file_that_stands_for_too_much_is_refused_at_once(read, make, message):
    make(file := GltfFile())
    start = time.process_time()
    with pytest.raises(InputError, match=message):
        read(file)
    assert time.process_time() - start < 0.5


def test_files_that_are_too_large_together_are_refused_unread(separate):
    with next(separate.parent.glob("*.bin")).open("ab") as buffer:
        buffer.truncate(512 << 20)
    with pytest.raises(InputError, match="513 MiB of data; the limit is 512"):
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
    assert len(read_model(tmp_path / "worker" / scene.models["sofa"]).mesh.triangles) == 12

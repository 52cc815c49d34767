import sys

import DracoPy
import numpy as np
import pytest
import trimesh
from trimesh.transformations import quaternion_matrix

from tests.gltf_files import HALVES, SQUARE, GltfFile, saved_mesh
from tests.gltf_validator import complaints
from tests.maps import real_model
from vkcity.errors import InputError
from vkcity.formats.models.nodes import compose
from vkcity.formats.models.reader import read_model

FRONT = np.tile(np.array([0, 0, 1], "f4"), (4, 1))
QUARTER_TURN = [0.5**0.5, 0, 0, 0.5**0.5]  # About X.
UNSTATED = {"bufferView": None}


def corners(asset):
    return asset.mesh.positions[asset.mesh.triangles]


def face_normals(asset):
    return trimesh.triangles.normals(corners(asset))[0]


@pytest.mark.parametrize("name", ["CesiumMilkTruck.glb", "car_taxi.gltf", "couch_pillows.gltf"])
def test_real_models_are_as_trimesh_reads_them(name):
    asset, theirs = read_model(real_model(name)), trimesh.load_scene(real_model(name), process=False).dump()
    ours = trimesh.Trimesh(asset.mesh.positions, asset.mesh.triangles, process=False)
    whole = trimesh.util.concatenate([trimesh.Trimesh(each.vertices, each.faces) for each in theirs])
    assert ours.bounds == pytest.approx(whole.bounds, abs=1e-5)
    assert (ours.area, ours.volume) == pytest.approx((whole.area, whole.volume), rel=1e-4)
    uvs = np.concatenate([each.visual.uv[each.faces] for each in theirs if each.visual.uv is not None])
    is_mapped = np.array([bool(each.colour_map) for each in asset.materials])[asset.mesh.materials]
    own = asset.mesh.uvs[asset.mesh.triangles[is_mapped[asset.mesh.triangles[:, 0]]]]
    assert own.mean(axis=(0, 1)) * (1, -1) + (0, 1) == pytest.approx(uvs.mean(axis=(0, 1)), abs=1e-4)


def test_nodes_place_their_meshes_and_mirrored_ones_still_face_outward(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(
        trimesh.creation.box(), node_name="parent", geom_name="cube", transform=np.diag([2.0, 1, 1, 1])
    )
    mirrored = np.array([(0, 0, 3, 0), (0, 1, 0, 5), (1.0, 0, 0, 0), (0, 0, 0, 1)])
    scene.graph.update("child", "parent", matrix=mirrored, geometry="cube")
    (tmp_path / "Two.GLB").write_bytes(scene.export(file_type="glb"))
    asset = read_model(tmp_path / "Two.GLB")
    mesh, nodes = asset.mesh, asset.nodes
    assert mesh.positions.max(axis=0) == pytest.approx((3, 5.5, 0.5))
    assert trimesh.Trimesh(mesh.positions, mesh.triangles).volume == pytest.approx(2 + 6)
    assert mesh.normals[mesh.triangles[:, 0]] == pytest.approx(face_normals(asset))
    assert compose(nodes.translations, nodes.rotations, nodes.scales) == pytest.approx(nodes.local)


def test_a_curved_surface_without_normals_is_shaded_smooth(tmp_path):
    mesh = read_model(saved_mesh(tmp_path / "ball.glb", trimesh.creation.icosphere(2))).mesh
    assert mesh.normals == pytest.approx(mesh.positions, abs=0.03)


def test_a_model_in_a_maps_coordinates_is_stood_on_the_origin_with_its_detail(tmp_path):
    ball = trimesh.creation.icosphere(1)
    mesh = read_model(saved_mesh(tmp_path / "ball.glb", ball, translation=[4e5, 30, -5.3e6])).mesh
    assert np.linalg.norm(mesh.positions - (0, 1, 0), axis=1) == pytest.approx(1, abs=1e-5)


def interleaved(file):
    view = file.view(np.hstack([FRONT, SQUARE]).tobytes(), byteStride=24)
    positions = file.accessor(SQUARE, bufferView=view, byteOffset=12)
    file.mesh(positions, NORMAL=file.accessor(FRONT, bufferView=view))


def quantised(file):
    view = file.view(np.pad(SQUARE * 1000, ((0, 0), (0, 1))).astype("u2").tobytes(), byteStride=8)
    normals = file.view(np.pad(FRONT * 127, ((0, 0), (0, 1))).astype("i1").tobytes(), byteStride=4)
    mesh = file.mesh(
        file.accessor((SQUARE * 1000).astype("u2"), bufferView=view),
        NORMAL=file.accessor((FRONT * 127).astype("i1"), bufferView=normals, normalized=True),
    )
    file.add("nodes", mesh=mesh, scale=[0.001] * 3)


def sparse(file):
    places = {"bufferView": file.view(bytes([1, 2, 3])), "componentType": 5121}
    changes = {"count": 3, "indices": places, "values": {"bufferView": file.view(SQUARE[1:].tobytes())}}
    file.mesh(file.accessor(SQUARE, sparse=changes, **UNSTATED))


def morphed(file):
    mesh = file.mesh(SQUARE / 2, targets=[{"POSITION": file.accessor(each)} for each in (FRONT, SQUARE)])
    file["meshes"][mesh]["weights"] = [1, 1]
    file.add("nodes", mesh=mesh, weights=[0, 0.5])


def second_scene(file):
    square, other = file.mesh(), file.mesh(SQUARE * 9)
    file.update(nodes=[{"mesh": other}, {"mesh": square}], scene=1, scenes=[{"nodes": [0]}, {"nodes": [1]}])


def with_lines(file):
    file.mesh(SQUARE * 9, mode=1)
    file.mesh(indices=HALVES.astype("u1"))


def instanced(file):
    copies = {"ROTATION": [(0, 0, 0, 1), (0, 0, 1, 0)], "TRANSLATION": [(0, 0, 0), (1, 1, 0)]}
    attributes = {name: file.accessor(values) for name, values in copies.items()}
    mesh = file.mesh(SQUARE[:3], None)
    file.add("nodes", mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})


def draco(file):
    packed = DracoPy.encode(SQUARE, HALVES.reshape(2, 3), tex_coord=SQUARE[:, :2].astype(float))
    numbers = {each["num_components"]: each["unique_id"] for each in DracoPy.decode(packed).attributes}
    extension = {
        "bufferView": file.view(packed),
        "attributes": {"POSITION": numbers[3], "TEXCOORD_0": numbers[2]},
    }
    positions, indices, uvs = (file.accessor(each, **UNSTATED) for each in (SQUARE, HALVES, SQUARE[:, :2]))
    file.mesh(positions, indices, TEXCOORD_0=uvs, extensions={"KHR_draco_mesh_compression": extension})


SQUARES = {
    "interleaved": (interleaved,),
    "quantised": (quantised, "KHR_mesh_quantization"),
    "sparse": (sparse,),
    "morphed": (morphed,),
    "second scene": (second_scene,),
    "lines": (with_lines,),
    "no indices": (lambda file: file.mesh(SQUARE[HALVES], None),),
    "strip": (lambda file: file.mesh(SQUARE[[0, 1, 3, 2]], None, mode=5),),
    "fan": (lambda file: file.mesh(indices=np.arange(4, dtype="u4"), mode=6),),
    "instanced": (instanced, "EXT_mesh_gpu_instancing"),
    "draco": (draco, "KHR_draco_mesh_compression"),
}


def square(name):
    make, *required = SQUARES[name]
    make(file := GltfFile(*required))
    return file


@pytest.mark.parametrize("name", SQUARES)
def test_every_way_of_storing_a_square_gives_that_square(read, name):
    asset = read(square(name))
    assert np.unique(asset.mesh.positions.round(3), axis=0) == pytest.approx(np.unique(SQUARE, axis=0))
    assert trimesh.triangles.area(corners(asset)) == pytest.approx([0.5, 0.5], abs=1e-3)
    assert corners(asset).mean(axis=(0, 1)) == pytest.approx((0.5, 0.5, 0), abs=1e-3)
    assert face_normals(asset) == pytest.approx(FRONT[:2], abs=1e-3)
    assert np.allclose(asset.mesh.normals, (0, 0, 1), atol=1e-3)


def test_khronos_takes_those_ways_for_valid_gltf(tmp_path):
    file = GltfFile("KHR_mesh_quantization")
    for make in (interleaved, quantised, sparse, morphed):
        make(file)
    assert not complaints(file.save(tmp_path / "all.glb"))


def test_draco_keeps_each_vertexs_uv(read):
    mesh = read(square("draco")).mesh
    assert mesh.uvs == pytest.approx(mesh.positions[:, :2], abs=0.01)


def test_without_a_decoder_the_error_names_the_extra(read, monkeypatch):
    file = square("draco")
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(InputError, match=r"vkcity\[models\]"):
        read(file)


def test_damaged_compressed_data_is_refused(read):
    file = square("draco")
    file.data = bytes(len(file.data))
    with pytest.raises(InputError, match="cannot be read as glTF"):
        read(file)


def test_a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node(read):
    file = GltfFile()
    first = np.array([(0, 1, 0, 0)] * 4, "u1")
    weights = file.accessor(np.array([(255, 0, 0, 0)] * 2 + [(51, 102, 0, 0)] * 2, "u1"), normalized=True)
    mesh = file.mesh(
        JOINTS_0=first, WEIGHTS_0=weights, JOINTS_1=first[:, ::-1], WEIGHTS_1=SQUARE[:, [2, 2, 2, 2]]
    )
    armature = quaternion_matrix(np.roll(QUARTER_TURN, 1)) @ np.diag([0.01, 0.01, 0.01, 1])
    binds = file.accessor(np.array([np.linalg.inv(armature).T] * 2, "f4"))
    file["nodes"] = [
        {"rotation": QUARTER_TURN, "scale": [0.01] * 3, "children": [1, 2, 3]},
        {"mesh": mesh, "skin": file.add("skins", joints=[2, 3], inverseBindMatrices=binds)},
        {"name": "hips"},
        {"name": "head", "translation": [300, 0, 0]},
    ]
    asset = read(file)
    assert asset.mesh.positions == pytest.approx(SQUARE + SQUARE[:, 1:2] * (2, 0, 0), abs=1e-5)
    assert asset.binding.positions == pytest.approx(SQUARE)
    assert asset.binding.nodes[asset.binding.joints[:, 0]].tolist() == [2, 2, 3, 3]
    assert asset.binding.weights[2] == pytest.approx((2 / 3, 1 / 3, 0, 0))


@pytest.mark.parametrize(("name", "height"), [("cesium_man.gltf", 1.5065), ("CesiumMilkTruck.glb", 2.5844)])
def test_a_real_models_bones_at_rest_give_its_mesh(name, height):
    asset = read_model(real_model(name))
    binding = asset.binding
    bones = (asset.nodes.world[binding.nodes] @ binding.inverse_binds)[binding.joints]
    whole = np.insert(binding.positions, 3, 1, axis=1)
    assert np.allclose(
        np.einsum("vj,vjik,vk->vi", binding.weights, bones, whole)[:, :3], asset.mesh.positions, atol=1e-5
    )
    assert asset.mesh.positions[:, 1].max() == pytest.approx(height, abs=1e-3)
    assert all(len(each.times) == len(each.values) > 1 for each in asset.animations[0].channels)


def test_animations_keep_the_channels_that_move_nodes(read):
    file, times = GltfFile(), np.array([0, 2], "f4")
    file.mesh()
    turns = file.accessor(np.array([(0, 0, 0, 32767), (0, -32768, 0, 0)], "i2"), normalized=True)
    spline = np.arange(18, dtype="f4").reshape(6, 3)
    samplers = [
        {"input": file.accessor(times), "output": turns, "interpolation": "STEP"},
        {"input": file.accessor(times), "output": file.accessor(spline), "interpolation": "CUBICSPLINE"},
    ]
    paths = {"rotation": 0, "translation": 1, "weights": 1}
    channels = [{"sampler": each, "target": {"node": 0, "path": path}} for path, each in paths.items()]
    file.add("animations", name="wave", samplers=samplers, channels=channels)
    ((name, (turn, move)),) = read(file).animations
    assert (name, turn.path, turn.interpolation) == ("wave", "rotation", "STEP")
    assert turn.values.tolist() == [[0, 0, 0, 1], [0, -1, 0, 0]]
    assert move.values[:, 1].tolist() == spline[1::3].tolist()


def test_thousands_of_primitives_keep_their_own_places_and_materials(read):
    file, count = GltfFile(), 2000
    colours = [file.add("materials", name=name) for name in ("red", "green", "blue")]
    positions, indices = file.accessor(SQUARE), [file.accessor(each) for each in (HALVES, HALVES[3:])]
    for number in range(count):
        mesh = file.mesh(positions, indices[number % 2], material=colours[number % 3])
        file.add("nodes", mesh=mesh, translation=[0, 0, number])
    mesh = read(file).mesh
    assert np.array_equal(mesh.positions[:, 2], mesh.nodes) and np.array_equal(mesh.materials, mesh.nodes % 3)
    assert np.bincount(mesh.nodes[mesh.triangles].ravel()).tolist() == [6, 3] * (count // 2)

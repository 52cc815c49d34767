"""A scene's objects in exports, maps of sun hours and datasets."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

from tests.gltf_validator import complaints
from tests.objects import triangles_of, write_block, write_lopsided
from vkcity import Label, load_scene, sun_hours
from vkcity.formats.datasets.payload import pack

SCENE = """
city.boxes = "slab.npy"
render.shading = "flat"
views.only = { eye = [0, 6, 14], target = [0, 0, 0] }
objects.statue = { model = "a.glb", position = [-4, 0, 1], rotation = [1, 2, -1, 9], scale = [1, 2, 1] }
objects.guard = { model = "b.glb", position = [3, 0, 0], yaw = 30, scale = 2, category = "person" }
objects.far = { model = "b.glb", position = [900, 0, 0] }
"""


@pytest.fixture(autouse=True)
def _scene(vkcity):
    np.save("slab.npy", [(-20, -1, -20, 20, 0, 20.0)])
    write_lopsided("a.glb")
    write_block("b.glb", (0.4, 1, 0.2))
    Path("site.toml").write_text(SCENE)


def test_an_export_has_a_node_for_each_object_and_one_mesh_for_each_model(vkcity):
    assert vkcity("export site.toml -o all.glb").code == 0
    scene = trimesh.load_scene("all.glb", process=False)
    nodes = {node.split()[0]: scene.graph[node] for node in scene.graph.nodes_geometry}
    assert nodes["guard"][1] == nodes["far"][1]
    corners = trimesh.transform_points(
        scene.geometry[nodes["statue"][1]].triangles.reshape(-1, 3), nodes["statue"][0]
    )
    expected = triangles_of("a.glb", (-4, 0, 1), rotation=[1, 2, -1, 9], scale=(1, 2, 1))
    middles = corners.reshape(-1, 3, 3).mean(axis=1)
    assert len(middles) == len(expected)
    assert np.linalg.norm(middles[:, None] - expected.mean(axis=1), axis=2).min(axis=0).max() < 1e-4
    assert "2 of your objects" in vkcity("export site.toml --area -30,-30,30,30 -o part.glb").out
    assert vkcity("export site.toml -o a.glb").code
    assert complaints("all.glb") == []


def test_a_proposal_casts_the_shade_of_a_building_of_its_shape():
    np.save("tower.npy", [(-20, -1, -20, 20, 0, 20.0), (25, 0, -4, 31, 20, 4)])
    np.save("far.npy", [(-20, -1, -20, 20, 0, 20.0)])
    proposal = {"objects.tower": {"model": write_block("tower.glb", (6, 20, 8)), "position": (28, 0, 0)}}
    scenes = load_scene("tower.npy"), load_scene("far.npy", proposal)
    built, proposed = (sun_hours(scene, (22, -20, 50, 20), 2, bare=True).hours for scene in scenes)
    is_open = np.isfinite(built)
    assert np.ptp(built[is_open]) > 3
    np.testing.assert_allclose(proposed[is_open], built[is_open], atol=0.15)


def test_a_dataset_boxes_objects_and_notices_a_changed_model(vkcity):
    Path("poses.csv").write_text("x,y,z,target_x,target_y,target_z\n0,6,14,0,0,0\n")
    line = "dataset site.toml --poses poses.csv --size 160x90 -o made"
    assert vkcity(line).code == 0
    boxes = {box["label"]: box for box in json.loads(Path("made/boxes/000000.json").read_text())}
    assert Label.OBJECT in boxes
    assert [boxes[Label.PERSON][key] for key in ("center", "size", "yaw")] == [[3, 1, 0], [0.8, 2, 0.4], 30]
    assert "already" in vkcity(line).out
    write_block("b.glb")
    assert vkcity(line).code


def test_workers_get_each_model_once(tmp_path):
    payload = pack(load_scene("site.toml"))
    assert len(payload.files) == 3
    assert (
        Path(payload.unpack(tmp_path / "worker").objects["far"].model).read_bytes()
        == Path("b.glb").read_bytes()
    )

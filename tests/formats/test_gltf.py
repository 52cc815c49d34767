import numpy as np
import pytest
import trimesh

from tests.gltf_validator import complaints
from vkcity import InputError
from vkcity.formats import gltf
from vkcity.formats.gltf import Gltf, Primitive

TRIANGLE = Primitive([(0, 0, 0), (0.1, 0, 0), (0, 1, 0)], [(0, 1, 2)], normals=[(0, 0, 1)] * 3)
NAME = 'Zoë\'s "house"'


@pytest.fixture
def street(tmp_path):
    model = Gltf("© OpenStreetMap contributors")
    glass = model.material("glass", np.array([0.2, 0.4, 0.6]), alpha=0.5, roughness=np.float32(0.25))
    mesh = model.mesh("pane", [TRIANGLE._replace(material=glass)])
    quarter_turn = (0, 0, 0.5**0.5, 0.5**0.5)
    panes = [model.node("a", mesh), model.node("b", mesh, rotation=quarter_turn, scale=np.full(3, 2))]
    model.node(NAME, translation=(10, 0, 0), children=panes)
    (path := tmp_path / "street.glb").write_bytes(model.to_glb())
    return path


def test_another_reader_finds_one_mesh_in_two_places(street):
    scene = trimesh.load_scene(street)
    assert len(scene.geometry) == 1
    assert NAME in scene.graph.nodes
    np.testing.assert_allclose(scene.bounds, [(8, 0, 0), (10.1, 1, 0)], atol=1e-6)
    assert scene.geometry["pane"].visual.material.alphaMode == "BLEND"


def test_the_validator_passes_it_and_would_say_otherwise(street, tmp_path):
    assert complaints(street) == []
    (path := tmp_path / "other.glb").write_bytes(Gltf().to_glb())
    assert complaints(path) == []
    broken = Gltf()
    broken.node("a", broken.mesh("a", [TRIANGLE._replace(faces=[(0, 1, 3)])]))
    path.write_bytes(broken.to_glb())
    assert [message["code"] for message in complaints(path)] == ["ACCESSOR_INDEX_OOB"]


def test_more_than_the_format_holds_is_refused(monkeypatch):
    monkeypatch.setattr(gltf, "MOST_BYTES", 50)
    with pytest.raises(InputError, match="4 GiB"):
        Gltf().mesh("big", [TRIANGLE])

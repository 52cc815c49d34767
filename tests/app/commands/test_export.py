"""`vkcity export`."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

from tests.gltf_validator import complaints


def test_planets_are_closed_painted_and_in_their_places(vkcity):
    assert vkcity("export planets -o Planets.GLB --resolution 33 --validate").code == 0
    scene = trimesh.load_scene("Planets.GLB", file_type="glb")
    assert set(scene.geometry) == {"terra", "luna", "rust", "rime"}
    for mesh in scene.geometry.values():
        welded = trimesh.Trimesh(mesh.vertices, mesh.faces)
        assert len(mesh.faces) == 12 * 32**2
        assert welded.is_watertight
        assert welded.volume == pytest.approx(4 / 3 * np.pi, rel=0.05)
    moon, _ = scene.graph["luna"]
    assert np.linalg.norm(moon[:3, 3]) == pytest.approx(23_000 / 6371)
    assert moon[0, 0] == pytest.approx(1737 / 6371)
    red, _, blue = np.median(scene.geometry["rust"].visual.vertex_attributes["color"], axis=0)
    assert red > 2 * blue
    assert complaints("Planets.GLB") == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("planets -o out.obj", "must end in .glb"),
        ("planets -o out.glb --resolution 5000", "1000"),
        ("planets -o out.glb --set planets.luna.kind=gas", "barren"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(vkcity, line, words):
    Path("out.glb").write_text("kept")
    result = vkcity(f"export {line}")
    assert result.code == 2
    assert words in result.err
    assert Path("out.glb").read_text() == "kept"

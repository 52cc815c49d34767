"""The scenes that the window loads, with no display."""

from contextlib import closing

import numpy as np

from tests.objects import write_block
from vkcity import Camera, load_scene
from vkcity.app.window.scene_manager import SceneManager

SIZE, ABOVE = (32, 32), Camera((0, 10, 0), (0, 0, 0))
SCENE = """
city.boxes = "slab.npy"
render.shading = "flat"
objects.a = {{ model = "a.glb", position = [0, {}, 0] }}
"""


def test_a_moved_object_keeps_the_world_and_a_saved_model_is_read_again(device, tmp_path):
    np.save(tmp_path / "slab.npy", [(-20, -1, -20, 20, 0, 20.0)])
    write_block(tmp_path / "a.glb")
    with closing(SceneManager(_saved(tmp_path, 0), {}, device)) as scenes:

        def shown():
            scenes.open(scenes.source)
            while scenes.wanted:
                scenes.wait(1)
                scenes.update(SIZE)
            return scenes.renderer.world, round(10 - scenes.renderer.render(ABOVE).depth[16, 16], 3)

        world, top = shown()
        assert top == 1
        _saved(tmp_path, 2)
        assert shown() == (world, 3)
        write_block(tmp_path / "a.glb", (1, 4, 1))
        assert shown()[1] == 6
        (tmp_path / "a.glb").write_bytes(b"glTF")
        assert shown()[1] == 6
        assert "a.glb" in str(scenes.notices.problems["scene"])


def test_the_window_draws_one_sample_and_a_screenshot_has_them_all(device, tmp_path):
    np.save(tmp_path / "slab.npy", [(-20, -1, -20, 20, 0, 20.0)])
    write_block(tmp_path / "a.glb", (3, 1, 3))
    source, keys = _saved(tmp_path, 0), {"render.samples": 4, "camera.f_number": 0.1, "camera.iso": 800}
    with closing(SceneManager(source, keys, device)) as scenes:
        while scenes.wanted:
            scenes.wait(1)
            scenes.update(SIZE)
        with scenes.taking_still(SIZE) as renderer:
            still = renderer.render(ABOVE).color
        live = renderer.render(ABOVE).color
        assert "one sample" in str(scenes.notices.news)
        for picture, overrides in ((still, keys), (live, {"camera.iso": 800})):
            renderer.change(load_scene(source, overrides))
            assert np.array_equal(picture, renderer.render(ABOVE).color)
    assert not np.array_equal(still, live)


def _saved(folder, height):
    (folder / "site.toml").write_text(SCENE.format(height))
    return str(folder / "site.toml")

"""Shading that leaves work out, against the same shaders with nothing left out."""

import numpy as np

from vkcity import Label, Renderer, load_scene
from vkcity.gpu.shaders import SHADER_FOLDER, Shaders
from vkcity.render import programs


def reload_with(renderer, monkeypatch, name, old, new):
    source = (SHADER_FOLDER / name).read_text()
    assert old in source
    shaders = Shaders(programs.generated() | {name: source.replace(old, new)})
    monkeypatch.setattr("vkcity.render.renderer.load_shaders", lambda *_, **__: shaders)
    renderer.change(reload_shaders=True)
    return renderer.render(renderer.view("aerial")).color.astype(int)


def test_a_day_on_low_is_the_same_with_lamps_compiled_in_and_every_pixel_traced(monkeypatch):
    scene = load_scene("city", {"city.buildings": 300, "render.quality": "low", "sky.hour": 12})
    with Renderer(scene, (322, 181)) as renderer:
        frame = renderer.render(renderer.view("aerial"))
        usual, water = frame.color, frame.semantic == Label.WATER
        whole = reload_with(renderer, monkeypatch, "shading/family.vert", "REACH = 8.0", "REACH = 1e4")
        bare = reload_with(renderer, monkeypatch, "reflections/lay.frag", "(share / TAPS)", "0.0")
        lamps = reload_with(renderer, monkeypatch, "shading/pixel.glsl", "layout(constant_id = 2) ", "")
    np.testing.assert_array_equal(whole, usual)
    assert np.abs(lamps - usual).max() <= 2  # Roof heights come from another map.
    mirrored = np.abs(bare - usual).max(axis=2) > 8
    assert mirrored[water].sum() > 50
    assert not mirrored[~water].any()

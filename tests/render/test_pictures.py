"""Whole pictures: against stored references, and from one frame to the next."""

import numpy as np
import pytest
from PIL import Image

from tools.references import REFERENCES, files_of
from vkcity import Camera, Label, Renderer, load_scene
from vkcity.gpu.shaders import SHADER_FOLDER, Shaders
from vkcity.render import programs


def coarse(color):
    """Drivers may differ by a pixel along edges, but not over an area."""
    return np.asarray(Image.fromarray(color).reduce(4), float)


@pytest.mark.parametrize("name", REFERENCES)
def test_the_picture_matches_its_reference(name):
    """After a change that is meant to show, look at the result of `python -m tools.references`."""
    color, ids = (np.asarray(Image.open(path)) for path in files_of(name))
    frame = REFERENCES[name].render()
    assert np.mean(frame.instance == ids.view("<u4")[..., 0]) > 0.99
    difference = np.abs(coarse(frame.color) - coarse(color))
    assert difference.mean() < 1.5
    assert np.percentile(difference, 99.5) < 20


def flicker(renderer, hour):
    """How unevenly walls change while the camera turns by a fifth of a pixel a frame."""
    renderer.change(load_scene("city", {"sky.hour": hour, "render.quality": "low"}))
    view = renderer.view("aerial")
    eye, target = np.array(view.eye), np.array(view.target)
    pixel = np.linalg.norm(target - eye) * np.radians(view.fov) / renderer.size[1]
    colors, depths, labels = [], [], []
    for step in range(6):
        frame = renderer.render(Camera(eye, target + np.array([0, step * pixel / 5, 0]), view.fov))
        colors.append(frame.color.mean(axis=2))
        depths.append(np.minimum(frame.depth, 1e6))
        labels.append(frame.semantic)
    same_wall = (np.ptp(depths, axis=0) < pixel) & (np.array(labels) == Label.BUILDING).all(axis=0)
    assert same_wall.sum() > 500
    return np.sqrt(np.mean(np.diff(colors, 2, axis=0)[:, same_wall] ** 2))


def test_filtering_keeps_far_facades_from_shimmering(monkeypatch):
    name, width = "shading/patterns/facade.glsl", "FILTER_WIDTH = 1.35"
    source = (SHADER_FOLDER / name).read_text()
    assert width in source
    unfiltered = Shaders(programs.generated() | {name: source.replace(width, "FILTER_WIDTH = 0.0")})
    with Renderer(
        load_scene("city", {"city.buildings": 300, "render.quality": "low"}), (320, 180)
    ) as renderer:
        smooth = np.array([flicker(renderer, hour) for hour in (12, 22)])
        monkeypatch.setattr("vkcity.render.renderer.load_shaders", lambda *_, **__: unfiltered)
        renderer.change(reload_shaders=True)
        rough = np.array([flicker(renderer, hour) for hour in (12, 22)])
    assert (smooth < rough / 2).all(), (smooth, rough)

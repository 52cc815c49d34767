"""Shading that leaves work out, against the same shaders with nothing left out."""

import numpy as np
import pytest
from msgspec.structs import replace

from vkcity import Label, Renderer, load_scene
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import SHADER_FOLDER, Shaders
from vkcity.render import programs
from vkcity.render.families import run_families
from vkcity.render.selftest.families import FAMILIES, classified

# Adds to each pixel its family, a count, and where in its quad its coarse pixel starts.
MARK = """#include "shading/coarse_pixels.glsl"
void shade(CoarsePixel coarse) {
    do {
        ivec2 pixel = take_pixel(coarse);
        imageStore(picture, pixel, imageLoad(picture, pixel) + vec4(FAMILY, 1, coarse.first - coarse.quad));
    } while (coarse.corners != 0u);
}
"""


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
        bare = reload_with(renderer, monkeypatch, "reflections/lay.comp", "(share / TAPS)", "0.0")
        lamps = reload_with(renderer, monkeypatch, "shading/pixel.glsl", "layout(constant_id = 2) ", "")
    np.testing.assert_array_equal(whole, usual)
    assert np.abs(lamps - usual).max() <= 2  # Roof heights come from another map.
    mirrored = np.abs(bare - usual).max(axis=2) > 8
    assert mirrored[water].sum() > 50
    assert not mirrored[~water].any()


@pytest.mark.parametrize("size", [(1, 1), (67, 35), (701, 9)])
def test_each_pixel_is_shaded_once_by_its_family_and_joins_only_its_like(device, size):
    random, (width, height) = np.random.default_rng(3), size
    patterns = random.choice(list(FAMILIES), (height, width // 3 + 1)).repeat(3, 1)[:, :width]
    distances = random.choice([10.0, 20.0], (height, width), p=(0.9, 0.1))
    patterns[1::2] = patterns[:-1:2]
    with FrameGraph(device, Shaders(programs.generated() | {"mark.comp": MARK})) as graph:
        families, reads = classified(graph, patterns, distances)
        picture = graph.image(size, "R16G16B16A16_SFLOAT", storage=True)
        transfer.upload_image(picture, np.zeros((height, width, 4), np.float16))
        run_families(graph, families, dict.fromkeys(FAMILIES.values(), "mark"), reads, {}, picture)
        graph.run()
        with transfer.texels(picture, np.float16, 4) as marks:
            family, count, right, lower = np.moveaxis(marks.astype(int), 2, 0)
    assert (count == 1).all()
    np.testing.assert_array_equal(family, np.vectorize(FAMILIES.get)(patterns))
    for y, x in np.ndindex(height, width):
        quad = [(row, column) for row in (y & ~1, y | 1) for column in (x & ~1, x | 1) if column < width]
        like = next(at for at in quad if (patterns[at], distances[at]) == (patterns[y, x], distances[y, x]))
        assert (lower[y, x], right[y, x]) == (like[0] & 1, like[1] & 1)


def test_shared_light_is_close_to_that_of_each_pixel(monkeypatch):
    scene = load_scene("city", {"city.buildings": 300, "render.quality": "low", "sky.hour": 12})
    with Renderer(scene, (322, 181)) as renderer:
        cameras = [renderer.view("street"), replace(renderer.view("room"), fov=25)]
        shared = [renderer.render(camera).color.astype(int) for camera in cameras]
        reload_with(renderer, monkeypatch, "shading/classify.comp", "< earlier.tolerance", "< 0.0")
        apart = [renderer.render(camera).color for camera in cameras]
    for errors in np.abs(np.subtract(shared, apart)):
        assert 0 < errors.mean() < 0.4
        assert np.percentile(errors, 99.9) < 16

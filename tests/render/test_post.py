import numpy as np
import pytest

from tests.render.samples import assert_traced, batch_of, renderer_of, scene
from vkcity import Camera
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.render.features.post.feature import bloom, level_shares
from vkcity.render.programs import load_shaders
from vkcity.render.targets import HDR

BOXES = [(-5, -5, -5, 5, 5, 5)]
CAMERA = Camera((11, 9, 17), (0, 0, 0))


def test_anti_aliasing_softens_the_colour_and_leaves_depth_and_labels_alone():
    frames = {}
    with renderer_of([batch_of(BOXES)], (160, 90)) as renderer:
        flat = renderer.render(CAMERA)
        for quality in ("low", "high"):
            renderer.change(scene(shading="full", quality=quality))
            frames[quality] = renderer.render(CAMERA)
        for frame in (flat, *frames.values()):
            frame.read_all()
    for frame in frames.values():
        assert_traced(frame, BOXES, CAMERA)
        for name in ("depth", "instance", "semantic"):
            np.testing.assert_array_equal(getattr(frame, name), getattr(flat, name))
    outline = np.diff(flat.instance, axis=0) != 0
    steps = {name: np.diff(frame.color.astype(float), axis=0)[outline] for name, frame in frames.items()}
    assert np.abs(steps["high"]).mean() < 0.9 * np.abs(steps["low"]).mean()


@pytest.mark.parametrize("height", [1, 128, 721, 1080])
def test_bloom_keeps_the_light_of_a_point_and_spreads_it_by_the_picture_s_height(device, height):
    shares, light = level_shares(height), np.zeros((height, height, 4), np.float16)
    assert shares.sum() == pytest.approx(1)
    middle = slice(height // 8 * 4, height // 8 * 4 + 4)
    light[middle, middle] = 8
    with FrameGraph(device, load_shaders()) as graph:
        picture = graph.image((height, height), HDR)
        transfer.upload_image(picture, light)
        spread = bloom(graph, picture, shares[1:])
        graph.run()
        with transfer.texels(spread, np.float16, 4) as texels:
            rows = texels[..., 0].sum(1, float)
    assert rows.sum() == pytest.approx(8 * 8 / 8.5 * (1 - shares[0]), rel=0.04)
    deviation = np.sqrt(np.average((4 * np.arange(len(rows)) - middle.start) ** 2, weights=rows + 1e-12))
    assert deviation * np.sqrt(1 - shares[0]) == pytest.approx(0.04 * height, rel=0.15, abs=0.1)

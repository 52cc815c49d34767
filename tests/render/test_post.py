import numpy as np

from tests.render.samples import assert_traced, batch_of, renderer_of, scene
from vkcity import Camera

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

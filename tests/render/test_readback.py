import gc

import numpy as np
import pytest

from tests.render.samples import ARRAYS, batch_of, random_boxes, random_cameras, renderer_of

CAMERAS = random_cameras(7, 6)


@pytest.fixture
def renderer():
    with renderer_of([batch_of(random_boxes(7, 400))], (96, 54)) as renderer:
        yield renderer


def read(frame):
    return [getattr(frame, name) for name in (*ARRAYS, "normal")]


def test_a_frame_s_arrays_come_with_it_and_outlast_the_next_frame(renderer):
    expected = [read(renderer.render(camera)) for camera in CAMERAS]
    queue, waiting = renderer.device.queue, renderer.submit(CAMERAS[0])
    for number, camera in enumerate(CAMERAS[1:]):
        following, submitted = renderer.submit(camera), queue.submitted
        assert all(map(np.array_equal, read(waiting), expected[number]))
        assert queue.submitted == submitted, "nothing was drawn again, or copied by itself"
        waiting = following


def test_ids_are_those_of_the_frame_though_the_gpu_scene_has_changed(renderer):
    expected = renderer.render(CAMERAS[0]).instance
    frame = renderer.submit(CAMERAS[0])
    renderer._runner.gpu_scene.remove(("tile", 0))
    renderer._runner.gpu_scene.add("others", [batch_of(random_boxes(8, 400), first_id=1000)])
    assert renderer.render(CAMERAS[0]).instance.max() >= 1000
    assert expected.any() and np.array_equal(frame.instance, expected)


def test_only_what_was_read_is_copied_and_an_unread_copy_is_freed(renderer, device):
    def held_by_next_frame():
        gc.collect()
        device.queue.drain()
        before = device.memory.used_bytes
        frame = renderer.render(CAMERAS[0])
        held = device.memory.used_bytes - before
        del frame
        renderer.render(CAMERAS[0])
        renderer.render(CAMERAS[0])
        gc.collect()
        device.queue.drain()
        assert device.memory.used_bytes == before
        return held

    _ = renderer.render(CAMERAS[0]).color
    assert held_by_next_frame() == pytest.approx(96 * 54 * 4, abs=256)
    assert held_by_next_frame() == 0

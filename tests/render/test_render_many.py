import numpy as np
import pytest

from tests.render.samples import (
    arrays,
    assert_same,
    batch_of,
    random_boxes,
    random_cameras,
    renderer_of,
    scene,
)
from vkcity import Camera, DeviceError, InputError, Renderer
from vkcity.gpu.binding import vk
from vkcity.render.visiting import visiting_order


def test_each_frame_is_what_render_gives_and_outlives_the_renderer(town):
    street = town.view("street")
    way = (
        np.subtract(street.target, street.eye)
        * (1, 0, 1)
        / np.hypot(*np.subtract(street.target, street.eye)[::2])
    )
    cameras = [
        Camera(street.eye + way * metres, street.target + way * metres) for metres in (0, 60, 1, 61, 2)
    ]
    cameras += [Camera(street.eye, street.eye - way, 20), cameras[0]]
    with Renderer(scene(shading="full", quality="low"), (161, 91), world=town) as renderer:
        frames = renderer.render_many(iter(cameras), time=2.5)
        alone = [renderer.render(camera, 2.5) for camera in cameras[::-1]][::-1]
        expected = [arrays(frame) | {"normal": frame.normal} for frame in alone]
    assert [frame.camera for frame in frames] == cameras
    for frame, own in zip(frames, expected, strict=True):
        assert_same(own, arrays(frame) | {"normal": frame.normal})


def test_frames_share_a_submission_while_the_device_is_busy(monkeypatch):
    calls, library, cameras = [], vk.lib, random_cameras(1, 50)

    class Counting:
        def __getattr__(self, name):
            calls.append(name)
            return getattr(library, name)

    with renderer_of([batch_of(random_boxes(1, 300))], (40, 30)) as renderer:
        expected = [renderer.render(camera).instance for camera in cameras]
        queue = renderer.device.queue
        with monkeypatch.context() as patch:
            patch.setattr(queue, "finished", lambda: min(queue._awaited, queue.submitted - 1))
            patch.setattr(vk, "lib", Counting())
            frames = renderer.render_many(cameras)
        assert calls.count("vkQueueSubmit2") <= 3
        assert np.array_equal([frame.instance for frame in frames], expected)
        assert np.array_equal(renderer.render(cameras[7]).instance, expected[7])


def test_bad_input_is_refused_before_anything_is_drawn():
    with renderer_of([batch_of(random_boxes(1, 9))], (8, 8)) as renderer:
        camera, before = random_cameras(1, 1)[0], renderer.device.queue.submitted
        for cameras, time in ((camera, 0), ("street", 0), (None, 0), ([camera, "aerial"], 0), ([], np.nan)):
            with pytest.raises(InputError):
                renderer.render_many(cameras, time)
        assert renderer.render_many([]) == [] and renderer.device.queue.submitted == before


def test_scattered_cameras_are_visited_by_a_shorter_way_and_a_path_as_it_is():
    along = np.arange(200.0)[:, None] * (-1, 0, 0.7)
    assert visiting_order([Camera(eye, (0, 9, 0)) for eye in along]) == list(range(200))
    shuffled = np.random.default_rng(0).permutation(along)
    order = visiting_order([Camera(eye, (0, 9, 0)) for eye in shuffled])
    assert sorted(order) == list(range(200))
    assert np.linalg.norm(np.diff(shuffled[order], axis=0), axis=1).sum() < 2000


def test_an_earlier_frame_of_the_same_camera_leaves_them_their_arrays():
    camera, other = random_cameras(1, 2)
    with renderer_of([batch_of(random_boxes(1, 300))], (40, 30)) as renderer:
        earlier = renderer.render(camera)
        [frame] = renderer.render_many([camera])
        expected = arrays(earlier)
        renderer.render(other)
    assert_same(expected, arrays(frame))


def test_a_submission_that_the_driver_refuses_is_an_error_and_no_hang(monkeypatch):
    library, [camera] = vk.lib, random_cameras(1, 1)

    class Refusing:
        def __getattr__(self, name):
            refuse = name == "vkQueueSubmit2"
            return (lambda *_: vk.VK_ERROR_OUT_OF_DEVICE_MEMORY) if refuse else getattr(library, name)

    with renderer_of([batch_of(random_boxes(1, 300))], (40, 30)) as renderer:
        expected = arrays(renderer.render(camera))
        with monkeypatch.context() as patch, pytest.raises(DeviceError):
            patch.setattr(vk, "lib", Refusing())
            renderer.render(camera)
        assert_same(expected, arrays(renderer.render(camera)))

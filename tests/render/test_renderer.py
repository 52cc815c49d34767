import gc
import math
from concurrent.futures import ThreadPoolExecutor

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
from vkcity import Camera, Error, InputError, Label, Renderer, load_scene
from vkcity.errors import ShaderError
from vkcity.gpu.shaders import Shaders
from vkcity.render import renderer as renderer_module

SIZE = (96, 54)
CAMERAS = random_cameras(5, 6)
BATCHES = [batch_of(random_boxes(5, 400))]


@pytest.fixture
def renderer():
    with renderer_of(BATCHES, SIZE) as renderer:
        yield renderer


@pytest.fixture(scope="module")
def expected():
    with renderer_of(BATCHES, SIZE) as renderer:
        return [arrays(renderer.render(camera)) for camera in CAMERAS]


def test_a_frame_of_a_boxes_file_has_the_promised_arrays(tmp_path):
    np.save(tmp_path / "boxes.npy", [(0, 0, -12, 9, 9, -10)])
    with Renderer(load_scene(tmp_path / "boxes.npy", {"render.shading": "flat"}), (8, 6)) as renderer:
        frame = renderer.render(Camera((0, 0, 0), (0, 0, -1)))
    assert [(array.dtype, array.shape) for array in arrays(frame).values()] == [
        (np.uint8, (6, 8, 3)),
        (np.float32, (6, 8)),
        (np.uint32, (6, 8)),
        (np.uint8, (6, 8)),
    ]
    upper_right = np.pad(np.ones((3, 4), bool), ((0, 3), (4, 0)))
    np.testing.assert_allclose(frame.depth, np.where(upper_right, 10, np.inf), rtol=1e-5)
    np.testing.assert_array_equal(frame.instance != 0, upper_right)
    np.testing.assert_array_equal(frame.semantic, np.where(upper_right, Label.BUILDING, Label.SKY))
    assert (frame.stats["in_frustum"], frame.stats["drawn"]) == (1, 1)


@pytest.mark.parametrize(("quality", "hour"), [("high", 15.5), ("low", 22)])
def test_a_frame_is_the_same_whatever_was_rendered_before(town, quality, hour):
    settings = scene(hour, shading="full", quality=quality)
    with Renderer(settings, SIZE, world=town) as renderer:
        street = town.view("street")
        first = arrays(renderer.render(street, time=3))
        elsewhere = Camera((3000, 50, 900), (0, 0, 0))
        for camera, other_hour in ((town.view("aerial"), hour), (elsewhere, hour), (street, 7)):
            renderer.change(scene(other_hour, shading="full", quality=quality))
            renderer.render(camera, time=11)
            renderer.change(settings)
            assert_same(arrays(renderer.render(street, time=3)), first)


def test_what_earlier_frames_left_under_the_sky_changes_no_pixel():
    """The G-buffer is not cleared. From underground, striped awnings stand against the sky."""
    below, pictures = Camera((10, -5, 10), (10, -4.7, 9), 100), []
    turned = [Camera(below.eye, np.add(below.target, (turn, turn, 0)), 100) for turn in (-0.01, 0.01)]
    settings = load_scene("office", {"sky.hour": 12, "interiors.radius": 0, "render.quality": "low"})
    with Renderer(settings, (320, 180)) as renderer:
        for before in (below, *turned, renderer.view("aerial")):
            renderer.render(before)
            pictures.append(renderer.render(below).color)
    np.testing.assert_array_equal(pictures[1:], pictures[:-1])


def test_old_frames_are_right_when_first_read_after_later_ones(renderer, expected):
    frames = [renderer.submit(camera) for camera in CAMERAS]
    kept = frames[0].color
    renderer.change(scene(culling="none"), (31, 17))
    latest = renderer.render(CAMERAS[0])
    for frame, wanted in zip(frames, expected, strict=True):
        assert_same(arrays(frame), wanted)
    np.testing.assert_array_equal(kept, expected[0]["color"])
    assert latest.depth.shape == (17, 31)
    assert frames[0].stats["drawn"] < latest.stats["drawn"]


def test_an_old_frame_is_not_changed_by_freezing_later(renderer, expected):
    old = renderer.render(CAMERAS[0])
    renderer.frozen = CAMERAS[1]
    renderer.render(CAMERAS[2])
    assert_same(arrays(old), expected[0])


def test_the_last_frame_outlives_its_renderer_and_earlier_ones_say_why_not(renderer, expected):
    earlier, last = renderer.render(CAMERAS[0]), renderer.render(CAMERAS[1])
    renderer.close()
    renderer.close()
    assert_same(arrays(last), expected[1])
    assert earlier.stats["drawn"] > 0
    for use in (lambda: earlier.depth, lambda: renderer.render(CAMERAS[0]), renderer.change):
        with pytest.raises(Error, match="closed"):
            use()


def test_several_renderers_take_turns_and_close_in_any_order(renderer, expected):
    with renderer_of([batch_of(random_boxes(6, 50))], (40, 40)) as other:
        frames = [(renderer.submit(camera), other.submit(camera)) for camera in CAMERAS]
    for (frame, _), wanted in zip(frames, expected, strict=True):
        assert_same(arrays(frame), wanted)


def test_threads_may_share_a_renderer_or_open_their_own(renderer, expected):
    def check(drawing):
        for camera, wanted in zip(CAMERAS, expected, strict=True):
            frame = drawing.submit(camera)
            assert frame.stats["drawn"] >= len(np.unique(wanted["instance"])) - 1
            assert_same(arrays(frame), wanted)

    def work(number):
        with renderer_of(BATCHES, SIZE) as own:
            check(own if number % 2 else renderer)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))


def test_memory_returns_after_closing(device, town):
    gc.collect()
    Renderer(scene(), SIZE, world=town).close()  # It frees the cars of worlds that other tests have dropped.
    device.queue.drain()
    before = device.memory.used_bytes
    with Renderer(scene(), SIZE, world=town, timers=True) as renderer:
        renderer.render().read_all()
        renderer.change(scene(shading="full"), (50, 50))
        held = renderer.render().stats["gpu_bytes"]
        assert device.memory.used_bytes - before == pytest.approx(held, rel=0.05)
    assert device.memory.used_bytes == before


def test_broken_shaders_change_nothing_and_hold_no_memory(device, renderer, expected, monkeypatch, tmp_path):
    renderer.render(CAMERAS[0])
    before = device.memory.used_bytes
    monkeypatch.setattr(renderer_module, "load_shaders", lambda: Shaders({}, tmp_path))
    with pytest.raises(ShaderError):
        renderer.change(size=(9, 9), reload_shaders=True)
    with pytest.raises(ShaderError):
        renderer_of(BATCHES, SIZE)
    assert device.memory.used_bytes == before
    assert_same(arrays(renderer.render(CAMERAS[1])), expected[1])


@pytest.mark.parametrize("size", [(0, 9), (9, -1), (9, 10**6), (9.5, 9), (9,), (9, 9, 9), "96x54", 96, None])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="size"):
        Renderer(scene(), size)


def test_other_bad_arguments_are_refused_and_do_no_harm(renderer, expected):
    mistakes = {
        "load_scene": lambda: Renderer("city"),
        "No device matches": lambda: Renderer(scene(), device="abacus"),
        "vkcity.Camera": lambda: renderer.render("street"),
        "seconds, not nan": lambda: renderer.render(CAMERAS[0], time=math.nan),
        "seconds, not '1'": lambda: renderer.render(CAMERAS[0], time="1"),
        "size": lambda: renderer.change(size=(0, 0)),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()
    assert_same(arrays(renderer.render(CAMERAS[0])), expected[0])


def test_a_frame_that_is_cut_short_spoils_no_other(town, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with Renderer(scene(shading="full", quality="low"), (96, 54), world=town) as renderer:
        street = renderer.view("street")
        expected = arrays(renderer.render(street))
        renderer.render(renderer.view("aerial"))
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr("vkcity.gpu.graph.FrameGraph.run", interrupt)
            renderer.render(street)
        assert_same(expected, arrays(renderer.render(street)))

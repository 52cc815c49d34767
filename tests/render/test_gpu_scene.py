from contextlib import closing
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from tests.render.samples import (
    CUBE,
    SOLID,
    arrays,
    assert_same,
    batch_of,
    instances_of,
    random_boxes,
    random_cameras,
    renderer_of,
)
from vkcity import Camera
from vkcity.model.builder import box, fit
from vkcity.model.instances import Batch, Level
from vkcity.render import gpu_scene, page
from vkcity.render.views import lod_scale

SIZE = (127, 71)


def test_several_pages_draw_what_one_does(monkeypatch):
    batches, cameras = (
        [batch_of(random_boxes(0, 1500)), batch_of(random_boxes(1, 9), 2000)],
        random_cameras(0, 4),
    )
    with renderer_of(batches, SIZE) as one:
        for module in (page, gpu_scene):
            monkeypatch.setattr(module, "MOST_INSTANCES", 400)
        with renderer_of(batches, SIZE) as several:
            assert (
                several.render(cameras[0]).stats["draw_calls"]
                == 4 * one.render(cameras[0]).stats["draw_calls"]
            )
            for camera in cameras:
                assert_same(arrays(several.render(camera)), arrays(one.render(camera)))


def test_the_order_in_which_batches_came_and_went_does_not_show():
    """The parts share some boxes, where only the order of drawing decides which id is seen."""
    boxes, camera = random_boxes(2, 1500), Camera((0, 200, 200), (0, 0, 0))
    parts = [batch_of(boxes[400 * part :][:700], 1 + 1000 * part) for part in range(3)]
    passing = replace(
        batch_of(random_boxes(3, 900), 9000), levels=[Level(fit([box((0, 0, 0), (0.5, 1, 0.5))]))]
    )
    with renderer_of(parts, SIZE) as renderer:
        expected = arrays(renderer.render(camera))
    with renderer_of(parts[:1], SIZE) as renderer:
        held = renderer._runner.gpu_scene
        held.remove(("tile", 0))
        for order in permutations(range(len(parts))):
            held.add(-1, [passing])
            for key in order:
                held.add(key, [parts[key]])
                renderer.render(camera)
                held.remove(-1)
            assert_same(arrays(renderer.render(camera)), expected)
            for key in order:
                held.remove(key)
            assert not renderer.render(camera).instance.any()


def test_reserving_more_room_loses_nothing():
    camera = Camera((0, 200, 200), (0, 0, 0))
    with renderer_of([batch_of(random_boxes(4, 300))], SIZE) as renderer:
        expected = arrays(renderer.render(camera))
        renderer._runner.gpu_scene.pages[0].reserve(page.Capacity(*[5000] * 5))
        assert expected["instance"].any()
        assert_same(arrays(renderer.render(camera)), expected)


def test_removing_batches_frees_their_room(device):
    with closing(gpu_scene.GpuScene(device)) as held:
        sizes = set()
        for key in range(20):
            held.add(key, [replace(batch_of(random_boxes(key, 1000)), levels=[Level(replace(CUBE))])])
            held.commit()
            held.remove(key)
            sizes.add(sum(buffer.size for buffer in held.buffers))
    assert len(sizes) == 1


@pytest.mark.parametrize("origin", [0, 512, 1e6])
def test_levels_of_detail_swap_with_no_gap_and_no_overlap(origin):
    """Boxes stand in a circle at the very distance of the swap, and their stand-ins share their anchors."""
    count, swap, size = 200, 100.0, (400, 400)
    until = swap * lod_scale(90, size)
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    feet = swap * np.column_stack([0.6 * np.cos(turns), np.full(count, -0.8), 0.6 * np.sin(turns)]) + (
        origin,
        0,
        0,
    )
    near = instances_of(np.hstack([feet - (0.7, 0, 0.7), feet + 0.7]))
    far = near.copy()
    far["id"] += count
    far["position"] += (feet - (origin, 0, 0)) * (0.1, 0, 0.1)
    batches = [
        Batch(near, [Level(CUBE, until / 2), Level(CUBE, until)], SOLID),
        Batch(far, [Level(CUBE)], SOLID, until),
    ]
    shares = []
    with renderer_of(batches, size) as renderer:
        for height in (-60, -0.01, -1e-5, -3e-6, 0, 3e-6, 1e-5, 0.01):
            frame = renderer.render(
                Camera((origin, height, 0), (origin, -swap, 0), 90 if height > -1 else 150)
            )
            ids = np.unique(frame.instance)[1:] - 1
            assert sorted(ids % count) == list(range(count))
            assert frame.stats["drawn"] == count
            shares.append(np.mean(ids >= count))
    assert (shares[1], shares[-1]) == (0, 1)

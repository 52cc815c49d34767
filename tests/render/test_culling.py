"""Culling changes no pixel, and the pixels are those that a ray tracer finds."""

from dataclasses import replace

import numpy as np
import pytest

from tests.render.samples import (
    arrays,
    assert_same,
    assert_traced,
    batch_of,
    random_boxes,
    random_cameras,
    renderer_of,
    scene,
)
from tools.bench.grid_city import FLIGHTS, grid_boxes
from vkcity import Camera, Renderer, load_scene
from vkcity.model.instances import Layer

SIZES = [(641, 359), (127, 33), (33, 127), (5, 3), (1, 1)]
AHEAD = Camera((0, 0, 0), (0, 0, -1))
WALL_DISTANCE, BEHIND = 10, 400


def culled_frames(renderer, cameras, **settings):
    """The frames with occlusion culling, once they have proved equal to those with less and with none."""
    frames = {}
    for culling in ("none", "frustum", "occlusion"):
        renderer.change(scene(culling=culling, **settings))
        frames[culling] = []
        for camera in cameras:
            frames[culling].append(frame := renderer.render(camera))
            frame.read_all()
    for unculled, *culled in zip(*frames.values(), strict=True):
        for frame in culled:
            assert_same(arrays(frame), arrays(unculled))
    return frames["occlusion"]


def frames_of(boxes, cameras, size):
    with renderer_of([batch_of(boxes)], size) as renderer:
        return culled_frames(renderer, cameras)


def bystanders(boxes, first_id):
    """Never occluders, so they always face the depth pyramid."""
    return replace(batch_of(boxes, first_id), layers=Layer.SOLID)


def seen_through(size, left, top, right, bottom, distance):
    """A thin box at this distance before AHEAD, whose face covers exactly these pixels' bounds."""
    pixel = 2 * np.tan(np.radians(AHEAD.fov / 2)) * distance / size[1]
    x, y = (np.array([left, right]) - size[0] / 2) * pixel, (size[1] / 2 - np.array([bottom, top])) * pixel
    return [x[0], y[0], -distance * 1.0001, x[1], y[1], -distance]


def wall_around(size, left, top, right, bottom):
    """Fills the picture but for these pixels."""
    width, height = size
    sides = [
        (-width, -height, left, 2 * height),
        (right, -height, 2 * width, 2 * height),
        (-width, -height, 2 * width, top),
        (-width, bottom, 2 * width, 2 * height),
    ]
    return [seen_through(size, *side, WALL_DISTANCE) for side in sides]


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_random_boxes_from_random_cameras(size):
    frames = frames_of(random_boxes(sum(size), 3000), random_cameras(sum(size), 12), size)
    assert sum(frame.stats["drawn"] for frame in frames) < 0.7 * sum(
        frame.stats["in_frustum"] for frame in frames
    )


@pytest.mark.parametrize("origin", [(0, 0, 0), (1e6, 0, -1e6), (-9_999_000.3, 500, 512)], ids=str)
def test_depth_and_ids_agree_with_a_ray_tracer_however_far_out(origin):
    boxes = random_boxes(1, 300, spread=80) + np.tile(origin, 2)
    poses = [(camera.eye, camera.target, camera.fov) for camera in random_cameras(2, 4, spread=90)]
    poses += [((3, 120, 4), (3, 0, 4), 60), ((3, -120, 4), (3, 0, 4), 60)]  # Straight down, and up.
    cameras = [Camera(np.add(eye, origin), np.add(target, origin), fov) for eye, target, fov in poses]
    for frame, camera in zip(frames_of(boxes, cameras, (127, 71)), cameras, strict=True):
        assert_traced(frame, boxes, camera)


@pytest.mark.parametrize("size", [(641, 359), (127, 33), (129, 65)], ids=str)
@pytest.mark.parametrize("span", [3, 20, 120])
def test_a_box_that_shows_only_in_the_last_row_and_column(size, span):
    width, height = size
    wall = wall_around(size, width - 1, height - 1, width + 9, height + 9)
    showing = seen_through(size, width - span, height - span, width, height, BEHIND)
    hidden = seen_through(size, 2, 2, 9, 9, BEHIND)
    with renderer_of([batch_of(wall), bystanders([showing, hidden], 9)], size) as renderer:
        frame = renderer.render(AHEAD)
    assert np.argwhere(frame.instance == 9).tolist() == [[height - 1, width - 1]]
    assert frame.stats["drawn"] == 3, "two walls are in the picture"


@pytest.mark.parametrize("span", [1, 2, 3, 16, 17, 31, 33, 63, 65, 127, 129, 257])
def test_a_box_of_any_size_shows_through_one_pixel(span):
    """Spans on either side of each power of two find a level that is rounded the wrong way."""
    size, column, row = (641, 359), 320, 131
    wall = wall_around(size, column, row, column + 1, row + 1)
    # The opening is at its last corner, at its first, and inside it.
    corners = [(column + 1 - span, row + 1 - span), (column, row), (column - span // 2, row - span // 3)]
    for left, top in corners:
        hidden = seen_through(size, left, top, left + span, top + span, BEHIND)
        batches = [batch_of(wall), bystanders([hidden], 9)]
        with renderer_of(batches, size) as renderer:
            assert np.argwhere(renderer.render(AHEAD).instance == 9).tolist() == [[row, column]]


def test_boxes_that_cross_the_near_plane_or_hold_the_camera():
    size = (127, 71)
    beside, below, around = (
        (0.3, -0.1, -300, 0.5, 0.2, 300),
        (-9, -0.4, -50, 0, -0.2, 2),
        (-500, -9, -500, 500, 9, 500),
    )
    boxes = [beside, below, around, (-0.02, 0.01, -0.13, 0.02, 0.03, -0.11), (-30, -30, -4, 30, 30, -3)]
    batches = [bystanders(boxes[:4], 1), batch_of(boxes[4:], first_id=5)]
    with renderer_of(batches, size) as renderer:
        [frame] = culled_frames(renderer, [AHEAD])
    assert_traced(frame, boxes, AHEAD)
    assert np.unique(frame.instance).tolist() == [1, 2, 4, 5]


def test_a_building_that_straddles_regions_and_tiles_shows_from_its_far_end():
    boxes = np.vstack([(-3000, 0, -2, 2500, 9, 2), grid_boxes(2000)])
    camera = Camera((2450, 5, 30), (2500, 5, 0))
    [frame] = frames_of(boxes, [camera], (127, 71))
    assert_traced(frame, boxes[:1], camera)


def test_the_first_frame_after_a_jump_or_a_resize_is_as_a_new_renderer_draws_it():
    batches, cameras = [batch_of(random_boxes(3, 2000))], random_cameras(3, 6)
    with renderer_of(batches, (64, 64)) as used:
        for camera, size in zip(
            cameras, [(64, 64), (64, 64), (127, 33), (127, 33), (200, 90), (64, 64)], strict=True
        ):
            used.change(size=size)
            with renderer_of(batches, size, culling="none") as new:
                assert_same(arrays(used.render(camera)), arrays(new.render(camera)))


@pytest.mark.parametrize("hour", [15.5, 22])
def test_the_town_in_full_shading(town, hour):
    with Renderer(scene(), (161, 91), world=town) as renderer:
        cameras = [town.view("street"), town.view("aerial"), Camera((0, 400, 0), (0, 0, 0))]
        culled_frames(renderer, cameras, shading="full", hour=hour)


def test_a_street_draws_a_quarter_of_what_is_in_the_frustum():
    with renderer_of([batch_of(grid_boxes(15_000))], (1280, 720)) as renderer:
        stats = [renderer.render(camera).stats for camera in FLIGHTS["street"].path(2)]
    with Renderer(load_scene("city", {"render.shading": "flat"}), (1280, 720)) as renderer:
        stats.append(renderer.render(renderer.view("street")).stats)
    assert all(0 < counts["drawn"] <= counts["in_frustum"] / 4 for counts in stats), stats


def test_frozen_culling_draws_only_what_the_frozen_camera_may_see():
    street, above = FLIGHTS["street"].path(0)[0], Camera((0, 900, 0), (0, 0, 0))
    with renderer_of([batch_of(grid_boxes(900))], (320, 180)) as renderer:
        whole, from_street = arrays(renderer.render(above)), renderer.render(street)
        from_street.read_all()
        renderer.frozen = street
        assert_same(arrays(renderer.render(street)), arrays(from_street))
        frozen = renderer.render(above)
        assert frozen.stats["drawn"] == from_street.stats["drawn"]
        assert not frozen.instance[100:].any(), "south of the street camera is behind it"
        assert frozen.instance[:80].any()
        renderer.frozen = None
        assert_same(arrays(renderer.render(above)), whole)

import numpy as np
import pytest
from msgspec.structs import replace

from tests.render.samples import arrays, assert_same, batch_of, rays, renderer_of, scene, trace
from vkcity import Camera, Renderer
from vkcity.world.sun.path import SunPath

SIZE = (160, 90)
GROUND = (-900, -1, -900, 900, 0, 900)


@pytest.mark.parametrize(("quality", "hour", "scale"), [("high", 15.5, 0.3), ("low", 9, 1), ("high", 12, 8)])
def test_shadows_on_the_ground_agree_with_rays_cast_at_the_sun(quality, hour, scale):
    """The scales reach different cascades. One caster floats behind the camera, where it is never drawn."""
    sun = SunPath().directions(hour)
    unseen = np.tile(sun * 90 + (6, 0, 22), 2) + np.repeat([-4, 4], 3)
    casters = scale * np.array(
        [(-22, 0, -9, -14, 18, 0), (9, 0, -16, 14, 25, -6), (-4, 9, 0, 8, 10, 9), unseen]
    )
    boxes, camera = np.vstack([GROUND, casters]), Camera(scale * np.array([0, 40, 45]), (0, 0, 0))
    with renderer_of([batch_of(boxes)], SIZE, shading="full", quality=quality, hour=hour) as renderer:
        frame = renderer.render(camera)
    directions = rays(camera, SIZE)
    depth, ids = trace(boxes, camera.eye, directions)
    _, blocker = trace(
        casters, camera.eye + directions * depth[..., None], np.broadcast_to(sun, directions.shape), 0
    )
    lit, shaded = (well_inside((ids == 1) & side) for side in (blocker == 0, blocker > 0))
    assert np.count_nonzero(shaded & (blocker == len(casters))) > 20
    brightness = frame.color.mean(axis=2)
    assert brightness[shaded].max() < brightness[lit].min()


def well_inside(mask):
    return np.lib.stride_tricks.sliding_window_view(np.pad(mask, 2), (5, 5)).all(axis=(2, 3))


def test_the_cache_changes_no_pixel(town):
    street = town.view("street")
    steps = np.cumsum([(0, 0, 0), (0.4, 0, 0.3), (3, 0, -6), (0, 25, 0), (-90, 60, 40), (700, 0, 0)], axis=0)
    shots = [(Camera(street.eye + step, street.target), 15.5) for step in steps]
    shots += [(street, 15.5), (street, 17), (street, 22), (street, 23)]
    with (
        Renderer(scene(), SIZE, world=town) as cached,
        Renderer(scene(), SIZE, world=town) as uncached,
    ):
        for camera, hour in shots:
            cached.change(scene(hour, shading="full", quality="low"))
            uncached.change(scene(hour, shading="full", quality="low", shadow_cache=False))
            assert_same(arrays(cached.render(camera)), arrays(uncached.render(camera)))


@pytest.mark.parametrize("cache", [True, False])
def test_a_still_or_turning_camera_redraws_no_cascade(cache):
    eye = (3, 9, 30)
    cameras = [Camera(eye, (0, 0, 0))] * 2 + [Camera(eye, (90, 20, 70), 55), Camera((3, 9, 300), (0, 0, 0))]
    with renderer_of(
        [batch_of([GROUND])], (16, 9), shading="full", quality="low", shadow_cache=cache
    ) as renderer:
        renderer.timers = True
        redrawn = [
            "sun shadows" in renderer.render(camera, time).passes for time, camera in enumerate(cameras)
        ]
    assert redrawn == [True, not cache, not cache, True]


def test_the_window_sweeps_the_wide_cascades_to_the_same_picture(town):
    start = town.view("aerial")
    cached = replace(town.scene, render=replace(town.scene.render, shading="full", quality="low"))
    with Renderer(cached, SIZE, world=town) as renderer:
        renderer.render(start)
        behind = 0
        for step in np.arange(1, 9)[:, None] * (150, 0, 0):
            camera = Camera((start.eye + step).tolist(), start.target, start.fov)
            renderer.submit(camera)
            behind += not renderer.settled
        for _ in range(40):
            swept = renderer.submit(camera)
        assert behind > 3 and renderer.settled
        swept = swept.color
        renderer.change(replace(cached, render=replace(cached.render, shadow_cache=False)))
        assert np.array_equal(swept, renderer.render(camera).color)

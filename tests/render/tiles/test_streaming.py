import time

import numpy as np
import pytest
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

from tests.render.samples import arrays, assert_same, rays
from vkcity import Camera, Label
from vkcity.query.views.rooms import room_view
from vkcity.render.features.tiles.feature import Tiles
from vkcity.sensors.datasets.boxes import BoxAnnotator
from vkcity.world.city.horizon import BOROUGH_PITCH

FAR = 1_000_000.0


def over_the_avenue(z, height=60.0):
    return Camera((0, height, z), (-40, 0.6 * height, z - 200))


def test_a_flight_leaves_no_hole_and_comes_back_to_the_same_city(endless):
    endless.submit(over_the_avenue(-FAR))  # The window makes room for interiors at its start.
    before = arrays(first := endless.render(over_the_avenue(-FAR), time=5))
    held, tiles = first.stats["gpu_bytes"], endless.features[Tiles]
    start = set(tiles.shown)
    for z in -FAR - np.arange(1, 9) * 300:
        frame = endless.submit(over_the_avenue(z), time=5)
        assert np.isfinite(frame.depth[50:]).all()
    given_up = time.monotonic() + 120
    while not endless.settled and time.monotonic() < given_up:
        time.sleep(0.05)
        frame = endless.submit(over_the_avenue(z), time=5)
    assert endless.settled and len(start - tiles.shown) > 8
    assert frame.stats["gpu_bytes"] < 1.05 * held
    assert_same(arrays(frame), arrays(endless.render(over_the_avenue(z), time=5)))
    assert_same(before, arrays(endless.render(over_the_avenue(-FAR), time=5)))


@pytest.mark.parametrize("shortcut", [{"culling": "none"}, {"shadow_cache": False}])
def test_shortcuts_change_no_pixel(endless, shortcut):
    scene, camera = endless.scene, over_the_avenue(-FAR - 130, 300)
    endless.render(over_the_avenue(-FAR, 300))
    before = arrays(endless.render(camera))
    endless.change(replace(scene, render=replace(scene.render, **shortcut)))
    try:
        assert_same(before, arrays(endless.render(camera)))
    finally:
        endless.change(scene)


def assert_rays_meet_what_is_drawn(renderer, camera):
    scene, ways = renderer.scene, rays(camera, renderer.size).reshape(-1, 3)
    renderer.change(replace(scene, render=replace(scene.render, detail=4)))  # Rays meet the finest.
    try:
        (frame := renderer.render(camera)).read_all()
    finally:
        renderer.change(scene)
    hits = renderer.world.raycast_many(camera.eye, ways)
    same = np.isclose(hits.distance / np.linalg.norm(ways, axis=1), frame.depth.ravel(), rtol=3e-3, atol=5e-3)
    assert (same & (hits.instance == frame.instance.ravel())).mean() > 0.99
    return frame


def test_rays_meet_what_is_drawn_far_out_within_two_pixels(endless):
    camera = Camera((0, 300, -FAR), (0, 0, -FAR - 400), fov=55)
    frame = endless.render(camera)
    hits = endless.world.raycast_many(camera.eye, rays(camera, endless.size).reshape(-1, 3))
    around = sliding_window_view(np.pad(hits.label.reshape(frame.depth.shape), 2, "edge"), (5, 5))
    assert (around == frame.semantic[..., None, None]).any(axis=(2, 3)).mean() > 0.97
    is_built = (hits.label == Label.BUILDING) & (frame.semantic.ravel() == Label.BUILDING)
    assert (hits.instance == frame.instance.ravel())[is_built].mean() > 0.9
    assert frame.depth.max() > 1500


def test_rooms_are_real_and_steady_far_out(endless):
    interiors = endless.world.interiors
    camera = room_view(interiors, interiors.nearby((0, 3, -FAR), 60))
    frame = assert_rays_meet_what_is_drawn(endless, camera)
    assert {Label.WALL, Label.FLOOR, Label.FURNITURE} <= set(frame.semantic.ravel())
    assert frame.stats["lights"] > 0
    # At this distance float32 steps by 6 cm. A millimetre forwards must bring walls a millimetre nearer.
    depth, step = frame.depth, camera.basis()[2] * 0.001
    moved = endless.render(Camera((camera.eye + step).tolist(), (camera.target + step).tolist(), camera.fov))
    walls = moved.semantic == Label.WALL
    assert np.median(depth[walls] - moved.depth[walls]) == pytest.approx(0.001, abs=0.0005)


def test_painted_boroughs_lie_where_the_downtowns_are(endless):
    camera = Camera((FAR, 8 * BOROUGH_PITCH, 0), (FAR, 0, 0), fov=30)
    frame, ways = endless.render(camera), rays(camera, endless.size).reshape(-1, 3)
    x, _, z = (camera.eye + ways * frame.depth.reshape(-1, 1)).T
    rings = endless.world.source.tiling.master.rings
    distance, (red, green, _) = rings.distance(x + 1j * z), frame.color.reshape(-1, 3).T.astype(float)
    downtown, suburbs = (
        (green - red)[distance < 0.8 * rings.downtown],
        (green - red)[distance > 1.2 * rings.rows],
    )
    assert np.percentile(downtown, 80) < np.percentile(suburbs, 20)


def test_painted_boroughs_have_the_ids_of_their_lots_and_then_one_for_all(endless):
    frame = endless.render(camera := Camera((FAR, 9000, 0), (FAR, 0, -300), fov=25))
    tiling, own = endless.world.source.tiling, frame.semantic == Label.BUILDING
    points = (camera.eye + rays(camera, endless.size) * frame.depth[..., None])[own, ::2]
    lots = tiling.city(tiling.master.lattice.patch_over(*points.min(axis=0), *points.max(axis=0))).lots
    order = np.argsort(lots["id"])
    lots = lots[order[np.searchsorted(lots["id"], frame.instance[own], sorter=order)]]
    assert 0.1 < own.mean() < 0.7 and (lots["id"] == frame.instance[own]).all()
    assert (np.hypot(*(points - lots["centre"]).T) < np.hypot(lots["width"], lots["depth"]) / 2 + 30).all()
    frame = endless.render(Camera((FAR, 40_000, -9000), (FAR, 0, -9300), fov=20))
    assert (frame.semantic == Label.BUILDING).all() and len(np.unique(frame.instance)) == 1
    assert not BoxAnnotator(()).boxes(frame.id_buffer)

"""The user's objects in frames."""

import numpy as np
import pytest

from tests.objects import trace, triangles_of, write_lopsided
from tests.query.samples import tower_with_basement
from tests.render.lights.samples import look, middle_of, points_of
from tests.render.objects.samples import SIZE
from tests.render.samples import arrays, assert_same, rays
from vkcity import Camera, Label, Renderer, load_scene
from vkcity.world.interiors.plan import BASEMENT
from vkcity.world.lighting.shadowing import mirrors_of


def ahead(camera, metres, height):
    x, _, z = camera.eye + camera.basis()[2] * metres
    return np.array([x, height, z])


def with_no_history(renderer, camera):
    with Renderer(renderer.scene, SIZE, world=renderer.world) as second:
        return arrays(second.render(camera))


def darkened(before, after):
    return after["color"].sum(axis=2, dtype=int) < before["color"].sum(axis=2, dtype=int) - 60


def test_a_frame_shows_an_object_where_trimesh_puts_it(tmp_path):
    np.save(tmp_path / "box.npy", [(0, 0, 0, 1, 1, 1.0)])
    model, position = write_lopsided(tmp_path / "a.glb"), (1e6, 3, -1e6)
    keys, camera = (
        {"rotation": [1, 2, -1, 3], "scale": [2, 1, 1.5]},
        Camera(np.add(position, (3, 4, 6)), position),
    )
    scene = load_scene(
        tmp_path / "box.npy",
        {"render.shading": "flat", "objects.a": {"model": model, "position": position, **keys}},
    )
    with Renderer(scene, (64, 48)) as renderer:
        frame = renderer.render(camera)
    ways = rays(camera, (64, 48)).reshape(-1, 3)
    lengths = np.linalg.norm(ways, axis=1)
    depths = trace(triangles_of(model, position, **keys), camera.eye, ways / lengths[:, None]) / lengths
    assert np.isfinite(depths).sum() > 200
    assert np.isclose(frame.depth.ravel(), depths, rtol=2e-3).mean() > 0.997
    assert set(frame.instance[np.isfinite(frame.depth)]) == {renderer.world.object_ids["a"]}
    assert set(frame.semantic[np.isfinite(frame.depth)]) == {Label.OBJECT}


def test_edits_reach_every_cached_map_and_late_frames_show_what_they_showed(by_day, cube):
    world, camera = by_day.world, by_day.view("street")
    empty, unread = arrays(by_day.render(camera)), by_day.render(camera)
    roof = world.add(cube, ahead(camera, 9, 4), scale=(6, 0.2, 6))
    hall = world.add(cube, ahead(camera, 30, 0), scale=(9, 30, 9))
    first = arrays(by_day.render(camera))
    unread_first = by_day.render(camera)
    is_other = ~np.isin(first["instance"], (roof, hall))
    assert darkened(empty, first)[is_other].sum() > 100

    world.remove(hall)
    by_day.render(camera)
    for step in (1, 2):
        world.move(roof, ahead(camera, 9 + 3 * step, 4), yaw=20 * step)
        last = arrays(by_day.render(camera))
    assert_same(with_no_history(by_day, camera), last)
    assert_same(arrays(unread), empty)
    assert_same(arrays(unread_first), first)
    world.remove(roof)
    assert_same(arrays(by_day.render(camera)), empty)


def test_a_moved_object_reaches_street_lamps_and_frames_on_a_budget(by_night, cube):
    world, camera = by_night.world, by_night.view("street")
    screen = world.add(cube, ahead(camera, 200, 3), scale=(30, 0.2, 12))
    empty = arrays(by_night.render(camera))
    for metres in (24, 16):
        world.move(screen, ahead(camera, metres, 4))
        moved = arrays(by_night.submit(camera))
    assert darkened(empty, moved)[moved["instance"] != screen].sum() > 100
    assert_same(with_no_history(by_night, camera), moved)


def test_an_object_in_a_room_has_its_light_and_casts_from_its_lamps(by_night, cube):
    world, camera = by_night.world, by_night.view("room")
    building, floor, _ = world.interiors.room_at(camera.eye)
    level = world.interiors.plan(building).level(floor)
    world.switch(camera.eye, on=True)
    empty = arrays(by_night.render(camera))
    table = world.add(cube, ahead(camera, 1, level + 1), scale=(0.9, 0.05, 0.9))
    by_night.render(camera)
    world.move(table, ahead(camera, 2, level + 1))
    lit = arrays(by_night.render(camera))
    is_table = lit["instance"] == table
    assert is_table.sum() > 50
    assert darkened(empty, lit)[~is_table].sum() > 30
    assert_same(with_no_history(by_night, camera), lit)
    world.switch(camera.eye, on=False)
    assert by_night.render(camera).color[is_table].mean() < 0.5 * lit["color"][is_table].mean()


def test_an_object_in_a_basement_has_its_lamps_and_no_daylight(by_day, cube):
    world = by_day.world
    floor = world.interiors.floor(tower_with_basement(world), BASEMENT)
    rects = floor.layout.records["rect"]
    middle = middle_of(floor, int((rects[:, 2:] - rects[:, :2]).min(axis=1).argmax()), 2)
    crate, camera = world.add(cube, middle, scale=0.1), look(np.add(middle, (0.2, 0.1, 0.1)), middle)
    brightness = []
    for is_on in (True, False):
        world.switch(middle, on=is_on)
        frame = by_day.render(camera)
        assert (frame.instance == crate).sum() > 200
        brightness.append(frame.color[frame.instance == crate, 0].mean())
    assert brightness[1] < 0.4 * brightness[0]


def test_a_mirror_shows_an_object_behind_the_camera_as_it_moves(by_night, cube):
    world = by_night.world
    mirror = next(
        mirror
        for building in range(len(world.source.buildings))
        for mirror in mirrors_of(world.interiors.floor(building, 1))
    )
    middle, aside = mirror.corners.mean(axis=0), np.cross(mirror.normal, (0, 1, 0))
    world.switch(middle + mirror.normal, on=True)
    camera, block = look(middle + 0.7 * mirror.normal, middle), world.add(cube, (0, 0, 0), scale=0.15)
    bare = by_night.render(camera).color
    for offset in (-0.25, 0.25):
        centre = middle + 1.1 * mirror.normal + offset * aside
        world.move(block, centre - (0, 0.075, 0))
        frame = by_night.render(camera)
        is_red = bare[..., 1] // 2 > frame.color[..., 1]
        seen = points_of(frame, camera)[is_red]
        assert len(seen) > 20
        assert np.median(seen, axis=0) == pytest.approx(middle + offset * aside * 0.7 / 1.8, abs=0.025)

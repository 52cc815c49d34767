"""The user's objects in frames."""

import numpy as np
import pytest

from tests.objects import trace, triangles_of, write_block, write_lopsided
from tests.render.samples import arrays, assert_same, rays
from vkcity import Camera, Label, Renderer, load_scene

SIZE = (160, 90)
TOWN = {"city.buildings": 60, "city.hills": False, "city.particles": False, "render.quality": "low"}
EMPTY = {"traffic.cars": 0, "traffic.people": 0}


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    return write_block(tmp_path_factory.mktemp("objects") / "cube.glb")


@pytest.fixture(scope="module")
def shared():
    with Renderer(load_scene("city", TOWN | EMPTY | {"weather.kind": "snow"}), SIZE) as renderer:
        yield renderer


@pytest.fixture
def renderer(shared):
    """With no objects, at its own hour."""
    scene = shared.scene
    yield shared
    for group in shared.world.objects.snapshot().groups():
        for member in group.members.values():
            shared.world.remove(member.id)
    shared.change(scene)


def at_hour(renderer, hour):
    renderer.change(load_scene("city", TOWN | {"sky.hour": hour}))


def ahead(camera, metres, height):
    x, _, z = camera.eye + camera.basis()[2] * metres
    return np.array([x, height, z])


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


def test_edits_reach_every_cached_map_and_late_frames_show_what_they_showed(renderer, cube):
    world, camera = renderer.world, renderer.view("street")
    empty, unread = arrays(renderer.render(camera)), renderer.render(camera)
    roof = world.add(cube, ahead(camera, 9, 4), scale=(6, 0.2, 6))
    hall = world.add(cube, ahead(camera, 30, 0), scale=(9, 30, 9))
    first = arrays(renderer.render(camera))
    unread_first = renderer.render(camera)
    is_other = ~np.isin(first["instance"], (roof, hall))
    assert darkened(empty, first)[is_other].sum() > 100

    world.remove(hall)
    renderer.render(camera)
    for step in (1, 2):
        world.move(roof, ahead(camera, 9 + 3 * step, 4), yaw=20 * step)
        last = arrays(renderer.render(camera))
    with Renderer(renderer.scene, SIZE) as fresh:
        fresh.world.add(cube, ahead(camera, 15, 4), scale=(6, 0.2, 6), yaw=40)
        expected = fresh.render(camera)
        assert_same({"color": expected.color, "depth": expected.depth}, last)
    assert_same(arrays(unread), empty)
    assert_same(arrays(unread_first), first)
    world.remove(roof)
    assert_same(arrays(renderer.render(camera)), empty)


def test_a_moved_object_reaches_street_lamps_and_frames_on_a_budget(renderer, cube):
    at_hour(renderer, 23)
    world, camera = renderer.world, renderer.view("street")
    screen = world.add(cube, ahead(camera, 200, 3), scale=(30, 0.2, 12))
    empty = arrays(renderer.render(camera))
    for metres in (24, 16):
        world.move(screen, ahead(camera, metres, 4))
        moved = arrays(renderer.submit(camera))
    assert darkened(empty, moved)[moved["instance"] != screen].sum() > 100
    with Renderer(renderer.scene, SIZE, world=world) as second:
        assert_same(arrays(second.render(camera)), moved)


def test_an_object_in_a_room_has_its_light_and_casts_from_its_lamps(renderer, cube):
    at_hour(renderer, 23)
    world, camera = renderer.world, renderer.view("room")
    building, floor, _ = world.interiors.room_at(camera.eye)
    level = world.interiors.plan(building).level(floor)
    world.switch(camera.eye, on=True)
    empty = arrays(renderer.render(camera))
    table = world.add(cube, ahead(camera, 1, level + 1), scale=(0.9, 0.05, 0.9))
    renderer.render(camera)
    world.move(table, ahead(camera, 2, level + 1))
    lit = arrays(renderer.render(camera))
    is_table = lit["instance"] == table
    assert is_table.sum() > 50
    assert darkened(empty, lit)[~is_table].sum() > 30
    with Renderer(renderer.scene, SIZE, world=world) as second:
        assert_same(arrays(second.render(camera)), lit)
    world.switch(camera.eye, on=False)
    assert renderer.render(camera).color[is_table].mean() < 0.5 * lit["color"][is_table].mean()

"""Light in rooms: that it stays in them, and that clusters, sunshine and mirrors are right."""

import numpy as np
import pytest

from tests.maps import box, feature, write_map
from tests.render.lights.samples import (
    SIZE,
    bathroom,
    before_door,
    brightness,
    look,
    middle_of,
    office,
    points_of,
    viewed_floor,
)
from vkcity import Label, Renderer, load_scene
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.lighting import LightKind, lights
from vkcity.world.lighting.shadowing import mirrors_of


def switch_all(world, floor, on):
    """On this floor, the one above and the one below."""
    for number in range(floor.number - 1, floor.number + 2):
        other = world.interiors.floor(floor.building, number)
        for room in range(len(other.layout.rooms)):
            world.switch(middle_of(other, room), on)


@pytest.mark.parametrize("maps", [64, 0])
def test_a_closed_dark_room_stays_dark_among_lit_ones(renderer, maps):
    world, (floor, room) = renderer.world, bathroom(renderer.world)
    renderer.change(office(shadow_lights=maps))
    eye = middle_of(floor, room)
    ways = [(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0.01), (0, -1, 0.01)]
    cameras = [look(eye, eye + way, fov=100) for way in ways]
    switch_all(world, floor, on=True)
    assert brightness(renderer.render(cameras[0])).mean() > 60
    world.switch(eye, on=False)
    frames = (renderer.render(camera) for camera in cameras)
    brightest, in_use = np.max([(frame.color.max(), frame.stats["shadow_maps"]) for frame in frames], axis=0)
    assert brightest <= 1  # Dither.
    assert bool(in_use) == bool(maps)


def test_only_a_light_with_a_map_shines_through_an_open_door(renderer):
    world, floor = renderer.world, viewed_floor(renderer.world)[0]
    lamps = lights(floor.objects)
    lamps = lamps[lamps["kind"] == LightKind.CEILING]
    _, number = min(
        (
            np.hypot(*(lamps["position"][lamps["room"] == door.outer, ::2] - door.centre).T).min(initial=99),
            number,
        )
        for number, door in enumerate(floor.layout.doors)
        if door.has_leaf and floor.layout.rooms[door.inner].kind is not RoomKind.ELEVATOR
    )
    door = floor.layout.doors[number]
    instance, threshold, eye = before_door(floor, number, door.inner, back=0.7)
    camera = look(eye, threshold + (eye - threshold) * (0.8, 0, 0.8), fov=30)
    world.switch(eye, on=False)

    def spilled(is_open):
        (world.open if is_open else world.close)(instance)
        shown = []
        for on in (False, True):
            world.switch(middle_of(floor, door.outer), on)
            shown.append(brightness(renderer.render(camera)))
        return (shown[1] - shown[0]).max()

    assert spilled(is_open=True) > 10
    assert spilled(is_open=False) == 0
    renderer.change(office(shadow_lights=0))
    assert spilled(is_open=True) == 0


def test_clusters_equal_a_loop_over_every_light(renderer):
    cameras = [renderer.view(name) for name in ("room", "window", "street")]
    clustered = [renderer.render(camera).color for camera in cameras]
    renderer.change(office(light_clusters=False))
    for camera, color in zip(cameras, clustered, strict=True):
        assert np.array_equal(renderer.render(camera).color, color)


def test_more_than_4096_lights_can_be_active():
    scene = office(others={"landmark.width": 70, "landmark.depth": 64})
    with Renderer(scene, SIZE) as renderer:
        floor, room = viewed_floor(renderer.world)
        for number, layout in floor.plan.floors.items():
            everything = dict.fromkeys(range(len(layout.rooms)), True)
            renderer.world.interiors.switched[floor.building, number] = everything
        eye = middle_of(floor, room, height=floor.layout.height - 0.2)
        frame = renderer.render(look(eye, eye + np.array([1, 0, 0])))
        assert frame.stats["lights"] > 4096
        assert brightness(frame)[frame.semantic == Label.CEILING].min() > 30


def test_sun_falls_on_the_floor_where_a_ray_to_it_gets_out(renderer):
    world, start = renderer.world, renderer.view("room")
    world.switch(start.eye, on=False)
    camera = look(start.eye, start.target - np.array([0, 0.4, 0]))
    frame = renderer.render(camera)
    on_floor = (frame.semantic == Label.FLOOR) & (frame.depth < 10)
    points = points_of(frame, camera)[on_floor] + (0, 0.03, 0)
    sunlit = {
        hour: np.isinf(
            world.raycast_many(points, np.tile(world.sun_direction(hour), (len(points), 1))).distance
        )
        for hour in (8.5, 10, 12, 14, 16)
    }
    hour = min(sunlit, key=lambda hour: abs(sunlit[hour].mean() - 0.5))
    assert 0.1 < sunlit[hour].mean() < 0.9
    renderer.change(office(hour))
    shown = brightness(renderer.render(camera))[on_floor]
    lit, shaded = np.median(shown[sunlit[hour]]), np.median(shown[~sunlit[hour]])
    assert lit > shaded + 25
    assert ((shown > (lit + shaded) / 2) == sunlit[hour]).mean() > 0.85


def test_a_mirror_shows_a_ball_behind_the_camera_where_optics_puts_it(renderer):
    world, (floor, room) = renderer.world, bathroom(renderer.world)
    mirror = next(mirror for mirror in mirrors_of(floor) if mirror.room == room)
    middle, aside = mirror.corners.mean(axis=0), np.cross(mirror.normal, (0, 1, 0))
    world.switch(middle + mirror.normal, on=True)
    camera = look(middle + 0.7 * mirror.normal, middle)
    world.throw(ball := middle + 1.1 * mirror.normal + 0.25 * aside, (0, 0, 0))
    frame = renderer.render(camera)
    red, green, blue = np.moveaxis(frame.color.astype(int), 2, 0)
    points = points_of(frame, camera)
    on_glass = np.abs((points - middle) @ mirror.normal) < 0.005
    seen = points[on_glass & (red > 3 * blue + 20) & (red > 2 * green)]
    image = ball - 2.2 * mirror.normal
    assert len(seen) > 30
    assert np.median(seen, axis=0) == pytest.approx(camera.eye + (image - camera.eye) * 0.7 / 1.8, abs=0.025)


def test_a_switch_works_a_kilometre_from_the_corner_of_its_building(tmp_path):
    path = write_map(tmp_path, [feature(box(0, 0, 1100, 12), building="office", height=4)])
    with Renderer(load_scene(path, {"sky.hour": 23}), SIZE) as renderer:
        floor = renderer.world.interiors.floor(0, 0)
        middles = [middle_of(floor, room) for room in range(len(floor.layout.rooms))]
        eye = max(middles, key=lambda middle: np.hypot(*(middle[::2] - floor.plan.frame.origin)))
        seen = []
        for on in (True, False):
            renderer.world.switch(eye, on)
            seen.append(brightness(renderer.render(look(eye, eye + np.array([0, -1, 0.01])))).mean())
    assert seen[0] > 2 * seen[1]

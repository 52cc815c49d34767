import dataclasses
from time import monotonic, sleep

import numpy as np
import pytest
from msgspec.structs import replace

from vkcity import Camera, Label, World
from vkcity.errors import InputError
from vkcity.gpu import transfer
from vkcity.render.features.agents.feature import Agents
from vkcity.render.features.agents.placers import GroupPlacer
from vkcity.render.features.object_shadows.feature import ObjectShadows
from vkcity.render.features.object_shadows.layouts import VOLUME
from vkcity.world.walking import EYE_HEIGHT, Walker

PLACE = (0, 0, -1_000_000.0)  # On the main avenue, where the other tests go too.
LABELS = {"car": Label.CAR, "person": Label.PERSON}


def over(place, height):
    return Camera(np.add(place, (0, height, 0)).tolist(), np.asarray(place).tolist(), 40)


def in_the_road(renderer, kind, time):
    renderer.render(over(PLACE, 50), time)
    places = renderer.agents(kind, near=PLACE, radius=250)
    return places[np.lexsort((np.abs(places[:, 0]), places[:, 1] > 0))[0]]


@pytest.fixture
def at_night(endless):
    scene = endless.scene
    endless.change(replace(scene, sky=replace(scene.sky, hour=23)))
    yield endless
    endless.change(scene)


@pytest.mark.parametrize("kind", LABELS)
def test_one_far_out_is_drawn_and_met_where_it_is_listed(endless, kind):
    place, middle = in_the_road(endless, kind, 11.0), (endless.size[1] // 2, endless.size[0] // 2)
    frame = endless.render(camera := over(place, 3.5), 11.0)
    hit = endless.world.raycast(camera.eye, (0, -1, 0))
    assert frame.semantic[middle] == hit.label == LABELS[kind] and frame.instance[middle] == hit.instance
    assert hit.instance in [own.instance for own in endless.world.overlap(hit.point, 0.1)]


def test_a_walker_far_out_is_pushed_out_of_a_car(endless):
    place = in_the_road(endless, "car", 11.0)
    walker = Walker(endless.world, np.add(place, (0.1, EYE_HEIGHT, 0.1)))
    walker.move((0, 0), 0.1)
    assert 0.9 < np.linalg.norm(walker.feet - place) < 2


def test_the_plain_list_is_the_middles_wherever_the_camera_is(endless):
    endless.render(over(PLACE, 50), 2.0)
    middle, near = endless.agents("car"), endless.agents("car", near=(0, 0, 0), radius=1200)
    assert len(middle) and np.abs(middle).max() < 700
    assert np.array_equal(near[: len(middle)], middle) and len(near) > 2 * len(middle)
    for near, radius in (((0, 0), 5), (PLACE, -1), (PLACE, 1e6), ((1e9, 0, 0), 5)):
        with pytest.raises(InputError):
            endless.agents("car", near=near, radius=radius)


def test_the_middle_is_not_placed_from_afar(endless):
    endless.render(over(PLACE, 50), 900.0)
    placed = {isinstance(each, GroupPlacer) for each in endless.features[Agents].placers if each.placed}
    assert placed == {False}


def test_lights_stream_far_off_and_a_flight_rebuilds_nothing(at_night, monkeypatch):
    camera = Camera((0, 1100, PLACE[2]), (0, 0, PLACE[2] - 900), 30)
    at_night.submit(camera)
    first, second = (at_night.render(camera, time) for time in (0.0, 2.4))
    moved = np.abs(first.color.astype(int) - second.color).max(axis=2) > 20
    assert Label.CAR not in second.semantic and moved.sum() > 100
    agents, given_up = at_night.features[Agents], monotonic() + 120
    buffers = at_night._runner.gpu_scene.buffers, agents.variant
    cars = next(placer for placer in agents.placers if hasattr(placer, "resident"))
    tiles, placed = set(cars.resident), cars.placed
    away = dataclasses.replace(at_night._runner.shown, camera=over((0, 0, PLACE[2] + 2500), 1100), deadline=0)
    while not agents.stream(away) and monotonic() < given_up:
        sleep(0.01)
    assert tiles - set(cars.resident) and set(cars.resident) - tiles
    assert (at_night._runner.gpu_scene.buffers, agents.variant) == buffers
    # Those out of view are placed too.
    monkeypatch.setattr("vkcity.render.features.agents.sight.SURROUNDINGS", 1e5)
    assert np.array_equal(at_night.render(camera, 2.4).color, second.color) and cars.placed > placed


def test_those_too_far_to_be_placed_cast_no_shadow_at_the_origin(endless):
    camera = Camera((0, 40, 30), (0, 0, 0), fov=25)
    endless.render(camera)
    volumes = endless.features[ObjectShadows].volumes.volumes
    transfer.fill(volumes, 0, 0, volumes.size)
    endless.render(camera, time=1)
    seated = transfer.download(volumes, VOLUME)
    feet = seated["centre"][seated["strength"] > 0] + camera.eye
    assert len(feet) and (np.hypot(*feet[:, ::2].T) > 0.01).all()


def test_the_visitors_of_a_building_do_not_depend_on_a_frame_there(endless):
    def visits(world):
        buildings = world.interiors.nearby(np.add(PLACE, (0, 2, 0)), 80)
        return {building: world.simulation.life.visits(building) for building in buildings}

    expected = visits(undrawn := World(endless.scene))
    guests = {person for own in expected.values() for visit in own for person in visit.people}
    assert len(guests) > 10 and guests <= set(undrawn.agent_states("person", 0, PLACE, 900)["instance"])
    endless.render(over(PLACE, 3))
    assert visits(endless.world) == expected

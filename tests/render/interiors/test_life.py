"""People, busy doors and lifts as the renderer draws them."""

import numpy as np
import pytest

from tests.render.interiors.samples import FAR_AWAY, SIZE, arrays, at_door, differing, scene
from vkcity import Camera, Label, Renderer
from vkcity.render.features.indoor_crowd.feature import IndoorAgents
from vkcity.render.features.lights.feature import Lights

PEOPLE = {"traffic.people": 40}


@pytest.fixture(scope="module")
def shared():
    with Renderer(scene(**PEOPLE), SIZE) as renderer:
        yield renderer


def lift_views(world):
    """A landing as people board, and the car on its way."""
    round_ = world.simulation.life.building_life(world.landmark).rounds.at(0)
    run = round_.runs[0]
    lift, ride = run.lift, run.service.rides[0, 0]
    for time, eye, target in (
        (ride.boards, (1.5, 1.4), (0, 0)),
        (ride.alights - 6, (-0.2, -1.3), (0.6, -0.3)),
    ):
        height = run.state(time).height + 1.5
        yield Camera(lift.point(*eye, height), lift.point(*target, height), 85), round_.start + time


def agreement(renderer, camera, time):
    """The frame, and the pixels where a ray finds the same instance."""
    (width, height), frame = SIZE, renderer.render(camera, time)
    pixel = 2 * np.tan(np.radians(camera.fov / 2)) / height
    rows, columns = np.mgrid[:height, :width].reshape(2, -1) + 0.5
    ways = np.column_stack([(columns - width / 2) * pixel, (height / 2 - rows) * pixel, np.ones(len(rows))])
    hits = renderer.world.raycast_many(camera.eye, ways @ camera.basis())
    return frame, hits.instance.reshape(height, width) == frame.instance


def test_people_are_labelled_listed_and_met_by_rays(shared):
    world = shared.world
    for camera, time in ((world.view("room"), 3.0), *lift_views(world)):
        frame, same = agreement(shared, camera, time)
        assert same.mean() > 0.98
    frame, same = agreement(shared, world.view("room"), 8.0)
    is_person, (ids, places) = frame.semantic == Label.PERSON, world.simulation.life.people(world.landmark)
    assert 0.002 < is_person.mean() < 0.2
    assert same[is_person].mean() > 0.9
    assert np.isin(frame.instance[is_person], ids).mean() > 0.95  # The rest are in the street.
    assert np.array_equal(shared.agents("person")[-len(ids) :], places)


def test_submitted_frames_spread_the_work_and_end_on_the_same_picture(shared):
    with Renderer(scene(**PEOPLE), SIZE) as renderer:
        view, count = shared.view("room"), 0
        while not count or not renderer.settled:
            frame, count = renderer.submit(view, 5.0, budget=0.05), count + 1
        assert count > 1
        assert differing(arrays(frame), arrays(shared.render(view, 5.0))) == [0] * 4


def test_rays_meet_cars_where_they_were_last_rendered(shared):
    for time in (0.0, 6.0):
        shared.render(FAR_AWAY, time)
        hits = shared.world.raycast_many(np.add(shared.agents("car"), (0, 3, 0)), (0, -1, 0))
        assert (hits.label == Label.CAR).mean() > 0.95


def test_a_pressed_button_lights_up(renderer):
    world = renderer.world
    lift = world.simulation.life.lifts(world.landmark)[0]
    height = lift.plan.level(4) + 1.2
    camera, button = Camera(lift.point(0.7, 0.5, height), lift.point(0.7, 0, height)), lift.button(4, False)
    before = arrays(renderer.render(camera, 1.0))
    world.press(button)
    assert differing(before, arrays(renderer.render(camera, 1.0)))[1:] == [0] * 3
    changed = (renderer.render(camera, 1.0).color != before[0]).any(axis=2)
    assert set(before[2][changed]) == {button}
    assert differing(before, arrays(renderer.render(camera, 0.9)))[0] == 0


def test_cached_shadows_and_history_change_no_pixel():
    with Renderer(scene(**PEOPLE, **{"render.shading": "full", "traffic.cars": 0}), SIZE) as renderer:
        views, cached = [(renderer.view("room"), 0.0), *lift_views(renderer.world)], []
        for camera, time in views:
            for before in (60, 0.1):
                renderer.render(camera, time - before)
            cached.append(arrays(renderer.render(camera, time)))
        for (camera, time), expected in zip(views, cached, strict=True):
            renderer.render(FAR_AWAY)
            renderer.features[Lights].resident.atlas.pool.forget()
            assert differing(expected, arrays(renderer.render(camera, time))) == [0] * 4


@pytest.mark.parametrize("hour", [12, 22])
def test_a_lift_s_car_looks_the_same_at_every_height(hour):
    settings = {"render.shading": "full", "sky.hour": hour, "traffic.people": 0, "traffic.cars": 0}
    with Renderer(scene(**settings), SIZE) as renderer:
        world = renderer.world
        lift = world.simulation.life.lifts(world.landmark)[0]
        world.press(lift.button(lift.floors[-1], inside=True), 0)
        assert world.switch(lift.point(0, -1, lift.plan.level(1) + 1), on=False)
        heights = {
            world.simulation.life.states(world.landmark, time)[0].height: time
            for time in np.arange(0, 20, 0.7)
        }
        pictures = []
        for height, time in list(heights.items())[:8]:
            camera = Camera(lift.point(0.3, -0.4, height + 1.6), lift.point(-0.4, -2, height + 1.2), 90)
            pictures.append(renderer.render(camera, time).color.astype(int))
    assert height > lift.plan.level(1) + 1
    assert 80 < pictures[0].mean() < 180
    assert np.abs(np.subtract(pictures, pictures[0])).mean(axis=(1, 2, 3)).max() < 0.5


def test_people_behind_the_camera_wait_and_are_in_place_when_it_turns():
    with Renderer(scene(**PEOPLE, **{"interiors.radius": 25, "traffic.cars": 0}), SIZE) as renderer:
        landmark = renderer.world.landmark
        towards = at_door(renderer.world.interiors.plan(landmark), 14)
        expected = arrays(renderer.render(towards, 30.0))
        assert (expected[3] == Label.PERSON).any()
        renderer.render(towards, 0.0)
        renderer.render(Camera(towards.eye, np.multiply(towards.eye, 2) - towards.target), 30.0)
        placed = renderer.features[IndoorAgents].crowd._placed
        assert {own.since for part, own in placed.items() if part[0] == landmark} == {0.0}
        assert differing(expected, arrays(renderer.render(towards, 30.0))) == [0] * 4

"""`World.agent_states`, against what the GPU drew and against the agents' own later places."""

import json
import math

import numpy as np
import pytest
import trimesh

from vkcity import Camera, Category, InputError, Label, Renderer, World, load_scene
from vkcity.formats.datasets.cameras import Pose
from vkcity.model.skeletons import FIGURE_BOX, STANDING_BOX
from vkcity.sensors.datasets.frames import DatasetRenderer
from vkcity.sim.figures import BUILDS, figure_levels

TOWN = {
    "city.buildings": 500,
    "seed": 3,
    "city.hills": False,
    "interiors.radius": 0,
    "render.shading": "flat",
}
TOWER = {"city.buildings": 60, "city.hills": False, "landmark.floors": 4, "render.shading": "flat"}
SIZE, TIME, MOMENT = (240, 240), 12.34, 0.02
FAR_OUT = (0, 0, -1_000_000.0)


@pytest.fixture(scope="module")
def renderer():
    with Renderer(load_scene("city", TOWN), SIZE) as renderer:
        yield renderer


@pytest.fixture(scope="module")
def world(renderer):
    return renderer.world


@pytest.fixture(scope="module")
def office():
    return World(load_scene("office", TOWER))


@pytest.fixture(scope="module")
def endless():
    return World(load_scene("endless", {"seed": 2, "traffic.radius": 300, "interiors.radius": 0}))


def boxes_seen(renderer, camera, states):
    """A dataset's boxes of these agents, which come from the GPU's own records, and the state of each."""
    dataset = DatasetRenderer(renderer)
    rows = {own: row for row, own in enumerate(states["instance"].tolist())}
    boxes = json.loads(dataset.encode(dataset.render(0, Pose(camera, TIME)))["boxes/000000.json"])
    boxes = [box for box in boxes if box["instance"] in rows]
    columns = {name: np.array([box[name] for box in boxes]) for name in ("label", "center", "size", "yaw")}
    return columns, states[[rows[box["instance"]] for box in boxes]]


def over_the_busiest(states, height):
    places = states["position"][~states["visiting"]][:400]
    place = places[(np.linalg.norm(places[:, None] - places, axis=2) < height).sum(axis=1).argmax()]
    return Camera(np.add(place, (0, height, 0.01)).tolist(), place.tolist(), 90)


def turns(first, second):
    return np.abs((first - second + 180) % 360 - 180)


def forwards(states):
    yaw = np.radians(states["yaw"])
    return np.column_stack([np.cos(yaw), np.zeros(len(yaw)), -np.sin(yaw)])


@pytest.mark.parametrize(("kind", "height", "least"), [("car", 90, 15), ("helicopter", 30, 1)])
def test_vehicles_have_the_boxes_that_a_dataset_gives_them(renderer, kind, height, least):
    states = renderer.world.agent_states(kind, TIME)
    boxes, states = boxes_seen(renderer, over_the_busiest(states, height), states)
    assert len(states) >= least and (boxes["label"] == Label[kind.upper()]).all()
    assert boxes["size"] == pytest.approx(states["size"], abs=0.002)
    assert boxes["center"] == pytest.approx(states["position"] + states["size"] * (0, 0.5, 0), abs=0.005)
    assert turns(boxes["yaw"], states["yaw"]).max() < 0.1
    assert kind != "car" or len(np.unique(np.round(states["yaw"] / 90) % 4)) == 4


def assert_people_match(boxes, states):
    """A dataset's box follows the limbs, and a state's is that of the figure at rest."""
    assert (boxes["label"] == Label.PERSON).all() and (states["category"] == Category.PERSON).all()
    assert np.linalg.norm((boxes["center"] - states["position"])[:, ::2], axis=1).max() < 0.3
    assert boxes["size"][:, 2] == pytest.approx(states["size"][:, 2], abs=0.005)
    assert np.percentile(turns(boxes["yaw"], states["yaw"]), 80) < 0.1  # The GPU eases them round corners.


def test_pedestrians_are_drawn_as_they_are_listed(renderer):
    states = renderer.world.agent_states("person", TIME)
    boxes, states = boxes_seen(renderer, over_the_busiest(states, 25), states)
    assert len(states) > 10 and not states["visiting"].any()
    assert_people_match(boxes, states)
    assert boxes["size"][:, 1] == pytest.approx(states["size"][:, 1], abs=0.07)


def test_the_landmarks_people_are_drawn_as_they_are_listed(office):
    with Renderer(office.scene, SIZE, world=office) as renderer:
        boxes, states = boxes_seen(renderer, office.view("room"), office.agent_states("person", TIME))
    assert np.isin(states["instance"], office.simulation.life.people(office.landmark)[0]).sum() >= 3
    assert_people_match(boxes, states)


def test_the_standing_box_fits_every_figure_but_for_its_bag():
    meshes, half = figure_levels()[0].meshes, np.divide(STANDING_BOX, (2, 1, 2))
    for build, (first, count, first_vertex) in zip(BUILDS, meshes.table.tolist(), strict=True):
        points = (
            meshes.vertices["position"][first_vertex + meshes.indices[first : first + count]] * FIGURE_BOX
        )
        assert points.max(axis=0) == pytest.approx(half, abs=0.002)
        assert (points[:, 0].min() > -half[0]) != build.bag


def assert_velocities_match(world, kind, time, least_speed, **area):
    now, later = (world.agent_states(kind, at, **area) for at in (time, time + MOMENT))
    _, one, other = np.intersect1d(now["instance"], later["instance"], return_indices=True)
    now, moved = now[one], (later["position"][other] - now["position"][one]) / MOMENT
    errors, speeds = np.linalg.norm(now["velocity"] - moved, axis=1), np.linalg.norm(moved, axis=1)
    assert speeds.max() > least_speed
    assert np.percentile(errors, 97) < 0.05 * least_speed  # A few start, stop or turn in that moment.
    assert np.linalg.norm(now["velocity"], axis=1).max() < 1.1 * speeds.max()
    return now[speeds > least_speed / 2]


@pytest.mark.parametrize("time", [0.0, TIME, 1800.0])
@pytest.mark.parametrize(("kind", "least_speed"), [("car", 8), ("person", 1)])
@pytest.mark.parametrize("is_far_out", [False, True])
def test_velocities_lead_to_the_next_places_and_point_forwards(
    world, endless, is_far_out, kind, least_speed, time
):
    own, area = (endless, {"near": FAR_OUT, "radius": 400}) if is_far_out else (world, {})
    moving = assert_velocities_match(own, kind, time, least_speed, **area)
    cosines = (moving["velocity"] * forwards(moving)).sum(axis=1) / np.linalg.norm(moving["velocity"], axis=1)
    assert len(moving) > 50 and np.percentile(cosines, 10) > 0.99 and cosines.min() > 0.5


def test_so_do_those_of_helicopters_and_of_people_indoors(world, office):
    flying = max(
        range(0, 400, 20), key=lambda time: np.abs(world.agent_states("helicopter", time)["velocity"]).max()
    )
    assert_velocities_match(world, "helicopter", flying + 0.3, 5)
    moving = assert_velocities_match(office, "person", TIME, 1)
    assert np.isin(moving["instance"], office.simulation.life.people(office.landmark)[0]).any()


def test_vans_are_the_cars_with_a_roof_over_two_metres_up(world):
    world.seek(TIME)
    cars = world.agent_states("car")
    hits = world.raycast_many(cars["position"] + (0, 2.4, 0), (0, -1, 0))
    assert np.array_equal(hits.instance, cars["instance"]) and (hits.label == Label.CAR).all()
    assert np.array_equal(cars["category"], np.where(hits.point[:, 1] > 2, Category.VAN, Category.CAR))
    assert 0.03 < np.mean(cars["category"] == Category.VAN) < 0.2
    assert set(world.agent_states("helicopter")["category"]) == {Category.HELICOPTER}


def test_a_scenes_own_car_model_makes_no_vans(tmp_path):
    trimesh.creation.box((2, 1, 5)).export(tmp_path / "crate.glb")
    keys = TOWN | {"city.buildings": 100, "traffic.car_model": str(tmp_path / "crate.glb")}
    assert set(World(load_scene("city", keys)).agent_states("car")["category"]) == {Category.CAR}


def test_those_who_are_visiting_are_under_a_roof_and_out_of_the_street(world):
    world.seek(TIME)
    people = world.agent_states("person")
    above, visiting = people["position"] + (0, 1.9, 0), people["visiting"]
    is_met = world.raycast_many(above, (0, -1, 0)).label == Label.PERSON
    assert 0.02 < visiting.mean() < 0.6 and is_met[~visiting].all() and is_met[visiting].mean() < 0.1
    roofs = world.source.searcher.raycast_many(
        np.add(above[visiting], (0, 500, 0)), (0, -1, 0), np.inf, False
    )
    assert (roofs.label == Label.BUILDING).mean() > 0.95
    assert not world.agent_states("car")["visiting"].any()


def test_near_keeps_those_within_the_radius_and_time_defaults_to_the_last_sought(world):
    world.seek(3.0)
    for kind in ("car", "person"):
        everyone = world.agent_states(kind, 3.0)
        point = everyone["position"][7]
        near = everyone[np.linalg.norm(everyone["position"] - point, axis=1) <= 150]
        assert 1 < len(near) < len(everyone)
        assert np.array_equal(world.agent_states(kind.upper(), near=point, radius=150), near)
    world.agent_states("car", 9.0)
    assert world.simulation.time == 3.0


@pytest.mark.parametrize("name", ["terrain", "planets"])
def test_a_world_with_no_streets_lists_nobody(world, name):
    states = World(load_scene(name)).agent_states("person", near=(0, 0, 0))
    assert states.shape == (0,) and states.dtype == world.agent_states("person").dtype


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("cars",), "car, person, helicopter"),
        ((None,), "car, person, helicopter"),
        (("car", math.nan), "seconds, not nan"),
        (("car", "now"), "seconds, not 'now'"),
        (("car", 0, (0, 0)), "three finite numbers"),
        (("car", 0, (0, 0, 0), -1), "zero or more metres"),
        (("car", 0, (0, 0, 0), math.inf), "at most 5,000 m"),
    ],
)
def test_bad_input_is_named(world, arguments, message):
    with pytest.raises(InputError, match=message):
        world.agent_states(*arguments)

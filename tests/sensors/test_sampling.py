"""Sampled cameras, against the buildings' own polygons."""

import numpy as np
import pytest
import shapely

from vkcity import Label, World, load_scene
from vkcity.sensors.datasets.sampling import Sampler


@pytest.fixture(scope="module")
def world():
    return World(load_scene("city", {"city.buildings": 80, "city.hills": False}))


def is_in_a_building(world, eye):
    outlines, shapes = world.source.buildings.outlines, world.source.buildings.shapes
    rings = np.split(outlines.points, outlines.ring_starts[1:-1])
    crossings = [shapely.contains_xy(shapely.Polygon(ring), eye[0], eye[2]) for ring in rings]
    within = np.add.reduceat(np.array(crossings, int), outlines.polygon_starts[:-1]) % 2 == 1
    return (within & (shapes["bottom"] <= eye[1]) & (eye[1] <= shapes["top"])).any()


@pytest.mark.parametrize(("place", "heights"), [("streets", (2, 3)), ("air", (20, 800)), ("rooms", (1, 400))])
def test_poses_are_in_their_place_and_depend_on_their_number_alone(world, place, heights):
    cameras = [Sampler(world, place).camera(number) for number in range(12)]
    assert len({camera.eye for camera in cameras}) == 12
    for camera in cameras:
        assert heights[0] < camera.eye[1] < heights[1]
        assert is_in_a_building(world, camera.eye) == (place == "rooms")
    assert Sampler(world, place).camera(7) == cameras[7] != Sampler(world, place, seed=1).camera(7)


def test_no_pose_is_inside_a_heap_of_boxes(tmp_path):
    low = np.random.default_rng(1).uniform(-40, 40, (40, 3)) * (1, 0, 1)
    high = low + np.array([22, 30, 22])
    np.save(tmp_path / "heap.npy", np.hstack([low, high]))
    sampler = Sampler(World(load_scene(tmp_path / "heap.npy")), "streets")
    for camera in map(sampler.camera, range(30)):
        assert not ((low < camera.eye) & (camera.eye < high)).all(axis=1).any()


@pytest.mark.parametrize("place", ["streets", "air"])
def test_no_pose_is_inside_terrain(place):
    world = World(load_scene("terrain"))
    eyes = np.array([Sampler(world, place).camera(number).eye for number in range(3)])
    assert (world.source.field.values(eyes[:, None])[0] < 0).all()


@pytest.mark.parametrize("count", [20, 300])
def test_street_poses_of_a_small_city_are_on_pavements_among_its_buildings(count):
    world = World(load_scene("city", {"city.buildings": count, "city.hills": False}))
    eyes = np.array([camera.eye for camera in map(Sampler(world, "streets").camera, range(60))])
    outlines = shapely.union_all(world.source.buildings.outlines.to_shapely())
    gaps = shapely.distance(outlines, shapely.points(eyes[:, ::2]))
    assert gaps.max() < 60 and np.median(gaps) < 15
    assert (world.raycast_many(eyes, (0, -1, 0)).label == Label.PAVEMENT).mean() > 0.9
    assert len(np.unique(eyes[:, ::2] // 20, axis=0)) > 15


def test_what_is_underground(world):
    assert world.source.is_underground((0, -200, 30), 0) and not world.source.is_underground((0, 0, 0), 0)
    numbers = world.source.chunk.numbers.tolist()
    plan = next(plan for plan in map(world.interiors.plan, numbers) if -1 in plan.floors)
    ((x, z),) = plan.frame.to_world([plan.floors[-1].records["rect"][-1].reshape(2, 2).mean(axis=0)])
    assert not world.source.is_underground((x, plan.level(-1) + 1.5, z), 0)
    assert world.source.is_underground((x, plan.level(-1) - 1.5, z), 0)


@pytest.mark.parametrize("scene", ["terrain", "planets"])
def test_what_is_under_other_grounds(scene):
    world = World(load_scene(scene))
    assert not any(world.source.is_underground(world.view(name).eye, 0) for name in world.view_names)
    assert world.source.is_underground((0, -200, 30), 0)

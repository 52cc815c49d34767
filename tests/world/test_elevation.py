"""A city on flat ground at 2,600 m is the same city as at 0, lifted."""

from itertools import chain

import numpy as np
import pytest
from msgspec.structs import replace

from tests.maps import box, line, osm_xml
from vkcity import Camera, InputError, Renderer, load_scene
from vkcity.sensors.datasets.sampling import Sampler
from vkcity.world.ground.ground import FlatGround
from vkcity.world.interiors.lids import ground_holes
from vkcity.world.sources.choice import source_type
from vkcity.world.tiles.tile import Detail, Tile
from vkcity.world.walking import Walker
from vkcity.world.world import World

LEVEL = 2600.0
UP = np.array([0, LEVEL, 0])
TIME = 7.3
KEYS = {"render.shading": "flat", "render.quality": "low", "interiors.radius": 20}
FIRE = {"emitters.fire.effect": "fire", "emitters.fire.anchor": "street", "emitters.fire.brazier": True}
FIRE |= {"emitters.fire.position": [6, 1.2, -12]}
TAGS = ({}, {"height": 22}, {"height": 80}, {"height": 12, "min_height": 5})
HOUSES = [
    (box(x, y, x + 26, y + 26), {"building": "yes", **TAGS[x // 50 + 2 * (y // 50)]})
    for x in (12, 62)
    for y in (12, 62)
]
ROADS = [
    (box(0, 0, 100, 100), {"highway": "residential"}),
    (line((50, -1), (50, 101)), {"highway": "residential"}),
    (line((130, -50), (135, 50), (130, 150)), {"natural": "coastline"}),
]


@pytest.fixture(scope="module", params=["generated", "tiled", "map", "footprints"])
def worlds(request, tmp_path_factory):
    """The low one and the high one."""
    if request.param == "generated":
        scene = load_scene("city", KEYS | FIRE | {"city.buildings": 300, "landmark.floors": 6})
    elif request.param == "tiled":
        scene = load_scene("endless", KEYS | {"traffic.radius": 400})
    else:
        path = tmp_path_factory.mktemp("map") / "town.osm"
        path.write_text(osm_xml(*HOUSES, *(ROADS if request.param == "map" else [])))
        scene = load_scene(path, KEYS)

    class Raised(source_type(scene)):
        ground = FlatGround(LEVEL)

    return World(scene), World(scene, Raised(scene))


def assert_lifted(low, high, fields=(), atol=1e-3):
    """For points, or for records with these fields of points and all others alike."""
    assert len(low) == len(high)
    if not fields:
        np.testing.assert_allclose(high, np.add(low, UP), rtol=0, atol=atol)
    for name in low.dtype.names if fields else ():
        wanted = low[name] + UP if name in fields else low[name]
        np.testing.assert_allclose(high[name], wanted, rtol=0, atol=atol, err_msg=name)


def lifted(camera):
    return Camera(camera.eye + UP, camera.target + UP, camera.fov)


def test_every_instance_and_emitter_is_lifted(worlds):
    def contents(source):
        batches, emitters = list(chain(*source.tiles())), list(source.emitters)
        for detail in Detail if hasattr(source, "tiling") else ():
            for row in (-1, 0):  # Downtown, and the river.
                tile = source.tiling.contents(Tile(detail, 0, row))
                batches, emitters = batches + tile.batches, emitters + list(tile.emitters)
        return batches, emitters

    (low, low_emitters), (high, high_emitters) = (contents(world.source) for world in worlds)
    assert len(low) > 10
    for one, other in zip(low, high, strict=True):
        assert_lifted(one.instances, other.instances, ("position", "anchor"))
    for one, other in zip(low_emitters, high_emitters, strict=True):
        assert_lifted(one.positions, other.positions)


def test_views_tours_and_sampled_poses_are_lifted(worlds):
    def cameras(world):
        found = [*map(world.view, world.view_names), *map(world.tour, np.linspace(0, world.tour_seconds, 9))]
        if not hasattr(world.source, "tiling"):  # There, each sample takes seconds.
            found += [Sampler(world, place).camera(0) for place in ("streets", "rooms", "air")]
        return np.array([(camera.eye, camera.target) for camera in found])

    assert_lifted(*map(cameras, worlds))


def test_rays_meet_the_same_instances(worlds):
    low, high = worlds
    directions = np.random.default_rng(0).normal(size=(300, 3)) * (1, 0.3, 1)
    reach = 600 if hasattr(low.source, "tiling") else np.inf
    for view in ("street", "room"):
        eye = low.view(view).eye
        below, above = (
            low.raycast_many(eye, directions, reach),
            high.raycast_many(eye + UP, directions, reach),
        )
        assert np.isfinite(below.distance).mean() > 0.4
        assert np.array_equal(below.instance, above.instance)
        np.testing.assert_allclose(above.distance, below.distance, rtol=1e-4, atol=1e-3)


def test_rooms_and_the_earth_are_lifted(worlds):
    low, high = worlds
    eye = np.array(low.view("room").eye)
    room = low.interiors.room_at(eye)
    assert room and high.interiors.room_at(eye + UP) == room != high.interiors.room_at(eye)
    plans = [world.interiors.plan(room[0]) for world in worlds]
    assert ground_holes(plans[0]) or low.landmark is None
    for one, other in zip(*map(ground_holes, plans), strict=True):
        assert_lifted(one.instances, other.instances, ("position", "anchor"))
    points = [np.insert(at[::2], 1, y) for at in (eye, low.view("street").eye) for y in (-60, -1.5, 1)]
    answers = [low.source.is_underground(point, 0) for point in points]
    assert answers[3:] == [True, True, False]
    assert [high.source.is_underground(point + UP, 0) for point in points] == answers


def test_the_ground_has_a_height_at_numbers_and_at_arrays(worlds):
    high = worlds[1]
    assert high.ground_height(3, -4) == LEVEL and isinstance(high.ground_height(3, -4), float)
    assert high.ground_height([[1], [2]], [5, 6, 7]).tolist() == [[LEVEL] * 3] * 2
    for x, z in (("east", 0), (np.nan, 0), ([1, 2], [1, 2, 3])):
        with pytest.raises(InputError, match="finite"):
            high.ground_height(x, z)


def test_agents_are_lifted(worlds):
    low, high = worlds
    place = np.array([700.0, 0, -500]) * hasattr(low.source, "tiling")
    for kind in ("car", "person", "helicopter"):
        below, above = (
            low.agent_states(kind, TIME, place, 700),
            high.agent_states(kind, TIME, place + UP, 700),
        )
        assert len(below) or kind == "helicopter" or not low.source.roads
        np.testing.assert_allclose(above["velocity"], below["velocity"], atol=0.05)
        above["velocity"] = below["velocity"]  # Measured over a millisecond, so it magnifies rounding.
        assert_lifted(below, above, ("position",))


@pytest.mark.parametrize("worlds", ["generated"], indirect=True)
def test_a_car_pushes_a_walker_aside(worlds):
    high = worlds[1]
    high.seek(TIME)
    middle = high.agent_states("car")["position"][0]
    walker = Walker(high, np.add(middle, (0, 1.5, 0)))
    walker.move((0, 0), 0.1)
    assert walker.feet[1] == pytest.approx(LEVEL, abs=1e-3) and np.linalg.norm(walker.feet - middle) > 1


def test_frames_have_the_same_ids_and_depths(worlds):
    names = ["street", "room"] if hasattr(worlds[0].source, "tiling") else ["street", "aerial", "room"]
    cameras, pictures = [worlds[0].view(name) for name in names], []
    for world, own in zip(worlds, (cameras, map(lifted, cameras)), strict=True):
        with Renderer(world.scene, (160, 90), world=world) as renderer:
            frames = (renderer.render(camera, TIME) for camera in own)
            pictures.append([(frame.instance, frame.depth) for frame in frames])
    for (low_ids, low_depth), (high_ids, high_depth) in zip(*pictures, strict=True):
        assert len(np.unique(low_ids)) > 4
        # Heights are rounded to float32, which may move an edge across the middle of a pixel.
        assert (low_ids == high_ids).mean() > 0.999
        assert np.isclose(high_depth, low_depth, rtol=1e-3).mean() > 0.999


@pytest.mark.parametrize("worlds", ["generated"], indirect=True)
def test_shaded_pictures_are_alike_by_night(worlds):
    """Haze, lamplight, the darkening of street canyons and the lights of rooms all go by height."""
    scene = load_scene("city", KEYS | {"render.shading": "full", "sky.hour": 22})
    scene = replace(worlds[0].scene, render=scene.render, sky=scene.sky)
    cameras, pictures = [worlds[0].view(name) for name in ("street", "aerial", "room")], []
    for world, own in zip(worlds, (cameras, map(lifted, cameras)), strict=True):
        with Renderer(scene, (160, 90), world=world) as renderer:
            pictures.append([renderer.render(camera, TIME).color.astype(float) for camera in own])
    for low, high in zip(*pictures, strict=True):
        assert low.std() > 10 and np.abs(high - low).mean() < 1

import json

import msgspec
import numpy as np
import pytest
import trimesh
from typer.testing import CliRunner

import vkcity
from vkcity import Camera, Label
from vkcity.app.cli import program
from vkcity.errors import InputError
from vkcity.sim.car_fitting import LARGEST_CAR
from vkcity.sim.figures import figures

SIZE = (192, 108)
TOWN = {"city.buildings": 500, "seed": 3, "render.quality": "low", "interiors.radius": 0}
LABELS = {"car": Label.CAR, "person": Label.PERSON, "helicopter": Label.HELICOPTER}


def town(**more):
    return vkcity.load_scene("city", TOWN | {key.replace("__", "."): value for key, value in more.items()})


@pytest.fixture(scope="module")
def opened():
    with vkcity.Renderer(town(), SIZE, validate=True) as renderer:
        earlier = len(renderer.device.messages)
        yield renderer
        assert renderer.device.messages[earlier:] == []


@pytest.fixture
def renderer(opened):
    opened.change(town())
    return opened


def over(place, height):
    return Camera(np.add(place, (0, height, 0)).tolist(), place.tolist(), 40)


def positions(renderer, kind, time):
    return renderer.world.agent_states(kind, time)["position"]


def in_the_road(renderer, kind, time):
    """One that no tree hides."""
    return int(np.argmin(positions(renderer, kind, time)[:, 1]))


@pytest.mark.parametrize("kind", LABELS)
def test_an_agent_is_drawn_where_it_is_listed_with_its_label_and_one_id(renderer, kind):
    renderer.change(town(render__shading="flat"))
    number, ids = in_the_road(renderer, kind, 3.0), set()
    for time in (3.0, 3.47):
        renderer.render(time=time)
        frame = renderer.render(over(renderer.agents(kind)[number], 4.5), time)
        middle = SIZE[1] // 2, SIZE[0] // 2
        assert frame.semantic[middle] == LABELS[kind]
        ids.add(int(frame.instance[middle]))
    assert len(ids) == 1


def test_agents_and_pictures_do_not_depend_on_what_came_before(renderer):
    renderer.change(town(sky__hour=22))
    street, aerial = renderer.view("street"), renderer.view("aerial")
    results = []
    for before in ([], [(aerial, 70.0), (street, 33.2)], [(street, 1.0), (aerial, 33.25)]):
        for camera, time in before:
            renderer.render(camera, time)
        frame = renderer.render(street, 33.25)
        results.append([frame.color, frame.instance, *map(renderer.agents, LABELS)])
    for other in results[1:]:
        assert all(map(np.array_equal, results[0], other))


def test_agents_are_those_of_the_last_render_even_after_an_old_frame_is_read(renderer):
    old = renderer.render(time=1.0)
    renderer.render(time=9.0)
    cars = renderer.agents("car")
    assert old.depth.size and np.array_equal(renderer.agents("car"), cars)


def test_culling_changes_no_pixel(renderer):
    frames = []
    for culling in ("occlusion", "none"):
        renderer.change(town(render__culling=culling, render__shading="flat"))
        frames.append(renderer.render(renderer.view("street"), 12.3).color)
    assert np.array_equal(*frames)


def test_the_street_view_is_alive_and_never_blocked(renderer):
    renderer.change(town(render__shading="flat"))
    street = renderer.view("street")
    assert street.eye[1] > LARGEST_CAR[1] and renderer.world.tour(0).eye[1] > LARGEST_CAR[1]
    for time in range(0, 40, 4):
        frame = renderer.render(street, time)
        assert frame.depth.min() > 1 and (frame.semantic == Label.CAR).mean() < 0.25
    assert np.isin([Label.CAR, Label.PERSON], renderer.render(street, 0).semantic).all()


def changed_ground(renderer, number):
    """How much brighter the road about a car is than when the cars are left out of the scene."""
    camera = over(positions(renderer, "car", 5.0)[number], 13)
    renderer.render(camera, 4.0)
    frame = renderer.render(camera, 5.0)
    empty = msgspec.structs.replace(renderer.scene, traffic=town(traffic__cars=0).traffic)
    with vkcity.Renderer(empty, SIZE) as other:
        without = other.render(camera, 5.0).color.astype(int)
    return (frame.color - without).mean(axis=2)[frame.semantic == Label.ROAD]


def test_cars_cast_shadows_by_day_and_light_the_road_at_night(renderer):
    roads, cars = renderer.world.source.roads, positions(renderer, "car", 5.0)
    bridges = roads.ends[roads.edges["bridge"]].mean(axis=1)
    in_the_open = int(np.abs((cars[:, ::2] @ (1, 1j))[:, None] - bridges).min(axis=1).argmin())
    assert (changed_ground(renderer, in_the_open) < -15).sum() > 50
    renderer.change(town(sky__hour=23))
    assert (changed_ground(renderer, in_the_open) > 15).sum() > 50


def test_lamps_stream_along_the_roads_from_the_air(renderer):
    renderer.change(town(sky__hour=23))
    camera = Camera((0, 1200, 600), (0, 0, 0), 30)
    first, second = (renderer.render(camera, time) for time in (0.0, 2.4))
    assert Label.CAR not in second.semantic
    assert (np.abs(first.color.astype(int) - second.color).max(axis=2) > 20).sum() > 100


def test_moving_cars_invalidate_no_cached_map_on_low(renderer):
    renderer.timers = True
    renderer.change(town(sky__hour=22))
    frame = [renderer.render(renderer.view("street"), time) for time in (1.0, 1.1)][-1]
    renderer.timers = False
    assert "place agents" in frame.passes and frame.stats["shadow_maps_redrawn"] == 0
    assert not {"sun shadows", "overhead maps"} & frame.passes.keys()


def test_an_unknown_kind_is_refused(renderer):
    with pytest.raises(InputError, match="car, person, helicopter"):
        renderer.agents("cars")


def test_info_counts_the_agents(renderer):
    options = [word for key, value in TOWN.items() for word in ("--set", f"{key}={value}")]
    info = json.loads(CliRunner().invoke(program(), ["info", "city", "--json", *options]).stdout)
    assert (info["cars"], info["people"]) == (len(renderer.agents("car")), len(renderer.agents("person")))


def test_a_scene_names_models_for_cars_and_people(tmp_path):
    for name, extents in {"crate": (2, 1, 5), "post": (0.3, 2, 0.3)}.items():
        trimesh.creation.box(extents).export(tmp_path / f"{name}.glb")
    (tmp_path / "own.toml").write_text('[traffic]\ncar_model = "crate.glb"\nperson_model = "post.glb"\n')
    with vkcity.Renderer(
        vkcity.load_scene(tmp_path / "own.toml", TOWN | {"render.shading": "flat"}), SIZE
    ) as own:
        tops = {}
        for kind in ("car", "person"):
            number = in_the_road(own, kind, 0.0)
            frame = own.render(over(own.agents(kind)[number], 4))
            middle = SIZE[1] // 2, SIZE[0] // 2
            tops[kind] = 4 - frame.depth[middle]
    stature = figures(frame.instance[middle][None])["size"][0, 1]
    assert tops == pytest.approx({"car": 1, "person": stature}, abs=0.05)

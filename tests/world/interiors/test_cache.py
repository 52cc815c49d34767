import numpy as np
import pytest
import shapely

from tests.maps import real_map
from vkcity import Error, load_scene
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.objects import Flag
from vkcity.world.interiors import cache as interiors_module
from vkcity.world.interiors.census import SAMPLE, estimate
from vkcity.world.interiors.openness import door_id, doors_of
from vkcity.world.world import World


@pytest.fixture(scope="module")
def office():
    return World(load_scene("office"))


def town(count=60, seed=0):
    return World(load_scene("city", {"city.buildings": count, "seed": seed}))


def place_of(world, point):
    """The floor and the room that hold a point, if any does."""
    for building in world.interiors.nearby(point, 0.01):
        if found := world.interiors.plan(building).locate(point):
            return world.interiors.floor(building, found[0]), found[1]
    return None


def test_floors_are_near_by_their_true_distance():
    world, random = town(200), np.random.default_rng(0)
    buildings = world.source.buildings
    polygons, records = buildings.outlines.to_shapely(), buildings.records[buildings.shapes["building"]]
    for x, z in buildings.outlines.points[::60] + random.normal(0, 15, 2):
        y, expected = random.uniform(-5, 70), set()
        gaps = shapely.distance(polygons, shapely.Point(x, z))
        for shape in np.flatnonzero((gaps < 41) & (buildings.shapes["floors"] > 0)):
            _, first, count = buildings.shapes[shape].item()[:3]
            base, rise = records[["base", "floor_height"]][shape].item()
            for floor in range(first or -1, first + count):
                if np.hypot(gaps[shape], max(abs(y - base - (floor + 0.5) * rise) - rise / 2, 0)) <= 40:
                    expected.add((shape, floor))
        near = world.interiors.nearby((x, y, z)).values()
        assert {(shape, n) for shapes in near for shape, floors in shapes for n in floors} == expected


def test_plans_are_dropped_and_come_back_with_the_users_edits(monkeypatch):
    monkeypatch.setattr(interiors_module, "KEPT_PLANS", 2)
    monkeypatch.setattr(interiors_module, "KEPT_FLOORS", 2)
    world = town()
    floor = world.interiors.floor(0, 1)
    shut = floor.objects
    world.open(shut["id"][shut["flags"] & Flag.NESTED.value > 0][0])
    opened = floor.objects
    for building in range(1, 4):
        world.interiors.floor(building, 0)
    again = world.interiors.floor(0, 1)
    assert again.plan is not floor.plan
    assert again.objects.tobytes() == opened.tobytes() != shut.tobytes()


def test_doors_start_as_the_seed_left_them_and_only_changes_count():
    world = town()
    plan = world.interiors.plan(int(world.source.buildings.records["floors"].argmax()))
    doors = doors_of(plan, plan.floors[2])
    states = doors.by_seed[doors.floors == 2][0].tolist()
    ids = door_id(plan, 2, np.arange(len(states)))
    assert [world.is_open(door) for door in ids] == states
    assert set(states) == {False, True}
    world.close(ids[states.index(True)])
    world.close(ids[states.index(True)])
    assert (world.is_open(ids[states.index(True)]), world.edits) == (False, 1)


@pytest.mark.parametrize("instance", [0, -3, 2**32, 1.5, "door", None])
def test_what_is_no_id_is_refused(office, instance):
    with pytest.raises(Error, match="Give an id"):
        office.open(instance)


def test_boxes_have_no_interiors(tmp_path):
    np.save(tmp_path / "boxes.npy", [[0, 0, 0, 9, 9, 9]])
    world = World(load_scene(tmp_path / "boxes.npy"))
    assert "room" not in world.view_names
    with pytest.raises(Error, match="no interiors"):
        world.open(1)


def test_a_scenes_model_is_found_beside_it_and_replaces_its_kind(tmp_path):
    import trimesh

    trimesh.creation.icosphere(1).export(tmp_path / "ball.glb")
    (tmp_path / "a.toml").write_text('city.buildings = 3\n[models]\nsofa = "ball.glb"\n')
    assert World(load_scene(tmp_path / "a.toml")).interiors.catalogue.replaced.sum() == 1
    with pytest.raises(Error, match='Did you mean "sofa"'):
        World(load_scene(tmp_path / "a.toml", {"models.sofaa": tmp_path / "ball.glb"}))


def test_the_census_is_close_to_a_full_count():
    world = town(40)
    floors = [world.interiors.floor(b, n) for b in range(40) for n in world.interiors.plan(b).floors]
    assert len(floors) > SAMPLE
    rooms, objects = np.sum([(len(floor.layout.rooms), len(floor.objects)) for floor in floors], axis=0)
    census = estimate(world.source.buildings, world.scene)
    assert census.rooms == pytest.approx(rooms, rel=0.1)
    assert census.objects + census.nested_objects == pytest.approx(objects, rel=0.15)


def test_the_office_is_a_tower_of_about_a_thousand_rooms_among_lower_buildings(office):
    floors = office.source.buildings.records["floors"]
    assert floors[office.landmark] == 19 > np.delete(floors, office.landmark).max()
    assert 900 < office.interiors.plan(office.landmark).room_count < 1100
    floor, room = place_of(office, office.view("room").eye)
    assert (floor.building, floor.layout.rooms[room].kind) == (office.landmark, RoomKind.OPEN_OFFICE)


def test_the_office_tour_walks_in_and_up_and_through_nothing(office):
    eyes = np.array([office.tour(at).eye for at in np.arange(0, office.tour_seconds + 0.2, 0.2)])
    places = [place_of(office, eye) for eye in eyes]
    assert places[0] is None
    assert {place[0].number for place in places if place} >= {0, 1}
    assert np.linalg.norm(np.diff(eyes, axis=0), axis=1).max() < 1.1
    assert not [at for at, eye in enumerate(eyes) if office.overlap(eye, 0.16, glass=True)]


@pytest.mark.parametrize("source", [(1, 0), (5, 1), (300, 2), "charleston_overture.geojson"])
def test_the_room_view_is_inside_and_the_window_view_outside_and_both_show_furniture(source):
    world = World(load_scene(real_map(source))) if isinstance(source, str) else town(*source)
    for name in ("room", "window"):
        view = world.view(name)
        assert bool(place_of(world, view.eye)) == (name == "room")
        right, up, forward = view.basis()
        spread = np.linspace(-0.45, 0.45, 12)
        hits = [world.raycast(view.eye, forward + x * right + y * up) for x in spread for y in spread]
        assert sum(bool(hit) and hit.label.name == "FURNITURE" for hit in hits) >= 6

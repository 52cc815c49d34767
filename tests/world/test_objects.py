"""The user's objects in a world: their keys, ids and edits, and the rays and walkers that meet them."""

import shutil

import numpy as np
import pytest
import trimesh
from trimesh.visual.material import PBRMaterial

from tests.objects import trace, triangles_of, write_block, write_lopsided
from vkcity import Category, InputError, Label, World, load_scene
from vkcity.scene.overrides import parse_overrides
from vkcity.world.objects.groups import GROUP_SIZE
from vkcity.world.walking import Walker

DOWN = (0, -1, 0)
GROUND = np.array([(-50, -1, -50, 50, 0, 50)], float)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    np.save(folder / "slab.npy", GROUND)
    write_block(folder / "cube.glb")
    write_lopsided(folder / "lopsided.glb")
    return folder


@pytest.fixture
def world(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return World(load_scene("slab.npy"))


@pytest.mark.parametrize(
    ("position", "keys"),
    [
        ((3, 20, -2), {"yaw": 35}),
        ((3, 20, -2), {"rotation": [1, 2, -1, 3], "scale": [2, 0.5, 1.5]}),
        ((1e6 + 0.3, 20, -1e6), {"yaw": -110, "scale": 1.7}),
    ],
)
def test_rays_meet_an_object_where_trimesh_does(world, position, keys):
    instance = world.add("lopsided.glb", (0, 5, 0))
    assert world.raycast((0, 9, -0.5), DOWN).instance == instance
    world.move(instance, position, **keys)
    triangles, random = triangles_of("lopsided.glb", position, **keys), np.random.default_rng(0)
    eye = np.add(position, (4, -6, 7))
    ways = triangles.mean(axis=(0, 1)) + random.normal(size=(300, 3)) - eye
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    hits, expected = world.raycast_many(eye, ways, 30), trace(triangles, eye, ways)
    assert 40 < np.isfinite(expected).sum() < 280
    np.testing.assert_allclose(hits.distance, expected, atol=1e-4)
    assert set(hits.instance[np.isfinite(expected)]) == {instance}
    assert world.raycast((0, 9, -0.5), DOWN).label == Label.BUILDING


def test_spheres_walkers_and_balls_meet_objects(world):
    wall, step = (
        world.add("cube.glb", (4, 0, 0), scale=(1, 3, 8)),
        world.add("cube.glb", (3, 0, 0), scale=(1, 0.2, 8)),
    )
    touched = {hit.instance: hit.distance for hit in world.overlap((3, 1, 0), 0.9)}
    assert touched == pytest.approx({wall: 0.5, step: 0.8})
    walker = Walker(world, (0, 1.62, 0))
    walker.move((2, 0), 3)
    assert walker.feet == pytest.approx((3.5 - 0.24, 0.2, 0), abs=0.01)
    world.throw((2, 2, 0), (8, 0, 0))
    assert world.simulation.balls[0].centre(2)[0] < 2
    world.remove(wall)
    walker.move((2, 0), 1)
    assert walker.feet == pytest.approx((5.26, 0, 0), abs=0.02)


@pytest.mark.parametrize("is_two_sided", [False, True])
def test_the_back_of_a_face_is_met_only_if_it_is_drawn(world, tmp_path, is_two_sided):
    sheet = trimesh.Trimesh([(-2, 0, 0), (2, 0, 0), (0, 3, 0)], [(0, 1, 2)])
    sheet.visual = trimesh.visual.TextureVisuals(material=PBRMaterial(doubleSided=is_two_sided))
    sheet.export(tmp_path / "sheet.glb")
    world.add(tmp_path / "sheet.glb", (0, 0, 0))
    hits = world.raycast_many([(0, 1, 4), (0, 1, -3)], [(0, 0, -1), (0, 0, 1)])
    assert hits.distance == pytest.approx([4, 3 if is_two_sided else np.inf])


def test_any_history_leaves_the_groups_and_hits_of_a_fresh_world(world):
    random, places = np.random.default_rng(1), {}
    for _ in range(6):
        for place in random.normal(size=(400, 3)) * (300, 0, 300) * random.random((400, 1)) ** 3:
            places[world.add("cube.glb", place)] = place
        for instance in random.permutation(list(places))[:200]:
            if random.random() < 0.5:
                world.remove(instance)
                del places[instance]
            else:
                places[instance] = random.normal(size=3) * (40, 1, 40)
                world.move(instance, places[instance])
        world.raycast((0, 9, 0), DOWN)
    fresh = World(world.scene)
    for place in places.values():
        fresh.add("cube.glb", place)
    groups, expected = (each.objects.snapshot().groups() for each in (world, fresh))
    assert [own.instances["position"].tolist() for own in groups] == [
        own.instances["position"].tolist() for own in expected
    ]
    assert len(groups) > 8
    assert max(group.count for group in groups) <= GROUP_SIZE
    above = np.add(list(places.values()), (0, 9, 0))
    assert np.array_equal(*(each.raycast_many(above, DOWN).distance for each in (world, fresh)))


def test_an_edit_remakes_one_group_and_leaves_the_earlier_snapshot(world):
    ids = [world.add("cube.glb", (0, number, 0)) for number in range(1000)]
    before = world.objects.snapshot()
    world.move(ids[500], yaw=45)
    (gone,), (came,) = world.objects.snapshot().since(before)
    assert set(world.objects.snapshot().groups()) ^ set(before.groups()) == {gone, came}
    assert not any(group.instances["rotation"][:, 1].any() for group in before.groups())


def test_ids_are_never_used_twice_and_avoid_the_buildings(world):
    first = world.add("cube.glb", (0, 0, 0))
    world.remove(first)
    assert first not in {world.add("cube.glb", (0, 0, 0)) for _ in range(50)}
    assert World(world.scene).add("cube.glb", (5, 5, 5)) == first
    clashing = World(world.scene)
    clashing.source.buildings.records["id"] = first
    assert clashing.add("cube.glb", (0, 0, 0)) != first


def test_a_scene_names_objects_whose_ids_outlast_its_edits(folder):
    text = 'city.boxes = "slab.npy"\ncity.origin = [25, 60]\n[objects.kiosk]\nmodel = "cube.glb"\n'
    (folder / "a.toml").write_text(text + 'position_lonlat = [25.0002, 60, 1]\ncategory = "Building"')
    world = World(load_scene(folder / "a.toml"))
    (x, z), kiosk = world.from_lonlat(25.0002, 60), world.object_ids["kiosk"]
    assert world.raycast((x, 9, z), DOWN)[:3] == (pytest.approx(7), kiosk, Label.BUILDING)
    assert world.feature(kiosk)["id"] == "kiosk"
    assert world.summary()["objects"] == 1

    other = '[objects.bin]\nmodel = "cube.glb"\nposition = [9, 0, 9]\n[objects.kiosk]'
    (folder / "a.toml").write_text(text.replace("[objects.kiosk]", other) + "position = [0, 0, 0]")
    scene = load_scene(folder / "a.toml")
    world.objects.set_named(scene.objects)
    assert world.object_ids == World(scene).object_ids
    assert world.raycast((0, 9, 0), DOWN).instance == kiosk
    assert world.raycast((x, 9, z), DOWN).distance == pytest.approx(9)


def test_a_move_keeps_the_keys_that_it_is_not_given(world):
    instance = world.add(
        "cube.glb", np.zeros(3, np.float32), yaw=np.float32(45), scale=2, category=Category.VAN
    )
    world.move(np.uint32(instance), (9, 0, 0))
    assert world.raycast((10.3, 9, 0), DOWN)[:3] == (pytest.approx(7), instance, Label.CAR)
    world.move(instance, rotation=(0, 0, 0, 5), category="Office Chair")
    assert world.raycast((10.3, 9, 0), DOWN).instance != instance
    assert world.raycast((9.9, 9, 0.9), DOWN).label == Label.FURNITURE


def test_a_model_is_read_again_only_when_it_has_been_saved(world, tmp_path):
    path = shutil.copy("cube.glb", tmp_path / "own.glb")
    world.add(path, (0, 0, 0))
    world.add(write_block(path, (1, 3, 1)), (5, 0, 0))
    path.unlink()
    world.add(path, (10, 0, 0))
    assert world.raycast_many([(x, 9, 0) for x in (0, 5, 10)], DOWN).distance == pytest.approx([8, 6, 6])


def test_a_model_is_read_again_when_a_file_that_it_names_is_saved(world, tmp_path):
    for x, height in enumerate((1, 3)):
        files = trimesh.exchange.gltf.export_gltf(trimesh.creation.box((0.5, 2 * height, 0.5)))
        for name, data in files.items():
            if not (x and name.endswith(".gltf")):
                (tmp_path / name).write_bytes(data)
        world.add(tmp_path / "model.gltf", (x, 0, 0))
    assert world.raycast_many([(0, 9, 0), (1, 9, 0)], DOWN).distance == pytest.approx([8, 6])


def test_a_name_may_hold_dots(folder):
    lamp = {"model": folder / "cube.glb", "position": (0, 0, 0), "category": Label.CAR}
    overrides = {"objects": {"lamp.001": lamp}} | parse_overrides(['objects."lamp.001".animation=7'])
    ((name, settings),) = load_scene("city", overrides).objects.items()
    assert (name, settings.category, settings.animation) == ("lamp.001", "car", "7")
    with pytest.raises(InputError, match=r'needs quotes: objects\."lamp\.001"'):
        load_scene("city", {"objects.lamp.001.yaw": 3})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"yaww": 3}, "Did you mean object.yaw"),
        ({"position": (1, 2)}, r"position must be \[x, y, z\]"),
        ({"position": (1, 2, np.nan)}, "position must be"),
        ({"position": (0, 0, 0), "position_lonlat": (1, 2, 3)}, "both set"),
        ({"position": None, "position_lonlat": (1, 2, 3)}, "no place on Earth"),
        ({"yaw": 1, "rotation": (0, 0, 0, 1)}, "yaw and rotation are both set"),
        ({"yaw": np.inf}, "yaw must be"),
        ({"rotation": (0, 0, 0, 0)}, "all zeros"),
        ({"rotation": (0, 90, 0)}, r"rotation must be \[x, y, z, w\]"),
        ({"scale": -1}, "scale must be a number"),
        ({"scale": True}, "scale must be"),
        ({"category": "bulding"}, "Did you mean building"),
        ({"category": "sky"}, "no category"),
        ({"model": "absent.glb"}, "no model file"),
        ({"model": "slab.npy"}, "not a glTF model"),
        ({"model": 7}, "model must be text"),
    ],
)
def test_a_bad_key_is_named_and_changes_nothing(world, keys, message):
    instance = world.add("cube.glb", (0, 0, 0))
    before = world.edits, world.objects.snapshot()
    with pytest.raises(InputError, match=message):
        world.add(**{"model": "cube.glb", "position": (1, 1, 1), **keys})
    with pytest.raises(InputError, match=message):
        world.move(instance, **keys)
    assert (world.edits, world.objects.snapshot()) == before


def test_what_cannot_hold_or_be_an_object_is_refused(world):
    world.remove(gone := world.add("cube.glb", (0, 0, 0)))
    for instance in (gone, world.raycast((0, 9, 0), DOWN).instance, "kiosk", 1.5, None):
        with pytest.raises(InputError, match="No object has the id"):
            world.move(instance, (0, 0, 0))
    with pytest.raises(InputError, match="position is missing"):
        world.add("cube.glb")
    with pytest.raises(InputError, match="planets"):
        World(load_scene("planets")).add("cube.glb", (0, 0, 0))
    with pytest.raises(InputError, match="planets is set with objects"):
        load_scene("planets", {"objects.a": {"model": "cube.glb", "position": (0, 0, 0)}})
    with pytest.raises(InputError, match=r"In \[objects.a\]: There is no model file"):
        World(load_scene("slab.npy", {"objects.a": {"model": "absent.glb", "position": (0, 0, 0)}}))

"""A scene's materials and facades: their keys and files, which buildings get a style, and exports."""

import io

import numpy as np
import pytest
import trimesh
from PIL import Image

from tests.maps import feature, square, write_map
from vkcity import InputError, World, load_scene
from vkcity.app.session import input_files
from vkcity.export.towns import add_town
from vkcity.formats.datasets.payload import fingerprint, pack
from vkcity.formats.gltf import Gltf
from vkcity.model.material_table import MaterialTable
from vkcity.model.materials import Pattern
from vkcity.scene.overrides import parse_overrides
from vkcity.world.buildings.records import Use
from vkcity.world.city.lattice import Patch
from vkcity.world.interiors.windows import openings
from vkcity.world.restyling import Restyling

RED = np.full((4, 8, 3), (200, 30, 30), np.uint8)


def scene_in(folder, text, **overrides):
    Image.fromarray(RED).save(folder / "red.png")
    (folder / "scene.toml").write_text(text)
    return load_scene(folder / "scene.toml", overrides)


def city(buildings=400, **tables):
    return World(load_scene("city", {"city.buildings": buildings, **tables})).source


def styles_of(buildings):
    return buildings.records["style"]["number"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("materials.pavment.roughness = 1", "Did you mean pavement"),
        ('materials.road.color = "#102030"', "Did you mean materials.road.colour"),
        ('materials.road.colour = "red"', "six hexadecimal digits"),
        ("materials.road.size = [1, 2, 3]", r"or \[width, height\]"),
        ('materials.larch.size = 1\nfacades.a.wall = "lerch"', "Did you mean larch"),
        ('facades.a.wall = "brick"', 'set base = "brick"'),
        ('facades.a.use = ["flats", "shops"]', "not 'shops'"),
        ("materials.road.colour = [1, 0, 0]", 'must be a colour, such as "#'),
        ("materials.road.colour = #102030", 'quote a colour: "#102030"'),
        ('materials.road.colour = "#10203080"', "six hexadecimal digits"),
        ('facades.a.ids = "way/1"', "whole numbers"),
        ('facades.a.property = "name"', "only a map's buildings"),
        ("facades.a = {min_height = 30, max_height = 20}", "max_height must be over"),
        ("facades.a = {window_sill = 0.7, window_head = 0.5}", "above window_sill"),
        ('materials.road.normal_texture = "gone.png"', "road.normal_texture: There is no picture .*gone.png"),
        ('materials.road.colour_texture = "scene.toml"', "is not a whole PNG, JPEG"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        World(scene_in(tmp_path, text, **{"city.buildings": 5}))


@pytest.mark.parametrize("text", ["#33aaff", "33AAFF", "#3af", " #33AAFFFF"])
def test_a_colour_is_read_as_programs_copy_it(text):
    Restyling(load_scene("city", {"materials.road.colour": text})).fill(table := MaterialTable())
    assert table.rows[Pattern.STREET].colour == 0x33AAFF


def test_ids_are_set_from_the_command_line():
    scene = load_scene("city", parse_overrides(["facades.a.ids=12, 13", "facades.b.ids=14"]))
    assert [each.ids for each in scene.facades.values()] == [("12", "13"), "14"]


def test_far_painted_walls_take_the_styles_of_low_buildings():
    materials = {"red": {"colour": "#ff0000"}, "blue": {"colour": "#0000ff"}}
    facades = {"half": {"wall": "red", "share": 0.5}, "towers": {"wall": "blue", "min_height": 50}}
    Restyling(load_scene("city", {"materials": materials, "facades": facades})).fill(table := MaterialTable())
    painted = table.rows[Pattern.IMPOSTOR]
    assert painted.alpha == pytest.approx(0.5, abs=0.1)
    assert tuple(painted.colour.to_bytes(3)) == pytest.approx((255, 0, 0), abs=3)


def test_pictures_are_inputs_of_their_scene(tmp_path):
    scene = scene_in(tmp_path, 'materials.road.colour_texture = "red.png"')
    assert tmp_path / "red.png" in input_files(str(tmp_path / "scene.toml"), scene)
    sent, before = pack(scene).unpack(tmp_path / "worker"), fingerprint(scene)
    assert fingerprint(sent) == before and "worker" in sent.materials["road"].colour_texture
    Image.fromarray(255 - RED).save(tmp_path / "red.png")
    assert fingerprint(scene) != before


def test_grey_pictures_of_any_depth_and_size_become_gltfs_channels(tmp_path):
    Image.fromarray(np.full((2, 2), 100 * 257, np.uint16)).save(tmp_path / "rough.png")
    Image.fromarray(np.full((4, 4), 200, np.uint8)).save(tmp_path / "metal.tif")
    text = 'materials.grass = {roughness_texture = "rough.png", metallic_texture = "metal.tif"}'
    row = World(scene_in(tmp_path, text, city={"buildings": 5})).source.materials.rows[Pattern.GRASS]
    assert (row.roughness, row.metallic) == (1, 1)
    assert (row.roughness_texture.picture.pixels[..., 1:3] == (100, 200)).all()


def test_shares_add_up_and_conditions_hold():
    plain = city().buildings
    one, shapes = int(plain.records["id"][7]), plain.shapes
    facades = {
        "a": {"share": 0.3},
        "b": {"share": 0.3},
        "tall": {"min_height": 40, "use": "Offices"},
        "one": {"ids": [one]},
    }
    numbers = styles_of(city(facades=facades).buildings)
    is_tall = np.isin(np.arange(400), shapes["building"][(shapes["top"] > 40.15) & (shapes["floors"] > 0)])
    is_tall &= (plain.records["use"] == Use.OFFICES) & (np.arange(400) != 7)
    assert is_tall.any() and np.array_equal(numbers == 3, is_tall)
    assert np.flatnonzero(numbers == 4).tolist() == [7]
    np.testing.assert_allclose(np.bincount(numbers)[:3] / np.sum(numbers < 3), (0.4, 0.3, 0.3), atol=0.07)


@pytest.mark.parametrize(
    "style",
    [
        {"bay_width": 6, "floor_height": 6, "window_width": 0.2, "window_sill": 0.7, "window_head": 0.9},
        {
            "bay_width": 1.6,
            "floor_height": 2.6,
            "window_width": 0.95,
            "window_sill": 0.05,
            "window_head": 0.4,
        },
    ],
)
def test_rooms_are_planned_round_a_styles_windows(style):
    source = city(facades={"all": style})
    buildings, records = source.buildings, source.buildings.records
    long = (buildings.bays > 0) & (buildings.outlines.lengths > 30)
    np.testing.assert_allclose(
        buildings.outlines.lengths[long] / buildings.bays[long], style["bay_width"], 0.1
    )
    for index in np.unique(records["family"], return_index=True)[1]:
        plan = source.interiors.plan(int(source.chunk.numbers[index]))
        bounds = openings(plan.floors[max(plan.floors)], records[index]).bounds[0] / style["floor_height"]
        assert bounds[1::2] == pytest.approx((style["window_sill"], style["window_head"]))


def test_an_endless_citys_tiles_style_a_building_as_its_start_did():
    source = city(facades={"some": {"share": 0.5, "min_height": 30}}, **{"city.endless": True})
    tiled = source.tiling.chunk(source.tiling.city(Patch(0, -1, 1, 0))).buildings.records
    _, first, later = np.intersect1d(source.buildings.records["id"], tiled["id"], return_indices=True)
    assert 0.1 < tiled["style"]["number"][later].mean() < 0.7
    assert np.array_equal(source.buildings.records["style"][first], tiled["style"][later])


@pytest.fixture
def town(tmp_path):
    tags = [{"building": "Church"}, {"year": 1990, "building:colour": "blue"}, {}, {"building:levels": 2}]
    features = [
        feature(square(40 * at), **({"building": "yes", "height": 12} | own)) | {"id": f"way/{at + 10}"}
        for at, own in enumerate(tags)
    ]
    return lambda **tables: World(load_scene(write_map(tmp_path, features), tables))


def test_a_maps_buildings_are_chosen_by_id_and_property(town):
    facades = {
        "a": {"property": "building", "values": ["church", "mosque"]},
        "b": {"property": "year", "values": 1990},
        "c": {"ids": ["way/13"], "floor_height": 3},
    }
    world = town(facades=facades)
    records = world.source.buildings.records
    found = {world.feature(int(own["id"]))["id"]: (own["style"]["number"], own["floors"]) for own in records}
    assert [found[f"way/{number}"][0] for number in range(10, 14)] == [1, 2, 0, 3]
    assert found["way/13"][1] == 4 and not world.source.buildings.shapes["colour"].any()
    assert not styles_of(town(facades=facades, city={"colour_by": "height"}).source.buildings).any()


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"ids": [10, 99]}, "no building '99'. Its ids are like 'way/1"),
        ({"property": "yeer"}, "facades.a.property: .* nearest are: 'year'"),
        ({"property": "building", "values": ["curch"]}, "Some that it has: church, yes"),
    ],
)
def test_what_a_map_lacks_is_named(town, style, message):
    with pytest.raises(InputError, match=message):
        town(facades={"a": style})


def test_an_export_has_the_grounds_picture_at_its_size_and_the_styles_windows(tmp_path):
    text = """
        city.buildings = 8
        materials.road = {colour_texture = "red.png", size = 4}
        materials.red = {colour_texture = "red.png"}
        facades.all = {wall = "red", window_width = 0.25, window_sill = 0.25, window_head = 0.75}
    """
    add_town(gltf := Gltf(), World(scene_in(tmp_path, text)).source, None, "coarse")
    meshes = trimesh.load(io.BytesIO(gltf.to_glb()), "glb", process=False).geometry.values()
    road = max((each for each in meshes if each.visual.material.name == "road"), key=lambda each: each.area)
    assert np.array_equal(road.visual.material.baseColorTexture, RED)
    np.testing.assert_allclose(np.ptp(road.visual.uv, axis=0) * (4, 2), road.extents[::2], rtol=1e-4)
    wall = next(each.visual.material for each in meshes if "with windows" in each.visual.material.name)
    assert np.mean(np.asarray(wall.baseColorTexture)[..., 0] < 255) == 0.25 * 0.5
    assert wall.baseColorFactor[0] > 20 * wall.baseColorFactor[1]

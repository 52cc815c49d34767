import re
from pathlib import Path

import numpy as np
import pytest

from vkcity import Camera, InputError, Scene, load_scene
from vkcity.scene.keys import all_keys
from vkcity.scene.loading import bundled_scenes, is_stated
from vkcity.scene.overrides import parse_overrides

# Every key of the first release. Stored scenes must keep opening, so this text is only ever added to.
STORED = """\
seed = -9007199254740993
[city]
buildings = 40
footprints = "maps/town.geojson"
height_field = "HEIGHTROOF"
height_unit = "ft"
crs = "EPSG:2263"
[sky]
hour = 6
[render]
quality = "low"
shading = "flat"
culling = "frustum"
shadow_cache = false
[views.west]
eye = [0, 10, 0]
target = [-1, 10, 0]
fov = 30
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="scene.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def test_an_empty_file_is_the_default_scene(write):
    assert load_scene(write("")) == Scene() == load_scene("city", {"sky.hour": Scene().sky.hour})


def test_every_bundled_scene_loads():
    scenes = {name: load_scene(name) for name in bundled_scenes()}
    assert scenes["city"].city.buildings == 15_000
    assert scenes["city_night"].sky.hour > 21


def test_a_stored_scene_opens_with_paths_relative_to_its_file(write, tmp_path):
    scene = load_scene(write(STORED))
    assert scene.seed == -(2**53) - 1
    assert Path(scene.city.footprints) == tmp_path / "maps" / "town.geojson"
    assert (scene.sky.hour, scene.render.culling, scene.render.shadow_cache) == (6, "frustum", False)
    assert scene.views == {"west": Camera((0, 10, 0), (-1, 10, 0), 30)}


def test_a_file_saved_on_windows_is_the_same_scene(write):
    assert load_scene(write(STORED.replace("\n", "\r\n"), "A.TOML", "utf-8-sig")) == load_scene(write(STORED))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[city]\nbildings = 3", "city.bildings. Did you mean city.buildings?"),
        ("[rendr]\nquality = 'low'", "Did you mean render.quality?"),
        ("hour = 3", "Did you mean sky.hour?"),
        ("sky_hour = 3", "Did you mean sky.hour?"),
        ("[Sky]\nHuor = 3", "Sky.Huor. Did you mean sky.hour?"),
        ("[sun]\nhour = 3", "sun.hour. Did you mean sky.hour?"),
        ("[view.a]\nfov = 3", "view. Did you mean views?"),
        ("terrain.a.shapes.b = { kind = 'box', szie = 1 }", "Did you mean terrain.a.shapes.b.size?"),
        ("sky.mood = 3", "sky.mood. The keys of [sky] are: hour, date"),
        ("sky.size = 3", "The keys of [sky] are"),
        ("weather.speed = 3", "The keys of [weather] are"),
        ("render.radius = 3", "The keys of [render] are"),
        ("[audio]\nvolume = 3", "audio. The keys of a scene are: seed, city"),
        ("[city]\nseed = 3", "Did you mean seed?"),
        ("[views.a]\neye = [0, 0, 0]\ntaget = [1, 1, 1]", "Did you mean views.a.target?"),
        ("[views.a]\neye = [0, 0, 0]", "[views.a]: target is missing"),
        ("[views.a]\neye = [0, 0]\ntarget = [1, 1, 1]", "views.a.eye must be [x, y, z]"),
        (
            "[views.a]\neye = [1, 1, 1]\ntarget = [1, 1, 1]",
            "[views.a]: A camera's eye and target must differ",
        ),
        ("sky.hour = 25", "sky.hour must be a number from 0 to 24, not 25"),
        ("sky.hour = nan", "sky.hour must be a number from 0 to 24, not nan"),
        ("city.buildings = inf", "city.buildings must be a whole number from 1 to 4,000,000"),
        ("city.buildings = 4000001", "city.buildings must be a whole number from 1 to 4,000,000"),
        ("city = {endless = true, boxes = 'b.npy'}", "only a generated city can be endless"),
        ("seed = true", "seed must be a whole number"),
        ("render.quality = 'ultra'", 'render.quality must be "high" or "low"'),
        ("city = 5", "city must be a table"),
        ("city.boxes = 'a.npy'\ncity.footprints = 'b.geojson'", "both set"),
        ("seed = 1\n\nsky.hour = = 3\n", "line 3"),
        ("seed = 1\nsky.hour =", "line 2"),
    ],
)
def test_a_fault_is_named(write, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_scene(write(text))


def test_a_file_that_is_no_scene_is_named(write):
    for source, message in [
        ("town", "bundled scene: city, "),
        ("nowhere/city.toml", "no file nowhere/city.toml"),
        (write("seed = 1", encoding="utf-16"), "not UTF-8"),
        (write("#" * (2 << 20), "large.toml"), "too large"),
    ]:
        with pytest.raises(InputError, match=message):
            load_scene(source)


def test_a_map_or_box_file_is_a_scene(write):
    town, boxes = write("", "Town.GeoJSON"), write("", "boxes.npy")
    assert load_scene(town).city.footprints == str(town)
    assert load_scene(boxes).city.boxes == str(boxes)


def test_overrides_add_to_the_file_with_paths_from_the_working_directory(write):
    overrides = {"seed": np.int64(4), "views": {"west": {"fov": 45}}, "city.footprints": Path("b.geojson")}
    scene = load_scene(write(STORED), overrides)
    assert (scene.seed, scene.city.buildings) == (4, 40)
    assert scene.views["west"] == Camera((0, 10, 0), (-1, 10, 0), 45)
    assert Path(scene.city.footprints) == Path.cwd() / "b.geojson"


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        ("seed=18446744073709551615", "seed", 2**64 - 1),
        ("seed = 007", "seed", 7),
        ("city.buildings=1e3", "city.buildings", 1000),
        ("render.quality=high", "render.quality", "high"),
        ('render.quality="high"', "render.quality", "high"),
        ("render.shadow_cache=True", "render.shadow_cache", True),
        ("city.height_field=2020", "city.height_field", "2020"),
        ("city.crs=+proj=utm +zone=33", "city.crs", "+proj=utm +zone=33"),
        ("views.west.eye=1,2.5,-3", "views.west.eye", (1, 2.5, -3)),
    ],
)
def test_set_takes_values_as_they_are_typed(write, typed, key, value):
    path = write(STORED)
    assert load_scene(path, parse_overrides([typed])) == load_scene(path, {key: value}) != load_scene(path)


def test_set_without_a_value_shows_the_form():
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_overrides(["seed"])


def test_a_stated_default_is_told_from_an_unset_key(write):
    assert not is_stated("render.quality", "city")
    assert is_stated("render.quality", "city", {"render.quality": "high"})
    assert is_stated("render.quality", write("render.quality = 'high'"))


def outcome(overrides):
    try:
        return load_scene("CITY", overrides)
    except InputError as error:  # Some choices need other keys too.
        return str(error)


@pytest.mark.parametrize("key", [key for key in all_keys().values() if key.choices], ids=lambda key: key.name)
def test_every_choice_takes_any_letter_case(key):
    name = key.name.replace("NAME", "Mine")
    needed = {"terrain.Mine.shapes.Mine.kind": "ground"} if name.startswith("terrain") else {}
    for choice in key.choices:
        expected = outcome(needed | {name: choice})
        assert f"{name} must be" not in str(expected)
        assert outcome(needed | {name: choice.upper()}) == expected
        assert outcome(needed | parse_overrides([f"{name}={choice.title()}"])) == expected


def test_text_that_looks_like_a_number_stays_text_in_a_named_table():
    assert load_scene("city", parse_overrides(["emitters.a.colour=102030"])).emitters["a"].colour == "102030"

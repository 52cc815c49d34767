import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from tests.maps import feature, write_map
from vkcity import __version__

TINY = ["--set", "city.buildings=5"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rendr city", "Did you mean render?"),
        ("missing.toml", "no file missing.toml"),
        ("city --size 0x10", "--size must be WxH"),
        ("render city -o a.png --size 8193x10", "to 8192"),
        ("render city -o a.png --time nan", "finite"),
        ("render city -o a.png --view roof", "The views are: aerial, street"),
        ("render city -o a.png --set sky.hour=30", "sky.hour must be"),
        ("render city -o a.gif", "must end in .png"),
        ("render city -o no/a.png", "no folder no"),
        ("render city -o .", "is a folder"),
        ("render city", "--output"),
        ("bench city --frames 0", "--frames"),
        ("bench city --json a --csv a", "already reads or writes"),
        ("bench town.geojson --json town.geojson", "already reads or writes"),
        ("bench city --plot a.txt", "must end in .png"),
        ("compare a.json b.json", "Cannot read a.json"),
    ],
)
def test_bad_input_exits_with_2_before_any_work(vkcity, tmp_path, monkeypatch, line, message):
    monkeypatch.setitem(sys.modules, "vkcity.render.renderer", None)
    town = write_map(tmp_path, [feature()])
    code, out, err = vkcity(line)
    assert (code, out, err.count("Error:")) == (2, "", 1)
    assert message in err
    assert list(tmp_path.iterdir()) == [town]


def test_an_unforeseen_failure_is_one_line_and_exit_1(vkcity, monkeypatch):
    monkeypatch.setattr("vkcity.app.tasks.info.World", lambda scene: 1 / 0)
    code, _, err = vkcity("info city")
    assert (code, err.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in err


def test_version_and_help(vkcity):
    assert vkcity("--version") == (0, f"vkcity {__version__}\n", "")
    assert "render" in vkcity("").out


def test_info_prints_a_table_or_json_alone(vkcity, tmp_path):
    write_map(tmp_path, [feature(height="40 ft"), {"geometry": None}])
    summary = json.loads(vkcity("info town.geojson --json").out)
    assert (summary["buildings"], summary["tallest_m"], summary["skipped"]) == (1, 12.19, {"no geometry": 1})
    assert "1 (no geometry)" in vkcity("info town.geojson").out


def test_info_needs_no_vulkan_and_no_map_libraries():
    blocked = "import sys; sys.modules.update(vulkan=None, glfw=None, osmium=None, pyproj=None)"
    program = f"{blocked}; from vkcity import *; from vkcity.app.cli import main; main()"
    output = subprocess.check_output([sys.executable, "-c", program, "info", "city", "--json", *TINY])
    assert json.loads(output)["buildings"] == 5


def test_only_floor_plans_and_maps_need_shapely():
    program = (
        "import sys; sys.modules.update(shapely=None); import vkcity.app.cli; from vkcity import *; "
        "print(len([*World(load_scene('city', {'city.buildings': 5})).source.tiles()]))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program])) > 0


@pytest.mark.parametrize("command", [["doctor"], ["render", "city", "-o", "a.png", *TINY]])
def test_no_driver_says_how_to_get_one(tmp_path, command):
    nowhere = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES"), str(tmp_path / "none.json"))
    line = [sys.executable, "-m", "vkcity", *command]
    result = subprocess.run(line, env=os.environ | nowhere, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "install" in result.stderr
    assert "Traceback" not in result.stderr


def test_commands_scenes_and_views_take_any_letter_case(vkcity, tmp_path):
    small = "--size 32x18 --set city.buildings=5 --set render.shading"
    assert vkcity(f"render city -o a.png --view street {small}=flat").code == 0
    assert vkcity(f"RENDER City -o b.png --view STREET {small}=FLAT").code == 0
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert vkcity("export city -o a.glb --building Street --set city.buildings=5").code == 0


@pytest.mark.parametrize(("rest", "stream"), [("", "out"), ("colour = 1", "err")])
def test_no_name_sends_control_characters_to_the_terminal(vkcity, tmp_path, rest, stream):
    name = r"Töö\u001b[2J\u009b\u0007\r\n\u202e"
    (tmp_path / "a.toml").write_text(
        f'city.buildings = 1\n[views."{name}"]\neye = [0, 9, 0]\ntarget = [9, 0, 0]\n{rest}', "utf-8"
    )
    printed = getattr(vkcity("info a.toml"), stream)
    assert r"Töö\x1b[2J\x9b\x07\r\n\u202e" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("emitters.a.sprite=gone.png", "gone.png"),
        ("emitters.a.sprite=junk.glb", "junk.glb"),
        ("emitters.a.sprite=dot.png emitters.a.columns=4", "fewer texels"),
        ("emitters.a.count=1000000 emitters.a.copies=2", "particles in all"),
        (
            " ".join(f"emitters.e{n}.sprite={n}.png emitters.e{n}.rows=256" for n in range(5)),
            "frames, and the limit",
        ),
        ("traffic.car_model=gone.glb", "no model file"),
        ("traffic.person_model=junk.glb", "junk.glb"),
        ("models.sofa=junk.glb", "junk.glb"),
        ("traffic.cars=100000", "traffic.cars"),
        ("city.endless=true traffic.radius=100 views.a.eye=9e8,9,0 views.a.target=0,0,0", "drawn up to"),
    ],
)
def test_info_refuses_what_render_does(vkcity, tmp_path, keys, message):
    (tmp_path / "junk.glb").write_text("junk")
    Image.new("RGBA", (2, 2)).save(tmp_path / "dot.png")
    scene = "city --set city.buildings=30 --set city.hills=false --set " + " --set ".join(keys.split())
    refusal = vkcity(f"render {scene} -o a.png --size 16x16")
    assert refusal.code == 2 and message in refusal.err
    assert vkcity(f"info {scene}") == refusal

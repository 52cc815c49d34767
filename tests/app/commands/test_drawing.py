import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image

from tests.maps import feature, write_map
from vkcity import Renderer, load_scene
from vkcity.app.session import open_renderer
from vkcity.errors import Error
from vkcity.render import selftest
from vkcity.render.selftest import pictures

SMALL = "--set city.buildings=60 --size 96x54"


def test_render_writes_what_the_api_gives(vkcity):
    assert vkcity(f"render city -o a.png --view street --time 3 {SMALL}").code == 0
    with (
        Renderer(load_scene("city", {"city.buildings": 60}), (96, 54)) as renderer,
        Image.open("a.png") as png,
    ):
        assert np.array_equal(png, renderer.render(renderer.view("street"), time=3).color)


def test_a_rendered_map_is_summarised_and_credited(vkcity, tmp_path):
    write_map(tmp_path, [feature(building="house"), None])
    code, _, err = vkcity("render town.geojson -o a.png --size 32x32")
    assert code == 0
    assert all(part in err for part in ("estimated", "not a feature", "city.height_field", "OpenStreetMap"))
    with Image.open("a.png") as png:
        assert "OpenStreetMap" in png.text["Copyright"]


def test_an_unknown_device_is_bad_input(vkcity):
    code, _, err = vkcity(f"render city -o a.png --device abacus {SMALL}")
    assert code == 2
    assert "abacus" in err


def test_bench_writes_captures_that_agree(vkcity, tmp_path):
    code, out, _ = vkcity(f"bench city --frames 7 --json - --csv a.csv --trace t.json --plot a.png {SMALL}")
    summary = json.loads(out)
    assert (code, summary["frames"], summary["size"]) == (0, 7, [96, 54])
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert np.mean([float(row["gpu_ms"]) for row in rows]) == pytest.approx(
        sum(summary["passes"].values()), 1e-4
    )
    assert all(0 < float(row["gpu_ms"]) <= float(row["frame_ms"]) for row in rows)
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert {event["name"] for event in events} > set(summary["passes"])
    with Image.open("a.png") as plot:
        assert plot.format == "PNG"
    (tmp_path / "a.json").write_text(out)
    assert vkcity("compare a.json a.json --fail-over 0").code == 0


@pytest.mark.parametrize(("options", "step", "jumps"), [("", 1 / 30, 4), ("--seconds 5", 0.5, 0)])
def test_bench_flies_unbroken_between_untimed_jumps(vkcity, monkeypatch, options, step, jumps):
    times, render = [], Renderer.render
    monkeypatch.setattr(
        Renderer, "render", lambda *args, time: times.append(time) or render(*args, time=time)
    )
    assert vkcity(f"bench city --frames 10 --time 2 --set render.shading=flat {options} {SMALL}").code == 0
    steps = np.diff(np.unique(times))
    assert (min(times), len(times)) == (2, 10 + jumps + 1)
    assert steps[steps < 1] == pytest.approx([step] * (9 - jumps))


def test_with_no_display_a_scene_becomes_a_numbered_picture(tmp_path):
    (tmp_path / "city.png").write_text("mine")
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    line = [sys.executable, "-m", "vkcity", "city", "--validate", *SMALL.split()]
    out = subprocess.check_output(line, cwd=tmp_path, env=headless, text=True)
    assert all(part in out for part in ("display", "city-2.png", " ms"))
    assert (tmp_path / "city.png").read_text() == "mine"
    with Image.open(tmp_path / "city-2.png") as png:
        assert png.size == (96, 54)


def test_a_validation_message_is_a_failure():
    scene = load_scene("city", {"city.buildings": 1})
    with pytest.raises(Error, match="planted"), open_renderer(scene, (8, 8), None, validate=True) as renderer:
        renderer.device.messages.append("planted")
    renderer.device.messages.remove("planted")


def test_selftest_passes_here_and_fails_with_a_check(vkcity, monkeypatch):
    assert vkcity("selftest").code == 0
    monkeypatch.setattr(selftest, "run", lambda *_: [selftest.Check("pyramid", False, "3 texels differ")])
    code, out, err = vkcity("selftest")
    assert (code, "3 texels differ" in out, "pyramid" in err) == (1, True, True)


def test_selftest_reports_a_wrong_picture_and_a_check_that_breaks(vkcity, monkeypatch):
    def broken(_rig):
        raise IndexError("the driver wrote rubbish")

    wrong = pictures.reference("city", "aerial")
    monkeypatch.setattr(selftest, "FAMILIES", [SimpleNamespace(checks=broken, __name__="broken")])
    monkeypatch.setattr(pictures, "VIEWS", {"planets": ("orbit", "nowhere")})
    monkeypatch.setattr(pictures, "reference", lambda *_: wrong)
    monkeypatch.setattr(pictures, "TIMED_SECONDS", 0)
    assert vkcity("selftest --report report.json").code == 1
    report = json.loads(Path("report.json").read_text())
    assert [check["passed"] for check in report["checks"]] == [False] * 3 and not report["passed"]
    assert report["checks"][0]["detail"] == "IndexError: the driver wrote rubbish"
    with urlopen(report["views"][0]["picture"]) as file, Image.open(file) as picture:
        assert picture.size == pictures.SIZE


def test_doctor_lists_a_usable_device(vkcity):
    code, out, _ = vkcity("doctor")
    assert code == 0
    assert "all that vkcity needs" in out

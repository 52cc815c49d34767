"""The real window, under Xvfb and the validation layer. Starting one is slow, so each test does much."""

import math
import tomllib

import numpy as np
import pytest
from PIL import Image

from tests.app.window.conftest import SCENE
from tests.maps import feature, square, write_map
from tests.objects import write_block
from vkcity import Renderer, load_scene

BELOW_MESSAGES, BELOW_ERRORS = slice(100, None), slice(240, None)  # Rows.
NO_INTERIORS = f"{SCENE}[interiors]\nradius = 0\n"  # They take a window hundreds of frames to stream in.
UNFOLD = ("mousemove 60 27", "click 1")  # A small window's panels.


def headless(window, view):
    """Traffic moves, so the window's time must be paused."""
    state = window.state
    scene = load_scene(window.scene, {"render.quality": state["quality"]})
    with Renderer(scene, state["size"]) as renderer:
        return renderer.render(renderer.view(view), state["time"]).color.astype(int)


def difference(window, view):
    """The most that any channel on the screen differs from a render with no window."""
    window.until(lambda state: state["settled"])
    return abs(window.pixels() - headless(window, view))[BELOW_MESSAGES].max()


def is_problem_colour(pixels):
    red, green, blue = np.moveaxis(pixels, -1, 0)
    return (red > 200) & (abs(green / red.clip(1) - 0.53) < 0.03) & (abs(blue / red.clip(1) - 0.48) < 0.03)


def test_keys_and_the_mouse_fly_the_camera(open_window):
    window = open_window(scene=NO_INTERIORS)
    touring = window.state
    assert touring["mode"] == "On the tour"
    assert window.settle()["eye"] != touring["eye"]

    still = window.send("key x")
    assert window.settle()["eye"] == still["eye"]
    ahead = window.send("keydown w", "keyup w")
    moved = np.subtract(ahead["eye"], still["eye"])
    assert moved / np.linalg.norm(moved) == pytest.approx(still["forward"])
    assert window.send("key e")["eye"][1] > ahead["eye"][1]
    assert window.send("click 4")["mode"] == "Flying at 38 m/s"

    assert window.send("mousemove_relative 30 0")["forward"] == pytest.approx(ahead["forward"])
    turned = window.send("mousedown 3", "mousemove_relative 100 0", "mouseup 3")
    assert np.cross(ahead["forward"], turned["forward"])[1] < 0  # Clockwise, seen from above.

    window.send("key c")
    printed = tomllib.loads(window.log[window.log.index("[views.") :].partition("\n\n")[0])
    assert printed["views"]["view_1"]["eye"] == turned["eye"]

    seen = window.send("key k", "key v key v")  # Moving cars would change the count.
    assert window.send("key f")["frozen"]
    elsewhere = window.send("key v")
    assert math.dist(elsewhere["eye"], seen["eye"]) > 20
    assert elsewhere["drawn"] == seen["drawn"]
    assert window.send("key f")["drawn"] != seen["drawn"]
    assert window.send("key t")["mode"] == "On the tour"
    window.quit()


def test_the_window_shows_the_picture_through_resizing_and_hiding(open_window):
    window = open_window("--view", "street", scene=NO_INTERIORS)
    assert not window.send("key k")["timers"]
    window.until(lambda state: state["settled"])
    covered = (window.pixels() != headless(window, "street")).any(axis=-1)
    assert 0.03 < covered.mean() < 0.2  # With a message or two.
    assert window.send(*UNFOLD, "mousemove 60 174", "click 1")["timers"]
    assert not window.send("key h")["timers"]
    assert difference(window, "street") == 0

    for size in ([1, 1], [901, 333], [127, 33], [500, 301]):
        window.xdotool("windowsize {} {} {}".format(window.id, *size))
        window.until(lambda state, size=size: state["size"] == size)
    assert difference(window, "street") == 0

    hidden = window.send(f"windowunmap --sync {window.id}")
    assert hidden["hidden"]
    assert window.settle()["submitted"] == hidden["submitted"]
    window.send(f"windowmap --sync {window.id}")
    window.focus()
    (window.folder / "probe" / "out-of-date").touch()
    window.until(lambda _: not (window.folder / "probe" / "out-of-date").exists())
    assert difference(window, "street") == 0

    (window.folder / "town.png").write_text("mine")
    window.send("key h key p")
    assert (window.folder / "town.png").read_text() == "mine"
    assert np.array_equal(Image.open(window.folder / "town-2.png"), headless(window, "street"))
    window.quit()


def test_a_surface_that_encodes_srgb_shows_the_same_colours(open_window):
    window = open_window("--view", "aerial", PROBE_FORMAT="B8G8R8A8_SRGB")
    window.send("key h key k")
    assert difference(window, "aerial") <= 1
    window.quit()


def test_saving_reloads_and_a_broken_save_loses_nothing(open_window):
    window = open_window("--view", "aerial")
    text, first = window.scene.read_text(), window.send("key h key k key w")

    window.scene.write_text(text + "[sky]\nhour = 9\n")
    assert window.until(lambda state: state["hour"] == 9)["worlds"] == 1
    assert not is_problem_colour(window.pixels()).any()

    window.save(window.scene, text + '"%s%n%s" = 1\n')
    broken = window.until(lambda state: state["problems"])
    assert "%s%n%s" in broken["problems"]["scene"]
    assert broken["problems"]["scene"] in window.log
    assert is_problem_colour(window.pixels()).any()
    assert (broken["hour"], broken["worlds"]) == (9, 1)

    window.save(window.scene, text.replace("200", "120"))
    mended = window.until(lambda state: state["buildings"] == 120)
    assert not mended["problems"]
    assert mended["eye"] == first["eye"]

    shader = window.folder / "copy" / "shaders" / "geometry" / "flat.frag"
    source, before = shader.read_text(), window.pixels()[BELOW_ERRORS]
    window.save(shader, source + "nonsense")
    assert "flat.frag" in window.until(lambda state: state["problems"])["problems"]["shaders"]
    assert np.array_equal(window.pixels()[BELOW_ERRORS], before)
    window.save(shader, source.rstrip().removesuffix("}") + "colour = vec4(1.0, 0.0, 1.0, 1.0); }")
    window.until(lambda state: not state["problems"])
    assert (window.pixels() == (255, 0, 255)).all(axis=-1).mean() > 0.2
    window.quit()


def test_a_dropped_map_opens_and_reloads(open_window):
    window = open_window("--set", "render.shading=flat")
    drop = window.folder / "probe" / "drop"
    window.save(drop, str(window.folder / "holiday %s.jpg"))
    assert window.until(lambda state: state["problems"])["buildings"] == 200

    (maps := window.folder / "maps é").mkdir()
    houses = [feature(square(east), height=10) for east in (0, 40, 80)]
    window.save(drop, str(town := write_map(maps, houses[:2])))
    assert not window.until(lambda state: state["buildings"] == 2)["problems"]
    assert window.xdotool(f"getwindowname {window.id}") == "town.geojson - vkcity"

    window.save(town, '{"type": "Feature')
    assert window.until(lambda state: state["problems"])["buildings"] == 2
    write_map(maps, houses)
    assert not window.until(lambda state: state["buildings"] == 3)["problems"]

    # From straight above the middle house, a drag picks nothing and a click picks it.
    view = "views.above = { eye_lonlat = [13.40074, 52.50009, 40], target_lonlat = [13.40074, 52.50009, 0] }"
    window.save(scene := maps / "above.toml", f'city.footprints = "town.geojson"\n{view}')
    window.save(drop, str(scene))
    window.until(lambda _: window.xdotool(f"getwindowname {window.id}") == "above.toml - vkcity")
    window.send("key v mousemove 330 170", "mousedown 1", "mousemove_relative 9 0", "mouseup 1")
    assert "properties" not in window.log
    window.send("click 1")
    assert '{"id": 1, "properties": {"height": 10}}' in window.log

    # An object needs no map.
    np.save(maps / "slab.npy", [(-9, -1, -9, 9, 0, 9.0)])
    write_block(maps / "kiosk.glb", (4, 4, 4))
    site = 'city.boxes = "slab.npy"\nviews.above = { eye = [0, 20, 0], target = [0, 0, 0] }\n'
    kiosk = 'render.shading = "flat"\nobjects.kiosk = { model = "kiosk.glb", position = [0, 0, 0] }'
    window.save(scene, site + kiosk)
    window.until(lambda state: state["buildings"] == 1)
    window.send("key v mousemove 330 170", "click 1")
    assert '{"id": "kiosk", "properties": {"model":' in window.log
    window.quit()


def test_the_overlay_changes_a_fully_shaded_scene(open_window):
    window = open_window("--view", "street", scene="city = { buildings = 200, origin = [13.4, 52.5] }")
    before = window.state
    window.send(*UNFOLD, "mousemove 60 111", "click 1", "mousemove 60 90", "click 1")  # Render, and Scene.
    night = window.send("mousemove 236 132", "mousedown 1", "mousemove 230 132", "mouseup 1")
    assert night["hour"] > 21
    assert window.send("mousemove 236 153", "mousedown 1", "mousemove 230 153", "mouseup 1")["month"] >= 11
    assert not window.send("mousemove 123 258", "click 1")["shadow_cache"]
    after = window.send("click 4")
    assert [after[key] for key in ("forward", "mode", "worlds")] == [before["forward"], before["mode"], 1]
    window.quit()


def test_a_slow_device_gets_a_smaller_picture_unless_the_scene_says(open_window):
    window = open_window(
        "--size", "640x480", "--set", "render.quality=high", scene=NO_INTERIORS, PROBE_SLOWNESS="1e4"
    )
    slowed = window.until(lambda state: state["size"] != [640, 480])
    assert (slowed["size"], slowed["quality"]) == ([462, 347], "high")
    window.save(window.scene, NO_INTERIORS.replace("[render]", "[render]\nwindow_scale = 0.9"))
    window.until(lambda state: state["size"] == [576, 432])
    window.quit()


def test_a_fast_device_gets_high_quality_unless_the_scene_says(open_window):
    window = open_window(scene=NO_INTERIORS.replace('quality = "low"', ""), PROBE_SLOWNESS="1e-4")
    window.until(lambda state: state["quality"] == "high")
    window.save(window.scene, NO_INTERIORS)
    window.until(lambda state: state["quality"] == "low")
    assert window.settle(16)["quality"] == "low"  # Long enough for a decision.
    window.quit()

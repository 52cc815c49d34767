import math
import re
from pathlib import Path
from types import SimpleNamespace

import glfw
import msgspec
import numpy as np
import pytest

from vkcity import Camera
from vkcity.app.window import bindings
from vkcity.app.window.clock import LONGEST_STEP, Clock
from vkcity.app.window.controllers import BOOST, FASTEST, RADIANS_A_POINT, SLOWEST, Flying
from vkcity.app.window.display import Input
from vkcity.app.window.overlay.panels import switches
from vkcity.scene.camera import MAX_COORDINATE
from vkcity.scene.settings import Render
from vkcity.world.sources.source import WorldSource

EAST = Camera((0, 10, 0), (5, 10, 0), fov=40)


def flown(camera=EAST, seconds=1.0, **happened):
    flying = Flying(camera)
    flying.speed = 10.0
    flying.update(SimpleNamespace(source=WorldSource), bindings.steering(Input(**happened)), seconds)
    return flying


@pytest.mark.parametrize(
    ("keys", "eye"),
    [
        ("W", (10, 10, 0)),
        ("S", (-10, 10, 0)),
        ("D", (0, 10, 10)),
        ("A", (0, 10, -10)),
        ("E", (0, 20, 0)),
        ("Q", (0, 0, 0)),
        ("W S", (0, 10, 0)),
        ("W D", (10 / math.sqrt(2), 10, 10 / math.sqrt(2))),
        ("W RIGHT_SHIFT", (10 * BOOST, 10, 0)),
    ],
)
def test_keys_move_the_camera_without_turning_it(keys, eye):
    camera = flown(held={getattr(glfw, f"KEY_{name}") for name in keys.split()}).camera
    assert camera.eye == pytest.approx(eye)
    assert camera.basis() == pytest.approx(EAST.basis())
    assert camera.fov == EAST.fov


def test_dragging_right_turns_from_east_to_south():
    camera = flown(drag=(math.pi / 2 / RADIANS_A_POINT, 0)).camera
    assert camera.basis()[2] == pytest.approx((0, 0, 1))


@pytest.mark.parametrize("down", [-1e5, 1e5])
def test_the_camera_never_tips_over(down):
    right, _, forward = flown(drag=(0, down)).camera.basis()
    assert right == pytest.approx(EAST.basis()[0])
    assert forward[1] == pytest.approx(-np.sign(down), abs=1e-3)


def test_a_view_straight_down_is_kept_and_then_left_smoothly():
    down = Camera((0, 100, 0), (0, 0, 0))
    assert flown(down).camera is down
    assert flown(down, held={glfw.KEY_D}).camera.basis() == pytest.approx(down.basis(), abs=0.02)


def test_speed_and_position_have_limits():
    assert [flown(wheel=notches).speed for notches in (-200, 200)] == [SLOWEST, FASTEST]
    assert flown(held={glfw.KEY_W}, seconds=1e9).camera.target[0] <= MAX_COORDINATE


def test_only_reaching_for_the_camera_stops_the_tour():
    assert bindings.takes_over(Input(pressed=[glfw.KEY_W]))
    assert bindings.takes_over(Input(drag=(1, 0)))
    assert not bindings.takes_over(Input(pressed=[glfw.KEY_P, glfw.KEY_H], pointer=(5, 5)))


def test_the_clock_skips_a_stall_and_its_rate_spares_the_camera():
    clock = Clock(100.0)
    clock.elapsed, clock.rate = 60.0, 2.0
    assert clock.advance() == LONGEST_STEP
    assert clock.time == 100.0 + 2 * LONGEST_STEP


def test_no_key_does_two_things():
    keys = [binding.key for binding in bindings.BINDINGS if binding.key]
    keys += [*np.ravel(bindings.AXES), *bindings.BOOST_KEYS, bindings.QUIT_KEY]
    assert len(set(keys)) == len(keys)


def test_the_manual_lists_the_bindings():
    page = (Path(__file__).parents[3] / "docs" / "controls.md").read_text(encoding="utf-8")
    table = re.search(r"^\| Control \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    assert table == "".join(f"| {binding.label} | {binding.help} |\n" for binding in bindings.BINDINGS)


def test_every_render_key_that_is_not_a_number_has_a_switch():
    defaults = msgspec.structs.asdict(Render())
    expected = [key for key, value in defaults.items() if isinstance(value, bool | str)]
    assert [switch.key for switch in switches()] == expected
    assert all(defaults[switch.key] in switch.options for switch in switches())


def test_time_pauses_and_speeds_up_within_limits():
    clock = Clock(5.0)
    clock.elapsed = 0.1
    clock.pause()
    assert clock.advance() == 0.1 and clock.time == 5.0
    assert [clock.scale_rate(2) for _ in range(7)][-1] == "Time runs at 32x."
    assert clock.advance() == 0.1 and clock.time == pytest.approx(8.2)

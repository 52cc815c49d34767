"""Walk mode in the real window."""

import numpy as np
import pytest

from tests.app.window.conftest import SCENE
from tests.world.guide import Guide
from vkcity import World, load_scene
from vkcity.world.walking import EYE_HEIGHT


def test_g_walks_up_to_a_door_and_space_opens_it(open_window, tmp_path):
    (tmp_path / "plain.toml").write_text(SCENE, encoding="utf-8")
    world = World(load_scene(tmp_path / "plain.toml"))
    guide = Guide(world, int(world.source.buildings.records["floors"].argmax()))
    plan, door = guide.plan, guide.plan.entrance.centre + np.multiply(guide.plan.entrance.along, 0.2)
    eye, target = (guide.point(door + guide.inward * step, 0, 2.2).tolist() for step in (-3, 100))
    target[1] -= 20
    scene = f"{SCENE}[views.door]\neye = {eye}\ntarget = {target}\n"
    window = open_window("--view", "door", "--set", "traffic.people=0", scene=scene)  # They open doors too.

    def depth(state):
        return plan.entrance.edge.depth(plan.frame.to_local(state["eye"][::2]))

    window.xdotool("key g")
    window.until(lambda state: state["mode"].startswith("Walking") and state["eye"][1] < 1.8)
    assert window.state["handle"] is None
    window.xdotool("keydown w")
    window.until(lambda state: depth(state) > -0.3)
    stopped = window.settle(12)
    assert depth(stopped) < 0 and stopped["handle"][1:] == ["door", False]

    window.xdotool("key space")
    window.until(lambda state: depth(state) > 0.6)
    inside = window.send("keyup w")
    assert inside["eye"][1] == pytest.approx(plan.level(0) + EYE_HEIGHT, abs=0.03)
    assert window.send("key g")["mode"].startswith("Flying")

    paused = window.send("key k")["time"]
    assert window.settle()["time"] == paused < window.send("key period", "key comma key comma")["time"]
    assert all(f"Time runs at {rate}x." in window.log for rate in (2, 0.5))

    window.send("keydown q")
    window.until(lambda state: state["eye"][1] < -10)
    window.send("keyup q", "key g")
    window.until(lambda state: state["mode"].startswith("Flying") and "nothing below" in window.log)
    window.quit()

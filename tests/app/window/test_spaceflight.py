import math

import numpy as np
import pytest

from vkcity import Camera, World, load_scene
from vkcity.app.window.controllers import Steering
from vkcity.app.window.spaceflight import Spaceflight
from vkcity.arrays import normalised
from vkcity.world.planets.site import EYE_HEIGHT

HOUR, STEP = 12.0, 0.05
FORWARD = Steering(move=(0, 0, 1))


@pytest.fixture(scope="module")
def world():
    return World(load_scene("planets"))


def altitude(world, flight, time=0.0):
    return world.source.system.standing(flight.camera.eye, time, HOUR).altitude


@pytest.mark.parametrize("seconds", [0.0, 25.0, 40.0])
def test_speed_is_in_proportion_to_altitude(world, seconds):
    flight = Spaceflight(start := world.tour(seconds), lambda: (0.0, HOUR))
    before = altitude(world, flight)
    flight.update(world, FORWARD, STEP)
    assert math.dist(flight.camera.eye, start.eye) == pytest.approx(0.6 * before * STEP)


def test_a_dive_from_orbit_stops_at_eye_height_and_levels_out(world):
    flight = Spaceflight(Camera((2e7, 1e6, 0), (0, 0, 0), up=(0, 1, 1)), lambda: (0.0, HOUR))
    for _ in range(200):
        flight.update(world, FORWARD._replace(boost=True), STEP)
    assert altitude(world, flight) == pytest.approx(EYE_HEIGHT, abs=0.01)
    for turn in [(5, -12)] * 50 + [(20, 0)] * 50:
        flight.update(world, Steering(turn=turn), STEP)
    right, top, _ = flight.camera.basis()
    assert abs(right @ normalised(flight.camera.eye)) < 0.01
    assert top @ normalised(flight.camera.eye) > 0.9


def test_the_mouse_turns_the_camera_its_own_way(world):
    start = world.view("surface")
    flight = Spaceflight(start, lambda: (0.0, HOUR))
    flight.update(world, Steering(turn=(100, 50)), STEP)
    right, top, _ = start.basis() @ flight.camera.basis()[2]
    assert right > 0.2
    assert top < -0.1


def test_a_camera_near_a_moon_goes_round_with_it(world):
    time = 0.0
    eye = world.source.system.places(time, HOUR).centres[1] + (0, 2e6, 0)
    flight = Spaceflight(Camera(tuple(eye), (0, 0, 0)), lambda: (time, HOUR))
    for time in (0.0, 30.0, 60.0):  # noqa: B007 (The flight reads it.)
        flight.update(world, Steering(), STEP)
    assert np.allclose(
        flight.camera.eye, world.source.system.places(time, HOUR).centres[1] + (0, 2e6, 0), atol=1e-3
    )


def test_the_window_flies_among_planets(open_window):
    window = open_window("--view", "orbit", scene='planets.home.kind = "desert"\nrender.shading = "flat"')
    start = window.state
    nearer = window.send("keydown w", "keyup w")
    assert start["mode"].endswith("km/s")
    assert math.hypot(*nearer["eye"]) < math.hypot(*start["eye"]) - 10_000
    landed = window.send("key v")
    assert landed["mode"] == "Flying at 4.8 m/s"
    window.send("key g")
    assert window.until(lambda state: state["mode"].startswith("Flying"))["eye"] == landed["eye"]
    window.quit()

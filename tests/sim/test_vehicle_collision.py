"""A walker in the traffic."""

import numpy as np
import pytest

import vkcity
from vkcity.sim.vehicle_collision import VehicleCollision
from vkcity.world.walking import EYE_HEIGHT, Walker

SCENE = {"city.buildings": 200, "interiors.radius": 0, "traffic.people": 0}


@pytest.fixture(scope="module")
def world():
    return vkcity.World(vkcity.load_scene("city", SCENE))


def car_at(world, time, speeds):
    """The middle, heading and id of one that goes straight on at such a speed."""
    now, later = (world.agent_states("car", at) for at in (time, time + 1))
    speed = np.linalg.norm(later["position"] - now["position"], axis=1)
    car = now[(speeds[0] <= speed) & (speed <= speeds[1]) & (now["yaw"] == later["yaw"])][0]
    world.seek(time)
    yaw = np.radians(car["yaw"])
    return car["position"], np.array([np.cos(yaw), 0, -np.sin(yaw)]), car["instance"]


def touched(world, walker, radius):
    """By the dynamic colliders, which the walker does not use."""
    return [hit.instance for hit in world.overlap(walker.feet + np.array([0, 0.6, 0]), radius)]


def test_a_standing_car_stops_a_walker(world):
    middle, heading, car = car_at(world, 15, (0, 0.01))
    left = np.cross((0, 1, 0), heading)
    walker = Walker(world, middle + 1.5 * left + (0, EYE_HEIGHT, 0))
    walker.move(tuple(-2 * left[::2]), 2)
    assert 1 < (walker.feet - middle) @ left < 1.4
    assert car in touched(world, walker, 0.45) and car not in touched(world, walker, 0.2)


@pytest.mark.parametrize("frame_seconds", [1 / 30, 0.25])
def test_a_car_pushes_a_walker_aside_and_is_seldom_looked_for(world, frame_seconds, monkeypatch):
    middle, heading, car = car_at(world, 15, (8, 20))
    start, looks, cars = middle + 6 * heading, [], world.simulation.cars_near
    monkeypatch.setattr(world.simulation, "cars_near", lambda *asked: looks.append(asked) or cars(*asked))
    walker, passed = Walker(world, np.add(start, (0, EYE_HEIGHT, 0))), []
    for time in (times := np.arange(15, 16.3, frame_seconds)):
        world.seek(time)
        walker.move((0, 0), frame_seconds)
        passed.append(car in touched(world, walker, 0.5))
        assert car not in touched(world, walker, 0.2)
    assert any(passed) and abs((walker.feet - start) @ heading) < 0.1
    assert 1 < np.linalg.norm(walker.feet - start) < 1.4
    assert len(looks) < len(times) or frame_seconds > 0.1


@pytest.mark.parametrize(("above", "is_met"), [(0, True), (-5, False), (5, False)])
def test_a_car_on_another_level_is_not_in_the_way(world, above, is_met):
    middle, _, _ = car_at(world, 15, (0, 20))
    assert bool(VehicleCollision(world.simulation, 0.3).ways_out(np.add(middle, (0, above, 0)))) == is_met


def test_the_search_for_near_cars_misses_none(world):
    for time in (0, 3.04, 15.17):
        world.seek(time)
        everyone = world.agent_states("car")
        for point in everyone["position"][::5]:
            near = everyone["instance"][np.linalg.norm(everyone["position"] - point, axis=1) <= 12]
            found = world.simulation.cars_near(tuple(point), 12)["id"]
            assert np.isin(near, found).all() and len(found) < len(everyone) / 3

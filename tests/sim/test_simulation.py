"""Queries meet what moves, with a renderer or without."""

import subprocess
import sys

import numpy as np
import pytest

from vkcity import Label, Renderer, World, load_scene

TOWN = {"city.buildings": 200, "city.hills": False, "interiors.radius": 0, "render.shading": "flat"}
ENDLESS = {"seed": 2, "traffic.radius": 300, "interiors.radius": 0}
FAR_OUT = (0, 0, -1_000_000.0)
SIZE, DOWN, AIMED_AT = (32, 18), (0, -1, 0), 40
LATER = 47.33  # In the second signal cycle.
LABELS = {"car": Label.CAR, "person": Label.PERSON}


def town():
    return World(load_scene("city", TOWN))


def aim(world, kind, time, near=None):
    """The ids of 40 agents, and the hits of rays from just above them."""
    world.seek(time)
    states = world.agent_states(kind, near=near, radius=350)
    states = states[~states["visiting"]]
    # Walkers who are at a door may be under its lintel.
    is_clear = world.source.searcher.raycast_many(states["position"] + (0, 2.4, 0), DOWN, 2, True).label == 0
    states = states[is_clear]
    states = states[:: len(states) // AIMED_AT][:AIMED_AT]
    assert len(states) == AIMED_AT
    return states["instance"], world.raycast_many(states["position"] + (0, 2.4, 0), DOWN)


def answers(world, time):
    states = [world.agent_states(kind, time) for kind in LABELS]
    hits = [aim(world, kind, time)[1] for kind in LABELS]
    return [each.tobytes() for each in states] + [(h.instance.tolist(), h.distance.tolist()) for h in hits]


@pytest.fixture(scope="module")
def alone():
    """No renderer ever draws this one."""
    return town()


@pytest.fixture(scope="module")
def endless():
    """Nor this."""
    return World(load_scene("endless", ENDLESS))


@pytest.mark.parametrize("time", [0.0, LATER])
@pytest.mark.parametrize("kind", LABELS)
def test_rays_meet_agents_with_no_renderer(alone, kind, time):
    ids, hits = aim(alone, kind, time)
    assert np.array_equal(hits.instance, ids) and (hits.label == LABELS[kind]).all()


@pytest.mark.parametrize("time", [0.0, LATER])
@pytest.mark.parametrize("kind", LABELS)
def test_rays_meet_commuters_far_out_with_no_renderer(endless, kind, time):
    ids, hits = aim(endless, kind, time, near=FAR_OUT)
    assert np.array_equal(hits.instance, ids) and (hits.label == LABELS[kind]).all()


def test_rays_miss_cars_that_have_driven_on(alone):
    cars = alone.agent_states("car", 0.0)
    alone.seek(LATER)
    assert (
        alone.raycast_many(cars["position"] + (0, 2.4, 0), DOWN).instance == cars["instance"]
    ).mean() < 0.05


def test_a_renderer_changes_no_answer_while_it_is_open_or_after(alone):
    world, expected = town(), {time: answers(alone, time) for time in (0.0, 3.0, LATER)}
    with Renderer(world.scene, SIZE, world=world) as renderer:
        for time in expected:
            renderer.render(time=time)
            assert world.simulation.time == time
            assert answers(world, time) == expected[time]
        assert answers(world, 3.0) == expected[3.0]
    assert {time: answers(world, time) for time in expected} == expected


def test_two_renderers_share_a_world_at_different_times(alone):
    def ids(renderer, time):
        return renderer.render(renderer.view("street"), time).instance

    times, world = [(2.0, LATER), (2.1, LATER + 0.1), (2.1, LATER + 0.1)], town()
    with Renderer(world.scene, (160, 90)) as single:
        expected = {time: ids(single, time) for time in dict.fromkeys(np.ravel(times).tolist())}
    assert not np.array_equal(expected[2.0], expected[LATER])
    with Renderer(world.scene, (160, 90), world=world) as first:
        with Renderer(world.scene, (160, 90), world=world) as second:
            for pair in times:
                for renderer, time in zip((first, second), pair, strict=True):
                    assert np.array_equal(ids(renderer, time), expected[time])
                for renderer, time in zip((first, second), pair, strict=True):
                    assert np.array_equal(renderer.agents("car"), alone.agent_states("car", time)["position"])
                    assert answers(world, time) == answers(alone, time)
        assert np.array_equal(ids(first, 2.0), expected[2.0])


def test_queries_open_no_device():
    code = f"""
import vkcity
from vkcity.gpu.instance import open_instance
from vkcity.world.walking import Walker
world = vkcity.World(vkcity.load_scene("city", {TOWN}))
car = world.simulation.groups["car"].placed(0)[0]
above = car["position"] + (0, 2.4, 0)
assert world.raycast(above, {DOWN}).instance == car["id"]
Walker(world, above).move((1, 0), 1)
world.seek(1e6)
world.raycast(above, {DOWN})
print(open_instance.cache_info().currsize)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0"]

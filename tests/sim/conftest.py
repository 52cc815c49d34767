import pytest

from vkcity import load_scene
from vkcity.sim.outdoors import outdoors_of
from vkcity.world.world import World


@pytest.fixture(scope="session")
def town():
    return World(load_scene("city", {"city.buildings": 500, "seed": 3}))


@pytest.fixture(scope="session")
def plan(town):
    return outdoors_of(town)

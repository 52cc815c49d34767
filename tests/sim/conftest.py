import pytest

from vkcity import load_scene
from vkcity.world.world import World


@pytest.fixture(scope="session")
def town():
    return World(load_scene("city", {"city.buildings": 500, "seed": 3}))


@pytest.fixture(scope="session")
def cars(town):
    return town.simulation.groups["car"]


@pytest.fixture(scope="session")
def walkers(town):
    """The pedestrians' timetable."""
    return town.simulation.groups["person"].tables

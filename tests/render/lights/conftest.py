import pytest

from tests.render.lights.samples import SIZE, office
from vkcity import Renderer, World
from vkcity.world.interiors.openness import starts_open


@pytest.fixture(scope="session")
def office_world():
    return World(office())


@pytest.fixture(scope="package")
def shared_renderer(office_world):
    with Renderer(office(), SIZE, world=office_world) as renderer:
        yield renderer


@pytest.fixture
def renderer(shared_renderer):
    """Of the office by night. A test's edits and settings end with it."""
    yield shared_renderer
    world = shared_renderer.world
    world.interiors.switched.clear()
    world.simulation.balls.clear()
    for door in list(world.interiors.opened):
        world.interiors.set_open(door, starts_open(door))
    world.interiors.edits += 1
    shared_renderer.embodied = False
    shared_renderer.change(office())

import pytest

from tests.objects import write_block
from tests.render.objects.samples import SIZE, snowy_town
from vkcity import Renderer, World


@pytest.fixture(scope="package")
def cube(tmp_path_factory):
    return write_block(tmp_path_factory.mktemp("objects") / "cube.glb")


@pytest.fixture(scope="package")
def shared_renderers(cube):
    """One for the day and one for the night, of one world.

    Shading compiles anew for the first model, the first thing that moves and the first street lamp. So the
    world starts with the first two, and the day's renderer never sees a night.
    """
    world = World(snowy_town())
    world.remove(world.add(cube, (0, 0, 0)))
    world.throw((0, 500, 0), (0, 0, 0))
    flat = snowy_town(shading="flat")
    with Renderer(flat, SIZE, world=world) as day, Renderer(flat, SIZE, world=world) as night:
        yield day, night


@pytest.fixture
def renderer(shared_renderers):
    """Flat, in the finest detail, and with no objects. A test's objects and settings end with it."""
    day = shared_renderers[0]
    day.change(snowy_town(shading="flat", detail=64))
    yield day
    for group in day.world.objects.snapshot().groups():
        for member in group.members.values():
            day.world.remove(member.id)


@pytest.fixture
def by_day(renderer):
    renderer.change(snowy_town(13))
    return renderer


@pytest.fixture
def by_night(renderer, shared_renderers):
    shared_renderers[1].change(snowy_town(23))
    return shared_renderers[1]

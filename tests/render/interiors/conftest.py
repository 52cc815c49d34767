import pytest

from tests.render.interiors.samples import SIZE, scene
from vkcity import Renderer


@pytest.fixture(scope="module")
def shared():
    with Renderer(scene(), SIZE) as renderer:
        yield renderer


@pytest.fixture
def renderer():
    """One that nothing has been streamed into, with a world that a test may edit."""
    with Renderer(scene(), SIZE) as renderer:
        yield renderer

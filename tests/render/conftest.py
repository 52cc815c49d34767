import pytest

from tests.render.samples import scene
from vkcity import World


@pytest.fixture(scope="session")
def town():
    """The world of `samples.scene`."""
    return World(scene())

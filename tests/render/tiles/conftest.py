import pytest

from vkcity import Renderer, load_scene

SIZE = (192, 108)


@pytest.fixture(scope="session")
def endless():
    """Shared, because each new place takes seconds to make. Tests must leave its world unedited."""
    keys = {"seed": 2, "render.quality": "low", "traffic.radius": 600}
    with Renderer(load_scene("endless", keys), SIZE) as renderer:
        yield renderer

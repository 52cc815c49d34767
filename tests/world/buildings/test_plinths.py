import numpy as np
import pytest

from vkcity.query.searcher import Searcher
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.elevation import doorsteps, elevate
from vkcity.world.buildings.generated import from_lots
from vkcity.world.city import generate
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground


class Slope(Ground):
    span = (-1e4, 1e4)

    def height(self, x, z):
        return 900 + 0.25 * np.asarray(x) + 0.1 * np.asarray(z)


@pytest.fixture(scope="module")
def buildings():
    return elevate(from_lots(generate(3, 60).lots), Slope())


def test_each_door_meets_the_ground(buildings):
    ground = Slope().height(*doorsteps(buildings).T)
    np.testing.assert_allclose(buildings.records["base"], ground + KERB_HEIGHT, atol=0.03)


def test_no_ray_passes_under_a_wall(buildings):
    outlines = buildings.outlines
    walls = np.flatnonzero(buildings.is_grounded[outlines.owner])
    x, z = (outlines.points + outlines.edges * 0.3 + outlines.normals * 0.02)[walls].T
    eyes = np.stack([x, Slope().height(x, z) - 0.2, z], axis=1)
    below = eyes[:, 1] < buildings.shapes["bottom"][outlines.owner[walls]]
    inwards = np.insert(-outlines.normals[walls], 1, 0, axis=1)
    hits = Searcher(building_batches(buildings), None).raycast_many(
        eyes[below], inwards[below], 1.0, glass=True
    )
    assert below.sum() > 100
    assert (hits.distance < 0.03).all()

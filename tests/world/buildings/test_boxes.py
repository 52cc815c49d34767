import numpy as np

from tests.world.buildings.samples import all_batches, area_vectors, triangles_of
from vkcity.world.buildings.boxes import from_boxes


def test_boxes_are_drawn_as_given_with_six_sides_at_any_distance():
    random = np.random.default_rng(2)
    low, size = random.uniform(-500, 500, (60, 3)), random.uniform(1, 40, (60, 3))
    size[np.arange(30), np.arange(30) % 3] = 0
    (batch,) = all_batches(from_boxes(np.hstack([low, low + size]), seed=4))
    (level,) = batch.levels
    assert (batch.near, level.until) == (0, np.inf)
    assert len(set(batch.instances["id"])) == 60

    triangles = triangles_of(batch.instances, level.meshes)
    corners = triangles.reshape(60, -1, 3)
    np.testing.assert_allclose(corners.min(axis=1), low, atol=1e-4)
    np.testing.assert_allclose(corners.max(axis=1), low + size, atol=1e-4)
    volumes = (area_vectors(triangles) * triangles[:, 0]).reshape(60, -1).sum(axis=1) / 3
    np.testing.assert_allclose(volumes, size.prod(axis=1), rtol=1e-5, atol=1e-6)


def test_no_boxes_give_no_batches():
    assert all_batches(from_boxes(np.zeros((0, 6)), seed=0)) == []

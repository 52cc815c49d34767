"""Culling clusters and triangles changes no pixel."""

import numpy as np
import pytest

from tests.render.samples import (
    SOLID,
    arrays,
    assert_same,
    batch_of,
    instances_of,
    random_boxes,
    random_cameras,
    renderer_of,
    scene,
)
from vkcity import Camera
from vkcity.arrays import normalised
from vkcity.model.builder import fit, lathe
from vkcity.model.instances import Batch, Layer, Level
from vkcity.render import page
from vkcity.render.clusters import CLUSTER_TRIANGLES, MOST_CLUSTERS, cluster_bounds

SIZE = (161, 91)


def ball(rings, sides, offset=0.0):
    """Its triangles go patch by patch, so that clusters face one way."""
    angles = np.linspace(0, np.pi, rings + 1)
    part = lathe(np.column_stack([0.4 * np.sin(angles).round(9), 0.5 - 0.4 * np.cos(angles)]), sides)
    middles = part.vertices["position"][part.triangles].mean(axis=1)
    meshes = fit([part._replace(triangles=part.triangles[np.lexsort((middles // 0.17).T)])])
    meshes.vertices["offset"][:, :3] = offset * meshes.vertices["normal"][:, :3]
    return meshes


def balls(meshes, seed, count, layers=SOLID):
    instances = instances_of(random_boxes(seed, count, spread=30) + np.repeat([-1, 1], 3), 1000 * seed)
    instances["rotation"] = normalised(np.random.default_rng(seed).normal(size=(count, 4)))
    return Batch(instances, [Level(meshes)], layers)


def triangles_with_and_without(batches, cameras):
    with renderer_of(batches, SIZE) as renderer:
        found = []
        for is_on in (True, False):
            renderer.change(scene(cull_triangles=is_on))
            frames = map(renderer.render, cameras)
            found.append([(arrays(frame), frame.stats["triangles"]) for frame in frames])
    for (culled, _), (whole, _) in zip(*found, strict=True):
        assert_same(culled, whole)
    return [sum(count for _, count in frames) for frames in found]


def test_stretched_and_turned_meshes_from_outside_and_within():
    batches = [
        balls(ball(40, 48), 1, 20),
        balls(ball(30, 40, 0.1), 2, 20, Layer.SOLID),
        balls(ball(9, 9), 3, 60),
    ]
    inside = [
        Camera(foot + np.array([0, 1, 0]), (0, 0, 0), 120) for foot in batches[0].instances["position"][:3]
    ]
    cameras = random_cameras(4, 10, spread=40) + inside
    culled, whole = triangles_with_and_without([*batches, batch_of(random_boxes(5, 40, spread=40))], cameras)
    assert culled < 0.3 * whole


def test_meshes_that_find_no_room_are_drawn_whole():
    meshes = ball(16, 32)
    count = 3 * MOST_CLUSTERS * CLUSTER_TRIANGLES // len(meshes.indices) + 200
    culled, whole = triangles_with_and_without(
        [balls(meshes, 6, count, Layer.SOLID)], [Camera((0, 0, 150), (0, 0, 0))]
    )
    assert 0.1 * whole < culled < 0.6 * whole


@pytest.mark.parametrize("field", ["cutoff", "half_size"])
def test_a_cluster_is_culled_by_its_bounds_and_by_its_cone(monkeypatch, field):
    def falsified(meshes):
        bounds, firsts = cluster_bounds(meshes)
        bounds[field] = -9 if field == "cutoff" else 0
        return bounds, firsts

    batch, camera = (
        Batch(instances_of([(-5, -5, -5, 5, 5, 5)]), [Level(ball(40, 48))]),
        Camera((0, 0, 20), (0, 0, 0)),
    )
    with renderer_of([batch], SIZE) as renderer:
        whole = np.count_nonzero(renderer.render(camera).instance)
    monkeypatch.setattr(page, "cluster_bounds", falsified)
    with renderer_of([batch], SIZE) as renderer:
        assert np.count_nonzero(renderer.render(camera).instance) < 0.9 * whole

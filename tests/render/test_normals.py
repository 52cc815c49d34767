"""`Frame.normal`, and frames in notebooks."""

import io

import numpy as np
import pytest
from PIL import Image

from vkcity import Camera, Renderer, load_scene
from vkcity.render.views import half_extent

SIZE = (96, 54)


def rays_of(camera):
    right, up, forward = camera.basis()
    x, y = (
        ((np.arange(n) + 0.5) / n * 2 - 1) * half
        for n, half in zip(SIZE, half_extent(camera.fov, SIZE), strict=True)
    )
    return forward + x[None, :, None] * right - y[:, None, None] * up


@pytest.mark.parametrize("shading", ["flat", "full"])
def test_normals_are_those_of_the_faces_that_rays_meet(shading):
    keys = {"city.buildings": 60, "city.hills": False, "render.shading": shading, "render.quality": "low"}
    with Renderer(load_scene("city", keys | {"render.detail": 16}), SIZE) as renderer:
        street = renderer.view("street")
        camera = Camera(street.eye, street.target, 70, up=(0.3, 1, 0.2))
        frame = renderer.render(camera)
    hits = renderer.world.raycast_many(camera.eye, rays_of(camera).reshape(-1, 3))
    same = (hits.instance == frame.instance.ravel()) & (hits.instance > 0)
    assert same.mean() > 0.4
    assert np.mean((hits.normal * frame.normal.reshape(-1, 3)).sum(axis=1)[same] > 0.999) > 0.97
    assert np.allclose(np.linalg.norm(frame.normal, axis=-1), np.isfinite(frame.depth), atol=1e-5)
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())), frame.color)


def test_a_planets_normals_point_away_from_its_centre():
    with Renderer(load_scene("planets", {"render.shading": "flat"}), SIZE) as renderer:
        frame = renderer.render(renderer.view("orbit"))
    home = frame.instance == frame.instance[SIZE[1] // 2, SIZE[0] // 2]
    points = frame.camera.eye + rays_of(frame.camera)[home] * frame.depth[home, None]
    cosines = (points * frame.normal[home]).sum(axis=1) / np.linalg.norm(points, axis=1)
    assert np.quantile(cosines, 0.1) > 0.98

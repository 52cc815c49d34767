"""Levels of detail follow the picture's size and the lens."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.render.samples import rays, scene
from vkcity import Camera, Label, Renderer


@pytest.fixture(scope="module")
def renderer(town):
    with Renderer(scene(), (128, 128), world=town) as renderer:
        yield renderer


@pytest.mark.parametrize("kind, label, height", [("car", Label.CAR, 3000), ("person", Label.PERSON, 900)])
def test_a_long_lens_sees_agents_from_afar_and_a_ray_meets_them(renderer, kind, label, height):
    states, seen = renderer.world.agent_states(kind, time=0)[::37][:8], 0
    for agent in states:
        camera = Camera(agent["position"] + (0, height, 0), agent["position"], fov=1)
        frame = renderer.render(camera)
        if len(own := np.argwhere(frame.instance == agent["instance"])):
            hits = renderer.world.raycast_many(camera.eye, rays(camera, renderer.size)[tuple(own.T)])
            seen += agent["instance"] in hits.instance and frame.semantic[tuple(own[0])] == label
        assert agent["instance"] not in renderer.render(Camera(camera.eye, camera.target)).instance
    assert seen >= 3


@pytest.mark.parametrize("view", ["street", "aerial"])
def test_a_small_picture_is_cheap_and_has_the_labels_of_the_finest_within_two_pixels(renderer, view):
    camera = renderer.view(view)
    small = renderer.render(camera)
    hits = renderer.world.raycast_many(camera.eye, rays(camera, renderer.size).reshape(-1, 3))
    around = sliding_window_view(np.pad(hits.label.reshape(128, 128), 2, "edge"), (5, 5))
    assert (around == small.semantic[..., None, None]).any(axis=(2, 3)).mean() > 0.99
    with Renderer(scene(), (720, 720), world=renderer.world) as large:
        assert small.stats["triangles"] < 0.5 * large.render(camera).stats["triangles"]


def test_agents_under_frozen_culling_do_not_depend_on_the_frame_before(town):
    street, aerial, pictures = town.view("street"), town.view("aerial"), []
    with Renderer(scene(22, shading="full", quality="low"), (161, 91), world=town) as renderer:
        for before in (street, aerial):
            renderer.frozen = None
            renderer.render(before)
            renderer.frozen = street
            pictures.append(renderer.render(aerial).color)
    assert np.array_equal(*pictures)

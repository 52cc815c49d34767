"""Materials of the table in full shading: their textures, their shadows, and glass."""

import numpy as np
import pytest

from tests.render.materials.samples import LEVEL, card, renderer_with, texture
from tests.render.samples import arrays, assert_same, batch_of, rays, scene
from vkcity import Camera
from vkcity.model.material_table import Material

SIZE, APART = (96, 96), 20
HALVES = np.repeat([[True, False]], 8, axis=1)[..., None]  # The left half, and the right.


def halves(left, right):
    return texture(np.where(HALVES, left, right))


GREY = Material("grey", 0x909090)
CARDS = {
    "grey": GREY,
    "bumpy": GREY._replace(normal_texture=halves((37, 128, 218), (218, 128, 218))),
    "tilted": GREY._replace(normal_texture=halves((128, 218, 218), (128, 37, 218))),
    "glowing": GREY._replace(emission=2.0, emission_texture=halves((255, 0, 0), (0, 0, 0))),
    "half metal": GREY._replace(metallic=1.0, roughness_texture=halves((0, 40, 255), (0, 255, 0))),
    "occluded": GREY._replace(occlusion_texture=halves((0, 0, 0), (255, 255, 255))),
    "holed": GREY._replace(colour_texture=halves((255,) * 4, (0,) * 4), alpha_mode="MASK"),
    "film": Material("film", 0xFF0000, alpha=0.4, alpha_mode="BLEND"),
    "pane": Material("pane", roughness=0.0, transmission=1.0),
    "board": GREY._replace(two_sided=True),
    "leaf": GREY._replace(two_sided=True, translucency=0.5),
}
PLACES = {name: np.array([APART * at, 3.0, 0]) for at, name in enumerate(CARDS)}
GROUND = 99


def make(table):
    """Level cards 2 m square and 3 m above a floor."""
    cards = [card(table, CARDS[name], PLACES[name], 2, at + 1, LEVEL) for at, name in enumerate(CARDS)]
    return [*cards, batch_of([(-50, -1, -50, 300, 0, 50)], GROUND)]


@pytest.fixture(scope="module")
def renderer():
    with renderer_with(make, SIZE, shading="full", hour=15) as renderer:
        yield renderer


def look(renderer, name, height=3.0):
    return renderer.render(Camera(PLACES[name] + (0, height, 0.01), PLACES[name]))


def left_and_right(renderer, name, height=3.0):
    return look(renderer, name, height).color[48, [36, 60]].astype(int)


def test_a_normal_texture_tilts_towards_its_own_right_and_top(renderer):
    """The picture's right is east and its top north. The sun is in the south-west."""
    sun = renderer.world.sun_direction()
    assert sun[0] < -0.2 and sun[2] > 0.2
    west, east = left_and_right(renderer, "bumpy").mean(axis=1)
    north, south = left_and_right(renderer, "tilted").mean(axis=1)
    assert west > east + 20 and south > north + 20


def test_each_texture_changes_its_own_half(renderer):
    plain = left_and_right(renderer, "grey")[1]
    for name in ("glowing", "half metal", "occluded"):
        changed, same = left_and_right(renderer, name)
        assert np.abs(changed - plain).max() > 12 and np.abs(same - plain)[1:].max() < 5, name


def test_a_shadow_has_the_holes_and_glass_casts_none(renderer):
    sun = renderer.world.sun_direction()
    for name, solid in {"grey": 2, "holed": 1, "pane": 0}.items():
        middle = PLACES[name] - sun * (3 / sun[1])
        camera = Camera(np.add(middle, (0, 2.5, 0.01)), middle, 70)
        frame, directions = renderer.render(camera), rays(camera, SIZE)
        x, _, z = np.moveaxis(camera.eye + directions * frame.depth[..., None] - middle, -1, 0)
        is_shaded = (np.abs(z) < 1) & (x > -1) & (x < solid - 1)
        is_dark = frame.color[..., 0] < 0.8 * frame.color[..., 0].max()
        assert np.mean(is_dark == is_shaded) > 0.96, name


def test_glass_shows_what_is_behind_it_but_has_its_own_depth_and_label(renderer):
    for at, name in enumerate(CARDS):
        if name in ("film", "pane"):
            frame = look(renderer, name)
            assert frame.instance[48, 48] == at + 1 and frame.depth[48, 48] == pytest.approx(3, abs=0.01)
    (film, floor), (pane, _) = (look(renderer, name).color[48, [48, 90]] for name in ("film", "pane"))
    assert 0.6 * floor[1] < film[1] < 0.95 * floor[1] and film[0] >= floor[0] - 3
    assert np.abs(pane.astype(int) - floor).max() < 10


def test_the_sun_shines_through_a_translucent_sheet_alone(renderer):
    board, leaf = (left_and_right(renderer, name, -2.5).mean() for name in ("board", "leaf"))
    assert leaf > board + 30 and board < left_and_right(renderer, "board").mean() - 30


def test_culling_changes_no_pixel_of_them(renderer):
    camera = Camera((APART * 11, 6, 3), (APART * 6, 3, 0), 20)
    culled = arrays(renderer.render(camera))
    renderer.change(scene(15, shading="full", culling="none"))
    assert_same(culled, arrays(renderer.render(camera)))
    renderer.change(scene(15, shading="full"))

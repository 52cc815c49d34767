"""Textures as drawn, against SciPy's samples of the same pictures at the points that rays meet."""

import numpy as np
import pytest
from scipy import ndimage

from tests.render.materials.samples import CORNER_UVS, LEVEL, card, decoded, encoded, renderer_with, texture
from tests.render.samples import rays
from vkcity import Camera
from vkcity.model.colours import set_vertex_colours
from vkcity.model.material_table import Material
from vkcity.model.mipmaps import mipmaps
from vkcity.model.textures import Wrap
from vkcity.query.searcher import Searcher
from vkcity.render.materials.atlas import Atlas, AtlasPicture

SIZE = (160, 120)
NOISE = np.random.default_rng(0).integers(0, 256, (5, 7, 3))
STRIPES = np.tile(np.repeat([0, 255], 16), (256, 8))  # They run along v.
CHECKS = 255 * (np.indices((150, 150)).sum(axis=0) % 2)
DOTS = np.zeros((128, 128, 4), np.uint8)
DOTS[np.hypot(*np.indices((128, 128)) % 8 - 3.5) < 2.5] = (0, 255, 0, 255)
MODES = {Wrap.REPEAT: "grid-wrap", Wrap.CLAMP: "nearest", Wrap.MIRROR: "reflect"}
WRAPPED = [texture(NOISE, wrap=(wrap, wrap)) for wrap in MODES]
WRAPPED.append(texture(NOISE, scale=(0.5, 1.5), rotation=0.6, offset=(0.2, 0.7)))
HOLES = np.dstack([NOISE, NOISE[..., 0]])
HOLED_TEXTURES = [
    texture(HOLES),
    texture(HOLES, wrap=(Wrap.CLAMP, Wrap.MIRROR), scale=(0.5, 1.5), rotation=0.6, offset=(0.2, 0.7)),
    texture(HOLES[::-1], nearest=True),
]
WHITE, TINTED, SQUARE, HOLED, *_, DOTTED, STRIPED, CHECKED = range(len(WRAPPED), len(WRAPPED) + 9)
APART = 1000


def make(table):
    """Card n is n * APART metres east. Upright ones are a metre square."""
    materials = [Material("noise", colour_texture=each) for each in WRAPPED]
    materials += [Material("white")] * 2 + [Material("square", colour_texture=texture(NOISE, nearest=True))]
    holed = Material("holed", alpha_mode="MASK", two_sided=True)
    materials += [holed._replace(colour_texture=each) for each in HOLED_TEXTURES]
    materials += [Material("dotted", colour_texture=texture(DOTS), alpha_mode="MASK")]
    cards = [
        card(table, each, (APART * at, 0, 0), 1, at + 1, uvs=3 * CORNER_UVS - 1)
        for at, each in enumerate(materials)
    ]
    set_vertex_colours(
        cards[TINTED].levels[0].meshes.vertices, [(1, 0, 0.2), (0, 1, 0.2), (0, 1, 0.2), (1, 0, 0.2)]
    )
    for at, pixels in ((STRIPED, STRIPES), (CHECKED, CHECKS)):
        ground = Material("ground", colour_texture=texture(pixels))
        cards.append(card(table, ground, (APART * at, 0, 0), 80, at + 1, LEVEL, 10 * CORNER_UVS))
    return cards


@pytest.fixture(scope="module")
def renderer():
    with renderer_with(make, SIZE) as renderer:
        yield renderer


@pytest.fixture(scope="module")
def searcher(renderer):
    source = renderer.world.source
    return Searcher(source.tiles(), None, materials=source.materials)


def look(renderer, number, eye=(0.3, 0.7, 1.1)):
    """A frame of an upright card, which pixels show it, and their uvs."""
    camera = Camera(np.add(eye, (APART * number, 0, 0)), (APART * number, 0.5, 0))
    directions = rays(camera, SIZE)
    x, y, _ = np.moveaxis(eye + directions * (-eye[2] / directions[..., 2:]), -1, 0)
    is_inside = ndimage.binary_erosion((np.abs(x) < 0.5) & (np.abs(y - 0.5) < 0.5))
    return renderer.render(camera), is_inside, 3 * np.stack([x + 0.5, 1 - y])[:, is_inside] - 1


def sampled(values, uvs, mode="grid-wrap", order=1):
    at = uvs[::-1] * np.array(values.shape[:2])[:, None] - 0.5
    channels = np.moveaxis(values, 2, 0)
    return np.column_stack([ndimage.map_coordinates(each, at, order=order, mode=mode) for each in channels])


@pytest.fixture(scope="module")
def white(renderer):
    frame, is_inside, _ = look(renderer, WHITE)
    return np.median(frame.color[is_inside], axis=0)


@pytest.mark.parametrize("number", range(len(WRAPPED)))
def test_a_texture_wraps_and_turns_as_gltf_says(renderer, white, number):
    frame, is_inside, (u, v) = look(renderer, number)
    own = WRAPPED[number]
    u, v, cos, sin = u * own.scale[0], v * own.scale[1], np.cos(own.rotation), np.sin(own.rotation)
    uvs = np.stack([cos * u + sin * v + own.offset[0], cos * v - sin * u + own.offset[1]])
    errors = np.abs(
        frame.color[is_inside] - white * encoded(sampled(decoded(NOISE / 255), uvs, MODES[own.wrap[0]]))
    )
    assert is_inside.sum() > 5000 and errors.mean() < 0.7 and errors.max() < 6


def test_a_nearest_texture_has_square_texels(renderer, white):
    frame, is_inside, uvs = look(renderer, SQUARE)
    errors = np.abs(frame.color[is_inside] - white * sampled(NOISE / 255, uvs, order=0))
    assert np.mean(errors.max(axis=1) < 2) > 0.55


def test_vertex_colours_blend_as_light(renderer, white):
    frame, is_inside, (u, _) = look(renderer, TINTED)
    share = (u + 1) / 3
    expected = white * encoded(np.column_stack([1 - share, share, 0 * share + 0.2]))
    assert np.abs(frame.color[is_inside] - expected).max() < 3


@pytest.mark.parametrize("side", [1, -1])
def test_holes_are_in_depth_and_labels_from_both_sides(renderer, side):
    frame, is_inside, uvs = look(renderer, HOLED, (0.3, 0.7, 1.1 * side))
    is_solid = sampled(NOISE[..., :1] / 255, uvs)[:, 0] >= 0.5
    assert 0.3 < is_solid.mean() < 0.7
    assert np.mean((frame.instance[is_inside] == HOLED + 1) == is_solid) > 0.99
    assert np.mean(np.isfinite(frame.depth[is_inside]) == is_solid) > 0.99


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("number", range(HOLED, DOTTED))
def test_a_ray_through_a_pixel_passes_through_the_same_holes(renderer, searcher, number, side):
    frame, is_inside, _ = look(renderer, number, (0.3, 0.7, 1.1 * side))
    directions = rays(frame.camera, SIZE)[is_inside]
    hits = searcher.raycast_many(frame.camera.eye, directions, np.inf, glass=False)
    assert 0.1 < np.mean(hits.instance > 0) < 0.9
    assert np.mean(hits.instance == frame.instance[is_inside]) > (0.96 if number == DOTTED - 1 else 0.99)
    assert searcher.raycast_many(frame.camera.eye, directions, np.inf, glass=True).instance.all()


def test_a_one_sided_card_has_no_back(renderer):
    assert WHITE + 1 not in look(renderer, WHITE, (0, 0.5, -1))[0].instance


def test_a_cut_out_keeps_its_colour_and_much_of_its_cover_far_off(renderer, white):
    frame, is_inside, _ = look(renderer, DOTTED, (0, 0.5, 1.1))
    is_drawn = frame.instance[is_inside] == DOTTED + 1
    assert is_drawn.mean() > 0.15  # Plain mipmaps would leave nothing: the dots cover a quarter.
    assert frame.color[is_inside][is_drawn, 1].min() > 0.95 * white[1]


def ground_view(renderer, number, shift=0.0, turn=0.0):
    frame = renderer.render(
        Camera((APART * number + shift, 1.5, 35), (APART * number + shift + turn, 0, 20), 30)
    )
    return frame.color[..., 1].astype(float), frame.depth


def test_stripes_stay_sharp_at_a_slant(renderer):
    """At 18 m they are three pixels wide, and a pixel is twelve times as long as it is wide."""
    green, depth = ground_view(renderer, STRIPED)
    row = green[np.abs(depth[:, 80] - 18).argmin(), 60:100]
    assert row.min() < 0.1 * green[-1].max() and row.max() > 0.95 * green[-1].max()


def test_fine_checks_fade_to_their_mean_light_and_do_not_shimmer(renderer):
    brightest = ground_view(renderer, STRIPED)[0][-1].max()
    (before, depth), (after, _) = (ground_view(renderer, CHECKED, shift) for shift in (0, 0.03))
    is_far = (depth > 25) & (depth < 60)
    assert is_far.sum() > 500 and np.abs(before - after)[is_far].max() <= 2
    assert np.abs(before[is_far] - brightest * encoded(0.5)).max() <= 3


def test_any_number_of_taps_keeps_the_mean(renderer):
    """Neighbouring pixels take different numbers of taps along a slanted footprint."""
    green, depth = ground_view(renderer, CHECKED, turn=12)
    is_far = (depth > 22) & (depth < 60)
    assert is_far.sum() > 500 and np.ptp(green[is_far]) <= 6


def test_bumps_that_are_too_small_to_see_become_roughness():
    tilted = np.where(CHECKS[:8, :8, None], (204, 128, 230, 255), (51, 128, 230, 255)).astype(np.uint8)
    finest, *_, last = mipmaps(tilted, "normals")
    assert (finest[..., 3] > 245).all()
    assert np.abs(last[0, 0, :3] - np.array([127.5, 127.5, 255])).max() < 1 and last[0, 0, 3] < 100


def test_an_atlas_over_its_limit_reduces_its_largest_pictures(caplog):
    small, large = (AtlasPicture(texture(pixels).picture, "colour") for pixels in (NOISE, STRIPES))
    atlas = Atlas(most_bytes=1 << 17)
    assert atlas.pack([small, large]).nbytes <= 1 << 17
    assert [atlas.places[each].size for each in (small, large)] == [(7, 5), (128, 128)]
    assert "reduced" in caplog.text

"""Fields against exact distances and brute force, and the keys that describe them."""

import numpy as np
import pytest

import vkcity
from vkcity import Camera, InputError, Label
from vkcity.app.window.digging import BUTTON, sculpt
from vkcity.app.window.display import Input
from vkcity.app.window.picking import Pointer
from vkcity.world.terrain import octree
from vkcity.world.terrain.chunks import DETAIL_CELLS, Chunk, bounds, recipes
from vkcity.world.walking import Walker

RANDOM = np.random.default_rng(6)


def world_of(**shapes):
    return vkcity.World(vkcity.load_scene("city", {"terrain.land.shapes": shapes}))


@pytest.fixture(scope="module")
def bundled():
    return vkcity.World(vkcity.load_scene("terrain"))


@pytest.mark.parametrize(
    ("shape", "distance"),
    [
        ({"kind": "ground", "at": [0, 3, 0]}, 17),
        ({"kind": "sphere", "at": [0, 1, 3], "radius": 5}, 15),
        ({"kind": "box", "at": [0, 0, 4], "size": [10, 6, 1], "turn": 90}, 17),
        ({"kind": "capsule", "at": [0, 2, 0], "to": [0, 9, 0], "radius": 1}, 10),
    ],
)
def test_a_ray_meets_each_shape(shape, distance):
    world = world_of(one=shape)
    hit = world.raycast((0, 20, 0), (0, -1, 0))
    assert hit.distance == pytest.approx(distance, abs=0.005)
    assert hit.label == Label.GROUND and hit.normal[1] > 0.7
    assert world.raycast((0, 20, 0), (0, 1, 0)) is None
    assert world.raycast((0, 20, 0), (0, -1, 0), reach=distance - 0.1) is None


def test_a_blend_fills_the_corner_and_a_sphere_touches_the_nearest_point():
    shapes = {"floor": {"kind": "ground"}, "wall": {"kind": "box", "size": [2, 20, 20]}}
    sharp, smooth = world_of(**shapes), world_of(**shapes | {"wall": shapes["wall"] | {"blend": 4}})
    assert sharp.overlap((1.5, 0.8, 0), 1)[0].point == pytest.approx((1, 0.8, 0), abs=0.01)
    assert not sharp.overlap((3, 2, 0), 1.5)
    assert smooth.raycast((2, 5, 0), (0, -1, 0)).point[1] == pytest.approx(1, abs=0.01)


def test_rays_agree_with_small_even_steps(bundled):
    ways = RANDOM.normal(size=(40, 3)) * (1, 0.3, 1)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    eye, lengths = np.array(bundled.view("street").eye), np.arange(0, 200, 0.1)
    inside = bundled.source.field.values(eye + ways[:, None] * lengths[:, None]) > 0
    expected = np.where(inside.any(axis=1), lengths[inside.argmax(axis=1)], np.inf)
    found = bundled.source.field.cast(np.tile(eye, (len(ways), 1)), ways, np.full(len(ways), lengths[-1]))
    np.testing.assert_allclose(found.distance, expected, atol=0.11)


def test_no_chunk_with_a_surface_is_passed_over(bundled):
    nodes = list(octree.tree(octree.spot_of(bundled.view("street").eye)))[::5]
    chunks: list[Chunk] = [node.chunk() for node in nodes]
    kept = {recipe.chunk for recipe in recipes(bundled.source.field, chunks)}
    passed = [chunk for chunk in chunks if chunk not in kept]
    assert len(passed) > 50
    low, high = bounds(passed, 1)
    points = low[:, None] + RANDOM.random((300, 3)) * (high - low)[:, None]
    for solid in bundled.source.field.solids:
        chosen = solid.within(*bounds(passed), [DETAIL_CELLS * chunk.cell for chunk in passed])
        inside = solid.bounds(points, chosen)[0] > 0
        assert (inside.all(axis=1) | ~inside.any(axis=1)).all()


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_views_and_the_tour_stay_in_the_open(seed):
    world = vkcity.World(vkcity.load_scene("terrain", {"seed": seed}))
    cameras = [*map(world.view, world.view_names), *map(world.tour, np.arange(0, world.tour_seconds, 0.25))]
    assert world.source.field.values(np.array([[camera.eye] for camera in cameras])).max() < -1


def test_boulders_keep_off_cliffs_unless_there_is_nothing_else():
    def stones(spread):
        shapes = {
            "terrain.land.shapes": {"floor": {"kind": "ground"}, "dome": {"kind": "sphere", "radius": 30}},
            "terrain.stones.shapes.all": {
                "kind": "sphere",
                "radius": 1,
                "count": 200,
                "clearing": 28,
                **spread,
            },
        }
        return vkcity.World(vkcity.load_scene("city", shapes)).source.field.solids[1].terms["centre"]

    assert np.abs(stones({"spread": 50})[:, 1]).max() < 0.01
    on_cliff = stones({"spread": 29.5})
    assert len(on_cliff) == 200 and np.allclose(np.linalg.norm(on_cliff, axis=1), 30, atol=0.1)


def test_a_click_digs_where_it_points():
    world, pointer = world_of(floor={"kind": "ground"}), Pointer()
    happened = Input(clicks=[(BUTTON, True), (BUTTON, False), (0, True)], pointer=(75, 50))
    pointer.follow(happened)
    sculpt(happened, pointer, world, Camera((0, 10, 0), (0, 0, 0), 90), (100, 100))
    assert happened.clicks == [(0, True)]
    assert world.raycast((5, 1, 0), (0, -1, 0)).point[1] == pytest.approx(-1.2, abs=0.01)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ({"kind": "cube"}, '"box"'),
        ({"kind": "sphere"}, "needs its radius"),
        ({"kind": "sphere", "radius": 1, "size": [1, 1, 1]}, "has no size"),
        ({"kind": "sphere", "raduis": 1}, "radius"),
        ({"kind": "sphere", "radius": 1, "count": 5}, "spread"),
        ({"kind": "noise", "amplitude": 1}, "first shape must add"),
    ],
)
def test_a_bad_shape_is_named(shape, words):
    with pytest.raises(InputError, match=words):
        world_of(one=shape)


def test_a_bad_edit_is_refused(bundled):
    for centre, radius in [((0, 0), 1), ((0, np.nan, 0), 1), ((0, 0, 0), 0), ((0, 0, 0), "1")]:
        with pytest.raises(InputError):
            bundled.dig(centre, radius)
    assert not bundled.edits


def test_a_walker_follows_the_ground_and_stops_at_a_cliff():
    world = world_of(
        floor={"kind": "ground"},
        swell={"kind": "noise", "amplitude": 1, "wavelength": 15, "octaves": 2},
        cliff={"kind": "box", "at": [17, 0, 0], "size": [10, 30, 100]},
    )
    walker = Walker(world, (0, 3, 0))
    for _ in range(8):
        walker.move((3, 0), 1)
        assert abs(world.source.field.values(walker.feet[None, None])) < 0.1
    assert 11 < walker.feet[0] < 12

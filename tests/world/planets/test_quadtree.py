import numpy as np
import pytest

from vkcity.arrays import normalised
from vkcity.render.features.planets.pool import LEAST_OTHER_ALTITUDE
from vkcity.scene.planets import MOST_PLANETS
from vkcity.world.planets.cube import on_sphere
from vkcity.world.planets.quadtree import MORPH_START, ROOT_SIZE, SLOTS, SPLIT_RANGE, Focus, Quadtree

EARTH = np.array([6.371e6])
PLACES = [(1, 1, 1), (1, 0, 0), (1, 1, 0.2), (0.3, -0.8, 0.1)]  # A corner, a face, an edge, and anywhere.


def settle(tree, place, altitudes):
    focus = Focus(np.tile(normalised(place), (len(altitudes), 1)), np.array(altitudes))
    while len(tree.refine(focus)):
        pass
    return tree.patches[tree.leaves]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("altitude", [0.0, 1e-3, 0.7])
def test_leaves_cover_each_face_and_meet_where_their_shapes_agree(place, altitude):
    leaves = settle(Quadtree(EARTH), place, [altitude])
    half = 0.5 ** leaves["level"]
    assert np.bincount(leaves["face"], half**2) == pytest.approx(np.ones(6), abs=1e-13)

    steps = np.linspace(-1, 1, 5)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)

    def widths_away(middles, half):
        points = on_sphere(leaves["face"][:, None], middles[:, None] + grid * half[:, None, None])
        return np.hypot(np.linalg.norm(points - normalised(place), axis=2), altitude) / (
            ROOT_SIZE * half[:, None]
        )

    # A leaf is far enough for any finer neighbour to have its shape, and near enough that its parent's own
    # shape, which it takes on, has not begun to change.
    unfinished, children = leaves["level"] < 19, leaves["level"] > 0
    assert widths_away(leaves["middle"], half)[unfinished].min() >= SPLIT_RANGE
    assert widths_away(leaves["middle"], half)[children].max() <= 2 * MORPH_START


def test_the_leaves_do_not_depend_on_the_way_there():
    travelled = Quadtree(EARTH)
    for place in PLACES:
        travelled.refine(Focus(normalised([place]), np.zeros(1)))
        settle(travelled, place, [1e-6])
    fields = ["face", "level", "middle", "anchor"]
    assert np.array_equal(
        settle(travelled, PLACES[0], [0])[fields], settle(Quadtree(EARTH), PLACES[0], [0])[fields]
    )
    settle(travelled, PLACES[0], [100.0])
    assert len(travelled) == 6


def test_small_steps_miss_no_split():
    walked = Quadtree(EARTH)
    for step in range(60):
        place, altitudes = (1, step * 2e-4, 0.3), [0.02 - step * 1e-4]
        settle(walked, place, altitudes)
        assert len(settle(walked, place, altitudes)) == len(settle(Quadtree(EARTH), place, altitudes))


@pytest.mark.parametrize("place", PLACES)
def test_the_pool_holds_the_largest_system(place):
    tree = Quadtree(np.full(MOST_PLANETS, 1e7))
    settle(tree, place, [0.0] + [LEAST_OTHER_ALTITUDE] * (MOST_PLANETS - 1))
    assert len(tree) < 0.85 * SLOTS

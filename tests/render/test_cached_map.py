import math

import numpy as np
import pytest

from vkcity import Camera
from vkcity.render.cached_map import CachedMap
from vkcity.render.dirty_regions import DirtyRegions

RADIUS, PITCH, REACH = 40.0, 10.0, (500.0, 40.0)
SLANTED = Camera((3, 5, 2), (0, 0, 0)).basis()


def drawn_at(eye, basis=None):
    cached = CachedMap((64, 64), RADIUS, REACH, PITCH)
    if basis is not None:
        cached.turn(basis)
    assert cached.follow(eye) == math.inf
    cached.redraw(1)
    return cached


def dirty_at(point, layers=1):
    dirty = DirtyRegions()
    dirty.add(layers, np.array([point]) - 1.0, np.array([point]) + 1.0)
    return dirty


def test_it_is_current_within_its_cell_and_counts_the_cells_by_which_it_trails():
    cached = drawn_at((1, 0, -2))
    eyes = [(4.9, 4, -4.9), (5.1, 0, 0), (0, 0, -26), (12, 38, 0), (0, 0, 0)]
    assert [cached.follow(eye) for eye in eyes] == [0, 1, 3, 4, 0]


@pytest.mark.parametrize("eye", [(0, 0, 0), (123.4, 56.7, -89.1), (-1e6, 3, 1e6)])
def test_it_is_centred_on_the_nearest_grid_point_and_spans_its_radius(eye):
    cached = drawn_at(eye, SLANTED)
    matrix, centre = cached.projection()
    cells = SLANTED @ centre / PITCH
    assert cells == pytest.approx(np.round(cells), abs=1e-6)
    assert cached.offset == pytest.approx(SLANTED @ np.subtract(eye, centre), abs=1e-6)
    assert np.abs(cached.offset).max() <= PITCH / 2
    corner = matrix @ np.append(RADIUS * (SLANTED[0] + SLANTED[1]), 1)
    assert np.abs(corner[:2]) == pytest.approx([1, 1])


def test_a_map_that_trails_measures_the_eye_from_what_it_holds():
    cached = drawn_at((0, 0, 0))
    cached.follow((17, 0, 0))
    assert cached.offset == pytest.approx([17, 0, 0])
    cached.redraw(1)
    assert cached.offset == pytest.approx([-3, 0, 0])


def test_two_eyes_in_one_cell_draw_the_same_view():
    first, second, beyond = (drawn_at(eye).redraw(1) for eye in ((96, 1, 3), (104, -2, -3), (106, 1, 3)))
    assert all(map(np.array_equal, first, second)) and not all(map(np.array_equal, first, beyond))


def test_only_a_turn_to_other_axes_drops_it():
    cached = drawn_at((0, 0, 0), SLANTED)
    cached.turn(SLANTED.copy())
    assert cached.follow((0, 0, 0)) == 0
    cached.turn(Camera((3, 5, 2.1), (0, 0, 0)).basis())
    assert cached.follow((0, 0, 0)) == math.inf


@pytest.mark.parametrize(
    ("point", "layers", "is_dropped"),
    [
        ((1035, 0, 0), 1, True),
        ((1000, 400, 0), 1, True),  # High above it, where a caster still shades it.
        ((1045, 0, 0), 1, False),
        ((0, 0, 0), 1, False),
        ((1000, 0, 0), 2, False),
    ],
)
def test_it_is_dropped_by_changes_within_it_and_in_its_layers(point, layers, is_dropped):
    cached = drawn_at((1000, 0, 0))
    cached.invalidate(dirty_at(point, layers), 1)
    assert cached.follow((1000, 0, 0)) == (math.inf if is_dropped else 0)

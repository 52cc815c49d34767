import numpy as np
import pytest

from vkcity import Camera, InputError


def test_points_may_be_tuples_lists_or_arrays():
    assert Camera(np.array([1, 2, 3], np.float32), [4, 5, 6], np.int64(50)) == Camera(
        (1, 2, 3), (4, 5, 6), 50
    )


@pytest.mark.parametrize(
    ("eye", "target", "fov", "fault"),
    [
        ((1, 2, 3), (1, 2, 3), 60, "must differ"),
        ((np.nan, 0, 0), (1, 2, 3), 60, "eye"),
        ((0, 0, 0), (1, np.inf, 3), 60, "target"),
        ((0, 0), (1, 2, 3), 60, "three numbers"),
        ("456", (1, 2, 3), 60, "three numbers"),
        ((0, 0, 0), (1, 2, 3), 180, "fov"),
        ((0, 0, 0), (1, 2, 3), np.nan, "fov"),
    ],
)
def test_an_impossible_camera_is_refused(eye, target, fov, fault):
    with pytest.raises(InputError, match=fault):
        Camera(eye, target, fov)


def test_the_basis_is_orthonormal_level_and_upright():
    for eye, target in np.random.default_rng(0).normal(size=(50, 2, 3)) * 100:
        right, up, forward = Camera(eye, target).basis()
        assert forward == pytest.approx((target - eye) / np.linalg.norm(target - eye))
        level = np.cross(forward, (0, 1, 0))
        assert right == pytest.approx(level / np.linalg.norm(level))
        assert up == pytest.approx(np.cross(right, forward))


def test_north_is_up_when_looking_straight_down():
    assert Camera((5, 100, 5), (5, 0, 5)).basis().tolist() == [[1, 0, 0], [0, 0, -1], [0, -1, 0]]


def test_looking_straight_up_continues_from_facing_north():
    nearly = Camera((0, 0, 0), (0, 1, -1e-6)).basis()
    assert Camera((0, 0, 0), (0, 1, 0)).basis() == pytest.approx(nearly, abs=1e-5)

from itertools import groupby

import numpy as np
import pytest

from vkcity.app.window.resolution import FEWEST_ROWS, STEP, Resolution

WINDOW = (1280, 720)


def run(resolution, fixed_ms, full_ms, frames=600):
    """The sizes that a machine goes through, and its last frame rate. Each change stalls it."""
    noise, sizes = np.random.default_rng(0).uniform(0.9, 1.1, frames), [resolution.size]
    for wobble in noise:
        seconds = (fixed_ms + full_ms * resolution.scale**2) / 1000
        resolution.measure(seconds * wobble + (resolution.size != sizes[-1]))
        sizes.append(resolution.size)
    return [size for size, _ in groupby(sizes)], 1 / seconds


@pytest.mark.parametrize("fixed_ms", [0, 10, 25])
@pytest.mark.parametrize("full_ms", range(60, 150, 7))
def test_a_slow_machine_settles_near_twenty_frames_a_second(fixed_ms, full_ms):
    sizes, rate = run(Resolution(WINDOW, adapts=True), fixed_ms, full_ms)
    assert 17 <= rate <= 28
    assert len(sizes) <= 5
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[-1][0] / sizes[-1][1] == pytest.approx(16 / 9, rel=0.01)


def test_it_stops_at_the_floor_and_comes_back():
    resolution = Resolution(WINDOW, adapts=True)
    assert FEWEST_ROWS <= run(resolution, 200, 500)[0][-1][1] < FEWEST_ROWS / STEP
    assert run(resolution, 5, 20)[0][-1] == WINDOW


def test_a_gpu_and_a_small_window_are_never_scaled():
    assert run(Resolution(WINDOW, adapts=False), 0, 500)[0] == [WINDOW]
    assert run(Resolution((320, 200), adapts=True), 0, 500)[0] == [(320, 200)]


def test_one_stall_changes_nothing():
    resolution = Resolution(WINDOW, adapts=True)
    for seconds in [0.04] * 10 + [5.0] + [0.04] * 10:
        resolution.measure(seconds)
        assert resolution.size == WINDOW


def test_a_new_size_is_taken_once_dragging_stops():
    resolution = Resolution(WINDOW, adapts=False)
    for width in range(1300, 1500, 10):
        resolution.follow((width, 720), 0.1)
    assert resolution.size == WINDOW
    for _ in range(3):
        resolution.follow((16384, 720), 0.1)
    assert resolution.size == (8192, 360)

"""Camera paths, and cameras as TOML."""

import numpy as np
import pytest

from vkcity import Camera, InputError, World, load_scene
from vkcity.scene.keyframes import CameraPath, view_as_toml

EYES = {0: (50, 2, 0), 3: (0, 2, 50), 4: (-50, 40, 0), 8: (0, 9, -50), 10: (50, 2, 0)}


def scene_with(eyes, name="city"):
    keys = {
        f"at{time}".replace(".", "_"): {"time": time, "eye": eye, "target": (0, 2, 0)}
        for time, eye in reversed(eyes.items())
    }
    return load_scene(name, {"keyframes": keys, "city.buildings": 1})


@pytest.mark.parametrize("name", ["city", "terrain", "planets"])
def test_keyframes_replace_the_tour(name):
    world = World(scene_with(EYES, name))
    assert world.tour_seconds == 10
    for time, eye in EYES.items():
        assert world.tour(time) == Camera(eye, (0, 2, 0))


def test_a_loop_is_smooth_all_round_and_never_overshoots():
    path = CameraPath(scene_with(EYES).keyframes)
    eyes = np.array([path.camera(time).eye for time in np.arange(-1, 11, 0.005)])
    speeds = np.diff(eyes, axis=0) / 0.005
    assert np.abs(np.diff(speeds, axis=0)).max() < 2
    assert np.linalg.norm(speeds[200]) > 10
    assert (eyes[:, 1].min(), eyes[:, 1].max()) == pytest.approx((2, 40))


@pytest.mark.parametrize(
    ("eyes", "words"),
    [
        ({0: (9, 2, 0)}, "at least two"),
        ({1: (9, 2, 0), 1.0001: (8, 2, 0)}, "same time"),
        ({0: (9, 2, 0), 5: (-7, 2, 0)}, "flips over between keyframes.at0 and keyframes.at5"),
        ({-1: (9, 2, 0), 5: (7, 2, 0)}, "time must be a number from 0"),
    ],
)
def test_an_impossible_path_is_named(eyes, words):
    with pytest.raises(InputError, match=words):
        scene_with(eyes)


@pytest.mark.parametrize("up", [(0, 1, 0), (0.1, 1e-17, -1)])
def test_a_printed_view_loads_back_as_the_same_camera(up, tmp_path):
    camera = Camera(np.array([1 / 3, 6371e3 + 0.1, -1e-7]), (2, 3, 4), 47.3, up)
    (tmp_path / "scene.toml").write_text(view_as_toml("here", camera))
    assert load_scene(tmp_path / "scene.toml").views == {"here": camera}

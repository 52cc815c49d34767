"""Poses as users and their tools write them."""

import json
import math

import numpy as np
import pytest

from vkcity import Camera, InputError
from vkcity.formats.datasets.cameras import Pose
from vkcity.formats.datasets.pose_files import read_poses

HEADER = "eye_x,eye_y,eye_z,target_x,target_y,target_z"
AT_1_2_3 = [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]


@pytest.fixture
def read(tmp_path):
    def run(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_poses(tmp_path / name, (200, 100), 7.0)

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"{HEADER}\n1.5,2,-3,4,5,6"),
        ("a.CSV", f"\ufeffMy poses\r\n\r\n{HEADER.replace(',', ';')}\r\n1,5;2;\u22123;4;5;6\r\n;;;;;\r\n"),
        ("a.tsv", "Name\tX (m)\tY (m)\tZ (m)\tTarget X\tTarget Y\tTarget Z\tFOV\nA\t1.5\t2\t-3\t4\t5\t6\t\n"),
        ("a.txt", "x y z target_x target_y target_z\n# First.\n1.5  2 -3 4 5 6\n"),
        ("a.toml", "[views.a]\neye = [1.5, 2, -3]\ntarget = [4, 5, 6]\n"),
    ],
)
def test_spellings_of_one_pose(read, name, text):
    assert read(name, text).poses == [Pose(Camera((1.5, 2, -3), (4, 5, 6)), 7.0)]


@pytest.mark.parametrize("cell", ["1,250.5", "1.250,5", "1\u00a0250,5", "1250.5 m"])
def test_a_spreadsheets_numbers_and_totals(read, cell):
    (pose,) = read("a.csv", f'name,{HEADER}\na,"{cell}",2,3,4,5,6\nTotal,9,2,3,4,5,6').poses
    assert pose.camera.eye == (1250.5, 2, 3)


def test_a_blender_file_has_only_an_angle(read):
    found = read(
        "a.json", json.dumps({"camera_angle_x": 2 * math.atan(2), "frames": [{"transform_matrix": AT_1_2_3}]})
    )
    camera = found.poses[0].camera
    assert (camera.eye, camera.fov, found.size) == ((1, 2, 3), pytest.approx(90), (200, 100))
    assert np.allclose(camera.basis(), np.diag([1, 1, -1]))


def test_colmap_with_features_and_a_bent_lens(read, tmp_path):
    (tmp_path / "cameras.txt").write_text("# Cameras\n4 SIMPLE_RADIAL 640 480 240 320 240 0.02\n")
    found = read(
        "images.txt", "9 1 0 0 0 0 0 5 4 my first 1.jpg\n1.5 2.5 -1 3 4 17\n2 0 1 0 0 1 2 3 4 b.jpg\n"
    )
    assert [pose.camera.eye for pose in found.poses] == [(-1, 2, 3), (0, 0, -5)]
    assert (found.poses[0].camera.fov, found.size, found.is_pinhole) == (pytest.approx(90), (640, 480), False)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "1,2,3,4,5,6", "needs a header"),
        ("a.csv", HEADER, "has 0 poses"),
        ("a.csv", f"{HEADER}\n1,2,3,4,5,6\n1,2,,4,5,6", "line 3: eye_z is empty"),
        ("a.csv", f"{HEADER}\n1,5,2,3,4,5,6", "7 values"),
        ("a.csv", f'{HEADER}\n"1,234",2,3,4,5,6', "thousands or decimals"),
        ("a.csv", f"{HEADER}\n1,2,nan,4,5,6", "must be a number"),
        ("a.json", "{", "In .*a.json"),
        ("a.json", json.dumps({"frames": [{"transform_matrix": AT_1_2_3}]}), r"frames\[0\].*no fl_y"),
        (
            "a.json",
            json.dumps({"fl_y": 50, "frames": [{"transform_matrix": np.diag([1, 1, -1, 1]).tolist()}]}),
            "mirrored",
        ),
        (
            "a.json",
            json.dumps({"fl_y": 50, "frames": [{"transform_matrix": np.transpose(AT_1_2_3).tolist()}]}),
            "last column",
        ),
        ("images.txt", "", "cameras.txt"),
    ],
)
def test_a_bad_file_names_the_cause(read, name, text, words):
    with pytest.raises(InputError, match=words):
        read(name, text)

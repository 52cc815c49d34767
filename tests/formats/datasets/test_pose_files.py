"""Poses as users and their tools write them."""

import json
import math

import numpy as np
import pycolmap
import pytest

from vkcity import Camera, InputError
from vkcity.formats.datasets.cameras import Pose
from vkcity.formats.datasets.pose_files import read_poses

HEADER = "eye_x,eye_y,eye_z,target_x,target_y,target_z"
LENS = {"w": 320, "h": 180, "fl_x": 200, "fl_y": 200, "cx": 160, "cy": 90}
MODELS = [name for name in pycolmap.CameraModelId.__members__ if name != "INVALID"]
AT_1_2_3 = [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]


@pytest.fixture
def read(tmp_path):
    def run(name, text, up="y"):
        (tmp_path / name).write_bytes(text.encode())
        return read_poses(tmp_path / name, (200, 100), 7.0, up)

    return run


def colmap_model(folder, kind, is_binary, **changes):
    """Two images with features, written by COLMAP. Returns their matrices from camera to world."""
    model, matrices = pycolmap.Reconstruction(), []
    camera = pycolmap.Camera.create_from_model_id(4, pycolmap.CameraModelId(kind), 500.0, 640, 360)
    names = camera.params_info.replace(" ", "").split(",")
    camera.params = [({"omega": 0} | changes).get(*pair) for pair in zip(names, camera.params, strict=True)]
    model.add_camera_with_trivial_rig(camera)
    for number, name in ((2, "#1.jpg"), (9, "b.jpg")):
        pose = pycolmap.Rigid3d(pycolmap.Rotation3d(np.array([0.3, number, -0.5])), [1, 2, number])
        image = pycolmap.Image(name=name, keypoints=np.full((number, 2), 1.5), camera_id=4, image_id=number)
        model.add_image_with_trivial_frame(image, pose)
        matrices.append(pose.inverse().matrix())
    (model.write_binary if is_binary else model.write_text)(folder)
    return matrices


def opencv_matrix(camera):
    return np.column_stack([camera.basis().T * (1, -1, 1), camera.eye])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"{HEADER}\n1.5,2,-3,4,5,6"),
        ("a.CSV", f"\ufeffMy poses\r\n\r\n{HEADER.replace(',', ';')}\r\n1,5;2;\u22123;4;5;6\r\n;;;;;\r\n"),
        ("a.tsv", "Name\tX (m)\tY (m)\tZ (m)\tTarget X\tTarget Y\tTarget Z\tFOV\nA\t1.5\t2\t-3\t4\t5\t6\t\n"),
        ("a.txt", "x y z target_x target_y target_z\n# First.\n1.5  2 -3 4 5 6\n"),
        ("a.txt", "# x y z target_x target_y target_z\n1.5 2 -3 4 5 6\n# That is all there is to it\n"),
        ("a.csv", f"{HEADER},notes\nFirst lap\n1.5,2,-3,4,5,6,sunny\n{HEADER},notes\nSource: a survey\n"),
        ("a.csv", "x_cm,y (m),z [mm],targetX,target_y_m,target_z,hour\n150,2,-3000,4,5,0.006 km,\n"),
        ("a.csv", f"{HEADER}\n# Shots for day 2\n1.5,2,-3,4,5,6\nLap 2, not flown"),
        ("cameras.txt", f"{HEADER}\n1.5,2,-3,4,5,6"),
        ("a.toml", "[views.a]\neye = [1.5, 2, -3]\ntarget = [4, 5, 6]\n"),
    ],
)
def test_spellings_of_one_pose(read, name, text):
    assert read(name, text).poses == [Pose(Camera((1.5, 2, -3), (4, 5, 6)), 7.0)]


@pytest.mark.parametrize("cell", ["1,250.5", "1.250,5", "1\u00a0250,5", "1250.5 m"])
def test_a_spreadsheets_numbers(read, cell):
    (pose,) = read("a.csv", f'name,{HEADER}\na,"{cell}",2,3,4,5,6').poses
    assert pose.camera.eye == (1250.5, 2, 3)


def test_every_row_with_a_whole_pose_is_one_whatever_its_name(read):
    names = ["#1", "# 2", "3", "sum", "Total", "#N/A", "", "name"]
    rows = [f"{name},{x},2,3,4,5,6" for x, name in enumerate(names)]
    poses = read("a.csv", "\n".join([f"name,{HEADER}", *rows])).poses
    assert [pose.camera.eye[0] for pose in poses] == list(range(len(names)))


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("fov_deg,time_s", "30,15"),
        ("FOV (°),Time [sec]", "30°,15 s"),
        ("vfov_rad,time_ms", f"{math.pi / 6},15000"),
        ("fovY,t", "30,15"),
    ],
)
def test_columns_with_units_are_used(read, columns, cells):
    ((camera, time),) = read("a.csv", f"{HEADER},{columns}\n1,2,3,4,5,6,{cells}").poses
    assert (camera.fov, time) == pytest.approx((30, 15))


@pytest.mark.parametrize(
    "column",
    ["hour", "sky.hour", "hfov", "fov_x", "time_of_day", "timestamp", "Roll (deg)", "qw", "focal_mm", "fx",
     "FOVdeg", "fovrad", "view_angle", "hourofday", "hr", "clock", "rolldeg", "sec"],
)  # fmt: skip
def test_a_column_that_would_change_the_picture_is_never_ignored(read, column):
    with pytest.raises(InputError) as refusal:
        read("a.csv", f"{HEADER},{column}\n1,2,3,4,5,6,21")
    assert repr(column) in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "times"),
    [
        ("a.txt", "# A run\n1305031102.5 0 30 200 1 0 0 0\n1305031103 1 30 200 .6 0 .8 0", (7, 7.5)),
        ("a.csv", "t,px,py,pz,qw,qx,qy,qz\r\n0,0,30,200,0,1,0,0\r\n2,1,30,200,0,.6,0,.8\r\n", (7, 9)),
        ("a.csv", "#ns,p_x [m],p_y [m],p_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []\n"
         "0,0,30,200,0,1,0,0\n2,1,30,200,0,.6,0,.8", (7, 9)),
        ("00.txt", "1 0 0 0 0 -1 0 30 0 0 -1 2e2\n-.28 0 .96 1 0 -1 0 30 .96 0 .28 200\n\n", (7, 7)),
    ],
)  # fmt: skip
def test_tum_and_kitti(read, name, text, times):
    first, second = read(name, text).poses
    assert np.allclose(opencv_matrix(first.camera), [(1, 0, 0, 0), (0, -1, 0, 30), (0, 0, -1, 200)])
    assert np.allclose(
        opencv_matrix(second.camera), [(-0.28, 0, 0.96, 1), (0, -1, 0, 30), (0.96, 0, 0.28, 200)]
    )
    assert (first.time, second.time) == times


@pytest.mark.parametrize(
    ("text", "up"),
    [
        (f"{HEADER}\n5,-200,30,5,0,30", "z"),
        ("0 5 -200 30 -.70710678 0 0 .70710678", "z"),
        ("1 0 0 5 0 1 0 -30 0 0 1 -200", "-y"),
    ],
)
def test_other_ways_up_come_out_level_and_looking_north(read, text, up):
    (pose,) = read("a.txt", text, up).poses
    assert np.allclose(opencv_matrix(pose.camera), [(1, 0, 0, 5), (0, -1, 0, 30), (0, 0, -1, 200)], atol=1e-7)


@pytest.mark.parametrize("matrix", [AT_1_2_3, np.ravel(AT_1_2_3).tolist()])
def test_a_camera_path_from_nerfstudios_viewer(read, matrix):
    stops = [{"camera_to_world": matrix, "fov": fov, "aspect": 1.5} for fov in (50, 40)]
    file = {"camera_type": "perspective", "render_width": 480, "render_height": 270, "camera_path": stops}
    poses, sizes = read("a.json", json.dumps(file))
    assert ([pose.camera.fov for pose in poses], sizes) == ([50, 40], [(480, 270)])
    assert np.allclose(opencv_matrix(poses[0].camera), [(1, 0, 0, 1), (0, -1, 0, 2), (0, 0, -1, 3)])
    with pytest.raises(InputError, match="fisheye"):
        read("a.json", json.dumps(file | {"camera_type": "fisheye"}))


@pytest.mark.parametrize("is_per_frame", [False, True])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"camera_model": "EQUIRECTANGULAR"}, "EQUIRECTANGULAR"),
        ({"camera_model": "OPENCV_FISHEYE"}, "OPENCV_FISHEYE"),
        ({"is_fisheye": True}, "is_fisheye"),
        ({"k1": 0, "k2": 0.3}, "k2 is 0.3"),
        ({"p2": -0.01}, "p2"),
        ({"distortion_params": [0, 0.1, 0, 0, 0, 0]}, "distortion_params"),
        ({"cx": 0}, "cx is 0"),
        ({"cy": 91}, "cy is 91"),
        ({"fl_x": 201}, "201"),
    ],
)
def test_a_lens_that_would_not_be_drawn_as_given_is_refused(read, change, words, is_per_frame):
    frame = {"transform_matrix": AT_1_2_3}
    file = LENS | ({"frames": [frame, frame | change]} if is_per_frame else {"frames": [frame]} | change)
    with pytest.raises(InputError, match=words):
        read("a.json", json.dumps(file))


def test_a_frames_own_zero_replaces_the_files_distortion(read):
    file = LENS | {"camera_model": "OPENCV", "k1": 0.2, "frames": [{"transform_matrix": AT_1_2_3, "k1": 0}]}
    assert read("a.json", json.dumps(file)).poses[0].camera.fov == pytest.approx(48.455, abs=1e-3)


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_each_of_colmaps_models_is_read_if_colmap_projects_it_as_a_pinhole(tmp_path, kind, is_binary):
    matrices = colmap_model(tmp_path, kind, is_binary)
    pixel = pycolmap.Reconstruction(tmp_path).cameras[4].img_from_cam(np.array([[0.5, 0.3, 1]]))
    if not np.allclose(pixel, (570, 330)):
        with pytest.raises(InputError, match=f"camera 4.*{kind}"):
            read_poses(tmp_path, (1, 1), 0)
        return
    poses, sizes = read_poses(tmp_path, (1, 1), 0)
    assert np.allclose([opencv_matrix(pose.camera) for pose in poses], matrices)
    assert (poses[0].camera.fov, sizes[0]) == (pytest.approx(39.6, abs=0.01), (640, 360))


@pytest.mark.parametrize(
    ("kind", "name"), [("SIMPLE_DIVISION", "k"), ("FULL_OPENCV", "k6"), ("FOV", "omega"), ("PINHOLE", "cx")]
)
def test_colmaps_distortion_is_refused_by_name(tmp_path, kind, name):
    colmap_model(tmp_path, kind, True, **{name: 0.1})
    with pytest.raises(InputError, match=f"{name} is 0.1"):
        read_poses(tmp_path / "images.bin", (1, 1), 0)


@pytest.mark.parametrize("name", ["images.bin", "cameras.bin"])
def test_a_binary_model_that_is_cut_anywhere_is_refused(tmp_path, name):
    colmap_model(tmp_path, "PINHOLE", True)
    whole = (tmp_path / name).read_bytes()
    for length in range(0, len(whole), 5):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short"):
            read_poses(tmp_path, (1, 1), 0)


def test_a_blender_file_has_only_an_angle(read):
    found = read(
        "a.json", json.dumps({"camera_angle_x": 2 * math.atan(2), "frames": [{"transform_matrix": AT_1_2_3}]})
    )
    camera = found.poses[0].camera
    assert (camera.eye, camera.fov, found.sizes) == ((1, 2, 3), pytest.approx(90), [])
    assert np.allclose(camera.basis(), np.diag([1, 1, -1]))


def test_colmap_with_features_and_lines_lost_to_an_editor(read, tmp_path):
    (tmp_path / "cameras.txt").write_text("# Cameras\n4 SIMPLE_RADIAL 640 480 240 320 240 0\n")
    found = read(
        "images.txt", "9 1 0 0 0 0 0 5 4 my first 1.jpg\n1.5 2.5 -1 3 4 17\n2 0 1 0 0 1 2 3 4 b.jpg\n"
    )
    assert [pose.camera.eye for pose in found.poses] == [(-1, 2, 3), (0, 0, -5)]
    assert (found.poses[0].camera.fov, found.sizes[0]) == (pytest.approx(90), (640, 480))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "1,2,3,4,5,6", "needs a header"),
        ("a.csv", HEADER, "has 0 poses"),
        ("a.csv", f"{HEADER}\n1,2,3,4,5,6\n1,2,,4,5,6", "line 3: eye_z is empty"),
        ("a.csv", f"{HEADER}\n1,5,2,3,4,5,6", "7 values"),
        ("a.csv", f'{HEADER}\n"1,234",2,3,4,5,6', "thousands or decimals"),
        ("a.csv", f"{HEADER}\n1,2,nan,4,5,6", "must be a number"),
        ("a.csv", f"name,{HEADER}\n#1,1,2,3,4,5,6\nTotal,9,,,,,", "line 3: eye_y is empty"),
        ("a.csv", f"{HEADER}\n{'#REF!,' * 6}", "must be a number"),
        ("a.csv", f"{HEADER},fov\n1,2,3,4,5,6,35 m", "fov must be a number"),
        ("a.csv", "1,2,3,4,5,6,60,0", "unit quaternion"),
        ("a.txt", "0 1 2 3 0 0 0 1\n1 1 2 3 0 0 0", "line 2: It has 7"),
        ("a.txt", "0 1 2 3 0 0 0 1\n50000000 1 2 3 0 0 0 1", "must be seconds"),
        ("a.csv", "x,y,z,qw,qx,qy,qz,time\n0,30,200,0,1,0,0,0", "columns are x y z qw"),
        ("a.csv", "fov,x,y,z,qx,qy,qz,qw\n30,0,30,200,1,0,0,0", "columns are fov"),
        ("a.csv", "name,x,y,z,qx,qy,qz,qw\n#1,0,30,200,1,0,0,0\n2,0,30,200,1,0,0,0", "columns are name"),
        ("a.txt", "first 0 30 200 1 0 0 0\n2 0 30 200 1 0 0 0", "line 1"),
        ("a.txt", "1 2 3 4 5 6 7 8 9 10 11 12", "skewed"),
        ("a.json", "{}", "frames.*camera_path"),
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

"""`vkcity dataset`."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image
from trimesh.transformations import quaternion_matrix

from vkcity import Label, Renderer, load_scene
from vkcity.app.cli import main
from vkcity.app.datasets import cluster
from vkcity.formats.datasets.parcel import fingerprint, pack

WIDTH, HEIGHT = 161, 91
TOWN = {"city.buildings": 60, "city.hills": False, "render.shading": "flat"}
SETS = " ".join(f"--set {key}={value}" for key, value in TOWN.items())
BOXES = "dataset boxes.npy --set render.shading=flat --size 64x48"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Three overlapping views of a street. The last is rolled, and has another lens."""
    folder = tmp_path_factory.mktemp("dataset")
    with Renderer(load_scene("city", TOWN), (WIDTH, HEIGHT)) as renderer:
        street = renderer.view("street")
        right, up, forward = street.basis()
        poses = [(0, up, 60), (right + up, up, 60), (2 * forward + 3 * up, up + right / 2, 50)]
        rows = [[*(np.add(street.eye, shift)), *street.target, *way, fov] for shift, way, fov in poses]
        header = "x,y,z,target_x,target_y,target_z,up_x,up_y,up_z,fov"
        np.savetxt(folder / "poses.csv", rows, delimiter=",", header=header)
        frame = renderer.render(street)
    with pytest.raises(SystemExit, match="0"):
        main(
            f"dataset city {SETS} --size {WIDTH}x{HEIGHT} --poses {folder}/poses.csv -o {folder}/out".split()
        )
    return folder / "out", frame


@pytest.fixture
def boxes(vkcity):
    corners = np.random.default_rng(0).uniform(-80, 80, (30, 3)) * (1, 0, 1)
    np.save("boxes.npy", np.hstack([corners, corners + np.array([9, 25, 12])]))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def nerfstudio_cameras(folder):
    """Each as its intrinsics, and a matrix to the world from axes that point right, down and forward."""
    file = json.loads((folder / "transforms.json").read_text())
    return [
        (
            [(file | one)[key] for key in ("fl_x", "fl_y", "cx", "cy")],
            np.multiply(one["transform_matrix"], (1, -1, -1, 1)),
        )
        for one in file["frames"]
    ]


def colmap_cameras(folder):
    cameras, images = (
        [
            line.split()
            for line in (folder / f"sparse/0/{name}.txt").read_text().splitlines()
            if line[:1] != "#"
        ]
        for name in ("cameras", "images")
    )
    lenses, found = {fields[0]: list(map(float, fields[4:])) for fields in cameras}, []
    for fields in images[::2]:
        assert (folder / "images" / fields[9]).is_file()
        from_world = quaternion_matrix(list(map(float, fields[1:5])))
        from_world[:3, 3] = list(map(float, fields[5:8]))
        found.append((lenses[fields[8]], np.linalg.inv(from_world)))
    return found


def points_of(folder, number, camera):
    (fx, fy, cx, cy), to_world = camera
    depth = np.load(folder / f"depth/{number:06}.npy")
    row, column = np.nonzero(np.isfinite(depth))
    rays = np.column_stack([(column + 0.5 - cx) / fx, (row + 0.5 - cy) / fy, np.ones(len(row))])
    ids = np.load(folder / f"instance/{number:06}.npy")[row, column]
    return rays * depth[row, column, None] @ to_world[:3, :3].T + to_world[:3, 3], ids


@pytest.mark.parametrize("read", [nerfstudio_cameras, colmap_cameras])
@pytest.mark.parametrize("other", [1, 2])
def test_a_pixel_lands_on_the_same_instance_in_another_frame(made, read, other):
    folder, _ = made
    cameras = read(folder)
    points, ids = points_of(folder, 0, cameras[0])
    (fx, fy, cx, cy), to_world = cameras[other]
    x, y, z = ((points - to_world[:3, 3]) @ to_world[:3, :3]).T
    column, row = np.floor([x / z * fx + cx, y / z * fy + cy]).astype(int)
    inside = (z > 0) & (column >= 0) & (column < WIDTH) & (row >= 0) & (row < HEIGHT)
    there = row[inside], column[inside]
    unhidden = np.abs(np.load(folder / f"depth/{other:06}.npy")[there] / z[inside] - 1) < 0.02
    assert unhidden.mean() > 0.5
    assert (np.load(folder / f"instance/{other:06}.npy")[there] == ids[inside])[unhidden].mean() > 0.95


def test_the_files_hold_the_frames_arrays(made):
    folder, frame = made
    assert np.array_equal(Image.open(folder / "images/000000.png"), frame.color)
    assert np.array_equal(Image.open(folder / "semantic/000000.png"), frame.semantic)
    assert np.array_equal(np.load(folder / "instance/000000.npy"), frame.instance)
    assert np.allclose(np.load(folder / "depth/000000.npy"), frame.depth, rtol=1e-4)
    assert np.abs(np.array(Image.open(folder / "normals/000000.png")) / 127.5 - 1 - frame.normal).max() < 0.01
    legend = {row["name"]: row["id"] for row in json.loads((folder / "legend.json").read_text())}
    assert legend["car"] == Label.CAR
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["complete"], manifest["frames"]) == (1, True, 3)


def test_boxes_hold_their_pixels(made):
    folder, frame = made
    points, ids = points_of(folder, 0, nerfstudio_cameras(folder)[0])
    boxes = json.loads((folder / "boxes/000000.json").read_text())
    assert {Label.BUILDING, Label.CAR, Label.VEGETATION} <= {box["label"] for box in boxes}
    for box in boxes:
        row, column = np.nonzero((frame.instance == box["instance"]) & (frame.semantic == box["label"]))
        assert box["box"] == [column.min(), row.min(), column.max() + 1, row.max() + 1]
        assert box["pixels"] == len(row)
        cos, sin = np.cos(np.radians(box["yaw"])), np.sin(np.radians(box["yaw"]))
        own = (points[ids == box["instance"]] - box["center"]) @ [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)]
        outside = (np.abs(own) - np.divide(box["size"], 2)).max(axis=1)
        if box["label"] != Label.BUILDING:
            assert outside.max() < 0.1
        elif len(row) > 100:
            assert np.median(outside) < 0.1


@pytest.mark.parametrize("name", ["transforms.json", "sparse/0"])
def test_a_datasets_own_cameras_read_back(made, boxes, vkcity, name):
    folder, _ = made
    assert vkcity(f"dataset boxes.npy --set render.shading=flat --poses {folder / name} -o again").code == 0
    for (lens, matrix), expected in zip(
        nerfstudio_cameras(Path("again")), colmap_cameras(folder), strict=True
    ):
        assert lens == pytest.approx(expected[0])
        assert matrix == pytest.approx(expected[1], abs=1e-9)


def test_a_killed_run_resumes_to_the_files_of_an_unbroken_one(boxes, vkcity):
    line = f"{BOXES} --frames 60 -o"
    assert vkcity(f"{line} whole").code == 0
    with subprocess.Popen([sys.executable, "-m", "vkcity", *line.split(), "broken"]) as run:
        while run.poll() is None and not Path("broken/boxes/000003.json").exists():
            time.sleep(0.001)
        run.kill()
    assert not json.loads(Path("broken/manifest.json").read_text())["complete"]
    Path("broken/depth/.vkcity-0.part").write_text("half")
    Path("broken/depth/000001.npy").write_text("")
    before = Path("broken/images/000003.png").stat().st_mtime_ns
    assert "Resuming" in vkcity(f"{line} broken").err
    assert contents("broken") == contents("whole")
    assert Path("broken/images/000003.png").stat().st_mtime_ns == before


def test_sampled_poses_among_moving_people_resume_too(vkcity):
    line = f"dataset city {SETS} --size 48x32 --frames 3 --poses rooms --moving -o out"
    assert vkcity(line).code == 0
    whole = contents("out")
    Path("out/images/000001.png").unlink()
    assert vkcity(line).code == 0
    assert contents("out") == whole


def test_two_workers_on_loopback_give_the_same_files(boxes, vkcity, monkeypatch):
    line, work = f"{BOXES} --frames 8 -o", cluster.work

    def work_with_no_shared_disk(client, *rest):
        Path("boxes.npy").rename("away.npy")
        work(client, *rest)
        Path("away.npy").rename("boxes.npy")
        processes = [psutil.Process(), *psutil.Process().children()]
        listeners = [
            one for process in processes for one in process.net_connections() if one.status == "LISTEN"
        ]
        assert {one.laddr.ip for one in listeners} == {"127.0.0.1"}
        if not Path("joined").exists():
            monkeypatch.setattr(cluster, "work", work)
            assert vkcity(f"{line} joined --scheduler {client.scheduler.address}").code == 0

    monkeypatch.setattr(cluster, "work", work_with_no_shared_disk)
    result = vkcity(f"{line} spread --workers 2")
    assert result.code == 0, result.err
    assert vkcity(f"{line} alone").code == 0
    assert contents("spread") == contents("alone") == contents("joined")


@pytest.mark.parametrize("name", ["city", "office", "terrain", "planets", "particles"])
def test_a_parcel_unpacks_to_the_same_scene(name, tmp_path):
    scene = load_scene(name)
    assert fingerprint(pack(scene).unpack(tmp_path)) == fingerprint(scene)


def test_another_dataset_is_never_mixed_in(boxes, vkcity):
    assert vkcity(f"{BOXES} --frames 2 -o out").code == 0
    kept = contents("out")
    changes = {
        "--set seed=1": "scene.seed",
        "--size 64x50": "size",
        "--frames 3": "frames",
        "--time 1": "time",
    }
    for change, words in changes.items():
        result = vkcity(f"{BOXES} --frames 2 -o out {change}")
        assert result.code == 2
        assert words in result.err
    shutil.copy("boxes.npy", "moved.npy")
    assert vkcity(f"{BOXES} --frames 2 -o out".replace("boxes.npy", "moved.npy")).code == 0
    np.save("boxes.npy", np.load("boxes.npy")[1:])
    assert "city.boxes" in vkcity(f"{BOXES} --frames 2 -o out").err
    assert contents("out") == kept


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-o mine", "notes.txt"),
        ("-o mine/notes.txt", "is a file"),
        ("-o later", "newer vkcity"),
        ("-o out --poses street", "streets"),
        ("-o out --poses rooms", "no rooms"),
        ("-o out --frames 100001", "100000"),
        ("-o out --seconds nan", "above 0"),
        ("-o out --workers 2 --scheduler tcp://127.0.0.1:0", "only one"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(boxes, vkcity, line, words):
    files = {
        "mine/notes.txt": "kept",
        "later/manifest.json": '{"format": "vkcity dataset", "format_version": 2}',
    }
    for name, text in files.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    before, result = contents("."), vkcity(f"{BOXES} {line}")
    assert result.code == 2
    assert words in result.err
    assert contents(".") == before

"""`vkcity dataset`."""

import gc
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import dask
import numpy as np
import psutil
import pycolmap
import pytest
import trimesh
from distributed import Client, Security
from PIL import Image

from tests.maps import BERLIN, feature, write_map
from vkcity import Label, Renderer, load_scene
from vkcity.app.cli import main
from vkcity.formats.datasets.folder import Folder
from vkcity.formats.datasets.payload import fingerprint, pack
from vkcity.sensors.datasets import cluster
from vkcity.sensors.datasets.frames import DatasetRenderer

WIDTH, HEIGHT = 161, 91
TOWN = {"city.buildings": 60, "city.hills": False, "render.shading": "flat"}
SETS = " ".join(f"--set {key}={value}" for key, value in TOWN.items())
FORMAT_1 = Path(__file__).with_name("format_1")  # Its `made` was written by 0.2.0.
OLD_COMMAND = "dataset box.npy --set render.shading=flat --size 16x16 --poses poses.csv -o made"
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


def stamps(folder):
    """Any write, even of the same bytes or of a file that is removed again, changes these."""
    return {
        path: (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in [Path(folder), *Path(folder).rglob("*")]
    }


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
    images = [image for _, image in sorted(pycolmap.Reconstruction(folder / "sparse/0").images.items())]
    assert all((folder / "images" / image.name).is_file() for image in images)
    return [
        (image.camera.params.tolist(), np.vstack([image.cam_from_world().inverse().matrix(), (0, 0, 0, 1)]))
        for image in images
    ]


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
    ids = np.load(folder / "instance/000000.npy")
    assert set(frame.semantic[ids != frame.instance]) <= {Label.FURNITURE}  # Drawers go by their cabinets.
    assert np.allclose(np.load(folder / "depth/000000.npy"), frame.depth, rtol=1e-4)
    assert np.abs(np.array(Image.open(folder / "normals/000000.png")) / 127.5 - 1 - frame.normal).max() < 0.01
    legend = {row["name"]: row["id"] for row in json.loads((folder / "legend.json").read_text())}
    assert legend["car"] == Label.CAR
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["complete"], manifest["frames"]) == (2, True, 3)


def test_nerfstudio_reads_depth_in_metres_by_its_defaults(made):
    folder, frame = made
    named = json.loads((folder / "transforms.json").read_text())["frames"][0]["depth_file_path"]
    metres, is_sky = np.load(folder / named).astype(np.float32) * 1e-3, frame.semantic == Label.SKY
    assert is_sky.any() and not metres[is_sky].any()
    assert np.allclose(metres[~is_sky], frame.depth[~is_sky], rtol=1e-4)


def test_colmaps_points_lie_on_what_the_frames_show(made):
    folder, _ = made
    model = pycolmap.Reconstruction(folder / "sparse/0")
    model.update_point_3d_errors()
    assert max(point.error for point in model.points3D.values()) < 0.01
    for image in model.images.values():
        points = [model.points3D[feature.point3D_id] for feature in image.points2D]
        column, row = np.array([feature.xy for feature in image.points2D], int).T
        depth = np.load(folder / "depth" / image.name.replace("png", "npy"))[row, column]
        assert len(points) > 2_000
        assert np.allclose((image.cam_from_world() * np.array([one.xyz for one in points]))[:, 2], depth)
        colours = np.array(Image.open(folder / "images" / image.name))[row, column]
        assert np.array_equal([one.color for one in points], colours)
    cloud = trimesh.load(folder / json.loads((folder / "transforms.json").read_text())["ply_file_path"])
    points = [point for _, point in sorted(model.points3D.items())]
    assert np.allclose(cloud.vertices, [one.xyz for one in points], atol=1e-4)
    assert np.array_equal(cloud.colors[:, :3], [one.color for one in points])


def test_frames_of_sky_alone_have_no_points(boxes, vkcity):
    Path("up.csv").write_text("x,y,z,target_x,target_y,target_z\n0,500,0,0,600,0")
    assert vkcity(f"{BOXES} --poses up.csv -o out").code == 0
    model = pycolmap.Reconstruction("out/sparse/0")
    assert (model.num_images(), model.num_points3D()) == (1, 0)
    assert "Nothing was written" in vkcity(f"{BOXES} --poses up.csv -o out").out


def test_boxes_hold_their_pixels(made):
    folder, frame = made
    points, ids = points_of(folder, 0, nerfstudio_cameras(folder)[0])
    boxes = json.loads((folder / "boxes/000000.json").read_text())
    assert {Label.BUILDING, Label.CAR, Label.VEGETATION} <= {box["label"] for box in boxes}
    instances = np.load(folder / "instance/000000.npy")
    for box in boxes:
        row, column = np.nonzero((instances == box["instance"]) & (frame.semantic == box["label"]))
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


def test_a_second_command_cannot_write_where_the_first_does(boxes, vkcity, monkeypatch):
    work, results = DatasetRenderer.write_frames, []

    def work_beside_a_rival(*arguments):
        monkeypatch.setattr(DatasetRenderer, "write_frames", work)
        results.append(vkcity(f"{BOXES} --frames 2 -o out"))
        work(*arguments)

    monkeypatch.setattr(DatasetRenderer, "write_frames", work_beside_a_rival)
    assert vkcity(f"{BOXES} --frames 2 -o out").code == 0
    assert results[0].code == 2 and "Another command" in results[0].err


def test_of_two_scenes_that_both_found_the_folder_empty_only_one_writes(boxes, vkcity, monkeypatch):
    writing, kept = Folder.writing, {}

    def be_overtaken(*arguments):
        monkeypatch.setattr(Folder, "writing", writing)
        assert vkcity(f"{BOXES} --frames 2 -o out --set seed=1").code == 0
        kept.update(contents("out"))
        return writing(*arguments)

    monkeypatch.setattr(Folder, "writing", be_overtaken)
    result = vkcity(f"{BOXES} --frames 2 -o out")
    assert result.code == 2 and "scene.seed" in result.err
    assert contents("out") == kept


def test_repeating_a_command_keeps_edits_and_mends_only_what_is_cut_short(boxes, vkcity):
    line = f"{BOXES} --frames 2 -o out"
    assert vkcity(line).code == 0
    Image.new("RGB", (5, 5)).save("out/images/000000.png")
    np.save("out/depth/000000.npy", np.zeros(3))
    Path("out/boxes/000000.json").write_text("[1, 2,]")
    Path("out/transforms.json").write_text('{"mine": 1}')
    cameras, images = (Path(f"out/sparse/0/{name}.txt") for name in ("cameras", "images"))
    cameras.write_text(cameras.read_text() + "# Mine, with no end to its line")
    Path("out/manifest.json").write_text(Path("out/manifest.json").read_text().replace("{", '{"note": 1,', 1))
    edited, before = contents("out"), stamps("out")
    assert "Nothing was written" in vkcity(line).out
    assert stamps("out") == before

    cameras.write_text(cameras.read_text().splitlines()[0] + "\n1 PINHOLE 5 5 2 2 2.5 2.5")
    edited = contents("out")
    images.write_text("".join(images.read_text().splitlines(keepends=True)[:5]))
    for name in (
        "normals/000000.png",
        "instance/000000.npy",
        "boxes/000001.json",
        "sparse/0/points3D.txt",
        "points.ply",
    ):
        os.truncate(f"out/{name}", len(edited[Path(name)]) - 2)
    assert vkcity(line).code == 0
    assert contents("out") == edited


def test_a_dataset_in_format_1_opens_whole_and_is_left_as_it_is(vkcity):
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)
    before, result = stamps("made"), vkcity(OLD_COMMAND)
    assert result.code == 0 and "format 1" in result.err
    assert "another dataset" in vkcity(f"{OLD_COMMAND} --set seed=1").err
    for number, cameras in enumerate(("transforms.json", "sparse/0")):
        assert (
            vkcity(f"dataset box.npy --set render.shading=flat --poses made/{cameras} -o {number}").code == 0
        )
        for kind, pattern in json.loads(Path("made/manifest.json").read_text())["files"].items():
            old, new = (Path(folder, pattern.format("000001")) for folder in ("made", str(number)))
            if kind == "boxes":
                assert json.loads(old.read_text()) == json.loads(new.read_text()) != []
            elif kind != "color":
                load = np.load if old.suffix == ".npy" else Image.open
                assert np.allclose(load(old), load(new), rtol=1e-3, atol=kind == "normal")
    assert stamps("made") == before


@pytest.mark.parametrize("is_marked_complete", [False, True])
def test_new_frames_are_never_added_to_format_1(vkcity, is_marked_complete):
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)
    manifest = json.loads(Path("made/manifest.json").read_text())
    Path("made/manifest.json").write_text(json.dumps(manifest | {"complete": is_marked_complete}))
    Path("made/images/000001.png").unlink()
    before, result = stamps("made"), vkcity(OLD_COMMAND)
    assert result.code == 2 and "format 1" in result.err and "0.2.0" in result.err
    assert stamps("made") == before


def test_a_table_with_some_cameras_underground_gets_a_warning(boxes, vkcity):
    Path("a.csv").write_text("x,y,z,target_x,target_y,target_z\n0,200,30,9,200,30\n0,-200,30,9,-200,30\n")
    result = vkcity(f"{BOXES} --poses a.csv -o out")
    assert result.code == 0 and "Some cameras in a.csv are underground" in result.err


def test_poses_with_z_up_are_refused_as_underground_until_the_option_says_so(boxes, vkcity):
    matrix = [[1, 0, 0, 0], [0, 0, -1, -200], [0, 1, 0, 30], [0, 0, 0, 1]]
    Path("a.json").write_text(json.dumps({"camera_angle_x": 0.9, "frames": [{"transform_matrix": matrix}]}))
    result = vkcity(f"{BOXES} --poses a.json -o out")
    assert result.code == 2 and "underground" in result.err and "--pose-up z" in result.err
    assert not Path("out").exists()
    assert vkcity(f"{BOXES} --poses a.json -o out --pose-up +Z").code == 0
    ((_, to_world),) = nerfstudio_cameras(Path("out"))
    assert np.allclose(to_world[:3], [(1, 0, 0, 0), (0, -1, 0, 30), (0, 0, -1, 200)])
    assert vkcity(f"{BOXES} --poses a.json -o below --pose-up y").code == 0
    Path("a.txt").write_text("0 0 200 -30 0 0 0 1")
    refusal = vkcity(f"{BOXES} --poses a.txt -o other --pose-up z").err
    assert "--pose-up -y" in refusal and "--pose-up z" not in refusal


def test_lenses_of_several_sizes_need_one_shape_and_a_size(boxes, vkcity):
    frames = [
        {"w": w, "h": h, "fl_x": h, "transform_matrix": np.eye(4).tolist()}
        for w, h in ((40, 30), (80, 60), (60, 60))
    ]
    Path("two.json").write_text(json.dumps({"frames": frames[:2]}))
    Path("three.json").write_text(json.dumps({"frames": frames}))
    assert "80x60" in vkcity("dataset boxes.npy --poses two.json -o out").err
    assert "60x60" in vkcity(f"{BOXES} --poses three.json -o out").err
    assert vkcity(f"{BOXES} --poses two.json -o out").code == 0


def test_sampled_poses_among_moving_people_resume_too(vkcity):
    line = f"dataset city {SETS} --size 48x32 --frames 3 --poses rooms --moving -o out"
    assert vkcity(line).code == 0
    whole = contents("out")
    Path("out/images/000001.png").unlink()
    assert vkcity(line).code == 0
    assert contents("out") == whole


def test_two_workers_admit_no_stranger_and_give_the_same_files(boxes, vkcity, monkeypatch):
    line, work = f"{BOXES} --frames 8 -o", cluster.write_frames

    def work_with_no_shared_disk(client, *rest):
        Path("boxes.npy").rename("away.npy")
        work(client, *rest)
        Path("away.npy").rename("boxes.npy")
        processes = [psutil.Process(), *psutil.Process().children()]
        listeners = [
            one for process in processes for one in process.net_connections() if one.status == "LISTEN"
        ]
        assert {one.laddr.ip for one in listeners} == {"127.0.0.1"}
        scratch = client.run(lambda dask_worker: dask_worker.local_directory).values()
        assert all(any(not up.stat().st_mode & 0o077 for up in Path(one).parents[:2]) for one in scratch)
        nannies = [worker["nanny"] for worker in client.scheduler_info()["workers"].values()]
        assert all(address.startswith("tls://") for address in [*client.nthreads(), *nannies])
        address = client.scheduler.address
        for stranger, security in ((address.replace("tls", "tcp"), None), (address, Security.temporary())):
            with pytest.raises(OSError):
                Client(stranger, security=security, timeout=0.3, set_as_default=False)
        gc.collect()  # A refused client that is collected while the next one starts deadlocks Dask.

        monkeypatch.setattr(cluster, "write_frames", work)
        assert "certificates" in vkcity(f"{line} joined --scheduler {address}").err
        own = client.security
        keys = {
            "ca-file": own.tls_ca_file,
            "client.cert": own.tls_client_cert,
            "client.key": own.tls_client_key,
        }
        with dask.config.set({f"distributed.comm.tls.{key}": value for key, value in keys.items()}):
            assert vkcity(f"{line} joined --scheduler {address}").code == 0

    monkeypatch.setattr(cluster, "write_frames", work_with_no_shared_disk)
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
        ("-o out --pose-up z", "for a file"),
        ("-o out --poses a.csv --pose-up x", "y, z, -y"),
        ("-o out --poses rooms", "no rooms"),
        ("-o out --frames 100001", "100000"),
        ("-o out --seconds nan", "above 0"),
        ("-o cut", "manifest.json is damaged"),
        ("-o out --workers 2 --scheduler tcp://127.0.0.1:0", "only one"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(boxes, vkcity, line, words):
    files = {
        "mine/notes.txt": "kept",
        "cut/manifest.json": '{"format": "vkcity da',
        "later/manifest.json": '{"format": "vkcity dataset", "format_version": 3}',
    }
    for name, text in files.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    before, result = contents("."), vkcity(f"{BOXES} {line}")
    assert result.code == 2
    assert words in result.err
    assert contents(".") == before


def test_a_maps_dataset_has_its_georeference_and_never_mixes_origins(vkcity):
    write_map(Path(), [feature(height=9)])
    Path("poses.toml").write_text("views.a = { eye_lonlat = [13.4, 52.5, 60], target = [10, 0, -10] }")
    command = "dataset town.geojson --set render.shading=flat --size 16x16 --poses poses.toml -o made"
    assert vkcity(command).code == 0
    manifest = json.loads(Path("made/manifest.json").read_text())
    assert manifest["origin"] == list(BERLIN)
    (frame,) = json.loads(Path("made/transforms.json").read_text())["frames"]
    assert np.array(frame["transform_matrix"])[:3, 3] == pytest.approx((0, 60, 0), abs=1e-6)

    del manifest["origin"], manifest["crs"], manifest["scene"]["city"]["origin"]  # As 0.4.0 wrote it.
    Path("made/manifest.json").write_text(json.dumps(manifest))
    assert "Nothing was written" in vkcity(command).out
    Path("made/depth/000000.npy").unlink()
    assert "in metres from another origin" in vkcity(command).err

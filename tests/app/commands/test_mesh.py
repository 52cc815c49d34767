"""`vkcity mesh`."""

import gzip

import nibabel
import numpy as np
import pytest
import trimesh

from tests.gltf_validator import complaints
from vkcity.app.cli import main

BLOCK = np.pad(np.ones((3, 4, 5), np.uint8), 1)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["mesh", *map(str, arguments)])
    return stop.value.code


@pytest.mark.parametrize("suffix", [".glb", ".PLY", ".obj", ".stl"])
def test_each_format_holds_the_closed_surface(tmp_path, suffix):
    np.savez(tmp_path / "block.npz", block=BLOCK, affine=np.eye(4))
    output = tmp_path / f"block{suffix}"
    assert run(tmp_path / "block.npz", "--level", 0.5, "--spacing", "1, 2, 0.5", "-o", output) == 0
    mesh = trimesh.load_mesh(output)
    assert mesh.is_watertight and mesh.volume > 0
    np.testing.assert_allclose(mesh.extents, (3, 8, 2.5))


@pytest.mark.parametrize(
    ("name", "level", "words"),
    [
        ("block.npy", 7, "values run from 0 to 1"),
        ("two.npz", 0.5, "--array"),
        ("text.npy", 0.5, "not a whole .npy"),
        ("cut.npz", 0.5, "not a whole .npy"),
        ("absent.npy", 0.5, "Cannot read"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(tmp_path, capsys, name, level, words):
    np.save(tmp_path / "block.npy", BLOCK)
    np.savez(tmp_path / "two.npz", one=BLOCK, other=BLOCK)
    (tmp_path / "cut.npz").write_bytes((tmp_path / "two.npz").read_bytes()[:200])
    (tmp_path / "text.npy").write_text("1 2 3")
    (output := tmp_path / "old.obj").write_text("kept")
    assert run(tmp_path / name, "--level", level, "-o", output) == 2
    assert words in capsys.readouterr().err
    assert output.read_text() == "kept"


# A ball of radius 9 mm about this point, in the scanner's coordinates.
CENTRE, RADIUS = np.array([30.0, -20.0, 55.0]), 9.0
TURN = trimesh.transformations.euler_matrix(0.3, -0.5, 1.1)[:3, :3]
GRIDS = {
    "plain": np.diag([1, 0.8, 1.5]),
    "mirrored": np.diag([-1, 0.8, 1.5]),
    "swapped": np.array([[0, 0.8, 0], [1, 0, 0], [0, 0, 1.5]]),
    "oblique": TURN @ np.diag([1, -0.8, 1.5]),
    "sheared": np.array([[1, 0, 0], [0, 0.8, 0.5], [0, 0, 1.5]]),
}


def scan(grid, kind=nibabel.Nifti1Image, unit="mm", per_mm=1.0):
    shape = np.array([26, 40, 20])
    affine = nibabel.affines.from_matvec(grid, CENTRE - grid @ (shape / 2))
    points = nibabel.affines.apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))
    affine[:3] *= per_mm
    image = kind(1000 - np.linalg.norm(points - CENTRE, axis=-1), affine)
    image.header.set_xyzt_units(unit, "sec")
    return image


def meshed(folder, data, name="scan.nii", *options):
    (folder / name).write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
    assert run(folder / name, "--level", 1000 - RADIUS, "-o", folder / "out.ply", *options) == 0
    with (folder / "out.ply").open("rb") as file:  # `load_mesh` would drop the normals that are stored.
        return trimesh.Trimesh(**trimesh.exchange.ply.load_ply(file), process=False)


def assert_is_the_ball(mesh):
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices - CENTRE, axis=1), RADIUS, atol=0.05)
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.02)
    np.testing.assert_allclose(mesh.vertex_normals, (mesh.vertices - CENTRE) / RADIUS, atol=0.03)


@pytest.mark.parametrize("grid", GRIDS)
def test_a_nifti_file_is_meshed_where_its_affine_puts_it(tmp_path, grid):
    assert_is_the_ball(meshed(tmp_path, scan(GRIDS[grid]).to_bytes()))


def test_a_glb_file_holds_the_normals_and_passes_the_validator(tmp_path):
    (tmp_path / "scan.nii").write_bytes(scan(GRIDS["oblique"]).to_bytes())
    assert run(tmp_path / "scan.nii", "--level", 1000 - RADIUS, "-o", tmp_path / "ball.glb") == 0
    with (tmp_path / "ball.glb").open("rb") as file:
        (stored,) = trimesh.exchange.gltf.load_glb(file)["geometry"].values()
    assert "vertex_normals" in stored
    assert_is_the_ball(trimesh.Trimesh(**stored))
    assert complaints(tmp_path / "ball.glb") == []


@pytest.mark.parametrize(("unit", "per_mm"), [("meter", 1e-3), ("micron", 1e3), ("unknown", 1)])
def test_a_nifti_mesh_is_in_millimetres(tmp_path, unit, per_mm):
    image = scan(GRIDS["mirrored"], nibabel.Nifti2Image, unit, per_mm)
    assert_is_the_ball(meshed(tmp_path, image.to_bytes(), "scan.v2.Nii.GZ"))


def test_scaled_big_endian_integers_with_a_qform_and_one_time_point(tmp_path):
    source = scan(GRIDS["oblique"])
    image = nibabel.Nifti1Image(source.get_fdata()[..., None], None, nibabel.Nifti1Header(endianness=">"))
    image.set_qform(source.affine, "scanner")
    image.set_data_dtype(">i2")
    stored = nibabel.Nifti1Image.from_bytes(data := image.to_bytes())
    assert stored.dataobj.slope < 0.01 and stored.dataobj.inter > 900 and not stored.header["sform_code"]
    assert_is_the_ball(meshed(tmp_path, data))


def test_with_no_orientation_the_voxel_size_counts_unless_spacing_is_given(tmp_path):
    image = nibabel.Nifti1Image(BLOCK * np.float32(2 * (1000 - RADIUS)), None)
    image.header.set_zooms((1, 2, 0.5))
    np.testing.assert_allclose(meshed(tmp_path, image.to_bytes()).bounds, [(0.5, 1, 0.25), (3.5, 9, 2.75)])
    given = meshed(tmp_path, image.to_bytes(), "scan.nii", "--spacing", "2,1,1")
    np.testing.assert_allclose(given.extents, (6, 4, 5))


def bad_scans():
    whole = nibabel.Nifti1Image(BLOCK, np.eye(4)).to_bytes()
    flat = nibabel.Nifti1Image(BLOCK, None)
    flat.header.set_sform(np.diag([1, 1, 0, 1]), "scanner")
    stored = gzip.compress(whole, compresslevel=0)
    return {
        "cut.nii": (whole[:-20], "not a whole NIfTI"),
        "cut.nii.gz": (gzip.compress(whole)[:-20], "not a whole NIfTI"),
        "changed.nii.gz": (stored[:-9] + b"\x01" + stored[-8:], "CRC"),
        "vast.nii.gz": (gzip.compress(whole[:42] + b"\x70" * 6 + whole[48:]), "too short"),
        "empty.nii": (b"", "not a whole NIfTI"),
        "text.nii": (b"1 2 3\n" * 200, "not a whole NIfTI"),
        "series.nii": (nibabel.Nifti1Image(np.stack([BLOCK] * 2, -1), np.eye(4)).to_bytes(), "(5, 6, 7, 2)"),
        "flat.nii": (flat.to_bytes(), "affine"),
    }


@pytest.mark.parametrize("name", bad_scans())
def test_a_bad_nifti_file_is_named(tmp_path, capsys, name):
    data, words = bad_scans()[name]
    (tmp_path / name).write_bytes(data)
    assert run(tmp_path / name, "--level", 0.5, "-o", tmp_path / "out.stl") == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out.stl").exists()

"""`vkcity mesh`."""

import numpy as np
import pytest
import trimesh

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

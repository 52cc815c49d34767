import json
import subprocess
import sys

import numpy as np
import pytest
import shapely
from PIL import Image

from vkcity.formats.sprite_previews import OUTLINE

DISC = (np.hypot(*np.indices((32, 32)) - 15.5) < 14).astype(np.uint8) * 255


@pytest.fixture(autouse=True)
def sprites(tmp_path):
    Image.fromarray(np.dstack([DISC, DISC])).save(tmp_path / "[b]disc.png")
    Image.fromarray(np.hstack([DISC, DISC * 0])).save(tmp_path / "atlas.png")


def test_the_table_has_the_quad_the_rectangle_and_each_count(vkcity):
    code, out, _ = vkcity("trim [b]disc.png --vertices 9")
    row = dict(zip(*(line.split() for line in out.splitlines()[:2]), strict=True))
    assert (code, row["sprite"], row["quad"], row["3-gon"]) == (0, "[b]disc.png", "100.0%", "none")
    assert row["rectangle"] == f"{(29 / 32) ** 2:.1%}"
    assert row["4-gon"] > row["8-gon"] > row["9-gon"] > row["hull"]
    assert "fewest vertices that do is 4" in out


def test_json_has_triangles_for_each_frame_and_the_preview_draws_them(vkcity):
    code, out, _ = vkcity("trim atlas.png --grid 2X1 --vertices 6 --json --preview seen.png")
    (sprite,) = json.loads(out)["sprites"]
    disc, empty = sprite["frames"]
    assert (code, sprite["visible_by"], empty["polygon"]) == (0, "brightness", [])
    assert (disc["tile"], empty["tile"]) == ([0, 0, 0.5, 1], [0.5, 0, 1, 1])
    triangles = shapely.polygons(np.array(disc["polygon"])[disc["indices"]].reshape(-1, 3, 2))
    assert len(triangles) == 4 and shapely.union_all(triangles).area == pytest.approx(disc["area"])
    left, right = np.hsplit((np.asarray(Image.open("seen.png")) == OUTLINE).all(axis=2), 2)
    assert left.any() and not right.any()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("atlas.png --grid 2x1 --vertices 3 --preview seen.png", "fewest that do is 4"),
        ("atlas.png missing.png --json --preview seen.png", "missing.png"),
        ("atlas.png --preview atlas.png", "already reads"),
        ("atlas.png --grid two", "--grid"),
        ("atlas.png --vertices 17", "3 to 16"),
        (".", "Cannot read"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(vkcity, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = vkcity(f"trim {line}")
    assert (code, out) == (2, "") and message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_it_runs_where_vulkan_cannot_be_imported(tmp_path):
    code = "import sys; sys.modules['vulkan'] = None; from vkcity.app.cli import main; main()"
    assert (
        "8-gon"
        in subprocess.run(
            [sys.executable, "-c", code, "trim", "atlas.png"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        ).stdout
    )

"""Files that are cut short, against those that other writers made whole."""

import io

import numpy as np
import pytest
from PIL import Image

from vkcity.formats.datasets.points import POINT, point_cloud
from vkcity.formats.datasets.truncation import is_cut_short


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


WHOLE = {
    "a.png": saved(lambda file: Image.new("RGB", (9, 9), "red").save(file, "png")),
    "a.npy": saved(lambda file: np.save(file, np.ones((3, 3), np.float32))),
    "a.json": b'[{"box": [1, -2.5e3], "name": "a]", "seen": true}]',
    "a.ply": point_cloud([np.ones(3, POINT)]),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_file_cut_at_any_byte_is_found_out(tmp_path, name):
    path, whole = tmp_path / name, WHOLE[name]
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        assert is_cut_short(path) == (length < len(whole)), length
    path.write_bytes(bytes(len(whole)))
    assert is_cut_short(path)


@pytest.mark.parametrize("name", WHOLE)
def test_what_the_user_put_there_is_not_taken_for_damage(tmp_path, name):
    for data in (b"my own notes", WHOLE[name] + b"\nand more"):
        (tmp_path / name).write_bytes(data)
        assert not is_cut_short(tmp_path / name)

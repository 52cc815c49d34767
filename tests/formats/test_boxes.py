import numpy as np
import pytest

from vkcity import InputError
from vkcity.formats.boxes import MAX_BOXES, read_boxes

BOXES = np.array([[0, 0, 0, 1, 2, 3], [-5, -5, -5, 4, -5, 6]])


@pytest.mark.parametrize("dtype", ["i2", "f4", ">f8"])
def test_any_kind_of_number_is_read(tmp_path, dtype):
    np.save(tmp_path / "a.npy", np.asfortranarray(BOXES.astype(dtype)))
    assert read_boxes(tmp_path / "a.npy").tolist() == BOXES.tolist()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (BOXES.T, r"N x 6.*\(6, 2\)"),
        (BOXES.astype(complex), "complex"),
        (BOXES.astype(object), "array of numbers"),
        (BOXES[:0], "holds 0 boxes"),
        (np.broadcast_to(np.int8(0), (MAX_BOXES + 1, 6)), "to 2,000,000"),
        (np.where(BOXES == 6, np.nan, BOXES), "row 1 is not finite"),
        (BOXES * 1e30, "row 0 is more than"),
        (BOXES[:, ::-1], "row 0 has a min above its max"),
    ],
)
def test_a_wrong_array_is_named(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=message):
        read_boxes(tmp_path / "a.npy")


@pytest.mark.parametrize("length", [0, 20, -8])
def test_a_cut_file_is_refused(tmp_path, length):
    np.save(path := tmp_path / "a.npy", BOXES)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match="not a whole"):
        read_boxes(path)

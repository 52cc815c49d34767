import errno
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from vkcity import Error
from vkcity.formats.outputs import check_output, unused_path, write_whole
from vkcity.formats.pictures import EXIF_COPYRIGHT, write_picture


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("par")
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "a.json").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(Error, match="No space"):
        write_whole(path, b"new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.json", "old")]


def test_a_link_is_written_through_and_keeps_its_mode(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_whole(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        check_output(pipe)
        write_whole(pipe, b"new")
        assert reader.read() == b"new"


def test_an_unused_path_is_numbered(tmp_path):
    for expected in ("a.png", "a-2.png", "a-3.png"):
        path = unused_path(tmp_path / "a.png")
        assert path.name == expected
        path.touch()


def test_pictures_carry_their_credit(tmp_path):
    color = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
    write_picture(tmp_path / "a.PNG", color, "© Mappers")
    write_picture(tmp_path / "a.jpg", color, "© Mappers")
    with Image.open(tmp_path / "a.PNG") as png, Image.open(tmp_path / "a.jpg") as jpeg:
        assert np.array_equal(png, color)
        assert png.text["Copyright"] == "© Mappers"
        assert (jpeg.format, jpeg.size, jpeg.getexif()[EXIF_COPYRIGHT]) == ("JPEG", (7, 5), "(c) Mappers")

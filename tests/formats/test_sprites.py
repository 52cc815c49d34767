"""Every kind of PNG gives the same visible texels. The files are written here, byte by byte."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from vkcity import InputError
from vkcity.formats.sprites import read_sprite

SHAPE = np.hypot(*np.indices((12, 16)) - 6) < 4
ON = SHAPE.astype(int)
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def png(kind, depth, planes, size=SHAPE.shape[::-1], **chunks):
    samples = np.dstack([np.broadcast_to(plane, SHAPE.shape) for plane in planes]).reshape(len(SHAPE), -1)
    bits = (samples[..., None] >> np.arange(depth)[::-1] & 1).reshape(len(SHAPE), -1)
    rows = np.insert(np.packbits(bits, axis=1), 0, 0, axis=1)
    header = struct.pack(">IIBBBBB", *size, depth, kind, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(rows.tobytes()), "IEND": b""}
    named = [name.encode() + data for name, data in parts.items()]
    framed = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in named)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def words(*values):
    return struct.pack(f">{len(values)}H", *values)


# The faintest value that each can hold, and colour left under the transparent texels.
FILES = {
    "rgba": png(RGBA, 8, [200, 10, 10, ON]),
    "rgba 16": png(RGBA, 16, [50000, 9, 9, ON]),
    "black smoke": png(RGBA, 8, [0, 0, 0, ON * 255]),
    "grey and alpha": png(GREY_ALPHA, 8, [255, ON]),
    "grey and alpha 16": png(GREY_ALPHA, 16, [65535, ON]),
    "palette": png(PALETTE, 8, [ON], PLTE=b"\xff" * 6, tRNS=b"\0\1"),
    "palette, one clear entry": png(PALETTE, 4, [ON], PLTE=b"\xff\0\xff\0\0\0", tRNS=b"\0"),
    "palette on black": png(PALETTE, 2, [1 - ON], PLTE=b"\0\0\1\0\0\0"),
    "rgb on black": png(RGB, 8, [0, 0, ON]),
    "rgb 16 on black": png(RGB, 16, [0, ON, 0]),
    "opaque rgba on black": png(RGBA, 8, [ON, 0, 0, 255]),
    "opaque rgba 16 on black": png(RGBA, 16, [ON, 0, 0, 65535]),
    "rgb with a key": png(RGB, 8, [255, ON, 255], tRNS=words(255, 0, 255)),
    "rgb 16 with a key": png(RGB, 16, [500, ON, 7], tRNS=words(500, 0, 7)),
    **{f"grey {depth} on black": png(GREY, depth, [ON]) for depth in (1, 2, 4, 8, 16)},
    **{f"grey {depth} with a key": png(GREY, depth, [1 - ON], tRNS=words(1)) for depth in (1, 2, 4, 8, 16)},
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_png_shows_the_same_texels(kind, tmp_path):
    (tmp_path / "Puff.PNG").write_bytes(FILES[kind])
    assert np.array_equal(read_sprite(tmp_path / "Puff.PNG").opacity > 0, SHAPE)


def test_arrays_and_images_are_sprites_too():
    rgba = np.dstack([ON * 0 + 255] * 3 + [ON * 255]).astype(np.uint8)
    for source in (SHAPE, ON.tolist(), ON * 0.5, rgba, rgba[..., 2:], rgba / 255, Image.fromarray(rgba)):
        assert np.array_equal(read_sprite(source).opacity > 0, SHAPE)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a picture"),
        (b"GIMP project", "not a picture"),
        (FILES["rgba"][:-40], "Cannot read .*truncated"),
        (png(RGBA, 8, [0] * 4, size=(9000, 2)), "limit is 8192"),
        (png(RGBA, 8, [0] * 4, size=(10_000, 10_000)), "limit is 8192"),
        (png(RGBA, 8, [0] * 4, size=(90_000, 90_000)), "limit is 8192"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_by_name(data, message, tmp_path):
    (tmp_path / "puff.png").write_bytes(data)
    with pytest.raises(InputError, match=message) as refusal:
        read_sprite(tmp_path / "puff.png")
    assert "puff.png" in str(refusal.value)


@pytest.mark.parametrize(
    "array", [None, [], [1, 2], [[1], [1, 2]], [["a"]], np.ones((4, 4, 5)), [[np.nan]], [[-1]]]
)
def test_a_bad_array_is_refused(array):
    with pytest.raises(InputError, match="sprite"):
        read_sprite(array)

"""PNG in a tenth of Pillow's time, so that frames are written as fast as they are drawn."""

import struct

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {(): 0, (3,): 2, (4,): 6}  # By the shape of a pixel.
FROM_ROW_ABOVE = 2  # PNG's "Up" filter, the only one used here.
EFFORT = 1


def encode_png(pixels: NDArray[np.uint8], credit: str | None = None) -> bytes:
    """A PNG of H x W x 3 RGB, H x W x 4 RGBA or H x W grey pixels. The credit goes in its metadata."""
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = FROM_ROW_ABOVE, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">2I5B", width, height, 8, COLOUR_TYPES[pixels.shape[2:]], 0, 0, 0)
    notes = _chunk(b"iTXt", b"Copyright" + bytes(5) + credit.encode()) if credit else b""
    data = isal_zlib.compress(filtered.data, EFFORT)
    return b"".join([SIGNATURE, _chunk(b"IHDR", header), notes, _chunk(b"IDAT", data), _chunk(b"IEND", b"")])


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)])

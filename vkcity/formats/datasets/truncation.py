"""Tells a file that was cut short, by a power cut or a broken copy, from one that is whole or was edited.

A file is cut short if it begins as its format does and stops early. Anything else is the user's, and is kept.
"""

import math
import os
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from vkcity.formats.png import SIGNATURE

HEAD_BYTES = 4_096
# Comments round each of COLMAP's text files, which would otherwise look whole if cut at the end of a line.
FIRST_LINE, LAST_LINE = "# Written by vkcity.", "# End of file."
PLY_SIZES = {b"float": 4, b"uchar": 1}


def is_cut_short(path: Path) -> bool:
    """Whether the file is truncated, or zeroed as after a crash. Only JSON and text are read in full."""
    magic, stops_early = FORMATS[path.suffix]
    with path.open("rb") as file:
        head, size = file.read(HEAD_BYTES), os.fstat(file.fileno()).st_size
        if magic.startswith(head.rstrip(b"\0")):
            return True
        file.seek(0)
        return head.startswith(magic) and stops_early(file, size)


def _png(file: BinaryIO, size: int) -> bool:
    end = len(SIGNATURE)
    while end + 12 <= size:  # A chunk is its length, its kind, its data and a checksum.
        file.seek(end)
        length, kind = struct.unpack(">I4s", file.read(8))
        if kind == b"IEND" or not kind.isalpha():
            return kind != b"IEND"
        end += length + 12
    return True


def _npy(file: BinaryIO, size: int) -> bool:
    try:
        if np.lib.format.read_magic(file) != (1, 0):
            return False
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    except ValueError:
        return file.tell() == size
    return not dtype.hasobject and size < file.tell() + math.prod(shape) * dtype.itemsize


def _json(file: BinaryIO, size: int) -> bool:
    try:
        # Half a number would be reported as a wrong one.
        msgspec.json.decode(file.read().rstrip(b"\0+-.eE"), type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def _ply(file: BinaryIO, size: int) -> bool:
    header, ending, _ = file.read(HEAD_BYTES).partition(b"end_header\n")
    if not ending or not (count := re.search(rb"binary_little_endian 1.0\nelement vertex (\d+)", header)):
        return not ending and size < HEAD_BYTES
    vertex = sum(PLY_SIZES.get(kind, 0) for kind in re.findall(rb"property (\w+)", header))
    return size < len(header + ending) + int(count[1]) * vertex


def _lines(file: BinaryIO, size: int) -> bool:
    """Whether the last line is missing. An edit may drop it too, so `Folder.write` also compares contents."""
    return LAST_LINE.encode() not in file.read()


FORMATS: dict[str, tuple[bytes, Callable[[BinaryIO, int], bool]]] = {
    ".png": (SIGNATURE, _png),
    ".npy": (np.lib.format.MAGIC_PREFIX, _npy),
    ".json": (b"", _json),
    ".ply": (b"ply\n", _ply),
    ".txt": (FIRST_LINE.encode(), _lines),
}

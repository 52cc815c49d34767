"""The bytes of a map file, which may be compressed."""

import bz2
import gzip
import zlib
from pathlib import Path
from typing import Any

from vkcity.errors import InputError

MAX_MAP_BYTES = 512 << 20
CHUNK = 16 << 20
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


def companions(path: Path) -> list[Path]:
    """The other files of a Shapefile."""
    if path.suffix.lower() != ".shp":
        return []
    cased = (suffix.upper() if path.suffix.isupper() else suffix for suffix in SHAPEFILE_PARTS)
    return [other for suffix in cased if (other := path.with_suffix(suffix)).is_file()]


def read_start(path: Path, count: int) -> bytes:
    """The first `count` bytes after decompression, or all if there are fewer."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            # One read would reserve memory for all of `count`, however small the file.
            return b"".join(file.read(min(CHUNK, count - start)) for start in range(0, count, CHUNK))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_whole(path: Path, limit: int) -> bytes:
    """All the bytes after decompression. A file that is blank, or holds more than `limit`, is refused."""
    too_large = path.is_file() and path.stat().st_size > limit
    if too_large or len(data := read_start(path, limit + 1)) > limit:
        raise InputError(f"{path} holds more than {limit >> 20} MiB, the limit. Cut out a part.")
    if not data or data.isspace():
        raise InputError(f"{path} is empty.")
    return data

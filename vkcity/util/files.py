"""Tells whether a file has been saved since it was read."""

import os

FileVersion = tuple[int, int] | None


def file_version(path: str | os.PathLike[str]) -> FileVersion:
    """A file's time and size, which change when it is saved, or None if it is missing."""
    try:
        status = os.stat(path)  # noqa: PTH116 (Making a Path takes longer than the call.)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size

"""Results that are slow to make, kept in the user's cache folder from one run of the command to the next.

A file's name hashes its key and the program's own source, so none is ever stale: it is found or it is not.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from vkcity.errors import Error

PACKAGE = Path(__file__).parents[1]
MOST_BYTES, MOST_FILES = 256 << 20, 96
LARGEST_FILE = MOST_BYTES // 2

T = TypeVar("T")


class Cache:
    def __init__(self, folder: Path, source: Path = PACKAGE) -> None:
        """Make it before the code in `source` is imported, or it may stamp older code's results as new."""
        self._folder, self._source, self._stamp = folder, source, _stamp(source)

    def recall(self, key: str, make: Callable[[], T]) -> T:
        """A file that cannot be read is made again, and one that cannot be written is done without."""
        import numpy as np

        name = hashlib.sha256(repr((self._stamp, sys.version, np.__version__, key)).encode()).hexdigest()[:32]
        path = self._folder / f"{name}.pickle"
        with suppress(Exception), path.open("rb") as file:
            found = pickle.load(file)
            with suppress(OSError):
                path.touch()
            return found
        made = make()
        if self._stamp == _stamp(self._source):
            with suppress(OSError, Error):
                self._write(path, made)
        return made

    def _write(self, path: Path, made: object) -> None:
        from vkcity.formats.outputs import drafting

        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        with drafting(path) as draft, draft.open("wb") as file:
            pickle.dump(made, file, pickle.HIGHEST_PROTOCOL)
            if file.tell() > LARGEST_FILE:
                raise Error("too large to keep")
        files = sorted(
            ((each.stat(), each) for each in self._folder.iterdir()), key=lambda f: -f[0].st_mtime_ns
        )
        total = 0
        for count, (status, each) in enumerate(files, start=1):
            total += status.st_size
            if total > MOST_BYTES or count > MOST_FILES:
                each.unlink(missing_ok=True)


_open: list[Cache] = []


@contextmanager
def caching(cache: Cache) -> Iterator[None]:
    _open.append(cache)
    try:
        yield
    finally:
        _open.remove(cache)


def cached(key: str, make: Callable[[], T]) -> T:
    """`make` must depend on the key alone. Outside `caching`, it is simply called."""
    return _open[-1].recall(key, make) if _open else make()


def _stamp(source: Path) -> list[tuple[str, int, int]]:
    """As Python's own bytecode is checked: by each file's size and time."""
    found = []
    for entry in sorted(os.scandir(source), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            found.append((entry.path, entry.stat().st_size, entry.stat().st_mtime_ns))
        elif entry.name != "__pycache__" and entry.is_dir():
            found += _stamp(Path(entry))
    return found

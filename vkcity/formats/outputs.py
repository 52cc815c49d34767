"""Output files: checked before the work that fills them, and written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from vkcity.errors import Error, InputError

DRAFTS = ".vkcity-*.part"  # Temporary files. Only SIGKILL or a crash leaves one behind.


def check_output(path: Path, suffixes: Collection[str] = (), taken: Iterable[Path] = ()) -> None:
    """Refuse a path that `write_whole` could not write, or that is one of the files in `taken`."""
    try:
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
        if suffixes and path.suffix.lower() not in suffixes:
            raise InputError(f"Cannot write {path}: the name must end in {' or '.join(suffixes)}.")
        if _is_stream(path):
            return
        if path.resolve() in (other.resolve() for other in taken):
            raise InputError(f"Cannot write {path}: this command already reads or writes that file.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only.")
        trial = _draft_beside(path.resolve())
        try:
            trial.touch(exist_ok=False)
        finally:
            trial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_whole(path: Path, data: bytes) -> None:
    """Write atomically: a failure or an interruption leaves whatever was at `path` as it was."""
    with drafting(path) as draft:
        draft.write_bytes(data)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` only if the block succeeds."""
    try:
        if _is_stream(path):
            yield path
            return
        draft = _draft_beside(target := path.resolve())
        try:
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror}.") from None


def unused_path(path: Path) -> Path:
    """`path` if nothing is there, or else the first free one of name-2, name-3 and so on."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _draft_beside(path: Path) -> Path:
    return path.with_name(DRAFTS.replace("*", secrets.token_hex(8)))


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/null, must be written to and not replaced."""
    return path.exists() and not path.is_file()

"""What the readers of pose files share: their text, and errors that say where the fault is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np

from vkcity.errors import InputError

MOST_BYTES = 512 << 20  # COLMAP lists every feature of every picture.


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is too large for poses: the limit is {MOST_BYTES >> 20} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None


@contextmanager
def reading(where: object) -> Iterator[None]:
    """Turns a fault in the input into an `InputError` that begins with `where`."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (InputError, ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"In {where}: {str(error).rstrip('.')}.") from None

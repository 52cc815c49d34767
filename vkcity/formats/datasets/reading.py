"""What the readers of pose files share: their text, and errors that say where the fault is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np

from vkcity.errors import InputError
from vkcity.scene import loading

MOST_BYTES = 512 << 20  # COLMAP lists every feature of every picture.


def read_text(path: Path) -> str:
    return loading.read_text(path, MOST_BYTES, "poses")


@contextmanager
def reading(where: object) -> Iterator[None]:
    """Turns a fault in the input into an `InputError` that begins with `where`."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (InputError, ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"In {where}: {str(error).rstrip('.')}.") from None

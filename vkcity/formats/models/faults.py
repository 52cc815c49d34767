"""What becomes of the faults in a model: a warning if it can be drawn without the part, or else an error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from vkcity.errors import InputError
from vkcity.formats.models.limits import LimitError

MOST_LISTED = 5


class Faults:
    def __init__(self) -> None:
        self._sentences: dict[str, None] = {}  # Each once, in order.

    @contextmanager
    def tolerating(self, what: str) -> Iterator[None]:
        """Notes a fault in this part of the model, and goes on without it."""
        try:
            yield
        except (ValueError, msgspec.ValidationError) as error:
            self._sentences[f"{what} is left out: {str(error).removesuffix('.')}."] = None

    def warn(self, path: Path) -> None:
        """Logs them, if there are any, as one warning."""
        if listed := list(self._sentences):
            more = f" So are {len(listed) - MOST_LISTED:,} more." if len(listed) > MOST_LISTED else ""
            logging.getLogger("vkcity").warning(f"{path}: {' '.join(listed[:MOST_LISTED])}{more}")


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turns what reading a bad model raises into an InputError that names the file."""
    try:
        yield
    except LimitError as error:
        raise InputError(f"{path} {error}") from None
    except (ValueError, OSError, RuntimeError, msgspec.ValidationError) as error:
        raise InputError(f"{path} cannot be read as glTF: {error}") from error

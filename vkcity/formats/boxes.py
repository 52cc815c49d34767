"""Reads the `.npy` file of `city.boxes`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError

MAX_BOXES = 2_000_000
MAX_COORDINATE = 10_000_000  # Metres: room for boxes in projected map coordinates.


def read_boxes(path: Path) -> NDArray[np.float64]:
    """N x 6: the lowest x, y and z of each box, and then the highest."""
    try:
        # Mapping never unpickles, and lets the shape be refused before any data is read.
        stored = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, EOFError):
        raise InputError(f"{path} is not a whole .npy array of numbers. Write it with numpy.save.") from None
    if stored.dtype.kind not in "iuf" or stored.ndim != 2 or stored.shape[1] != 6:
        raise InputError(
            f"{path} must hold N x 6 numbers (min xyz, max xyz), not {stored.shape} of {stored.dtype}."
        )
    if not 1 <= len(stored) <= MAX_BOXES:
        raise InputError(f"{path} holds {len(stored):,} boxes, and must hold from 1 to {MAX_BOXES:,}.")
    boxes = np.array(stored, np.float64, order="C")
    _refuse(path, boxes, ~np.isfinite(boxes), "is not finite")
    _refuse(path, boxes, np.abs(boxes) > MAX_COORDINATE, f"is more than {MAX_COORDINATE:,} m from the origin")
    _refuse(path, boxes, boxes[:, :3] > boxes[:, 3:], "has a min above its max (rows are min xyz, max xyz)")
    return boxes


def _refuse(path: Path, boxes: NDArray[np.float64], wrong: NDArray[np.bool_], fault: str) -> None:
    if wrong.any():
        row = int(np.argmax(wrong.any(axis=1)))
        raise InputError(f"In {path}, row {row} {fault}: {boxes[row].tolist()}.")

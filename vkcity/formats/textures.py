"""Reads the pictures that materials are made of."""

import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError

FILE_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "TGA", "BMP")
MOST_PICTURE_SIDE = 8192
MOST_FILE_BYTES = 512 << 20


def read_texture(path: Path) -> NDArray[np.uint8]:
    """H x W x 4 bytes of RGBA, top row first, and turned as a photograph's Exif data says."""
    try:
        if path.stat().st_size > MOST_FILE_BYTES:
            raise InputError(f"{path} is over the limit for a picture, {MOST_FILE_BYTES >> 20} MiB.")
        return decode_picture(path.read_bytes(), str(path), FILE_FORMATS, upright=True)
    except FileNotFoundError:
        raise InputError(f"There is no picture {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(str(error)) from error


def decode_picture(
    data: bytes | memoryview,
    name: str,
    formats: Sequence[str],
    reduction: Callable[[int, int], int] | None = None,
    upright: bool = False,
) -> NDArray[np.uint8]:
    """H x W x 4 bytes, or a ValueError.

    `reduction` gets the width and the height before any work is done, and returns what to divide them by.
    """
    from PIL import Image, ImageOps  # For start-up: most scenes have no pictures.

    too_large = f"{name} is over {MOST_PICTURE_SIDE:,} pixels across. Make it smaller."
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture: Image.Image = Image.open(io.BytesIO(data), formats=list(formats))
            factor = reduction(*picture.size) if reduction else 1
            if max(picture.size) > MOST_PICTURE_SIDE * factor:
                raise ValueError(too_large)
            picture = ImageOps.exif_transpose(picture) if upright else picture
        if picture.mode[0] in "IF":  # Grey in 16 bits or from 0 to 1, which Pillow would clip.
            grey = np.asarray(picture) * (255 if picture.mode == "F" else 1 / 257)
            picture = Image.fromarray(np.rint(grey.clip(0, 255)).astype(np.uint8))
        return np.asarray(picture.convert("RGBA").reduce(factor))
    except Image.DecompressionBombError:
        raise ValueError(too_large) from None
    except (OSError, SyntaxError) as error:
        *others, last = (each.replace("WEBP", "WebP") for each in formats)
        raise ValueError(f"{name} is not a whole {', '.join(others)} or {last} picture.") from error

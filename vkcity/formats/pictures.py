"""Writes stills."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.outputs import write_whole
from vkcity.formats.png import encode_png

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
JPEG_QUALITY = 92
EXIF_COPYRIGHT = 0x8298


def write_picture(path: Path, color: NDArray[np.uint8], credit: str | None = None) -> None:
    """Save H x W x 3 sRGB as the suffix says. The credit of the map that it shows goes in its metadata."""
    write_whole(path, (encode_png if path.suffix.lower() == ".png" else _encode_jpeg)(color, credit))


def _encode_jpeg(color: NDArray[np.uint8], credit: str | None) -> bytes:
    from PIL import Image  # Slow to import, and commands check PICTURE_SUFFIXES first.

    exif, encoded = Image.Exif(), io.BytesIO()
    if credit:
        exif[EXIF_COPYRIGHT] = credit.replace("©", "(c)")  # Exif text is ASCII.
    Image.fromarray(color).save(encoded, "JPEG", quality=JPEG_QUALITY, subsampling=0, exif=exif)
    return encoded.getvalue()

"""Writes stills."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.outputs import write_whole

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
JPEG_QUALITY = 92
PNG_EFFORT = 3  # Of 9: about as small as the default of 6, in half the time.
EXIF_COPYRIGHT = 0x8298


def write_picture(path: Path, color: NDArray[np.uint8], credit: str | None = None) -> None:
    """Save H x W x 3 sRGB as the suffix says. The credit of the map that it shows goes in its metadata."""
    from PIL import Image, PngImagePlugin  # Slow to import, and commands check PICTURE_SUFFIXES first.

    image, encoded = Image.fromarray(color), io.BytesIO()
    if path.suffix.lower() == ".png":
        notes = PngImagePlugin.PngInfo()
        if credit:
            notes.add_text("Copyright", credit)
        image.save(encoded, "PNG", compress_level=PNG_EFFORT, pnginfo=notes)
    else:
        exif = Image.Exif()
        if credit:
            exif[EXIF_COPYRIGHT] = credit.replace("©", "(c)")  # Exif text is ASCII.
        image.save(encoded, "JPEG", quality=JPEG_QUALITY, subsampling=0, exif=exif)
    write_whole(path, encoded.getvalue())

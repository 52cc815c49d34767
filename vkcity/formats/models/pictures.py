"""A model's pictures, each decoded once, and reduced where all together would take too much memory."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.document import entry
from vkcity.formats.models.limits import KEPT_TEXELS, MOST_TEXELS, check_limit
from vkcity.formats.textures import FILE_FORMATS, MOST_PICTURE_SIDE, decode_picture

PICTURE_FORMATS = (*FILE_FORMATS, "GIF", "DDS")  # Converters keep the files that a model came with.
LARGEST_SHARE = 4  # One picture may always take this part of the texels that are left.
FEWEST_TEXELS = 64 * 64


class PictureReader:
    def __init__(self, accessors: Accessors) -> None:
        self._accessors, self._images = accessors, accessors.document.images
        self._stored, self._spare, self._waiting = 0, KEPT_TEXELS, len(self._images)
        self.pixels, self.mean = cache(self._decode), cache(self._average)

    def reduction(self, width: int, height: int) -> int:
        """Counts a picture, and returns the power of two by which its sides are to be divided."""
        self._stored += width * height
        check_limit(self._stored, MOST_TEXELS, "or more texels", "Make its pictures smaller.")
        share = max(self._spare / min(max(self._waiting, 1), LARGEST_SHARE), FEWEST_TEXELS)
        factor = 1
        while width * height > share * factor**2 or max(width, height) > MOST_PICTURE_SIDE * factor:
            factor *= 2
        self._spare, self._waiting = self._spare - width * height // factor**2, self._waiting - 1
        return factor

    def _decode(self, index: int) -> NDArray[np.uint8] | None:
        """H x W x 4 bytes, or None if it is missing or damaged."""
        with self._accessors.faults.tolerating("A picture"):
            image = entry(self._images, index, "image")
            data: bytes | memoryview = b""
            if image.uri:
                data = self._accessors.files.read(image.uri)
            elif image.buffer_view is not None:
                data = self._accessors.view(image.buffer_view)
            self._accessors.count_unpacked(len(data))
            name = repr(image.uri) if image.uri and not image.uri.startswith("data:") else f"image {index}"
            return decode_picture(data, name, PICTURE_FORMATS, self.reduction)
        return None

    def _average(self, index: int) -> NDArray[np.uint8]:
        """The picture, which must be whole, as one texel."""
        return np.asarray(
            Image.fromarray(np.asarray(self.pixels(index))).resize((1, 1), Image.Resampling.BOX)
        )

"""Reads sprites as artists save them, and says which of their texels show."""

import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, UnidentifiedImageError

from vkcity.errors import InputError

MAX_SIDE = 8192
FORMATS = ("PNG", "TGA", "WEBP", "GIF", "BMP", "JPEG")
BYTE, WORD = 255, 65535
# Pillow keeps only the high bytes of 16-bit colour, which would lose the faint rim of a sprite. A second
# decoding finds the low bytes. This maps each raw mode to the raw mode and channels that give them.
LOW_BYTES = {
    "RGB;16B": ("RGB;16L", [0, 1, 2]),
    "RGBA;16B": ("RGBA;16L", [0, 1, 2, 3]),
    "LA;16B": ("RGBA", [1, 1, 1, 3]),
}
# Pillow scales 2- and 4-bit greys to a byte, but not the key for transparency.
GREY_STEPS = {"L;2": 85, "L;4": 17}

SpriteSource = str | os.PathLike[str] | Image.Image | ArrayLike


class Sprite(NamedTuple):
    colour: NDArray  # H x W x 3 sRGB, or H x W x 1 grey.
    opacity: NDArray  # H x W: its alpha, or without one its brightness.
    full: float  # The value of white, and of opaque.
    has_alpha: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.opacity.shape[1], self.opacity.shape[0]


def read_sprite(source: SpriteSource) -> Sprite:
    """From a file, a Pillow image, or an array of H x W, or H x W x 1 to 4 channels."""
    if isinstance(source, str | os.PathLike):
        return _from_channels(_read_file(Path(source)))
    return _from_channels(_channels(source) if isinstance(source, Image.Image) else _checked(source))


def _from_channels(channels: NDArray) -> Sprite:
    if channels.dtype.kind == "f" and channels.max() <= 1:
        full = 1
    else:
        full = WORD if channels.dtype == np.uint16 or channels.max() > BYTE else BYTE
    count = channels.shape[2]
    colour, alpha = channels[..., : 3 if count >= 3 else 1], channels[..., -1]
    # A sprite that was flattened onto black often keeps an alpha channel, opaque all over.
    if count in (2, 4) and (alpha.min() < full or not colour.any()):
        return Sprite(colour, alpha, full, has_alpha=True)
    return Sprite(colour, np.maximum.reduce(list(np.moveaxis(colour, 2, 0))), full, has_alpha=False)


def _checked(source: ArrayLike) -> NDArray:
    try:
        array = np.asarray(source)
    except ValueError:
        raise InputError("A sprite's rows must all have the same length.") from None
    channels = array[..., None] if array.ndim == 2 else array
    if channels.ndim != 3 or channels.shape[2] > 4 or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            "A sprite is a file, or an array of numbers that is H x W or H x W x 1 to 4 channels, "
            f"not {array.shape} of {array.dtype}."
        )
    _check_size("The sprite", (array.shape[1], array.shape[0]))
    if not 0 <= channels.min() <= channels.max() <= WORD:
        raise InputError(f"A sprite's values must run from 0 to 1, {BYTE} or {WORD:,}, with no NaN.")
    return channels.astype(np.float32) if array.dtype.kind == "b" else channels


def _check_size(name: object, size: tuple[int, int]) -> None:
    if max(size) > MAX_SIDE:
        raise InputError(f"{name} is {size[0]}x{size[1]}, and the limit is {MAX_SIDE} texels a side.")


def _read_file(path: Path) -> NDArray:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=FORMATS) as image,
        ):
            _check_size(path, image.size)
            return _read_png(path, image) if image.format == "PNG" else _channels(image)
    except Image.DecompressionBombError:
        raise InputError(f"{path} is too large: the limit is {MAX_SIDE} texels a side.") from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a picture that can be read. Save it as a PNG.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def _read_png(path: Path, image: Any) -> NDArray:
    packing = image.tile[0].args if image.tile else None
    key = image.info.get("transparency")
    if packing in GREY_STEPS and key is not None:
        return _keyed(np.asarray(image)[..., None], key * GREY_STEPS[packing])
    if packing not in LOW_BYTES:
        return _channels(image)
    unpacker, order = LOW_BYTES[packing]
    with Image.open(path, formats=FORMATS) as again:
        again.tile = [tile._replace(args=unpacker) for tile in again.tile]
        return _keyed(np.asarray(image).astype(np.uint16) << 8 | np.asarray(again)[..., order], key)


def _channels(image: Image.Image) -> NDArray:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to a byte.
        return _keyed(np.asarray(image).astype(np.uint16)[..., None], image.info.get("transparency"))
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))


def _keyed(colour: NDArray, key: ArrayLike | None) -> NDArray:
    """With an alpha channel added, if one colour stands for transparency."""
    if key is None:
        return colour
    opaque = (colour != key).any(axis=2)
    return np.dstack([colour, opaque.astype(colour.dtype) * np.iinfo(colour.dtype).max])

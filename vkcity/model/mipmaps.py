"""Mipmaps of colour pictures, normal maps and other data."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from vkcity.util.srgb import srgb_bytes, srgb_curve

Content = Literal["colour", "data", "normals"]
Bytes = NDArray[np.uint8]
LINEAR_STEPS = 8191  # Of the table that encodes sRGB. The darkest bytes are 2.5 steps apart.
FAINT = 1 / 512  # The weight of a wholly transparent texel's colour.


def mipmaps(pixels: Bytes, content: Content, cutoff: float = 0.0) -> Iterator[Bytes]:
    """Levels of H x W x 4 bytes, from the picture's own size down to one texel.

    Colours are averaged as light. With a `cutoff`, each level keeps the share of texels whose alpha reaches
    it (Castaño 2010), so that leaves do not thin out with distance. Normals are of unit length in every
    level, and alpha is 1 less the roughness that their spread adds (Toksvig 2005).
    """
    level = _decoded(pixels, content, cutoff)
    yield _normal_bytes(level) if content == "normals" else pixels
    covered = float(np.mean(pixels[..., 3] >= 255 * cutoff))
    while level.shape[:2] != (1, 1):
        level = _halved(_halved(level).swapaxes(0, 1)).swapaxes(0, 1)
        if content == "colour":
            yield _colour_bytes(level, cutoff, covered)
        else:
            yield _normal_bytes(level) if content == "normals" else np.rint(level).astype(np.uint8)


def _decoded(pixels: Bytes, content: Content, cutoff: float) -> NDArray:
    if content == "data":
        return pixels.astype(np.float32)
    if content == "normals":
        normals = pixels[..., :3] - np.float32(127.5)
        return normals / _lengths(normals)
    level = srgb_curve().take(pixels)
    level[..., 3] = pixels[..., 3] * np.float32(1 / 255)
    if cutoff:  # The colour under a hole is often black or white, and must not bleed into the rest.
        level[..., :3] *= level[..., 3:] + FAINT
    return level


def _halved(rows: NDArray) -> NDArray:
    """A box filter along the first axis. An odd number of rows shares some between two of the result's."""
    half, is_odd = divmod(len(rows), 2)
    if not half:
        return rows
    if not is_odd:
        return (rows[::2] + rows[1::2]) * 0.5
    last = np.arange(1, half + 1, dtype=np.float32)[:, None, None]
    return (rows[:-1:2] * last[::-1] + rows[1::2] * half + rows[2::2] * last) / len(rows)


def _colour_bytes(level: NDArray, cutoff: float, covered: float) -> Bytes:
    alpha = level[..., 3]
    linear = level / (level[..., 3:] + FAINT) if cutoff else level
    encoded = _srgb_table().take((linear * LINEAR_STEPS + 0.5).astype(np.int32), mode="clip")
    if 0 < covered < 1:
        alpha = alpha * (cutoff / max(float(np.quantile(alpha, 1 - covered)), FAINT))
    encoded[..., 3] = np.rint(np.minimum(alpha, 1) * 255)
    return encoded


def _normal_bytes(normals: NDArray) -> Bytes:
    lengths = _lengths(normals)
    roughness = (2 * (1 - lengths) / lengths).clip(0, 1) ** 0.25
    return np.rint(np.dstack([normals / lengths * 127.5 + 127.5, 255 - 255 * roughness])).astype(np.uint8)


def _lengths(vectors: NDArray) -> NDArray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


@cache
def _srgb_table() -> Bytes:
    return srgb_bytes(np.linspace(0, 1, LINEAR_STEPS + 1))
